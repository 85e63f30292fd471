// Which task a future belongs to, where it is stored, and whether it is ready.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// The tasks whose end a wait, a poll or a nested event loop waits for.
llvm::SmallVector<Task, 1> findAwaitedTasks(ConcurrencyModel &Model, ProgramPoint Wait);

/// The local that a call's result is stored in, itself or as an element; otherwise null.
const Node *getOwningVariable(const Program &Linked, const Node *Call);

/// Whether the future is ready, or has a deadline, on every path to \p Wait in its call chain.
bool isReadyOrTimed(ConcurrencyModel &Model, ProgramPoint Wait);
/// The same, where the chain's outermost function may also rely on every one of its callers.
bool isReadyAtEveryCaller(ConcurrencyModel &Model, ProgramPoint Wait);

/// The nearest throw that can leave \p Entries.
ProgramPoint findUncaughtThrow(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Entries,
                               const Task *Root = nullptr);

} // namespace poolguard
