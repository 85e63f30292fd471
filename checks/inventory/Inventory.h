// Every pool and thread of a program, and how they are connected. It describes; the rules judge.

#pragma once

#include "rules/Checks.h"
#include <set>

namespace poolguard {

/// A number as far as the source shows it.
struct SizeEstimate {
  enum class SizeSource : uint8_t {
    Unknown,
    Constant,
    CoreCount, ///< worked out from the number of processors
    RunTime,   ///< any other value, or one that differs between constructions
    Library,   ///< not given, so the library chooses
  };
  SizeSource Source = SizeSource::Unknown;
  int64_t Count = 0;

  bool operator==(const SizeEstimate &) const = default;
};

/// A function, and a position in it.
struct FunctionSite {
  std::string Function;
  Position At;
};

/// A pool or a thread.
struct ExecutorInfo {
  enum class Category : uint8_t {
    Pool,
    SharedPool, ///< a library's process-wide pool
    EventLoop,
    WorkQueue, ///< workers that drain a queue of data, not of tasks
    Timer,
    Executor, ///< takes tasks, but what runs them is external
    Thread,
    Async,
  };
  /// The most severe first.
  enum class Bound : uint8_t {
    Unbounded,
    Unknown,
    Bounded,
    ByCallers, ///< the queue has no capacity, but no submitter is unbounded
  };
  enum class Naming : uint8_t { Unknown, Unnamed, Named };
  struct Wait {
    /// Indexes the inventory.
    size_t On = 0;
    FunctionSite Where;
  };

  Category Kind = Category::Pool;
  /// Its variable or member; for a thread, the function that it runs.
  std::string Label;
  /// Its class. That of a user-defined pool is the one that holds the queue.
  std::string Type;
  /// Absent for a shared pool.
  Position At;

  SizeEstimate Threads;
  Bound Backlog = Bound::Unknown;
  SizeEstimate Capacity;
  /// What a full queue does. A pool may have a choice of policies.
  std::set<std::string> WhenFull;
  Naming Named = Naming::Unknown;
  /// Empty unless it is a constant.
  std::string ThreadName;

  /// The functions that submit its tasks, or that start the thread.
  std::vector<FunctionSite> Submitters;
  /// For each task, the nearest IO call or sleep.
  std::vector<FunctionSite> BlocksOn;
  std::vector<Wait> WaitsOn;
  /// Further declarations and thread starts that belong to it, where a finding about it may lie.
  std::vector<Position> Parts;

  bool isThread() const { return Kind == Category::Thread || Kind == Category::Async; }
};

/// Pools first, then threads, each in source order. Points into \p Linked.
std::vector<ExecutorInfo> buildInventory(const Program &Linked, const Options &Settings,
                                         llvm::function_ref<bool(llvm::StringRef Path)> IsSelected);

} // namespace poolguard
