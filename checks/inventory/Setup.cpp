#include "inventory/Setup.h"
#include "analysis/values/TripCount.h"
#include "concurrency/QueueProducers.h"
#include "concurrency/Queues.h"
#include "concurrency/Rejections.h"
#include "concurrency/Tasks.h"
#include "concurrency/ThreadNames.h"

using llvm::SmallVector;

namespace poolguard {
namespace {

using SizeSource = SizeEstimate::SizeSource;

SizeEstimate estimateSize(ConcurrencyModel &Model, ProgramPoint Number) {
  if (!Number)
    return {SizeSource::Library};
  if (auto Possible = Model.Values.getConstants(Model.Values.resolveAccessPath(Number));
      Possible.size() == 1)
    return {SizeSource::Constant, Possible[0]};
  auto CountsCores = [&](const AccessPath &Source) {
    return dependsOnCall(Model, Source.Root, Role::CoreCount);
  };
  return {llvm::any_of(Model.Values.getPointsToSetFromAnyCaller({Number}), CountsCores)
              ? SizeSource::CoreCount
              : SizeSource::RunTime};
}

SizeEstimate estimateCommonSize(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Numbers) {
  auto Estimates = llvm::to_vector<2>(
      llvm::map_range(Numbers, [&](ProgramPoint N) { return estimateSize(Model, N); }));
  return Estimates.empty()            ? SizeEstimate()
         : llvm::all_equal(Estimates) ? Estimates[0]
                                      : SizeEstimate{SizeSource::RunTime};
}

/// What a library's object is given by its setters, or failing those, by its constructor.
SizeEstimate estimateSetting(ConcurrencyModel &Model, const AccessPath &Object, Role Setter,
                             const Argument &Executor) {
  SmallVector<ProgramPoint, 2> Setting;
  for (ProgramPoint Call : Model.getCallsOn(Object, Setter))
    Setting.push_back(Call.withNode(Model.Linked.getValue(Call)));
  return estimateCommonSize(
      Model, Setting.empty()
                 ? llvm::ArrayRef<ProgramPoint>(getConstructorArguments(Model, Object, Executor))
                 : Setting);
}

/// How many threads the loops around a start make.
SizeEstimate countThreadStarts(ConcurrencyModel &Model, const Task &Thread) {
  SizeEstimate Total{SizeSource::Constant, 1};
  for (ProgramPoint Site : getCallChain(Thread.Start)) {
    for (const Node *Loop = getEnclosingLoop(Site); Loop; Loop = getEnclosingLoop(Loop)) {
      TripCount Trips = computeTripCount(Model, Site.withNode(Loop));
      // Of several constants, that gives the largest.
      bool Varies = llvm::any_of(Loop->getCondition()->children(), [&](const Node &Operand) {
        return Model.Values.getConstants({Site.withNode(&Operand)}).size() > 1;
      });
      if (Trips.Kind != BoundKind::Constant || Varies ||
          llvm::MulOverflow(Total.Count, Trips.Count, Total.Count))
        return {Trips.Kind == BoundKind::CoreCount ? SizeSource::CoreCount : SizeSource::RunTime};
    }
  }
  return Total;
}

/// The first argument of a call that is always the same string.
std::string findConstantString(ConcurrencyModel &Model, ProgramPoint Call) {
  for (const Node &Setting : Call->arguments())
    if (AccessPaths Possible = Model.Values.getPointsToSet(Call.withNode(&Setting));
        Possible.size() == 1 && Possible[0].is(NodeKind::String))
      return Model.Linked.getSymbol(Possible[0].Root).Name;
  return "";
}

void describeName(ConcurrencyModel &Model, const Task &Thread, ExecutorInfo &Result) {
  const FunctionModel *Starter = Model.Linked.getModel(Thread.Start);
  if (Starter->Named) {
    Result.Named = ExecutorInfo::Naming::Named;
  } else if (Thread.Callables.empty()) {
    return;
  } else if (ProgramPoint Naming = findNamingCall(Model, Thread)) {
    const FunctionModel *Namer = Model.Linked.getModel(Naming);
    Result.Named = Namer ? ExecutorInfo::Naming::Named : ExecutorInfo::Naming::Unknown;
    if (const Node *Literal = getConstantName(Model, Naming))
      Result.ThreadName = Model.Linked.getSymbol(Literal).Name;
    else if (Namer && (Namer->CallRole == Role::Wrap || !Namer->Value))
      Result.ThreadName = findConstantString(Model, Naming);
  } else if (!mayBeNamedExternally(Model, Thread)) {
    Result.Named = ExecutorInfo::Naming::Unnamed;
  }
}

/// What the code that finds a user-defined queue full does about it.
const char *classifyPolicy(ConcurrencyModel &Model, const RejectionPath &Rejection) {
  ProgramPoint Test = Model.Values.getRootContext(Rejection.Condition);
  auto Handler = Rejection.getHandlerIn(Test.Context);
  if (findInlineRun(Model, Rejection, Test))
    return "caller runs";
  if (findReachableCall(Model, Handler, {Role::Pop}))
    return "discard oldest";
  if (Rejection.RetryLoop || findReachableCall(Model, Handler, {Role::Idle}))
    return "wait";
  auto InformsCaller = [](const Node *Exit) {
    return Exit->is(NodeKind::Throw) || (Exit->is(NodeKind::Return) && Exit->getOperand());
  };
  return llvm::any_of(
             Handler,
             [&](const Node *Statement) { return anyEvaluatedNode(Statement, InformsCaller); })
             ? "reject"
             : "discard";
}

void describePolicies(ConcurrencyModel &Model, ProgramPoint Push, ExecutorInfo &Result) {
  const FunctionModel *Callee = Model.Linked.getModel(Push);
  if (Callee->Rejects)
    Result.WhenFull.insert("reject");
  else if (Callee->Blocks || blocksWhenFull(Model, Push))
    Result.WhenFull.insert("wait");
  for (const RejectionPath &Rejection : Model.getRejectionPaths())
    if (Model.Linked.hasRole(Rejection.RejectingCall, Role::Size) &&
        Rejection.Condition->getFunctionBody() == Push->getFunctionBody() &&
        !Rejection.HandlerStatements.empty() &&
        !Rejection.HandlerStatements[0]->getParent()->is(NodeKind::Operator))
      Result.WhenFull.insert(classifyPolicy(Model, Rejection));
}

/// The capacity that a push's own function compares the queue's length with.
SmallVector<ProgramPoint, 1> findLimits(ConcurrencyModel &Model, ProgramPoint Push) {
  SmallVector<ProgramPoint, 1> Limits;
  for (const AdmissionGuard &Guard :
       findAdmissionGuards(Model, Push, Model.Values.resolveSubject(Push)))
    if (Guard.Limit && !meansNoLimit(Model.Values.getConstant(Guard.Limit).value_or(1)))
      Limits.push_back(Guard.Limit);
  return Limits;
}

void describeWorkers(ConcurrencyModel &Model, const Pool &Executor, ExecutorInfo &Result) {
  const Task &Worker = *Executor.UserDefinedQueue->Worker;
  // The class may leave the count to each construction.
  Result.Threads = countThreadStarts(Model, Worker);
  bool HasKnownConstruction = !Executor.Object->Steps.empty() &&
                              !Model.Values.getConstructions(Executor.Object->dropBack()).empty();
  if (HasKnownConstruction || Result.Threads.Source == SizeSource::Constant) {
    if (std::optional<int64_t> Count = getThreadCount(Model, Executor); Count > 0)
      Result.Threads = {SizeSource::Constant, *Count};
    else if (Result.Threads.Source == SizeSource::Constant)
      Result.Threads = {SizeSource::RunTime};
  }
  describeName(Model, Worker, Result);
}

void describeUserDefinedPool(ConcurrencyModel &Model, const PoolInstance &Instance,
                             ExecutorInfo &Result) {
  const Queue &First = *Instance.Consumed.front();
  Pool Executor = Instance.Executor;
  Executor.UserDefinedQueue = &First;
  if (First.Worker)
    describeWorkers(Model, Executor, Result);
  if (First.IsTimerQueue)
    return;

  bool HasLibraryBound = mayHaveCapacity(Model, *Executor.Object);
  if (!HasLibraryBound && Instance.BoundWithoutCapacity == ExecutorInfo::Bound::Unbounded) {
    Result.Backlog = ExecutorInfo::Bound::Unbounded;
    return;
  }
  SmallVector<ProgramPoint> Limits;
  llvm::DenseSet<const Node *> Visited;
  for (ProgramPoint Push : Instance.EnqueueSites) {
    SmallVector<ProgramPoint, 1> Own = findLimits(Model, Push);
    if (isShutdownSentinel(Model, Push) || (Own.empty() && !HasLibraryBound))
      continue;
    Limits.append(Own);
    if (Visited.insert(Push).second)
      describePolicies(Model, Push, Result);
  }
  const TypeModel *Type = Model.Values.getTypeModel(*Executor.Object);
  SizeEstimate Capacity =
      HasLibraryBound && Type
          ? estimateSetting(Model, *Executor.Object, Role::SetCapacity, Type->Capacity)
          : estimateCommonSize(Model, Limits);
  // Any comparison passes for a guard; it takes a number or a policy to make it a capacity.
  bool IsBounded =
      HasLibraryBound || Capacity.Source == SizeSource::Constant || !Result.WhenFull.empty();
  Result.Backlog = IsBounded ? ExecutorInfo::Bound::Bounded : Instance.BoundWithoutCapacity;
  Result.Capacity = IsBounded ? Capacity : SizeEstimate();
  // It may be an instance that switches the limit off.
  for (ProgramPoint Limit : Limits)
    if (llvm::any_of(Model.Values.getConstants(Model.Values.resolveAccessPath(Limit)),
                     meansNoLimit))
      Result.Backlog = ExecutorInfo::Bound::Unknown;
}

/// A policy goes by the name of the function or constant that selects it.
std::string findLibraryPolicy(ConcurrencyModel &Model, const TypeModel &Type,
                              ProgramPoint Construction) {
  for (const ArgumentTest &Test : Type.CallerRuns) {
    if (Model.Linked.satisfies(Construction, Test))
      return "caller runs";
    if (const Node *Setting = Model.Linked.getArgument(Construction, Test.Which);
        Setting && !Setting->has(NodeFlag::IsDefaultArgument)) {
      const Symbol &Choice =
          Model.Values.getSymbol(Model.Values.resolveAccessPath(Construction.withNode(Setting)));
      std::string Words = Choice.has(SymbolFlag::Library) ? Choice.getShortName().str() : "";
      std::ranges::replace(Words, '_', ' ');
      return Words;
    }
  }
  return "reject";
}

void describeLibraryPool(ConcurrencyModel &Model, const PoolInstance &Instance,
                         ExecutorInfo &Result) {
  const AccessPath &Object = *Instance.Executor.Object;
  const TypeModel &Type = *Instance.Executor.Model;
  SmallVector<ProgramPoint, 1> Construction = Model.Values.getConstructions(Object);
  if (Type.Kind == TypeKind::Pool) {
    Result.Threads = estimateSetting(Model, Object, Role::SetThreads, Type.Threads);
    if (Construction.size() == 1 && Construction[0]->is(NodeKind::Call)) {
      Result.Named = hasUnnamedWorkers(Model, Construction[0]) ? ExecutorInfo::Naming::Unnamed
                                                               : ExecutorInfo::Naming::Named;
      if (const Node *Name = Model.Linked.getArgument(Construction[0], {.Name = "name"}))
        if (AccessPath Text = Model.Values.resolveAccessPath(Construction[0].withNode(Name));
            Text.is(NodeKind::String))
          Result.ThreadName = Model.Linked.getSymbol(Text.Root).Name;
    }
  }
  if (!mayHaveCapacity(Model, Object)) {
    Result.Backlog = Instance.BoundWithoutCapacity;
    return;
  }
  Result.Backlog = ExecutorInfo::Bound::Bounded;
  Result.Capacity = estimateSetting(Model, Object, Role::SetCapacity, Type.Capacity);
  for (ProgramPoint Entry : Construction)
    if (std::string Policy = Entry->is(NodeKind::Call) ? findLibraryPolicy(Model, Type, Entry) : "";
        !Policy.empty())
      Result.WhenFull.insert(Policy);
}

} // namespace

void markUnboundedInstances(ConcurrencyModel &Model, PoolInstances &Pools,
                            const Options &Settings) {
  auto Follow = [&](const Node *Push, const Queue *Target) {
    if (Model.Linked.getModel(Push)->Rejects)
      return;
    QueueProducers Producers = findUnboundedProducers(Model, Push, Target, Settings.FixedTaskLimit);
    for (const UnboundedProducer &Path : Producers.Paths)
      for (const Pool &Executor : Pools.getEnqueuedPools(Path.Site))
        for (size_t Index : Pools.findInstances(Executor))
          Pools.Instances[Index].BoundWithoutCapacity = ExecutorInfo::Bound::Unbounded;
    // The search gave up, so it has cleared none of the other instances.
    for (PoolInstance &Entry : Pools.Instances)
      if (Producers.IsIncomplete && Entry.BoundWithoutCapacity == ExecutorInfo::Bound::ByCallers &&
          llvm::any_of(Entry.EnqueueSites, [&](ProgramPoint Feed) { return Feed == Push; }))
        Entry.BoundWithoutCapacity = ExecutorInfo::Bound::Unknown;
  };
  for (const Queue &Consumed : Model.getQueues())
    for (const Node *Push : Consumed.Enqueues)
      Follow(Push, &Consumed);
  for (const Task &Submitted : Model.getTasks())
    if (!Submitted.Wrapped && !Submitted.IsSynchronous &&
        !Model.Linked.hasRole(Submitted.Start, Role::Push) &&
        llvm::any_of(Submitted.Pools, [](const Pool &Executor) { return Executor.Global.empty(); }))
      Follow(Submitted.Start, nullptr);
}

void describeSetup(ConcurrencyModel &Model, const PoolInstance &Instance, ExecutorInfo &Result) {
  if (!Instance.Consumed.empty())
    describeUserDefinedPool(Model, Instance, Result);
  else if (Result.Kind == ExecutorInfo::Category::SharedPool)
    Result.Threads = {SizeSource::Library};
  else if (Result.Kind != ExecutorInfo::Category::Executor)
    describeLibraryPool(Model, Instance, Result);
}

void describeSetup(ConcurrencyModel &Model, const Task &Thread, ExecutorInfo &Result) {
  Result.Threads = countThreadStarts(Model, Thread);
  describeName(Model, Thread, Result);
}

} // namespace poolguard
