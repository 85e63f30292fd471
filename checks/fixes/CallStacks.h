// The calls that can be on the stack when a node runs.

#pragma once

#include "fixes/FixContext.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {

struct CallStacks {
  /// The nodes, and every call that leads to them on the same thread.
  llvm::SetVector<const Node *> Sites;
  /// The tasks and threads in which a stack starts.
  llvm::SmallVector<const Task *, 2> Tasks;
  /// Some stack starts in external code, or passes through a stored callable.
  bool HasUnknownCaller = false;
  /// Some stack starts in a library's callback, a coroutine or a task of an event loop.
  bool IsOnEventLoop = false;
};

/// The callers of \p Outermost, a function's Body, are not followed.
CallStacks findCallStacks(FixContext &Context, llvm::ArrayRef<const Node *> Innermost,
                          const Node *Outermost = nullptr);

} // namespace poolguard
