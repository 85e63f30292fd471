#include "fixes/CallerRuns.h"
#include "concurrency/Locks.h"
#include "fixes/CallStacks.h"
#include "fixes/Reachability.h"
#include "fixes/TaskEffects.h"

namespace poolguard {
namespace {

ThreadCount classifyValue(FixContext &Context, const AccessPath &Count) {
  if (Count.is(NodeKind::Integer)) {
    int64_t Constant = Count.Root->getInteger();
    return Constant > 1    ? ThreadCount::AtLeastTwo
           : Constant == 1 ? ThreadCount::One
                           : ThreadCount::Unknown;
  }
  if (!Count.Steps.empty())
    return ThreadCount::Unknown;
  if (Context.Linked.hasRole(Count.Root, Role::CoreCount))
    return ThreadCount::CoreCount;
  if (!isBinaryOperator(Count.Root, '+') && !isBinaryOperator(Count.Root, '*'))
    return ThreadCount::Unknown;
  auto ClassifyOperand = [&](unsigned Index) {
    AccessPath Operand =
        Context.Values.resolveAccessPath(Count.Root.withNode(Count.Root->getChild(Index)));
    return Operand.is(NodeKind::Operator) ? ThreadCount::Unknown : classifyValue(Context, Operand);
  };
  ThreadCount Left = ClassifyOperand(0), Right = ClassifyOperand(1);
  return Left == ThreadCount::Unknown || Right == ThreadCount::Unknown ? ThreadCount::Unknown
                                                                       : std::max(Left, Right);
}

/// An operation in a loop around \p Site that may poll for events or serve other work, so that the
/// loop is not proved to be a batch loop. Null if there is none.
const Node *findNonBatchOperation(FixContext &Context, const Node *Site,
                                  llvm::ArrayRef<const Node *> Submits) {
  const Program &Linked = Context.Linked;
  const Node *OutermostLoop = nullptr;
  for (const Node *Loop = getEnclosingLoop(Site); Loop; Loop = getEnclosingLoop(Loop))
    OutermostLoop = Loop;
  if (!OutermostLoop)
    return nullptr;
  const Node *Impure = nullptr;
  auto Visit = [&](ProgramPoint Point) {
    const Node *Operation = Point;
    if (Linked.hasRole(Operation, Role::Submit) || llvm::is_contained(Submits, Operation))
      return TraversalAction::Skip;
    bool IsCall = Operation->is(NodeKind::Call) && !Operation->has(NodeFlag::Pool);
    bool IsSynchronization = Linked.hasAnyRole(
        Operation, {Role::Wait, Role::Join, Role::Yield, Role::Lock, Role::Unlock});
    if (IsCall && !IsSynchronization && !isPureOperation(Linked, Operation))
      Impure = Operation;
    return Impure ? TraversalAction::Stop : TraversalAction::Enter;
  };
  const Node *Unresolved =
      traverseReachableCode(Context, Context.Values.getRootContext(OutermostLoop), Visit);
  return Impure ? Impure : Unresolved;
}

std::string findSubmitterRisk(FixContext &Context, const CallStacks &Stacks,
                              llvm::ArrayRef<const Node *> Submits) {
  if (Stacks.HasUnknownCaller)
    return "the submitter has unknown callers, which may be an event loop or hold a lock";
  if (!Stacks.Tasks.empty())
    return "the submitter is another thread or task, which is delayed";
  for (const Node *Site : Stacks.Sites)
    if (const Node *Operation = findNonBatchOperation(Context, Site, Submits))
      return "the submitting loop also calls " + describeOperation(Context.Linked, Operation) +
             ", which is delayed";
  return "";
}

/// The weakest knowledge of the thread count under which tasks with this access can be reordered.
ThreadCount getRequiredThreadCount(SharedAccess Access) {
  return Access == SharedAccess::Commutative ? ThreadCount::Unknown
         : Access == SharedAccess::Writes    ? ThreadCount::CoreCount
                                             : ThreadCount::AtLeastTwo;
}

} // namespace

ThreadCount classifyThreadCount(FixContext &Context, ProgramPoint Count) {
  ThreadCount Least = ThreadCount::AtLeastTwo;
  for (const AccessPath &Possible : Context.Values.getPointsToSetFromAnyCaller({Count}))
    Least = std::min(Least, classifyValue(Context, Possible));
  // A function that other translation units can call may be passed any count.
  bool IsFromCaller =
      !Context.Values.resolveAccessPath(Count).Steps.empty() ||
      findInBackwardSlice(Context.Model, Count, SliceScope::Local, [](ProgramPoint Input) {
        return Input->is(NodeKind::Variable) && Input->getDeclaration()->is(NodeKind::Parameter);
      });
  if (IsFromCaller && findCallStacks(Context, Count.Node).HasUnknownCaller)
    return std::min(Least, ThreadCount::Unknown);
  return Least;
}

ThreadCount classifyThreadCount(FixContext &Context, const Pool &Executor) {
  std::optional<int64_t> Constant = getThreadCount(Context.Model, Executor);
  if (Executor.IsSerial || Constant == 1)
    return ThreadCount::One;
  if (!Executor.Global.empty())
    return ThreadCount::CoreCount;
  llvm::SmallVector<ProgramPoint, 2> Counts;
  if (Executor.UserDefinedQueue && Executor.UserDefinedQueue->Worker) {
    for (ProgramPoint Start : getCallChain(Executor.UserDefinedQueue->Worker->Start))
      if (const Node *Loop = getEnclosingLoop(Start); Loop && isComparison(Loop->getCondition()))
        Counts.push_back(Start.withNode(Loop->getCondition()->getRHS()));
  } else if (Executor.Model) {
    Counts = getConstructorArguments(Context.Model, *Executor.Object, Executor.Model->Threads);
  }
  ThreadCount Least = Counts.empty() ? ThreadCount::Unknown : ThreadCount::AtLeastTwo;
  for (ProgramPoint Count : Counts)
    Least = std::min(Least, Count ? classifyThreadCount(Context, Count) : ThreadCount::CoreCount);
  // The other instances of a user-defined class do not matter if this one has a constant count.
  return Constant > 1 ? std::max(Least, ThreadCount::Unknown) : Least;
}

CallerRunsHazards findCallerRunsHazards(FixContext &Context, const CallerRunsQuery &Query) {
  CallStacks Stacks = findCallStacks(
      Context, Query.DelayedSites.empty() ? Query.Submits : Query.DelayedSites, Query.Owner);
  if (Stacks.IsOnEventLoop)
    return {true, true, "the submitter is an event loop or a coroutine"};
  if (llvm::any_of(Stacks.Sites,
                   [&](const Node *Site) { return mayHoldLock(Context.Model, Site); }))
    return {true, true, "the submitter may hold a lock"};

  TaskEffects Effects = computeTaskEffects(Context, Query.Submits);
  if (Effects.NeedsOwnThread)
    return {false, true, "a task waits for another thread or uses thread-local state"};
  if (Query.Threads == ThreadCount::One)
    return {false, true, "the pool's single thread runs the tasks in order"};
  if (Effects.Access == SharedAccess::Observes)
    return {false, true, "the tasks share state, so they may depend on the thread count"};
  if (Query.Threads < getRequiredThreadCount(Effects.Access))
    return {false, true, "the tasks write shared state, and the pool may have a single thread"};
  if (!Effects.Impurity.empty())
    return {.Risk = std::move(Effects.Impurity)};
  if (Effects.MayThrow && !Query.StoresExceptions)
    return {.Risk = "a task can throw"};
  return {.Risk = findSubmitterRisk(Context, Stacks, Query.Submits)};
}

} // namespace poolguard
