// The IO calls and sleeps that hold a task's thread.

#pragma once

#include "analysis/summaries/Traversal.h"
#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// The nearest slow call that a task can reach, apart from code that its caller supplies.
ProgramPoint findBlockingCall(ConcurrencyModel &Model, const Task &Root);

/// The nearest reachable call of a task's own code that \p IsBlocking, outside logging, one-time
/// initialisation and paths that end the process.
ProgramPoint findBlockingCall(ConcurrencyModel &Model, const Task &Root, EffectSet Effects,
                              PointPredicate IsBlocking);
/// Whether a call sleeps, or does IO on a handle that is not in memory.
bool blocksOnIoOrSleep(ConcurrencyModel &Model, ProgramPoint Call);
/// Whether a task does some work, and neither does IO nor calls a function without a definition.
bool isCpuBound(ConcurrencyModel &Model, const Task &Root);

/// Whether the pool has been told, on the way down \p Chain, not to count this thread.
bool releasesPoolThread(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Chain);

} // namespace poolguard
