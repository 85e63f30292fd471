// What limits a push, a submit or a thread start within one function and its helpers.
//
// A guard is a test of the work in flight whose outcome "full" keeps control from the site, delays
// it or frees capacity; or a wait that cannot end while too much work is in flight.

#pragma once

#include "concurrency/Executors.h"

namespace poolguard {

inline bool disablesLimit(const AccessPath &Limit) {
  return Limit.is(NodeKind::Integer) && meansNoLimit(Limit.Root->getInteger());
}

/// \p Target is the queue or the pool that \p Site leads to, and absent for a thread start.
llvm::SmallVector<AdmissionGuard, 1> findAdmissionGuards(ConcurrencyModel &Model, ProgramPoint Site,
                                                         const std::optional<AccessPath> &Target);

/// Whether a push blocks, with no timeout, while its queue is full.
bool blocksWhenFull(ConcurrencyModel &Model, ProgramPoint Push);

} // namespace poolguard
