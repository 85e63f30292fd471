// Where threads and tasks start, what they run, and who submits them.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// These append to \p Tasks, whose elements refer to each other.
void discoverThreads(ConcurrencyModel &Model, std::deque<Task> &Tasks);
void discoverPoolTasks(ConcurrencyModel &Model, std::deque<Task> &Tasks);

/// The task that a modelled call starts, if any.
std::optional<Task> findTaskAt(ConcurrencyModel &Model, ProgramPoint Start);

using TaskFinder = std::optional<Task> (*)(ConcurrencyModel &, ProgramPoint Start);
/// Appends each of \p Innermost, and then the same task as each caller of a wrapper sees it.
void collectTasks(ConcurrencyModel &Model, std::vector<Task> Innermost, TaskFinder Find,
                  std::deque<Task> &Tasks);
/// The roles of the calls that can start a task.
inline EffectSet getStartEffects() {
  return {Role::Submit, Role::Async, Role::Thread, Role::Push, Role::Continuation};
}

/// Whether a node runs its first operand: an indirect call, a call operator, or a runnable's entry.
bool runsCallable(const Program &Linked, const Node *Call);
/// Whether \p Call, in the code of \p Wrapper, runs something that the wrapper's caller passes.
bool runsSuppliedCode(ConcurrencyModel &Model, const Task &Wrapper, ProgramPoint Call);

/// The calls from a task's own code, past any wrapper's, down to \p Inner, innermost first.
llvm::SmallVector<ProgramPoint, 4> getCallChainWithin(const Task &Root, ProgramPoint Inner);

/// Where a started thread's handle is stored.
AccessPath getThreadHandle(ConcurrencyModel &Model, const Task &Thread);
bool isDetached(ConcurrencyModel &Model, const Task &Thread);

/// Whether a node is part of a global's lazy initialisation, which only the first caller runs.
bool runsOnce(const Program &Linked, const Node *Operation);
/// Whether a condition on the way down \p Chain depends on the current thread or a thread-local.
bool dependsOnThreadIdentity(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Chain);
/// Whether reaching \p Site depends on a flag or a counter that \p Writer sets in another function.
bool isControlDependentOnFlag(ConcurrencyModel &Model, ProgramPoint Site, const Task &Writer);

} // namespace poolguard
