#include "concurrency/Admission.h"
#include "analysis/summaries/PathAnalysis.h"
#include "concurrency/Executors.h"
#include "concurrency/Futures.h"
#include "concurrency/Occupancy.h"
#include "concurrency/Queues.h"
#include "concurrency/Tasks.h"
#include "concurrency/Waits.h"

namespace poolguard {
namespace {

/// Separates the paths on which one test finds the queue full from those on which it does not.
class OverloadPaths : public PathAnalysis {
public:
  enum : State { Untested, Full, HasCapacity };

  OverloadPaths(AnalysisContext &Analyses, ProgramPoint Test, bool ValueWhenFull)
      : PathAnalysis(Analyses), TestChain(getCallChain(Test)), ValueWhenFull(ValueWhenFull) {}

private:
  std::optional<BranchStates> transferBranch(ProgramPoint Test, State Current) override {
    // A slot that an exchange has claimed stays claimed.
    if (Test != TestChain.front() || (Current == HasCapacity && Test->is(NodeKind::Assign)))
      return std::nullopt;
    return ValueWhenFull ? BranchStates{Full, HasCapacity} : BranchStates{HasCapacity, Full};
  }
  bool shouldEnter(ProgramPoint Call) override {
    return llvm::is_contained(llvm::drop_begin(TestChain), Call);
  }
  bool mayThrow(ProgramPoint, State) override { return false; }

  llvm::SmallVector<ProgramPoint, 4> TestChain;
  bool ValueWhenFull;
};

class GuardFinder : QueueOccupancy {
public:
  using QueueOccupancy::QueueOccupancy;

  llvm::SmallVector<AdmissionGuard, 1> run() {
    const FunctionSet *TargetUsers =
        Target ? &Analyses.getFunctionsUsing(Target->getLastField()) : nullptr;
    CalleeFilter Relevant(EffectSet{Role::Idle, Role::Await, Role::Acquire, Role::Wait, Role::Join,
                                    Role::Sleep, Role::Yield, Role::SpinEvents} |
                              CodeEffect::Throw,
                          TargetUsers);
    const ControlFlowGraph &Graph = Flow.getGraph(Site);
    auto FindReachable = [&](bool IsForward) {
      return ControlFlow::findReachable(Graph.getVertex(Site), IsForward,
                                        [](const Vertex &) { return false; });
    };
    llvm::BitVector Before = FindReachable(false), After = FindReachable(true);
    traverseCallees(Analyses, Site.Context->getEntry(), CalleeFilter::acceptAll(),
                    [&](ProgramPoint Point) {
                      ProgramPoint Step = getSiteIn(Site.Context, Point);
                      bool IsRelevantKind =
                          isCall(Point) || isNamedStorage(Point) ||
                          Point->isOneOf(NodeKind::Operator, NodeKind::Assign, NodeKind::VarDecl);
                      if (Step == Site || !IsRelevantKind)
                        return TraversalAction::Skip;
                      unsigned StepIndex = Graph.getVertex(Step).Index;
                      bool IsBefore = Before.test(StepIndex);
                      if (!IsBefore && !After.test(StepIndex))
                        return TraversalAction::Skip;
                      considerTest(Point, IsBefore);
                      if ((IsBefore && admitsOneItem(Point)) ||
                          waitsForItem(Point, Step, IsBefore) || evictsOnEveryPush(Point))
                        Guards.push_back({Step});
                      if (hasSufficientGuard())
                        return TraversalAction::Stop;
                      if (!isCall(Point))
                        return enterIf(Relevant.acceptsCall(Analyses, Point));
                      // The result of a predicate or of a free-list lookup is tested by its caller.
                      bool IsResultUsed = !isDiscarded(Point) && Linked.getSymbol(Point).isScalar();
                      return enterIf((IsResultUsed || Relevant.acceptsCall(Analyses, Point) ||
                                      returnsToken(Point)) &&
                                     mayAffectAdmission(Point));
                    });
    return Guards;
  }

private:
  /// Whether the last guard settles the question. The limits of a push itself are all of interest.
  bool hasSufficientGuard() const {
    if (Guards.empty() || Linked.hasRole(Site, Role::Push))
      return false;
    ProgramPoint Limit = Guards.back().Limit;
    return !Limit || llvm::none_of(Values.getPointsToSetFromAnyCaller({Limit}), disablesLimit);
  }

