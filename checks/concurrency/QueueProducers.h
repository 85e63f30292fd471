// The call paths that can push onto a queue, or submit to a pool, without a bound.

#pragma once

#include "concurrency/Producers.h"

namespace poolguard {

struct QueueProducers {
  llvm::SmallVector<UnboundedProducer, 1> Paths;
  /// A limit was reached, so an instance with no path is not proved bounded.
  bool IsIncomplete = false;
};

/// \p TargetQueue narrows a push to one queue, and is null for a submit. A loop with at most
/// \p MaxTripCount iterations counts as bounded.
QueueProducers findUnboundedProducers(ConcurrencyModel &Model, const Node *Enqueue,
                                      const Queue *TargetQueue, int64_t MaxTripCount);

} // namespace poolguard
