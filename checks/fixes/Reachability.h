// Visits all the code that some code can run, and reports what it could not follow.
//
// A safe fix needs the absence of an effect proved, so this traversal has no depth limit and never
// takes an unresolved call for one that does nothing.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

/// Calls \p Visit for each reachable node, until it returns TraversalAction::Stop. Returns a call
/// that may run code which was not visited, or null if the traversal was complete.
const Node *traverseReachableCode(FixContext &Context, llvm::ArrayRef<ProgramPoint> Entries,
                                  llvm::function_ref<TraversalAction(ProgramPoint)> Visit);

/// Whether a node that satisfies \p Predicate is known to be reachable from a task.
bool reaches(FixContext &Context, const Task &Root,
             llvm::function_ref<bool(ProgramPoint)> Predicate);

/// Whether the expression \p Callable is known to be one lambda, function or function object.
bool isResolvedCallable(FixContext &Context, ProgramPoint Callable);

} // namespace poolguard
