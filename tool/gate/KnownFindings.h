// Recognises a finding again after the code has moved or been reformatted.

#pragma once

#include "index/FindingRecord.h"
#include "project/SourceTree.h"
#include "llvm/ADT/BitVector.h"

namespace poolguard {

struct KnownFinding {
  std::string Path, Check, Scope;
  uint64_t Content = 0;
  /// As in version 1 of the baseline, an entry for a class's member accepts each instance's
  /// finding.
  bool AcceptsInstances = false;

  static KnownFinding of(const FindingRecord &Found) {
    return {Found.At.Path, Found.Check, Found.Scope, Found.Content};
  }
  auto operator<=>(const KnownFinding &) const = default;
};

/// Sets FindingRecord::Content. Baselines store it, so it must stay the same in later releases.
void fingerprint(llvm::MutableArrayRef<FindingRecord> Findings, SourceTree &Tree);

struct Recognition {
  /// In step with the findings, and with the known ones.
  llvm::BitVector IsOld, IsStillThere;
  /// In step with the superseded findings.
  llvm::BitVector IsSupersededOld;
  /// Some finding was accepted only by KnownFinding::AcceptsInstances.
  bool HasAcceptedInstances = false;
};

/// Each known finding accounts for one finding at most: in its own file, or else, if \p
/// MayHaveMoved says so, in another. The \p Superseded findings are matched first, so that the
/// entry for one does not accept a new copy of it.
Recognition recognize(llvm::ArrayRef<FindingRecord> Findings,
                      llvm::ArrayRef<FindingRecord> Superseded, llvm::ArrayRef<KnownFinding> Known,
                      llvm::function_ref<bool(const KnownFinding &)> MayHaveMoved);

} // namespace poolguard
