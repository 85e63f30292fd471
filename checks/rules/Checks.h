// The registry of checks, and the one way to run them.

#pragma once

#include "rules/Finding.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace poolguard {

struct RuleContext;
struct StatisticsReport;

struct Check {
  /// With its prefix: "poolguard-untimed-wait". Its page is docs/checks/untimed-wait.md.
  llvm::StringRef Name;
  void (*Run)(RuleContext &);
};

/// All are on by default.
llvm::ArrayRef<Check> allChecks();

/// The `CheckOptions` of .clang-tidy that bear on the analysis.
struct Options {
  /// `poolguard.Models`, as written: a relative path starts at the directory of the .clang-tidy.
  std::vector<std::string> ModelFiles;
  std::vector<std::string> IoPools;
  int64_t FixedTaskLimit = 1000;
  int64_t LargestCapacity = 10'000'000;
  /// What fixes write. A timeout is 0 until the project chooses one.
  int64_t Capacity = 1024, WaitForRoomInMs = 1000, WaitTimeoutInMs = 0, IoTimeoutInMs = 0;

  /// \p Lookup gives the value of a full key such as "poolguard-pool-sizing.LargestCapacity".
  static llvm::Expected<Options>
  read(llvm::function_ref<std::optional<std::string>(llvm::StringRef Key)> Lookup);
};

/// One finding for each site and root cause, sorted by file, position and check. With
/// \p IncludeSuperseded, the findings that have a Finding::SupersededBy are returned too. The
/// run's counts are added to \p Statistics.
std::vector<Finding> runChecks(const Program &Linked, const Options &Settings,
                               llvm::function_ref<bool(llvm::StringRef Check)> IsEnabled,
                               bool IncludeSuperseded = false,
                               StatisticsReport *Statistics = nullptr);

} // namespace poolguard
