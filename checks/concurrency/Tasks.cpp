#include "concurrency/Tasks.h"
#include "concurrency/Executors.h"

namespace poolguard {
namespace {

/// Whether a value comes from a parameter of the function around \p Site.
bool isPassedByCaller(const AccessPath &Value, ProgramPoint Site) {
  if (Value.Root->is(NodeKind::Parameter))
    for (const CallContext *Closure = Site.Context; Closure; Closure = Closure->ClosureContext)
      if (Value.Root.Context == Closure)
        return true;
  return false;
}

/// Finds each start's task, and then the same task as seen from each caller of a wrapper.
class TaskCollector : ConcurrencyClient {
public:
  TaskCollector(ConcurrencyModel &Model, TaskFinder Find, std::deque<Task> &Tasks)
      : ConcurrencyClient(Model), Find(Find), Tasks(Tasks) {}

  void addTask(Task Innermost) {
    size_t First = Tasks.size();
    append(std::move(Innermost));
    for (size_t Index = First; Index < Tasks.size(); ++Index) {
      const Task &Wrapper = Tasks[Index];
      if (!Wrapper.IsWrapper)
        continue;
      // The limit grows with the number of direct callers, each of which is a task of its own.
      auto Sites = Values.getCallSites(Wrapper.SubmissionSite.Context->Body);
      if (!ExpandedWrappers.insert(Wrapper.SubmissionSite.Context->Body).second &&
          Tasks.size() - First > MaxCallerContexts &&
          Analyses.Stats.recordUnknown(UnknownReason::CallerContexts, Wrapper.Start))
        continue;
      for (const Node *Site : Sites)
        if (ProgramPoint Start = Values.instantiateAtCallSite(Wrapper.Start, Site))
          if (std::optional<Task> Outer = Find(Model, Start)) {
            Outer->Wrapped = &Wrapper;
            append(std::move(*Outer));
          }
    }
    ExpandedWrappers.clear();
  }

private:
  void append(Task Started) {
    Started.SubmissionSite = getOutermostSite(Started.Start);
    Started.IsWrapper = receivesCodeFromCaller(Started);
    if (Started.IsWrapper || !isDuplicate(Started))
      Tasks.push_back(std::move(Started));
  }

  /// One call site may reach a start by several chains of wrappers.
  bool isDuplicate(const Task &Started) {
    auto &SameSite = TasksBySite[{Started.SubmissionSite.Node, Started.Start.Node}];
    auto HasSameBody = [](const CallContext *First, const CallContext *Second) {
      return First->Body == Second->Body;
    };
    auto IsSamePool = [](const Pool &First, const Pool &Second) {
      if (!First.Object || !Second.Object)
        return First.isSameAs(Second);
      return First.Object->getContextFreeKey() == Second.Object->getContextFreeKey();
    };
    bool IsKnown = llvm::any_of(SameSite, [&](size_t Index) {
      return std::ranges::equal(Tasks[Index].Bodies.Contexts, Started.Bodies.Contexts,
                                HasSameBody) &&
             std::ranges::equal(Tasks[Index].Pools, Started.Pools, IsSamePool);
    });
    if (!IsKnown)
      SameSite.push_back(Tasks.size());
    return IsKnown;
  }

  bool receivesCodeFromCaller(const Task &Started) {
    auto IsSupplied = [&](const AccessPath &Value) {
      return isPassedByCaller(Value, Started.SubmissionSite);
    };
    auto PointsToSupplied = [&](ProgramPoint Operand) {
      return llvm::any_of(Values.getPointsToSet(Operand), IsSupplied);
    };
    // Without a caller to ask, the class of a parameter may still tell what it runs.
    bool HasCallers = !Values.getCallSites(Started.SubmissionSite.Context->Body).empty();
    if (llvm::any_of(Started.Bodies.Unresolved, IsSupplied) ||
        ((HasCallers || Started.Bodies.Contexts.empty()) &&
         llvm::any_of(Started.Callables, PointsToSupplied)))
      return true;
    auto Visit = [&](ProgramPoint Call) {
      if (runsSuppliedCode(Model, Started, Call))
        return TraversalAction::Stop;
      return enterIf(isCall(Call) && llvm::any_of(Call->children(), [&](const Node &Operand) {
                       return Operand.has(NodeFlag::Callable) ||
                              (Call->getReceiver() == &Operand && !Linked.isPolymorphicCall(Call) &&
                               Values.resolveAccessPath(Call.getReceiver()).Root.Context ==
                                   Started.SubmissionSite.Context &&
                               !Operand.is(NodeKind::This));
                     }));
    };
    return traverseCallees(Analyses, Started.getEntries(), EffectSet(CodeEffect::IndirectCall),
                           Visit);
  }

