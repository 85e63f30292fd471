// Whether a lock is held at a point in a function. Its callers are not considered.

#pragma once

#include "analysis/summaries/Traversal.h"

namespace poolguard {

/// The call that takes a lock which is held at \p Point on every path; otherwise null.
const Node *findHeldLock(AnalysisContext &Analyses, ProgramPoint Point);
/// Whether one may be held on some path. It guesses from names at locks that have no model, so it
/// can make a fix unsafe but must never cause a finding.
bool mayHoldLock(AnalysisContext &Analyses, const Node *Site);

} // namespace poolguard
