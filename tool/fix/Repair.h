// Applies fixes in passes: each takes those that do not overlap and that compile, and the next
// looks at the edited code afresh for the rest.

#pragma once

#include "fix/Verifier.h"
#include "fix/Workspace.h"
#include "gate/Gate.h"

namespace poolguard {

class Repair {
public:
  /// A finding that the gate reported, or that came with copied code, followed through the edits.
  struct Case {
    /// As it was first seen.
    FindingRecord Reported;
    /// In the workspace's text.
    uint32_t Offset = 0;
    bool IsGone = false;
    /// The title of the fix that was applied, and that of one that only --unsafe would apply.
    std::string Applied, Withheld;
    /// The titles of the fixes that did not compile, with the reasons.
    std::map<std::string, std::string> Rejected;
  };

  Repair(Verdict &Gate, Verifier &Compiles, const GateOptions &Asked, bool Unsafe);
  llvm::Error run();

  std::vector<Case> Cases;
  Workspace Edited;

private:
  struct Candidate {
    Case *For = nullptr;
    Fix Chosen;
  };
  void adoptNewFindings(const Survey &Found);
  llvm::Expected<std::vector<Candidate>> choose(const Survey &Found, SourceTree &Tree);
  llvm::Error keepCompiling(llvm::ArrayRef<Candidate> Untried, SourceTree &Tree,
                            std::vector<Candidate> &Kept);

  /// Every finding so far, wanted or not, at its place in the workspace's text.
  std::set<std::tuple<std::string, uint32_t, std::string>> Seen;
  Verdict &Gate;
  Verifier &Compiles;
  const GateOptions &Asked;
  bool Unsafe;
};

} // namespace poolguard