  TaskFinder Find;
  std::deque<Task> &Tasks;
  llvm::DenseSet<const Node *> ExpandedWrappers;
  llvm::DenseMap<std::pair<const Node *, const Node *>, llvm::SmallVector<size_t, 1>> TasksBySite;
};

std::optional<Task> findEnqueuedTask(ConcurrencyModel &Model, ProgramPoint Push) {
  ValueResolver &Values = Model.Values;
  const Queue *Target = Model.getQueueOfEnqueue(Push);
  const Node *Item = Model.Linked.getValue(Push);
  if (!Target || !Target->holdsTasks() || !Item)
    return std::nullopt;
  Task Enqueued{ExecutorKind::Pool, Push, Push, {Push.withNode(Item)}};
  for (const Queue::Invocation &Invocation : Target->TaskInvocations) {
    AccessPath Callable = AccessPath{Push.withNode(Item)}.append(Invocation.Steps);
    // The element may be pushed empty, and filled in afterwards.
    if (!Invocation.Steps.empty())
      for (const Node *Store : Values.getStores(Invocation.Steps.back()))
        if (Store->is(NodeKind::Assign) && Model.Flow.precedesInIteration(Push, Store))
          Callable = {Enqueued.Callables.front() = Push.withNode(Store->getRHS())};
    CallTargets Bodies =
        Invocation.Call->is(NodeKind::IndirectCall)
            ? Values.resolveCallable(Callable, Push)
            : Values.resolveVirtualCall(Callable, Invocation.Call->getSymbolId(), Push);
    // Of an element's several callable members, those that are not set do not run.
    auto GetRank = [](const CallTargets &Targets) {
      auto IsParameter = [](const AccessPath &Value) { return Value.is(NodeKind::Parameter); };
      return std::tuple(!Targets.Contexts.empty(), llvm::any_of(Targets.Unresolved, IsParameter),
                        !Targets.Unresolved.empty());
    };
    if (GetRank(Bodies) > GetRank(Enqueued.Bodies))
      Enqueued.Bodies = std::move(Bodies);
  }
  ProgramPoint Container = Push.withNode(Model.Linked.getSubject(Push));
  for (const AccessPath &Object : Values.getPointsToSetFromAnyCaller({Container}))
    Enqueued.Pools.push_back({"", Object, nullptr, Target});
  return Enqueued;
}

/// The executor that a task is bound to overrides the one that it is submitted to.
ProgramPoint findBoundExecutor(ConcurrencyModel &Model, const Task &Started) {
  const Program &Linked = Model.Linked;
  for (ProgramPoint Callable : Started.Callables) {
    for (ProgramPoint Wrapper = Model.Values.resolveAccessPath(Callable).Root;
         Linked.hasRole(Wrapper, Role::Wrap); Wrapper = Wrapper.withNode(Linked.getValue(Wrapper)))
      if (const Node *Executor = Linked.getArgument(Wrapper, Linked.getModel(Wrapper)->Executor))
        return Wrapper.withNode(Executor);
  }
  return {};
}

/// A pool that is constructed with a function runs it for each item.
void addPoolFunction(ConcurrencyModel &Model, Task &Started) {
  const Pool *Executor = Started.getOnlyPool();
  if (!Executor || !Executor->Model || !Executor->Model->TaskFrom || !Executor->Object)
    return;
  for (ProgramPoint Function :
       getConstructorArguments(Model, *Executor->Object, Executor->Model->TaskFrom))
    if (Function)
      Started.Bodies = Model.Values.resolveCallable({Function}, Started.Start);
}

} // namespace

std::optional<Task> findTaskAt(ConcurrencyModel &Model, ProgramPoint Start) {
  const FunctionModel *Callee = Model.Linked.getModel(Start);
  if (!Callee)
    return std::nullopt;
  Task Started{ExecutorKind::Pool, Start, Start};
  const Node *Executor = getExecutorArgument(Model.Linked, Start);
  switch (Callee->CallRole) {
  case Role::Thread:
    Started.Executor = ExecutorKind::Thread;
    break;
  case Role::Async:
    Started.Executor = Executor ? ExecutorKind::Pool : ExecutorKind::Async;
    break;
  case Role::Submit:
    Started.IsSynchronous = Callee->Synchronous;
    break;
  case Role::Call:
    if (!Executor || !Executor->has(NodeFlag::Pool) || Start->getReceiver())
      return std::nullopt;
    Started.IsSynchronous = true;
    break;
  case Role::Continuation:
    if (Model.Values.getCallableArguments(Start).empty())
      return std::nullopt;
    Started.Pools = resolveContinuationPools(Model, Start);
    if (Started.Pools.empty())
      return std::nullopt;
    break;
  case Role::Push:
    return findEnqueuedTask(Model, Start);
  default:
    return std::nullopt;
  }
  Started.Callables = Model.Values.getCallableArguments(Start);
  Started.Bodies = Model.Values.resolveTaskBodies(Start);
  if (Started.Executor != ExecutorKind::Pool || !Started.Pools.empty())
    return Started;
  if (ProgramPoint Bound = findBoundExecutor(Model, Started))
    Started.Pools = resolvePools(Model, Bound);
  else if (Executor)
    Started.Pools = resolvePools(Model, Start.withNode(Executor));
  else if (!Callee->Global.empty())
    Started.Pools.push_back(Pool::getGlobal(*Callee));
  addPoolFunction(Model, Started);
  return Started;
}

void collectTasks(ConcurrencyModel &Model, std::vector<Task> Innermost, TaskFinder Find,
                  std::deque<Task> &Tasks) {
  TaskCollector Collector(Model, Find, Tasks);
  for (Task &Started : Innermost)
    Collector.addTask(std::move(Started));
}

void discoverThreads(ConcurrencyModel &Model, std::deque<Task> &Tasks) {
  TaskCollector Collector(Model, findTaskAt, Tasks);
  for (Role StartRole : {Role::Thread, Role::Async})
    for (const Node *Start : Model.Linked.getCalls(StartRole))
      // A temporary that is swapped into a handle occurs twice in the tree.
      if (std::optional<Task> Thread = findTaskAt(Model, Model.Values.getRootContext(Start));
          Thread->Executor != ExecutorKind::Pool && !isAssigned(Start))
        Collector.addTask(std::move(*Thread));
}

void discoverPoolTasks(ConcurrencyModel &Model, std::deque<Task> &Tasks) {
  TaskCollector Collector(Model, findTaskAt, Tasks);
  for (Role StartRole : {Role::Submit, Role::Async, Role::Call, Role::Continuation, Role::Push})
    for (const Node *Start : Model.Linked.getCalls(StartRole))
      if (StartRole != Role::Push || Model.getQueueOfEnqueue(Start))
        if (std::optional<Task> Started = findTaskAt(Model, Model.Values.getRootContext(Start));
            Started && Started->Executor == ExecutorKind::Pool)
          Collector.addTask(std::move(*Started));
}

bool runsCallable(const Program &Linked, const Node *Call) {
  if (!Call->getReceiver() || !Call->getReceiver()->has(NodeFlag::Callable))
    return Call->is(NodeKind::IndirectCall);
  const Symbol &Method = Linked.getSymbol(Call);
  const TypeModel *Type = Linked.getTypeModel(Method.ParentClass);
  return Method.getShortName() == "operator()" || (Type && Method.getShortName() == Type->Entry);
}

bool runsSuppliedCode(ConcurrencyModel &Model, const Task &Wrapper, ProgramPoint Call) {
  // A virtual call counts only where it is all that the task does, as in `[job] { job->run(); }`.
  bool IsWholeTask = Call->has(NodeFlag::Virtual) && !Call->getArgument(0) &&
                     Call->getParent()->SubtreeSize == Call->SubtreeSize + 1;
  if (!IsWholeTask && !runsCallable(Model.Linked, Call))
    return false;
  auto IsSupplied = [&](this auto &Self, ProgramPoint Callable) -> bool {
    return llvm::any_of(Model.Values.getPointsToSet(Callable), [&](const AccessPath &Value) {
      return isPassedByCaller(Value, Wrapper.SubmissionSite) ||
             (Value.is(NodeKind::Bind) && Callable->getParent() != Value.Root &&
              Self(Value.Root.getCallee()));
    });
  };
  return IsSupplied(Call.getFirstOperand());
}

llvm::SmallVector<ProgramPoint, 4> getCallChainWithin(const Task &Root, ProgramPoint Inner) {
  llvm::SmallVector<ProgramPoint, 4> Chain = getCallChain(Inner);
  Chain.erase(llvm::find(Chain, Root.Start), Chain.end());
  for (ProgramPoint Wrapper : getCallChain(Root.Start))
    while (Wrapper != Root.SubmissionSite && Chain.size() > 1 &&
           Chain.back()->getRoot() == Wrapper->getRoot())
      Chain.pop_back();
  return Chain;
}

AccessPath getThreadHandle(ConcurrencyModel &Model, const Task &Thread) {
  return Model.Values.resolveSubject(Thread.Start);
}

bool isDetached(ConcurrencyModel &Model, const Task &Thread) {
  if (Thread.Executor != ExecutorKind::Thread)
    return false;
  ProgramPoint Start = Thread.Start;
  if (Model.Linked.getModel(Start)->IsDetached)
    return true;
  auto SetsDetachedAttribute = [&](const Node *Call) {
    return Model.Linked.hasRole(Call, Role::Detach) && !Call->getReceiver() &&
           Call->getArgument(1) && Model.Flow.mayPrecede(Call, Start) &&
           llvm::any_of(Start->arguments(), [&](const Node &Argument) {
             return Model.Values.resolveAccessPath(Start.withNode(&Argument)) ==
                    Model.Values.resolveSubject(Start.withNode(Call));
           });
  };
  if (anyEvaluatedNode(Start->getFunctionBody(), SetsDetachedAttribute))
    return true;
  // A member that another function detaches is being abandoned at shutdown.
  AccessPath Handle = getThreadHandle(Model, Thread);
  return llvm::any_of(Model.getCallsOn(Handle, Role::Detach), [&](ProgramPoint Detach) {
    return !Handle.isRootedAtThisOrGlobal() || isOnCallStack(Detach->getFunctionBody(), Start);
  });
}

bool runsOnce(const Program &Linked, const Node *Operation) {
  if (Linked.getModel(Operation) && Linked.getModel(Operation)->Once)
    return true;
  const Node *If = Operation->findEnclosing(NodeKind::If);
  auto SetsTestedGlobal = [&](const Node *Store) {
    return If && anyEvaluatedNode(If->getCondition(), [&](const Node *Read) {
             return isStructurallyEqual(Read, Store->getLHS());
           });
  };
  if (const Node *Store = Operation->findEnclosing(NodeKind::Assign);
      Store && Store->getLHS()->is(NodeKind::Global))
    return Store->has(NodeFlag::Initializes) || SetsTestedGlobal(Store);
  // A singleton may be set up through a local, and then be published.
  return If && isDiscarded(Operation) &&
         llvm::any_of(Operation->getParent()->children(), [&](const Node &Store) {
           return Store.is(NodeKind::Assign, Opcode::None) &&
                  Store.getLHS()->is(NodeKind::Global) &&
                  Linked.getSymbol(Store.getLHS()).has(SymbolFlag::Pointer) &&
                  Store.getRHS()->is(NodeKind::Variable) &&
                  referencesVariable(Operation, Store.getRHS()->getDeclaration()) &&
                  SetsTestedGlobal(&Store);
         });
}

bool dependsOnThreadIdentity(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Chain) {
  auto ReadsIdentity = [&](ProgramPoint Input) {
    return Model.Linked.hasRole(Input, Role::CurrentThread) ||
           Model.Linked.getSymbol(Input).has(SymbolFlag::ThreadLocal);
  };
  // The answer may have been stored in a member, such as a thread count of 1.
  auto DependsOnIdentity = [&](ProgramPoint Input) {
    auto Stores = Input->is(NodeKind::Field) && Model.Linked.getSymbol(Input).isScalar()
                      ? Model.Values.getStores(Input->getSymbolId())
                      : llvm::ArrayRef<const Node *>();
    return ReadsIdentity(Input) ||
           llvm::any_of(Stores.take_front(MaxPointsToSetSize), [&](const Node *Store) {
             return Store->is(NodeKind::Assign) && Store->findEnclosing(NodeKind::If) &&
                    findInControllingConditions(Model, Model.Values.getRootContext(Store),
                                                ReadsIdentity);
           });
  };
  return llvm::any_of(Chain, [&](ProgramPoint Site) -> bool {
    return findInControllingConditions(Model, Site, DependsOnIdentity);
  });
}

bool isControlDependentOnFlag(ConcurrencyModel &Model, ProgramPoint Site, const Task &Writer) {
  ValueResolver &Values = Model.Values;
  llvm::SmallVector<uint64_t> Flags;
  llvm::SmallVector<const Node *> Stores;
  findInControllingConditions(Model, Site, [&](ProgramPoint Read) {
    if (!isNamedStorage(Read) || !Model.Linked.getSymbol(Read).isScalar())
      return false;
    AccessPath Flag = Values.resolveAccessPath(Read);
    if (Flag.isRootedAtThisOrGlobal() || getSiteIn(Flag.Root.Context, Site)) {
      Flags.push_back(Flag.getLastField());
      llvm::append_range(Stores, Values.getStores(Flag.getLastField()));
    }
    return false;
  });
  if (Flags.empty())
    return false;
  FunctionSet Writers = Model.Calls.getFunctionsReaching(Stores);
  return findReachable(Model, Writer.getEntries(), Writers, [&](ProgramPoint Store) {
    return Store->is(NodeKind::Assign) && Store->getFunctionBody() != Site->getFunctionBody() &&
           llvm::is_contained(Flags, Values.resolveAccessPath(Store.getLHS()).getLastField());
  });
}

} // namespace poolguard
