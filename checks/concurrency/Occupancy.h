// The quantities that rise with each push or thread start, and fall with its consumer.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

class QueueOccupancy : protected ConcurrencyClient {
public:
  /// \p Site leads to the push. \p Target is the queue or pool, and absent for a thread start.
  QueueOccupancy(ConcurrencyModel &Model, ProgramPoint Site,
                 const std::optional<AccessPath> &Target)
      : ConcurrencyClient(Model), Site(Site), Loop(getEnclosingLoop(Site)), Target(Target) {}

  bool isTarget(const AccessPath &Storage) const;
  /// The size of the target, of a container that is filled along with it, or of a set of owners.
  bool isInFlightSize(ProgramPoint Query) const;
  /// Each element of the target in turn, as in a sum over the queue or a search for a duplicate.
  bool readsQueuedItem(ProgramPoint Read) const;
  /// A number that is stepped whenever the site runs.
  bool isInFlightCounter(ProgramPoint Read) const;
  /// A flag that is tested and then set, or a lookup of a duplicate, admits only so many items.
  bool isTestAndSetGuard(ProgramPoint Test) const;

  /// Whether an operand outlives the call, or is something that the site uses too.
  bool isSharedWithSite(ProgramPoint Operand) const;
  /// Whether a call acts on such an operand, and not only on the item in hand.
  bool mayAffectAdmission(ProgramPoint Call) const;
  /// Whether the function around the site also changes the member or global that \p Use names.
  bool isUpdatedWithSite(const Node *Use) const;

protected:
  bool isTargetContainer(ProgramPoint Operand) const;

  ProgramPoint Site;
  const Node *Loop;
  const std::optional<AccessPath> &Target;

private:
  enum class WriteKind : uint8_t { Insertion, Step, ScopeGuard, Assignment };
  /// A field, and what is done to it.
  using WriteKey = std::pair<uint64_t, WriteKind>;

  bool runsWithSite(llvm::ArrayRef<const Node *> Writes) const;
  bool isWrittenWithSite(WriteKey Key, llvm::ArrayRef<const Node *> Candidates,
                         llvm::function_ref<bool(const Node *)> IsWrite) const;
  bool isFilledWithSite(const AccessPath &Container) const;
  bool isCreatedForEachItem(const AccessPath &Storage) const;
  bool isLocalInFlightCounter(const AccessPath &Counter) const;

  mutable std::map<WriteKey, bool> WrittenWithSite;
};

} // namespace poolguard
