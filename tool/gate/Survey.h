// Links a project's facts and runs the rules, as far as .clang-tidy wants their findings.

#pragma once

#include "analysis/Statistics.h"
#include "collect/Collector.h"
#include "index/FindingRecord.h"

namespace poolguard {

/// A file of the project that was analysed, and the checks whose findings in it would be shown.
struct CoveredFile {
  std::string Path;
  std::vector<std::string> Checks;

  void fields(this auto &Self, auto &Visit) { Visit(Self.Path, Self.Checks); }
};

struct Survey {
  /// Sorted by place and check.
  std::vector<FindingRecord> Findings;
  /// Not reported, because one of Findings has the same cause. Repairing that one can expose them.
  std::vector<FindingRecord> Superseded;
  /// Sorted by path.
  std::vector<CoveredFile> Covered;
  /// Findings that a header filter or --exclude hides.
  uint64_t Filtered = 0;
  /// Checked-out files that were read only as system headers, in which nothing is reported.
  uint64_t SystemHeaderCount = 0;
  StatisticsReport Statistics;
  CollectOutcome Collected;

  /// What FindingRecord::Origin points into. Empty if the findings came from the cache.
  std::unique_ptr<Program> Linked;
  std::vector<std::vector<Finding>> Origins;

  /// Null if the file was not analysed.
  const CoveredFile *coverageOf(llvm::StringRef Path) const;
  bool covers(llvm::StringRef Path, llvm::StringRef Check) const;
};

/// Of the whole project as it is on disk, this also leaves an index in the build directory. Unless
/// \p NeedProgram, an unchanged project is answered from the cache, with no linking.
llvm::Expected<Survey> surveyProject(const Project &Code, llvm::ArrayRef<Unit> Units,
                                     SourceTree &Tree, const CollectOptions &Asked,
                                     bool NeedProgram);

} // namespace poolguard