  bool returnsToken(ProgramPoint Call) const {
    return !isDiscarded(Call) && CalleeFilter{Role::Pop}.acceptsCall(Analyses, Call);
  }

  // Tests.

  /// Whether a value can decide a branch: it is not only stored, passed on or computed with.
  static bool mayBeTested(const Node *Value) {
    const Node *User = Value->getParent();
    if (isComparison(User))
      return getOtherOperand(Value)->is(NodeKind::Integer) || !isOrdering(User);
    return isBranch(User) || isNegation(User) || isShortCircuit(User) ||
           User->isOneOf(NodeKind::Return, NodeKind::VarDecl, NodeKind::Field) ||
           (User->is(NodeKind::Assign) && User->getLHS()->is(NodeKind::Variable) &&
            !isAssigned(Value));
  }

  /// The test that yields a boolean from \p Value: an enclosing comparison, or the value itself.
  static ProgramPoint getEnclosingTest(ProgramPoint Value) {
    const Node *Test = Value;
    while (Test->getParent()->is(NodeKind::Field) || isComparison(Test->getParent()))
      Test = Test->getParent();
    return Value.withNode(Test);
  }

  bool mayBeExternalPredicate(ProgramPoint Call) const {
    bool IsExternal = Linked.isExternalCall(Call) && Linked.getSymbol(Call).isScalar();
    if ((IsExternal || Call->is(NodeKind::IndirectCall)) &&
        llvm::any_of(Call->arguments(), [&](const Node &Argument) {
          return isInFlightSize(Call.withNode(&Argument));
        }))
      return true;
    if (!IsExternal)
      return false;
    // The condition of a loop that pushes says when the input ends, not when to wait.
    const Node *Step = getSiteIn(Site.Context, Call), *Own = getEnclosingLoop(Step);
    bool EndsInput = Own && Own->getCondition()->contains(Step) &&
                     anyEvaluatedNode(Own->getBody(), [&](const Node *Work) {
                       return Work == Site || Linked.hasRole(Work, Role::Push);
                     });
    if (EndsInput || !Flow.precedesInIteration(Step, Site))
      return false;
    return Call->getReceiver()
               ? isSharedWithSite(Call.getReceiver())
               : !Call->getArgument(0) && Linked.getSymbol(Call).has(SymbolFlag::Boolean);
  }

  /// A count of the running tasks never reaches a limit above the pool's thread count.
  bool isUnreachableLimit(ProgramPoint Query, ProgramPoint Limit) const {
    std::optional<int64_t> Constant =
        Linked.getModel(Query)->ExcludesQueued ? Values.getConstant(Limit) : std::nullopt;
    return Constant &&
           llvm::all_of(resolvePools(Model, Query.withNode(Linked.getSubject(Query))),
                        [&](const Pool &Executor) {
                          return getThreadCount(Model, Executor).value_or(*Constant) < *Constant;
                        });
  }

  void considerComparison(ProgramPoint Comparison, bool IsBefore) {
    for (Relation Test : getRelations(Comparison, /*Holds=*/true)) {
      bool IsSize = false;
      ProgramPoint Quantity =
          findInBackwardSlice(Analyses, Comparison.withNode(Test.Left), SliceScope::Interprocedural,
                              [&](ProgramPoint Input) {
                                return (IsSize = isInFlightSize(Input)) ||
                                       isInFlightCounter(Input) || readsQueuedItem(Input);
                              });
      if (!Quantity)
        continue;
      if (IsSize && isUnreachableLimit(Quantity, Comparison.withNode(Test.Right)))
        return;
      bool IsZero = isLiteral(Test.Right, 0);
      bool IsPlainSize = IsSize && !anyEvaluatedNode(Test.Left, [](const Node *Operand) {
                           return isBinaryOperator(Operand, '-');
                         });
      // A counter or a difference may count the free capacity, so either outcome may mean "full".
      std::optional<bool> ValueWhenFull;
      if (IsPlainSize && isOrdering(Comparison))
        ValueWhenFull = !Test.isUpperBound();
      else if (IsPlainSize)
        ValueWhenFull = (Test.Operation == Opcode::Equal) != IsZero;
      if (addIfGuard(Comparison, ValueWhenFull, IsBefore))
        Guards.back().Limit = IsZero ? ProgramPoint() : Comparison.withNode(Test.Right);
      return;
    }
  }

