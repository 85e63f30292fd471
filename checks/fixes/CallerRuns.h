// Whether a full pool may run a task on its submitter.
//
// That adds one thread to the pool's concurrency, runs a later task before earlier ones, and delays
// the submitter. It is safe only if the program is proved to observe none of the three.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

/// What is known of a pool's thread count, the most restrictive first.
enum class ThreadCount : uint8_t { One, Unknown, CoreCount, AtLeastTwo };

ThreadCount classifyThreadCount(FixContext &Context, ProgramPoint Count);
ThreadCount classifyThreadCount(FixContext &Context, const Pool &Executor);

struct CallerRunsHazards {
  /// The submitter may hold a lock, or be an event loop.
  bool IsUnderLockOrEventLoop = false;
  /// The code has a known dependency that caller-runs breaks, so a fix must use another policy.
  bool ForbidsCallerRuns = false;
  /// What could go wrong. Empty only if caller-runs is proved to change no behaviour.
  std::string Risk;
};

struct CallerRunsQuery {
  /// The calls that enqueue the pool's tasks.
  llvm::ArrayRef<const Node *> Submits;
  ThreadCount Threads = ThreadCount::Unknown;
  /// Where the submitter would be delayed. By default, at Submits.
  llvm::ArrayRef<const Node *> DelayedSites;
  /// The Body of a function that owns the pool and waits for its tasks, so that its own callers
  /// are delayed no longer than before.
  const Node *Owner = nullptr;
  /// A task's exception is stored in its future, on whichever thread it runs.
  bool StoresExceptions = false;
};

CallerRunsHazards findCallerRunsHazards(FixContext &Context, const CallerRunsQuery &Query);

} // namespace poolguard
