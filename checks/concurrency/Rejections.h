// The code that runs because a task queue is full.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

std::vector<RejectionPath> discoverRejectionPaths(ConcurrencyModel &Model);

/// The call in a rejection's handler that runs the rejected task, in the context of \p Condition.
ProgramPoint findInlineRun(ConcurrencyModel &Model, const RejectionPath &Rejection,
                           ProgramPoint Condition);

/// Whether the branches and cases around \p Point, inside \p Scope, are taken for this object and
/// these arguments. None if that is unknown.
std::optional<bool> isSelected(ValueResolver &Values, ProgramPoint Point, const Node *Scope);

} // namespace poolguard