  void considerTest(ProgramPoint Point, bool IsBefore) {
    if (isComparison(Point)) {
      considerComparison(Point, IsBefore);
    } else if (Point->is(NodeKind::Operator, Opcode::Arithmetic)) {
      if (mayBeTested(Point) && !isComparison(Point->getParent()) &&
          anyEvaluatedNode(
              Point, [&](const Node *Operand) { return isInFlightSize(Point.withNode(Operand)); }))
        addIfGuard(Point, std::nullopt, IsBefore);
    } else if (!mayBeTested(Point)) {
      return;
    } else if (Linked.hasRole(Point, Role::Empty)) {
      if (isTarget(Values.resolveSubject(Point)))
        addIfGuard(Point, /*ValueWhenFull=*/false, IsBefore);
    } else if (IsBefore && mayBeExternalPredicate(Point)) {
      if (addIfGuard(getEnclosingTest(Point), std::nullopt, IsBefore))
        recordMissingDefinition(Site);
    } else if (!isComparison(Point->getParent()) &&
               (isInFlightSize(Point) || isInFlightCounter(Point))) {
      addIfGuard(Point, std::nullopt, IsBefore);
    } else if (IsBefore && isTestAndSetGuard(Point)) {
      addIfGuard(getEnclosingTest(Point), std::nullopt, IsBefore);
    }
  }

  bool addIfGuard(ProgramPoint Test, std::optional<bool> ValueWhenFull, bool IsBefore) {
    // A helper's test that has failed through one call in this step fails through the others.
    if (!ExaminedTests.insert({Test.Node, getSiteIn(Site.Context, Test).Node}).second)
      return false;
    bool IsGuard = (ValueWhenFull != false && appliesBackpressure(Test, true, IsBefore)) ||
                   (ValueWhenFull != true && appliesBackpressure(Test, false, IsBefore));
    if (IsGuard)
      Guards.push_back({getSiteIn(Site.Context, Test)});
    return IsGuard;
  }

  bool appliesBackpressure(ProgramPoint Test, bool ValueWhenFull, bool IsBefore) {
    OverloadPaths Paths(Analyses, Test, ValueWhenFull);
    // The outcome of the test matters only as far out as results are returned.
    const CallContext *Root = Test.Context;
    while (Root != Site.Context && !(isCall(Root->CallSite) && isDiscarded(Root->CallSite) &&
                                     !Linked.getModel(Root->CallSite)))
      Root = Root->CallSite.Context;
    Paths.run(Root, OverloadPaths::Untested);
    constexpr auto OnlyFull = PathAnalysis::toSet(OverloadPaths::Full);
    PathAnalysis::StateSet AtSite = Paths.getStatesAt(Site);
    bool AdmitsSite = AtSite & PathAnalysis::toSet(OverloadPaths::HasCapacity);
    if (Paths.isIncomplete() || (AdmitsSite && !(AtSite & OnlyFull)))
      return true;
    AdmitsSite |= Root != Site.Context;
    for (ProgramPoint Caller : getCallChain(Test)) {
      for (const Node *Operation : Caller.Context->Body->getEvaluatedNodes()) {
        ProgramPoint Point = Caller.withNode(Operation);
        if (Point != Site && Paths.getStatesAt(Point) == OnlyFull &&
            (freesCapacity(Point, Test) ||
             (IsBefore ? AdmitsSite && avoidsSite(Point) : signalsOverload(Point, Test))))
          return true;
      }
      if (Caller.Context == Root)
        break;
    }
    return false;
  }

