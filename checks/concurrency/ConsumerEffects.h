// What a consumer does to containers, apart from the tasks that it runs.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// How strongly a loop is tied to a container. A loop that merely works through a list is None.
enum class ConsumerKind : uint8_t { None, Polls, Sleeps };

class ConsumerEffects : ConcurrencyClient {
public:
  /// \p Consumer is a loop, or the Body of a callback.
  ConsumerEffects(ConcurrencyModel &Model, ProgramPoint Consumer);

  llvm::ArrayRef<ProgramPoint> getDequeues() const { return Dequeues; }
  AccessPath getContainer(ProgramPoint Dequeue) const;
  ConsumerKind classifyConsumer(ProgramPoint Dequeue) const;
  bool queriesSize(const AccessPath &Container) const;
  /// Whether the loop only joins threads that have finished.
  bool isReaper() const { return JoinsThreads && !StartsThreads && !CallsCallable; }
  /// Whether an element is dequeued only once the time that it holds has come.
  bool waitsUntilDue(ProgramPoint Dequeue) const;
  llvm::SmallVector<Queue::Invocation, 1> findTaskInvocations(ProgramPoint Dequeue) const;

private:
  using FieldPath = llvm::SmallVector<SymbolId, 2>;

  std::optional<FieldPath> getPathFromElement(ProgramPoint Operand,
                                              const AccessPath &Container) const;
  bool isOnDequeuedElement(ProgramPoint Dequeue) const;
  bool sleepsWhileEmpty(const AccessPath &Container) const;
  bool pollsContainer(ProgramPoint Dequeue, const AccessPath &Container) const;

  ProgramPoint Consumer;
  llvm::SmallVector<ProgramPoint, 2> Dequeues, Waits;
  llvm::SmallVector<std::pair<ProgramPoint, AccessPath>, 2> SizeQueries;
  bool JoinsThreads = false, StartsThreads = false, CallsCallable = false;
};

/// The effects by which code can remove elements from a container.
inline EffectSet getDequeueEffects() {
  return EffectSet{Role::Pop, Role::Clear} | CodeEffect::ContainerMove;
}

} // namespace poolguard
