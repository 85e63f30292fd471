// Whether a new exception can leave a function without damage.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

struct UnwindingHazard {
  /// The exception is known to terminate the program or to leave a dangling reference.
  bool IsCertain = false;
  /// What could go wrong. Empty only if unwinding from the site is proved harmless.
  std::string Risk;
};

UnwindingHazard findUnwindingHazard(FixContext &Context, const Node *Site);

/// Whether a task is passed a pointer, a reference or a view, to whichever object.
bool mayHoldReferences(FixContext &Context, const Task &Submitted);

/// Whether code that outlives its call may be passed a reference to the local \p Declaration.
bool isAddressTaken(FixContext &Context, const Node *Declaration);

} // namespace poolguard