  /// Whether an operation that runs only when the queue is full keeps control from the site.
  bool avoidsSite(ProgramPoint Operation) const {
    if (Operation->is(NodeKind::Throw) || Operation->has(NodeFlag::NoReturn))
      return true;
    if (Operation.Context == Site.Context)
      return neverFallsThrough(Operation) && !Flow.precedesInIteration(Operation, Site);
    // A helper's status object is not tracked to the branch that tests it.
    const Node *Result = Operation->is(NodeKind::Return) ? Operation->getOperand() : nullptr;
    if (!Result || Result->is(NodeKind::Integer) ||
        Linked.getSymbol(Operation.Context->Body).isScalar())
      return false;
    ProgramPoint Call = Operation.Context->CallSite;
    while (Call.Context != Site.Context && Call->getParent()->is(NodeKind::Return))
      Call = Call.Context->CallSite;
    return Call.Context == Site.Context && !isDiscarded(Call);
  }

  /// As against a test for the first item, which decides whether to wake a worker.
  static bool hasNontrivialLimit(const Node *Test) {
    return isComparison(Test) && llvm::none_of(Test->children(), [](const Node &Operand) {
             return Operand.is(NodeKind::Integer) && Operand.getInteger() <= 2;
           });
  }

  /// Whether a function that has pushed leaves early because the queue is too long.
  bool signalsOverload(ProgramPoint Operation, ProgramPoint Test) const {
    return hasNontrivialLimit(Test) && Operation.Context == Site.Context &&
           Operation->isOneOf(NodeKind::Throw, NodeKind::Return);
  }

  /// Whether an operation that runs only when the queue is full delays the site or evicts items.
  bool freesCapacity(ProgramPoint Operation, ProgramPoint Test) const {
    if (!isCall(Operation))
      return shrinksTarget(Operation);
    // A call that runs only above a limit, and neither logs nor starts a worker, may throttle.
    bool IsOwnCode = !Linked.callsLibrary(Operation) && !isConstructorCall(Operation);
    if (IsOwnCode && hasNontrivialLimit(Test) && isDiscarded(Operation) &&
        !hasStringArgument(Operation) &&
        (Linked.isExternalCall(Operation) || Operation->is(NodeKind::IndirectCall)))
      return recordMissingDefinition(Site);
    CalleeFilter Relevant = getWaitEffects() | EffectSet{Role::Clear};
    return traverseCallees(Analyses, Operation, Relevant, [&](ProgramPoint Inner) {
      const Node *Spin = Linked.isExternalCall(Inner) ? getEnclosingLoop(Inner) : nullptr;
      bool Frees = delaysCaller(Linked, Inner) || shrinksTarget(Inner) ||
                   (Spin && Spin->getCondition()->contains(Test)) ||
                   (Linked.hasAnyRole(Inner, {Role::Pop, Role::Clear}) &&
                    isMeasuredBy(Values.resolveSubject(Inner), Test));
      return Frees ? TraversalAction::Stop
                   : enterIf(!isCall(Inner) ||
                             (Relevant.acceptsCall(Analyses, Inner) && mayAffectAdmission(Inner)));
    });
  }

  bool isMeasuredBy(const AccessPath &Container, ProgramPoint Test) const {
    return findInBackwardSlice(
        Analyses, Test, SliceScope::Interprocedural, [&](ProgramPoint Input) {
          return Linked.hasRole(Input, Role::Size) && Values.resolveSubject(Input) == Container;
        });
  }

  /// Whether an operation takes elements out of the target, or may.
  bool shrinksTarget(ProgramPoint Operation) const {
    if (Linked.hasAnyRole(Operation, {Role::Pop, Role::Clear}))
      return isTarget(Values.resolveSubject(Operation));
    bool IsUnmodelledUpdate = Operation->getReceiver() && Operation->getArgument(0) &&
                              Linked.callsLibrary(Operation) && !Linked.getModel(Operation);
    bool IsOverwrite =
        Operation->is(NodeKind::Assign) && !Operation->getLHS()->is(NodeKind::Element);
    return (IsUnmodelledUpdate || IsOverwrite) && isTargetContainer(Operation.getFirstOperand());
  }

