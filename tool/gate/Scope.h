#pragma once

#include "gate/Survey.h"
#include "index/ProjectIndex.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

namespace poolguard {

/// Which findings clang-tidy would show, were it run on each unit with the project in view.
class Scope {
public:
  explicit Scope(const Project &Code) : Code(Code) {}

  /// \p File is the unit's source file or one of its headers, and not a system header.
  void add(const Unit &Source, llvm::StringRef File);

  /// Runs the rules once for each distinct set of options. Sets all of \p Result that is about
  /// findings.
  std::vector<RuleRun> check(const Program &Linked, Survey &Result) const;

private:
  /// Sorted as findings are reported.
  using FindingKey = std::tuple<Place, std::string, std::string>;
  using ConfigurationSet = llvm::SmallSetVector<const Configuration *, 2>;
  enum class Visibility : uint8_t { Disabled, Filtered, Shown };

  /// Returns how the \p Candidates that apply to the file of \p Record treat it.
  Visibility getVisibility(const FindingRecord &Record, const ConfigurationSet &Candidates) const;
  /// Moves out of \p Findings those that another finding supersedes, if that one is shown.
  std::vector<Finding> extractSuperseded(std::vector<Finding> &Findings,
                                         const ConfigurationSet &Candidates) const;
  bool shows(const Configuration &Own, llvm::StringRef Path) const;
  std::vector<CoveredFile> coverage() const;

  const Project &Code;
  llvm::StringMap<ConfigurationSet> Viewers;
  llvm::StringSet<> MainFiles;
};

} // namespace poolguard
