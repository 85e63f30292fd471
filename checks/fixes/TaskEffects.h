// What a task does that could reveal which thread runs it, when, or beside how many others.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

/// How tasks use the memory that they share. Each value includes those before it.
enum class SharedAccess : uint8_t {
  /// Reads, and atomic additions whose result is discarded.
  Commutative,
  /// Writes that are correct if tasks can already run concurrently.
  Writes,
  /// Appends or stores under a lock, whose result depends on the order of the tasks.
  OrderedWrites,
  /// Reads of an atomic or under a lock, by which a task can observe the other tasks.
  Observes,
};

struct TaskEffects {
  SharedAccess Access = SharedAccess::Commutative;
  /// A task waits for another thread, or depends on the identity of its own.
  bool NeedsOwnThread = false;
  bool MayThrow = false;
  /// Why the tasks are not proved to be pure computation; empty if they are.
  std::string Impurity;
};

/// The combined effects of all the tasks that the calls in \p Submits enqueue.
TaskEffects computeTaskEffects(FixContext &Context, llvm::ArrayRef<const Node *> Submits);

/// Whether a node, its operands and callees aside, uses no library facility other than computation
/// on values and containers.
bool isPureOperation(const Program &Linked, const Node *Operation);

/// "'name'" for a call or a variable, for the description of a risk.
std::string describeOperation(const Program &Linked, const Node *Operation);

} // namespace poolguard