  // Waits and evictions.

  /// Whether the function that pushes removes elements as often.
  bool evictsOnEveryPush(ProgramPoint Operation) const {
    if (Operation.Context != Site.Context || !Linked.hasRole(Site, Role::Push) ||
        (Loop && !Loop->contains(Operation)) || Operation->findEnclosing(NodeKind::Catch) ||
        Operation->findEnclosing(NodeKind::If) != Site->findEnclosing(NodeKind::If))
      return false;
    const Node *User = Operation->getParent();
    bool IsPassedToAlgorithm = getArgumentIndex(Operation) == 0U && Linked.callsLibrary(User) &&
                               !Linked.getModel(User) && isDiscarded(User);
    return Operation->has(NodeFlag::Moved) || IsPassedToAlgorithm ? isTargetContainer(Operation)
                                                                  : shrinksTarget(Operation);
  }

  /// Whether an operation before the site lets one more item in only when another has left.
  bool admitsOneItem(ProgramPoint Operation) const {
    if (!Operation->is(NodeKind::Call))
      return false;
    if (Linked.hasAnyRole(Operation, {Role::Clear, Role::Stop}))
      return isTarget(Values.resolveSubject(Operation)) &&
             Flow.dominates(getSiteIn(Site.Context, Operation), Site) &&
             Operation.Context == Site.Context;
    if (Linked.hasRole(Operation, Role::Wait))
      return isUpdatedWithSite(Linked.getSubject(Operation));
    return Linked.hasRole(Operation, Role::Acquire) || acquiresPermit(Operation) ||
           mayAcquireUnmodelledSemaphore(Operation) || mayBlockExternally(Operation);
  }

  /// To take from a free list, or to push onto a bounded queue, before each push limits the pushes.
  bool acquiresPermit(ProgramPoint Call) const {
    if (Linked.hasRole(Call, Role::Push) &&
        (isBlockingCall(Linked, Call) || Linked.getModel(Call)->Rejects))
      return !enqueuesWork(Model, Call) && mayHaveCapacity(Model, Values.resolveSubject(Call));
    // To erase the elements that a scan selects is maintenance.
    bool ErasesInScan =
        Call->getArgument(0) && getEnclosingLoop(Call) && getEnclosingLoop(Call) != Loop;
    if (!Linked.hasRole(Call, Role::Pop) || (ErasesInScan && !Linked.getValue(Call)))
      return false;
    AccessPath FreeList = Values.resolveSubject(Call);
    return !isTarget(FreeList) && isRefilledByConsumer(FreeList);
  }

  /// Whether the items come back: from the target's consumer, from the task, or from a destructor.
  bool isRefilledByConsumer(const AccessPath &FreeList) const {
    auto Stores = Values.getElementStores(FreeList.getLastField());
    FunctionSet Refillers = Analyses.Calls.getFunctionsReaching(Stores);
    llvm::SmallVector<ProgramPoint> Consumers = Values.resolveCallbacks(Site).getEntries();
    for (const Queue &Consumed : Model.getQueues())
      if (isTarget(Consumed.Container) && !Values.isSameField(Consumed.Container, FreeList))
        Consumers.push_back(Consumed.Consumer);
    bool IsInputQueue = llvm::any_of(Model.getQueues(), [&](const Queue &Input) {
      return !Input.IsPrefilled && Values.isSameField(Input.Container, FreeList);
    });
    bool IsReleasedElsewhere = !IsInputQueue && llvm::any_of(Stores, [&](const Node *Store) {
      return isLambdaBody(Store->getFunctionBody()) ||
             Linked.getEnclosingSymbol(Store).has(SymbolFlag::Destructor);
    });
    return IsReleasedElsewhere ||
           findReachable(Analyses, Consumers, Refillers, [&](ProgramPoint Push) {
             return Linked.hasRole(Push, Role::Push) &&
                    Values.isSameField(Values.resolveSubject(Push), FreeList);
           });
  }

