#include "concurrency/Executors.h"
#include "analysis/values/TripCount.h"
#include "llvm/ADT/SetVector.h"

using llvm::SmallVector;

namespace poolguard {
namespace {

/// An event loop is a pool if a loop starts threads that run it.
bool isRunByWorkers(ConcurrencyModel &Model, const AccessPath &EventLoop) {
  auto IsEventLoop = [&](ProgramPoint Operand) {
    return llvm::any_of(Model.Values.getPointsToSet(Operand), [&](const AccessPath &Object) {
      return Object.getLastField() == EventLoop.getLastField();
    });
  };
  return llvm::any_of(Model.getThreads(), [&](const Task &Worker) -> bool {
    ProgramPoint Loop = findEnclosingLoop(Worker.Start);
    if (!Loop || computeTripCount(Model, Loop).isZero())
      return false;
    // The thread may be passed the library's own method, bound to the event loop.
    if (Worker.Bodies.Contexts.empty())
      return anyEvaluatedNode(Worker.Start, [&](const Node *Operand) {
        return Operand->has(NodeFlag::Pool) && IsEventLoop(Worker.Start.withNode(Operand));
      });
    return findReachable(Model, Worker.getEntries(), {Role::RunLoop}, [&](ProgramPoint Call) {
      return Model.Linked.hasRole(Call, Role::RunLoop) && IsEventLoop(Call.getFirstOperand());
    });
  });
}

std::optional<int64_t> countWorkers(ConcurrencyModel &Model, const Pool &Executor) {
  int64_t Total = 0;
  for (const Queue &Consumed : Model.getQueues()) {
    if (Consumed.Container.getLastField() != Executor.UserDefinedQueue->Container.getLastField() ||
        !Model.Values.mayAlias(Consumed.Container, *Executor.Object))
      continue;
    int64_t Count = 1;
    if (ProgramPoint Loop =
            Consumed.Worker ? findEnclosingLoop(Consumed.Worker->Start) : ProgramPoint()) {
      // The worker reaches the container from its own object, which is this many steps up.
      size_t StepCount = std::min(Consumed.Container.Steps.size(), Executor.Object->Steps.size());
      if (Consumed.Container.Root->is(NodeKind::This))
        Loop = Model.Values.getContextOnObject(Loop, Executor.Object->dropBack(StepCount));
      TripCount Trips = computeTripCount(Model, Loop);
      if (Trips.Kind != BoundKind::Constant)
        return std::nullopt;
      Count = Trips.Count;
    }
    Total += Count;
  }
  return Total;
}

} // namespace

const Node *getExecutorArgument(const Program &Linked, const Node *Start) {
  if (Linked.getModel(Start)->Subject ||
      (Start->getReceiver() && Start->getReceiver() != Linked.getValue(Start)))
    return Linked.getSubject(Start);
  for (const Node *Argument : getWrittenArguments(Start))
    if (Argument->has(NodeFlag::Pool))
      return Argument;
  return nullptr;
}

/// The executors of the submits that may have started the coroutine around \p Query.
static SmallVector<ProgramPoint, 1> findSpawningExecutors(ConcurrencyModel &Model,
                                                          ProgramPoint Query) {
  SmallVector<ProgramPoint, 1> Executors;
  auto AddIfSpawn = [&](ProgramPoint Site) {
    const Node *Submit = Model.Linked.hasRole(Site, Role::Submit)
                             ? Site.Node
                             : Model.Values.findCoroutineSubmit(Site);
    if (const Node *Executor = Submit ? getExecutorArgument(Model.Linked, Submit) : nullptr)
      Executors.push_back(Site.withNode(Executor));
    return Submit != nullptr;
  };
  if (llvm::any_of(getCallChain(Query), AddIfSpawn))
    return Executors;
  llvm::SmallSetVector<const Node *, 8> Coroutines;
  Coroutines.insert(getOutermostSite(Query).Context->Body);
  for (size_t Index = 0; Index < Coroutines.size(); ++Index)
    for (const Node *Site : Model.Values.getCallSites(Coroutines[Index]))
      if (!AddIfSpawn(Model.Values.getRootContext(Site)) && Model.Values.isAwaited(Site))
        Coroutines.insert(Site->getFunctionBody());
  return Executors;
}

SmallVector<Pool, 1> resolvePools(ConcurrencyModel &Model, ProgramPoint Expression) {
  const Program &Linked = Model.Linked;
  SmallVector<Pool, 1> Pools;
  // Each with whether it is reached through a strand.
  SmallVector<std::pair<ProgramPoint, bool>, 2> Executors{{Expression, false}};
  auto AddExecutor = [&](ProgramPoint Inner, bool IsSerial) {
    if (!llvm::is_contained(llvm::make_first_range(Executors), Inner.Node))
      Executors.emplace_back(Inner, IsSerial);
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to Executors
  for (size_t Index = 0; Index < Executors.size(); ++Index) {
    auto [Executor, IsSerial] = Executors[Index];
    for (const AccessPath &Object : Model.Values.getPointsToSetFromAnyCaller({Executor})) {
      SmallVector<ProgramPoint, 1> Creations = Object.is(NodeKind::Call)
                                                   ? SmallVector<ProgramPoint, 1>{Object.Root}
                                                   : Model.Values.getConstructions(Object);
      ProgramPoint Creation = Creations.empty() ? ProgramPoint() : Creations.front();
      const TypeModel *Type = Model.Values.getTypeModel(Creation ? AccessPath{Creation} : Object);
      const FunctionModel *Creator = Linked.getModel(Creation);
      SmallVector<ProgramPoint, 1> Spawners;
      if (Linked.isExecutorQuery(Object.Root))
        Spawners = findSpawningExecutors(Model, Object.Root);
      if (!Spawners.empty()) {
        for (ProgramPoint Spawner : Spawners)
          AddExecutor(Spawner, IsSerial);
      } else if (Linked.hasRole(Creation, Role::Strand)) {
        AddExecutor(Creation.withNode(Linked.getValue(Creation)), /*IsSerial=*/true);
      } else if (Linked.hasRole(Creation, Role::Adapter)) {
        AddExecutor(Creation.withNode(Linked.getArgument(Creation, Creator->Executor)), IsSerial);
      } else if (Linked.hasRole(Creation, Role::GlobalPool)) {
        Pools.push_back({Creator->Global, std::nullopt, Type, nullptr, IsSerial, Creator});
      } else if (!Object.is(NodeKind::Integer)) {
        Pools.push_back(
            {Type ? llvm::StringRef(Type->Global) : "", Object, Type, nullptr, IsSerial});
      }
    }
  }
  return Pools;
}

AccessPaths getPredecessors(ConcurrencyModel &Model, ProgramPoint Continuation) {
  const Node *Pipe = Continuation->getParent();
  bool IsPiped = isBinaryOperator(Pipe, '|') && !Continuation->isFirstChild();
  return Model.Values.getPointsToSet(
      Continuation.withNode(IsPiped ? Pipe->getLHS() : Continuation->getFirstOperand()));
}

SmallVector<Pool, 1> resolveContinuationPools(ConcurrencyModel &Model, ProgramPoint Continuation) {
  SmallVector<Pool, 1> Pools;
  SmallVector<ProgramPoint, 4> Stages{Continuation};
  for (size_t Index = 0; Index < Stages.size(); ++Index) {
    ProgramPoint Stage = Stages[Index];
    const FunctionModel *Callee = Model.Linked.getModel(Stage);
    if (!Callee)
      continue;
    if (const Node *Executor = Model.Linked.getArgument(Stage, Callee->Executor))
      Pools.append(resolvePools(Model, Stage.withNode(Executor)));
    else if (Callee->CallRole == Role::Continuation && !Callee->Global.empty())
      Pools.push_back(Pool::getGlobal(*Callee));
    else if (Callee->CallRole == Role::Continuation)
      for (const AccessPath &Earlier : getPredecessors(Model, Stage))
        if (!llvm::is_contained(Stages, Earlier.Root.Node))
          Stages.push_back(Earlier.Root);
  }
  return Pools;
}

SmallVector<ProgramPoint, 1> getConstructorArguments(ConcurrencyModel &Model,
                                                     const AccessPath &Object,
                                                     const Argument &Selector) {
  SmallVector<ProgramPoint, 1> Arguments;
  for (ProgramPoint Construction : Model.Values.getConstructions(Object))
    if (Construction->is(NodeKind::Call))
      Arguments.push_back(Construction.withNode(Model.Linked.getArgument(Construction, Selector)));
  return Arguments;
}

std::optional<int64_t> getThreadCount(ConcurrencyModel &Model, const Pool &Executor) {
  if (Executor.UserDefinedQueue)
    return countWorkers(Model, Executor);
  if (!Executor.Object || !Executor.Model)
    return std::nullopt;
  SmallVector<ProgramPoint, 2> Counts;
  for (ProgramPoint Setter : Model.getCallsOn(*Executor.Object, Role::SetThreads))
    Counts.push_back(Setter.withNode(Model.Linked.getValue(Setter)));
  if (Counts.empty())
    Counts = getConstructorArguments(Model, *Executor.Object, Executor.Model->Threads);
  return Counts.size() == 1 ? Model.Values.getConstant(Counts.front()) : std::nullopt;
}

AccessPaths findFactoryQueues(ConcurrencyModel &Model, const AccessPath &Object) {
  ValueResolver &Values = Model.Values;
  const TypeModel *Type = Values.getTypeModel(Object);
  AccessPaths Queues;
  if (!Type || Type->QueueFrom.Name.empty())
    return Queues;
  for (SymbolId Member : Model.Linked.findMethod(Values.getClass(Object), Type->QueueFrom.Name)) {
    CallTargets Factories = Values.resolveCallable(Object.append(Member), Object.Root);
    Queues.append(Factories.Unresolved);
    for (const CallContext *Factory : Factories.Contexts)
      for (const Node *Result : getReturnedValues(Factory->Body))
        Queues.append(Values.getPointsToSet(ProgramPoint{Result, Factory}));
    // A member that nothing sets keeps the library's default.
    llvm::erase(Queues, Object.append(Member));
  }
  return Queues;
}

bool mayHaveCapacity(ConcurrencyModel &Model, const AccessPath &Object) {
  ValueResolver &Values = Model.Values;
  SmallVector<ProgramPoint, 1> Constructions = Values.getConstructions(Object);
  const TypeModel *Type =
      Values.getTypeModel(Constructions.empty() ? Object : AccessPath{Constructions.front()});
  if (!Type || Type->Kind == TypeKind::Container)
    return false;
  if (Type->Queue != QueueBound::Unbounded || !Model.getCallsOn(Object, Role::SetCapacity).empty())
    return true;
  // A class that derives from the pool passes constructor arguments of its own.
  bool IsConstructedDirectly =
      !Constructions.empty() &&
      Model.Linked.getSymbol(Constructions.front()).has(SymbolFlag::Modelled);
  if ((Type->Capacity || Type->QueueFrom || !Type->BoundedWhen.empty()) && !IsConstructedDirectly)
    return true;
  auto SelectsBound = [&](const ArgumentTest &Test) {
    return Model.Linked.satisfies(Constructions.front(), Test) ||
           Values.maySatisfy(Constructions.front(), Test);
  };
  auto MayBeBoundedObject = [&](const AccessPath &Created) {
    const TypeModel *Inner = Values.getTypeModel(Created);
    return !Inner || Inner == Type || mayHaveCapacity(Model, Created);
  };
  if (llvm::any_of(Type->BoundedWhen, SelectsBound) ||
      llvm::any_of(findFactoryQueues(Model, Object), MayBeBoundedObject))
    return true;
  auto IsNonZero = [&](ProgramPoint Capacity) {
    return Capacity && Values.getConstant(Capacity) != 0;
  };
  auto MayBeBoundedQueue = [&](ProgramPoint Custom) {
    const TypeModel *Inner =
        Custom ? Values.getTypeModel(Values.resolveAccessPath(Custom)) : nullptr;
    return Custom && !Custom->is(NodeKind::Integer) &&
           !(Inner && Inner->Queue == QueueBound::Unbounded);
  };
  return llvm::any_of(getConstructorArguments(Model, Object, Type->Capacity), IsNonZero) ||
         llvm::any_of(getConstructorArguments(Model, Object, Type->QueueFrom), MayBeBoundedQueue);
}

bool isOwnedWithoutCapacity(ConcurrencyModel &Model, const Pool &Executor) {
  if (!Executor.Global.empty() || !Executor.Model || Executor.Model->Queue != QueueBound::Unbounded)
    return false;
  // A pointer of unknown origin may lead to a process-wide pool.
  const AccessPath &Object = *Executor.Object;
  if (Model.Values.getSymbol(Object).has(SymbolFlag::HasReferenceSemantics) &&
      Model.Values.getConstructions(Object).empty())
    return false;
  return !mayHaveCapacity(Model, Object);
}

bool isUnboundedPool(ConcurrencyModel &Model, const Pool &Executor) {
  return isOwnedWithoutCapacity(Model, Executor) &&
         (!Executor.is(TypeKind::EventLoop) || isRunByWorkers(Model, *Executor.Object));
}

SmallVector<Declaration, 2> getDeclarations(const Program &Linked, const AccessPath &Object) {
  SmallVector<Declaration, 2> Declarations;
  auto Add = [&](Declaration Next) {
    if (Next.Location.File && !Next.Location.File->System)
      Declarations.push_back(Next);
  };
  auto AddSymbol = [&](SymbolId Id) {
    const Symbol &Variable = Linked.getSymbol(Id);
    Add({Linked.getPosition(Variable), Variable.getShortName(), nullptr, Id});
  };
  if (Object.isRootedAtLocal())
    Add({Linked.getPosition(Object.Root), Linked.getSymbol(Object.Root).Name, Object.Root});
  else if (Object.Root->is(NodeKind::Global))
    AddSymbol(Object.Root->getSymbolId());
  llvm::for_each(Object.Steps, AddSymbol);
  return Declarations;
}

bool isBorrowed(ValueResolver &Values, const AccessPath &Holder) {
  bool IsNamed = Holder.Steps.empty() ? Holder.Root->isOneOf(NodeKind::VarDecl, NodeKind::Global)
                                      : !Holder.isElement();
  return IsNamed && Values.getSymbol(Holder).has(SymbolFlag::HasReferenceSemantics) &&
         Values.getConstructions(Holder).empty();
}

bool haveDistinctOwners(ValueResolver &Values, AccessPath First, AccessPath Second) {
  while (!First.Steps.empty() && !Second.Steps.empty() &&
         First.Steps.back() == Second.Steps.back()) {
    First.Steps.pop_back();
    Second.Steps.pop_back();
  }
  auto IsOwner = [&](const AccessPath &Holder) {
    return (Holder.Steps.empty() ? Holder.is(NodeKind::Global) : !Holder.isElement()) &&
           !isBorrowed(Values, Holder);
  };
  return First.getLastField() != Second.getLastField() && IsOwner(First) && IsOwner(Second);
}

bool isOwnedThroughout(ValueResolver &Values, const AccessPath &Object) {
  return !isBorrowed(Values, Object) &&
         (Object.Steps.empty() || isOwnedThroughout(Values, Object.dropBack()));
}

} // namespace poolguard
