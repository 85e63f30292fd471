// What the concurrency model consists of: tasks, pools, queues and rejection paths.

#pragma once

#include "analysis/values/ValueResolver.h"

namespace poolguard {

struct Task;

/// Storage that one execution context inserts into and another removes from.
struct Queue {
  /// A call by which the consumer runs an element, and the members between the two.
  struct Invocation {
    const Node *Call = nullptr;
    llvm::SmallVector<SymbolId, 2> Steps;
  };

  /// As the consumer reaches it.
  AccessPath Container;
  ProgramPoint Dequeue;
  /// The consumer's loop, or the Body of the callback that consumes.
  ProgramPoint Consumer;
  /// Null if the consumer is the main thread, a pool task or a callback.
  const Task *Worker = nullptr;
  std::vector<const Node *> Enqueues;
  /// Empty if the elements are data.
  llvm::SmallVector<Invocation, 1> TaskInvocations;
  /// The consumer sleeps until an element is due, so the elements are timers and not a backlog.
  bool IsTimerQueue = false;
  /// A constructor fills it with data, so it is a free list or a fixed list of work.
  bool IsPrefilled = false;

  /// The call that runs each element, if the consumer has just one; otherwise null.
  const Node *getOnlyInvocation() const {
    return TaskInvocations.size() == 1 ? TaskInvocations.front().Call : nullptr;
  }
  bool holdsTasks() const { return !TaskInvocations.empty(); }
};

struct Pool {
  /// The name of a library's process-wide pool.
  llvm::StringRef Global;
  /// The pool object, or a user-defined pool's container.
  std::optional<AccessPath> Object;
  const TypeModel *Model = nullptr;
  const Queue *UserDefinedQueue = nullptr;
  /// It is reached through a strand.
  bool IsSerial = false;
  /// The model of the function that names a process-wide pool.
  const FunctionModel *GlobalModel = nullptr;

  static Pool getGlobal(const FunctionModel &Named) {
    return {.Global = Named.Global, .GlobalModel = &Named};
  }
  bool isForIo() const { return (Model && Model->ForIo) || (GlobalModel && GlobalModel->ForIo); }
  bool is(TypeKind Kind) const { return Model && Model->Kind == Kind; }
  /// Whether it stands for any element of a container of pools, or for each thread's own. Two such
  /// may be different objects.
  bool isSummaryObject(const Program &Linked) const {
    auto CountElements = [](const AccessPath &Path) { return llvm::count(Path.Steps, AnyElement); };
    return Object && (Linked.getSymbol(Object->Root).has(SymbolFlag::ThreadLocal) ||
                      CountElements(*Object) >
                          (UserDefinedQueue ? CountElements(UserDefinedQueue->Container) : 0));
  }
  bool isSameAs(const Pool &Other) const {
    return Global.empty() && Other.Global.empty() ? Object && Object == Other.Object
                                                  : Global == Other.Global;
  }
};

/// A user-defined pool as its consumer reaches it.
inline Pool getPoolOf(const Queue &Tasks) { return {"", Tasks.Container, nullptr, &Tasks}; }

enum class ExecutorKind : uint8_t {
  Thread,
  Async,
  Pool,
  /// A library calls it for each request, on a thread of a server's pool.
  RequestHandler,
  /// A library calls it on an event loop.
  EventHandler,
};

struct Task {
  ExecutorKind Executor = ExecutorKind::Pool;
  /// The library call, or the enqueue, that starts it. For a handler, the call or the store that
  /// registers it; if there is none, its own Body.
  ProgramPoint Start;
  /// Start, or the call of a wrapper that leads to it.
  ProgramPoint SubmissionSite;
  llvm::SmallVector<ProgramPoint, 1> Callables;
  CallTargets Bodies;
  llvm::SmallVector<Pool, 1> Pools;
  /// Start returns only once the task has finished.
  bool IsSynchronous = false;
  /// The function around SubmissionSite receives the code to run from its caller.
  bool IsWrapper = false;
  /// The same start, seen from one wrapper further in.
  const Task *Wrapped = nullptr;

  /// Equal for the tasks that run the same code, by whichever wrappers and on whichever pool.
  using CodeKey = std::pair<const Node *, const Node *>;
  CodeKey getCodeKey() const {
    return {SubmissionSite, Bodies.Contexts.empty() ? nullptr : Bodies.Contexts.front()->Body};
  }
  llvm::SmallVector<ProgramPoint, 2> getEntries() const { return Bodies.getEntries(); }
  /// Null if it has no pool, or a choice of them.
  const Pool *getOnlyPool() const { return Pools.size() == 1 ? &Pools.front() : nullptr; }
};

/// What a function does when a task queue is full.
struct RejectionPath {
  /// The failing push, size query or handler.
  const Node *RejectingCall = nullptr;
  /// The node that stands for it in this function.
  const Node *Condition = nullptr;
  llvm::SmallVector<const Node *, 2> HandlerStatements;
  /// A loop that iterates for as long as the queue is full.
  const Node *RetryLoop = nullptr;
  /// The result is discarded, and nothing on the way here logged or counted it.
  bool IsIgnored = false;
  /// The queue's elements are tasks, and not data.
  bool RejectsTask = false;

  llvm::SmallVector<ProgramPoint, 2> getHandlerIn(const CallContext *Context) const {
    return llvm::to_vector<2>(llvm::map_range(HandlerStatements, [&](const Node *Statement) {
      return ProgramPoint{Statement, Context};
    }));
  }
};

/// A task of one pool that holds its thread until another pool, or the same one, makes progress.
struct WaitForEdge {
  const Task *WaitingTask = nullptr;
  ProgramPoint Wait;
  /// The start of the task that is waited for, if it is one task.
  ProgramPoint AwaitedTask;
  Pool TargetPool;
};

struct AdmissionGuard {
  /// The test or the wait, as the site's own function sees it.
  ProgramPoint Check;
  /// What the work in flight is compared with. Absent for a semaphore, a flag or a wait.
  ProgramPoint Limit;
};

} // namespace poolguard