  /// An object without a model has one method called here, and another called elsewhere.
  bool mayAcquireUnmodelledSemaphore(ProgramPoint Call) const {
    if (!Linked.callsOpaqueMethod(Call) || Linked.getSymbol(Call).has(SymbolFlag::Const) ||
        !getWrittenArguments(Call).empty() || Call.Context != Site.Context ||
        !Call->getReceiver()->isOneOf(NodeKind::Field, NodeKind::Global) ||
        !Values.resolveAccessPath(Call.getReceiver()).isRootedAtThisOrGlobal())
      return false;
    bool IsReleasedElsewhere = false;
    for (const Node *Use : Linked.getUses(Call->getReceiver()->getSymbolId())) {
      const Node *Other = Use->getParent();
      if (!Linked.callsOpaqueMethod(Other) || Other->getSymbolId() == Call->getSymbolId())
        continue;
      // Both halves in one function are a lock.
      if (Use->getFunctionBody() == Site->getFunctionBody())
        return false;
      IsReleasedElsewhere = true;
    }
    return IsReleasedElsewhere;
  }

  bool mayBlockExternally(ProgramPoint Call) const {
    return !Linked.isWhole() && Call.Context == Site.Context && isDiscarded(Call) &&
           Linked.isExternalCall(Call) && Call->getReceiver() && !Call->getArgument(0) &&
           Flow.dominates(Call, Site) && isSharedWithSite(Call.getReceiver()) &&
           recordMissingDefinition(Site);
  }

  /// Whether \p Wait is known to be for a task that does not pass through the target.
  bool waitsOnOtherPool(ProgramPoint Wait) const {
    if (!Target || !Linked.hasRole(Wait, Role::Wait))
      return false;
    auto IsOtherPool = [&](const Pool &Executor) {
      return Executor.Object && !Values.mayAlias(*Executor.Object, *Target);
    };
    auto Awaited = findAwaitedTasks(Model, Wait);
    return !Awaited.empty() && llvm::all_of(Awaited, [&](const Task &Producer) {
      return !Producer.Pools.empty() && llvm::all_of(Producer.Pools, IsOtherPool);
    });
  }

  /// Whether a producer that waits here adds one item, or one batch, at a time.
  bool waitsForItem(ProgramPoint Wait, ProgramPoint Step, bool IsBefore) const {
    if (!Wait->is(NodeKind::Call) || waitsOnOtherPool(Wait))
      return false;
    bool IsInLoop = Loop && Loop->contains(Step);
    bool WaitsForTask = Linked.hasAnyRole(Wait, {Role::Wait, Role::Join, Role::SpinEvents});
    if ((IsInLoop && WaitsForTask) ||
        ((WaitsForTask || waitsForSignal(Linked, Wait)) && endsBatch(Step)))
      return true;
    bool FollowsSite = IsInLoop ? Flow.precedesInIteration(Site, Step) : !Loop && !IsBefore;
    return FollowsSite && (blocksAfterPush(Wait, Step) || waitsForOwnTaskOnly(Wait, Step));
  }

  /// Whether \p Step follows the site's loop, inside one that takes the input a slice at a time.
  bool endsBatch(const Node *Step) const {
    const Node *Outer = Loop ? getEnclosingLoop(Loop) : nullptr;
    return Outer && Outer->contains(Step) && !Loop->contains(Step) &&
           Flow.precedesInIteration(Loop, Step) && Outer->getStep()->is(NodeKind::Assign) &&
           !isLiteral(Outer->getStep()->getRHS(), 1);
  }

  bool isSiteOrItsContinuation(const Node *Start) const {
    return Start == Site || (Linked.hasRole(Start, Role::Continuation) && Start->contains(Site));
  }

