// Which locals a task refers to, and whether it can outlive them.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// A task's reference to a local of the function that submits it.
struct ReferenceCapture {
  /// Variable is null for a temporary, which Use creates.
  const Node *Use = nullptr, *Variable = nullptr;
};

llvm::SmallVector<ReferenceCapture, 2> findReferenceCaptures(ConcurrencyModel &Model,
                                                             const Task &Submitted);

/// The statement or the throwing call by which the variable's scope is left while the task may
/// still run, or the scope itself for its end. Null if there is none.
const Node *findExitWhileRunning(ConcurrencyModel &Model, const Task &Submitted,
                                 const ReferenceCapture &Capture);

/// Whether the submitting function, or a wrapper that it calls, may go on to wait for the task.
bool mayWaitAfterSubmit(ConcurrencyModel &Model, const Task &Submitted);

/// Whether \p Code may wait for work that was started earlier.
bool mayWaitForCompletion(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Code);

} // namespace poolguard
