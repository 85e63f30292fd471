// Finds queues by their effects: one execution context inserts, and another removes.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

std::deque<Queue> discoverQueues(ConcurrencyModel &Model);

/// Whether a call submits a task, or pushes onto a queue or a container of tasks.
bool enqueuesWork(ConcurrencyModel &Model, const Node *Call);
/// Whether a push only tells workers to stop.
bool isShutdownSentinel(ConcurrencyModel &Model, ProgramPoint Push);

} // namespace poolguard