  /// A caller that fans several tasks out and waits for them still multiplies the backlog.
  bool waitsForOwnTaskOnly(ProgramPoint Wait, ProgramPoint Step) const {
    auto IsOtherSubmission = [&](const Node *Call) {
      return !isSiteOrItsContinuation(Call) &&
             !(Linked.hasRole(Site, Role::Continuation) && Site->contains(Call)) &&
             (Model.isSubmissionSite(Call) || enqueuesWork(Model, Call)) &&
             (Flow.precedesInIteration(Call, Site) || Flow.precedesInIteration(Site, Call));
    };
    if (!Linked.hasRole(Wait, Role::Wait) || Linked.isTimed(Wait) ||
        anyEvaluatedNode(Step->getFunctionBody(), IsOtherSubmission))
      return false;
    // A caller that gives up after a timeout leaves its task in the queue.
    auto MayTimeOut = [&](const Node *Condition) {
      return Flow.mayPrecede(Site, Condition) && anyEvaluatedNode(Condition, [&](const Node *Poll) {
               return Linked.hasRole(Poll, Role::Poll) && Linked.isTimed(Poll) &&
                      !getEnclosingLoop(Poll);
             });
    };
    if (llvm::any_of(Flow.getControllingConditions(Step), MayTimeOut))
      return false;
    auto Awaited = findAwaitedTasks(Model, Wait);
    return Awaited.empty()
               ? Linked.hasRole(Values.resolveSubject(Wait).Root, Role::GetFuture)
               : Awaited.size() == 1 &&
                     isSiteOrItsContinuation(getSiteIn(Site.Context, Awaited.front().Start));
  }

  /// Whether the submitter, having added its item, waits for a signal or a reply.
  bool blocksAfterPush(ProgramPoint Wait, ProgramPoint Step) const {
    const Node *Receiver = Step->getReceiver();
    bool IsOnOwnLocal = Receiver && Receiver->is(NodeKind::Variable) && !isParameterUse(Receiver) &&
                        isSharedWithSite(Step.getReceiver());
    if (Linked.callsOpaqueMethod(Wait))
      return Wait == Step && IsOnOwnLocal && isDiscarded(Wait) && getWrittenArguments(Wait).empty();
    if (!waitsForSignal(Linked, Wait) || Linked.hasAnyRole(Wait, {Role::RunLoop, Role::SpinEvents}))
      return false;
    const Symbol &Result = Linked.getSymbol(Step);
    bool ReturnsReply = !isDiscarded(Step) && (Result.isScalar() || Result.Class);
    return Wait == Step || IsOnOwnLocal || ReturnsReply;
  }

  llvm::SmallVector<AdmissionGuard, 1> Guards;
  llvm::DenseSet<std::pair<const Node *, const Node *>> ExaminedTests;
};

} // namespace

llvm::SmallVector<AdmissionGuard, 1> findAdmissionGuards(ConcurrencyModel &Model, ProgramPoint Site,
                                                         const std::optional<AccessPath> &Target) {
  if (runsOnce(Model.Linked, Site))
    return {{Site}};
  return GuardFinder(Model, Site, Target).run();
}

bool blocksWhenFull(ConcurrencyModel &Model, ProgramPoint Push) {
  AccessPath Container = Model.Values.resolveSubject(Push);
  if (isBlockingCall(Model.Linked, Push))
    return mayHaveCapacity(Model, Container);
  ProgramPoint Entry = Push.Context->getEntry();
  bool Waits = findDirectlyReachable(Model, Entry, {Role::Idle}, [&](ProgramPoint Wait) {
    return Model.Linked.hasRole(Wait, Role::Idle) && !Model.Linked.isTimed(Wait) &&
           mayPrecede(Model, Wait, Push);
  });
  // A pool that asks which thread is submitting may let its own workers through.
  auto ReadsThreadIdentity = [&](const Node &Read) {
    return Model.Linked.hasRole(&Read, Role::CurrentThread) ||
           Model.Linked.getSymbol(&Read).has(SymbolFlag::ThreadLocal);
  };
  return Waits && llvm::none_of(Entry->subtree(), ReadsThreadIdentity) &&
         llvm::any_of(Model.getAdmissionGuards(Push, Container), [&](const AdmissionGuard &Guard) {
           return Guard.Limit && Model.Values.getConstant(Guard.Limit).value_or(1) > 0;
         });
}

} // namespace poolguard
