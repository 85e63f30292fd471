// From options to the findings that a user should see. Every subcommand that analyses starts here.

#pragma once

#include "gate/KnownFindings.h"
#include "gate/Suppressions.h"

namespace poolguard {

enum ExitCode { NothingFound = 0, FindingsRemain = 1, Incomplete = 2 };

struct GateOptions {
  ProjectOptions Code;
  CollectOptions Collection;
  SuppressionOptions Suppression;
  /// A git ref; empty to report findings of any age.
  std::string Since;
  /// Empty for the project's own, if it has one.
  std::string BaselineFile;
  bool IgnoreBaseline = false;
  /// Set this to have Survey::Linked and FindingRecord::Origin even when nothing has changed.
  bool NeedProgram = false;
};

struct Verdict {
  std::unique_ptr<Project> Code;
  SourceTree Tree;
  /// Its findings are those left to report.
  Survey Found;
  unsigned Suppressed = 0, Baselined = 0, Preexisting = 0;
  /// The baseline has accepted some finding only by an entry of format version 1.
  bool HasVersion1Entries = false;
  /// Where the baseline is, or would be.
  std::string BaselineFile;
  /// Baseline entries whose finding is gone.
  std::vector<KnownFinding> Stale;
  /// Source files that git has gained since the merge base, and that no compile command reaches.
  std::vector<std::string> Unlisted;

  bool isComplete() const { return Found.Collected.Problems.empty(); }
  ExitCode exitCode() const {
    return !isComplete() ? Incomplete : Found.Findings.empty() ? NothingFound : FindingsRemain;
  }
  /// Whether this run would have shown the finding, were it still where it was.
  bool wouldShow(const KnownFinding &Entry) const;
};

/// Fails if the analysis cannot start. One that misses some files succeeds, with problems.
llvm::Expected<Verdict> runGate(const GateOptions &Asked);

} // namespace poolguard
