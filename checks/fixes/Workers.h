// Proofs about the code of a user-defined pool, which a fix replaces or bypasses.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

/// A node by which \p Code does more than synchronise, move tasks through \p Tasks and run them:
/// a hook, a counter, a priority or a signal mask, for example. Null if there is none.
const Node *findExtraBehavior(FixContext &Context, const Queue &Tasks,
                              llvm::ArrayRef<ProgramPoint> Code);

/// Whether a worker exits only when the queue is empty, and the pool's destructor joins it.
bool drainsOnDestruction(FixContext &Context, const Queue &Tasks, SymbolId PoolClass);

/// Whether a worker starts before the first push, and runs until after the last.
bool consumesEveryPush(FixContext &Context, const Queue &Tasks);

} // namespace poolguard
