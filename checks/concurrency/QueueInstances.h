// Which objects of a queue's class a push goes to.

#pragma once

#include "concurrency/Executors.h"

namespace poolguard {

/// Whether \p Member points to a class that is nested in its own, as a pimpl does.
bool isImplementationPointer(const Program &Linked, const Symbol &Member);

class QueueInstances : ConcurrencyClient {
public:
  QueueInstances(ConcurrencyModel &Model, const Queue &Consumed);

  /// The declarations by which the consumer reaches its container, without leading pointers.
  llvm::ArrayRef<Declaration> getOwnDeclarations() const { return OwnDeclarations; }
  /// The objects that \p Push feeds, of the class that contains both the queue and its consumer.
  /// Empty if they are unknown, or if the queue is no member.
  llvm::SmallVector<Declaration, 1> findInstances(ProgramPoint Push) const;

private:
  bool hasKnownInterface(const AccessPath &Object) const;
  bool isEscapingPointer(const AccessPath &Object) const;

  const Queue &Consumed;
  llvm::SmallVector<Declaration, 2> OwnDeclarations;
};

} // namespace poolguard
