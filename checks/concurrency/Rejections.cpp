// From each try-push, size query and queue-full handler, the result is followed forward through
// operators, locals, returned values and exceptions, to the branch or loop that acts on it.

#include "concurrency/Rejections.h"
#include "concurrency/Queues.h"
#include "concurrency/Tasks.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace poolguard {
namespace {

/// Stands for every result but 0, from a call that returns 0 on success.
constexpr int64_t AnyFailure = INT64_MIN;

/// The result of the comparison around \p Operand, which has \p Value, with a constant.
std::optional<bool> evaluateWithOperand(const Node *Operand, int64_t Value) {
  const Node *Comparison = Operand->getParent(), *Other = getOtherOperand(Operand);
  if (!Other->is(NodeKind::Integer) || (isOrdering(Comparison) && Value == AnyFailure))
    return std::nullopt;
  if (Value == AnyFailure)
    return (Other->getInteger() != 0) == (Comparison->Operation == Opcode::Equal);
  return Operand->isFirstChild() ? evaluateComparison(Comparison, Value, Other->getInteger())
                                 : evaluateComparison(Comparison, Other->getInteger(), Value);
}

class RejectionTracer : ConcurrencyClient {
public:
  RejectionTracer(ConcurrencyModel &Model, std::vector<RejectionPath> &Paths, const Node *Source,
                  bool RejectsTask)
      : ConcurrencyClient(Model), Paths(Paths), Source(Source), RejectsTask(RejectsTask) {}

  /// The source is a call that returns \p ValueWhenFull if it rejects.
  void traceResult(int64_t ValueWhenFull) { traceValue({Source, Source, ValueWhenFull}); }

  /// The source tries to take a semaphore's permit, which may stand for free capacity.
  void tracePermit(int64_t ValueWhenFull) {
    IsCapacityTest = true;
    if (enqueuesIntoTarget(Source->getFunctionBody()))
      traceResult(ValueWhenFull);
  }

  /// The source is a size query or a counter.
  void traceOccupancy() {
    if (Linked.hasRole(Source, Role::Size) && !Linked.getSubject(Source)->has(NodeFlag::Pool))
      MeasuredContainer = Values.resolveSubject(Values.getRootContext(Source));
    llvm::SmallSetVector<const Node *, 8> Quantities;
    Quantities.insert(Source);
    for (size_t Index = 0; Index < Quantities.size(); ++Index) {
      const Node *Quantity = Quantities[Index], *User = Quantity->getParent();
      if (isComparison(User))
        traceCapacityTest(Quantity);
      else if (User->is(NodeKind::Operator, Opcode::Arithmetic))
        Quantities.insert(User);
      else if (User->is(NodeKind::VarDecl))
        Quantities.insert_range(Values.getUses(User));
      else if (User->is(NodeKind::Return) && !isLambdaBody(User->getFunctionBody()))
        Quantities.insert_range(Linked.getCallers(User->getFunctionBody()));
    }
  }

  void traceHandler(const Node *Catch) {
    addHandler({Catch, Catch}, Catch->getParent(), Catch->getBody(), Catch->getParent()->getBody());
  }

private:
  /// Expression has Value when the queue is full. Condition stands for the rejection in its
  /// function.
  struct Signal {
    const Node *Condition = nullptr, *Expression = nullptr;
    int64_t Value = 0;
    bool IsReported = false;

    Signal with(const Node *Next, int64_t NextValue) const {
      return {Condition, Next, NextValue, IsReported};
    }
  };

  void traceCapacityTest(const Node *Quantity) {
    const Node *Test = Quantity->getParent(), *Limit = getOtherOperand(Quantity),
               *Branch = Test->getParent();
    // To wait for none is to drain, exactly one is the first item, and an index up to the size
    // iterates.
    bool IsTrivialLimit = Limit->is(NodeKind::Integer) && Limit->getInteger() <= !isOrdering(Test);
    bool IsLoopBound = Branch->is(NodeKind::Loop) && !Branch->getStep()->is(NodeKind::Empty);
    if (IsTrivialLimit || IsLoopBound)
      return;
    Relation Holds = getRelations(Test, /*Holds=*/true)[!Quantity->isFirstChild()];
    IsCapacityTest = true;
    traceValue({Test, Test, Holds.Operation != Opcode::NotEqual && !Holds.isUpperBound()});
  }

  void traceValue(Signal Full) {
    const Node *Expression = Full.Expression, *User = Expression->getParent();
    if (!Visited.emplace(Full.Condition, Expression, Full.Value).second ||
        (Visited.size() > MaxCallerContexts &&
         Analyses.Stats.recordUnknown(UnknownReason::CallerContexts, Source)))
      return;
    bool IsCondition = Expression->isFirstChild();
    if (isNegation(User)) {
      traceValue(Full.with(User, !Full.Value));
    } else if (isShortCircuit(User)) {
      if (Expression->isFirstChild() && (Full.Value != 0) == (User->Operation == Opcode::And))
        addPath({Source, Full.Condition, {User->getRHS()}});
      traceValue(Full.with(User, Full.Value));
    } else if (isComparison(User)) {
      if (std::optional<bool> Result = evaluateWithOperand(Expression, Full.Value))
        traceValue(Full.with(User, *Result));
    } else if (User->is(NodeKind::VarDecl) ||
               (User->is(NodeKind::Assign) && !isAssigned(Expression))) {
      traceStore(Full, User);
    } else if (User->is(NodeKind::Return)) {
      traceToCallers(Full, User->getFunctionBody());
    } else if (User->is(NodeKind::Loop) && IsCondition && Full.Value) {
      addPath({Source, Full.Condition, {User->getBody(), User->getStep()}, User});
      Full.IsReported |= reportsRejection(User->getBody());
      traceHandlerResults(Full, User->getBody());
    } else if (User->is(NodeKind::If) && IsCondition) {
      const Node *Then = User->getThen(), *Else = User->getElse();
      addHandler(Full, User, Full.Value ? Then : Else, Full.Value ? Else : Then);
    } else if (User->is(NodeKind::Switch) && IsCondition) {
      addCaseHandler(Full, User);
    } else if (isDiscarded(Expression) && Expression->is(NodeKind::Call) && !Full.IsReported &&
               !Expression->has(NodeFlag::CastToVoid)) {
      addPath({Source, Full.Condition, {}, nullptr, /*IsIgnored=*/true});
    }
  }

  void traceStore(Signal Full, const Node *Store) {
    const Node *Variable = Store;
    if (Store->is(NodeKind::Assign)) {
      if (!Store->getLHS()->is(NodeKind::Variable))
        return;
      Variable = Store->getLHS()->getDeclaration();
    }
    for (const Node *Use : Values.getUses(Variable)) {
      const Node *Reaching = Values.getReachingDefinition(Use);
      if (!isAssigned(Use) && Flow.mayPrecede(Store, Use) && (!Reaching || Reaching == Store))
        traceValue(Full.with(Use, Full.Value));
    }
    if (!isDiscarded(Store))
      traceValue(Full.with(Store, Full.Value));
  }

  void traceToCallers(Signal Full, const Node *Body) {
    for (const Node *Call : Values.getCallSites(Body)) {
      // A timed wait returns the last result of its predicate.
      bool ReturnsResult = Linked.getModel(Call) ? Linked.hasRole(Call, Role::Idle) &&
                                                       Linked.isTimed(Call) && !isDiscarded(Call)
                                                 : isCall(Call);
      if (ReturnsResult)
        traceValue({Call, Call, Full.Value, Full.IsReported});
    }
  }

  /// Follows the constants that a handler returns, and the exceptions that it throws.
  void traceHandlerResults(Signal Full, const Node *Handler) {
    for (const Node *Statement : Handler->getEvaluatedNodes()) {
      const Node *Result = Statement->is(NodeKind::Return) ? Statement->getOperand() : nullptr;
      if (Result && Result->is(NodeKind::Integer) && !Result->has(NodeFlag::Future))
        traceToCallers(Full.with(Result, Result->getInteger()), Statement->getFunctionBody());
      if (Statement->is(NodeKind::Throw) && Statement->getSymbolId())
        traceException(Statement, Statement->getSymbolId());
      if (!isLocalFlagStore(Statement))
        continue;
      for (const Node *Use : Values.getUses(Statement->getLHS()->getDeclaration()))
        if (Use->getParent()->is(NodeKind::Return) && Flow.mayPrecede(Statement, Use))
          traceValue(Full.with(Use, Statement->getRHS()->getInteger()));
    }
  }

  void traceException(const Node *Origin, SymbolId Class) {
    llvm::SmallSetVector<const Node *, 8> Sites;
    Sites.insert(Origin);
    for (size_t Index = 0; Index < Sites.size(); ++Index) {
      const Node *Site = Sites[Index], *Catch = nullptr;
      for (const Node *Try = getEnclosingTry(Site); Try && !Catch; Try = getEnclosingTry(Try))
        for (const Node &Handler : Try->handlers())
          Catch = !Catch && Linked.derivesFrom(Class, Handler.getSymbolId()) ? &Handler : Catch;
      if (Catch && Visited.emplace(Catch, Catch, 0).second)
        traceHandler(Catch);
      // A caller that is passed no task receives the exception as some other failure.
      bool MayPassTask = Index == 0 || llvm::any_of(Site->arguments(), [](const Node &Argument) {
                           return isParameterUse(&Argument);
                         });
      if (!Catch && MayPassTask && !isLambdaBody(Site->getFunctionBody()))
        Sites.insert_range(Linked.getCallers(Site->getFunctionBody()));
    }
  }

  bool enqueuesIntoTarget(const Node *Body) const {
    return findReachable(
        Analyses, Values.getRootContext(Body), getStartEffects(), [&](ProgramPoint Call) {
          return enqueuesWork(Model, Call) &&
                 (!MeasuredContainer ||
                  (Linked.hasRole(Call, Role::Push) &&
                   Values.mayAlias(Values.resolveSubject(Call), *MeasuredContainer)));
        });
  }

  void addPath(RejectionPath Path) {
    // A capacity test rejects only in a function that goes on to enqueue.
    if (IsCapacityTest && !enqueuesIntoTarget(Path.Condition->getFunctionBody()))
      return;
    Path.RejectsTask = RejectsTask;
    Paths.push_back(std::move(Path));
  }

  void addCaseHandler(Signal Full, const Node *Switch) {
    RejectionPath Path{Source, Full.Condition};
    const Node *Case = getSelectedCase(Switch, Full.Value);
    for (const Node *Statement = Case && Case->getOperand() ? Case : nullptr; Statement;
         Statement = Statement->getNextSibling()) {
      if (Statement->is(NodeKind::Case))
        continue;
      Path.HandlerStatements.push_back(Statement);
      traceHandlerResults(Full, Statement);
      if (neverFallsThrough(Statement))
        return addPath(std::move(Path));
    }
  }

  /// The statements that follow \p Statement. A scope that only holds a lock does not end them.
  static void appendFollowingStatements(const Node *Statement, RejectionPath &Path) {
    for (; isDiscarded(Statement); Statement = Statement->getParent())
      for (const Node *Next = Statement->getNextSibling(); Next; Next = Next->getNextSibling())
        Path.HandlerStatements.push_back(Next);
  }

  /// Whether only running out of attempts leads past \p Loop.
  static bool isAttemptLoop(const Node *Loop, const Node *Branch) {
    return Branch->getParent() == Loop->getBody() && Loop->getStep()->is(NodeKind::Assign) &&
           !anyEvaluatedNode(Loop, getJumpTarget) &&
           !anyEvaluatedNode(Branch,
                             [](const Node *Access) { return Access->is(NodeKind::Element); });
  }

  /// Whether \p Loop iterates again after a rejection, and ends after a success.
  static bool isRetryLoop(const Node *Loop, const Node *Branch, const Node *OnFull,
                          const Node *OnSuccess) {
    auto LeavesLoop = [&](const Node *Statement) { return leavesLoop(Statement, Loop); };
    auto ClearsLoopFlag = [&](const Node &Store) {
      return isLocalFlagStore(&Store) &&
             referencesVariable(Loop->getCondition(), Store.getLHS()->getDeclaration());
    };
    const Node *NextJump = Branch->getNextSibling();
    while (NextJump && !neverFallsThrough(NextJump))
      NextJump = NextJump->getNextSibling();
    bool Continues = neverFallsThrough(OnFull) && anyEvaluatedNode(OnFull, [](const Node *Jump) {
                       return Jump->is(NodeKind::Continue);
                     });
    bool SuccessLeaves = neverFallsThrough(OnSuccess)
                             ? anyEvaluatedNode(OnSuccess, LeavesLoop)
                             : Continues && NextJump && LeavesLoop(NextJump);
    return (SuccessLeaves || llvm::any_of(OnSuccess->children(), ClearsLoopFlag)) &&
           (Continues || !neverFallsThrough(OnFull));
  }

  /// \p Branch is a statement that runs \p OnFull or else \p OnSuccess.
  void addHandler(Signal Full, const Node *Branch, const Node *OnFull, const Node *OnSuccess) {
    RejectionPath Path{Source, Full.Condition, {OnFull}};
    const Node *Loop = getEnclosingLoop(Branch);
    if (neverFallsThrough(OnSuccess) && !neverFallsThrough(OnFull)) {
      appendFollowingStatements(Branch, Path);
      if (Loop && isAttemptLoop(Loop, Branch))
        appendFollowingStatements(Loop, Path);
    }
    if (Loop && isRetryLoop(Loop, Branch, OnFull, OnSuccess))
      Path.RetryLoop = Loop;
    for (const Node *Statement : Path.HandlerStatements)
      Full.IsReported |= reportsRejection(Statement);
    for (const Node *Statement : Path.HandlerStatements)
      traceHandlerResults(Full, Statement);
    addPath(std::move(Path));
  }

  static bool isLocalFlagStore(const Node *Store) {
    return Store->is(NodeKind::Assign, Opcode::None) && Store->getLHS()->is(NodeKind::Variable) &&
           !isParameterUse(Store->getLHS()) && Store->getRHS()->is(NodeKind::Integer);
  }

  bool reportsRejection(const Node *Handler) const {
    return anyEvaluatedNode(Handler, [&](const Node *Operation) {
      return (Operation->is(NodeKind::Assign) && !isLocalFlagStore(Operation)) ||
             Operation->is(NodeKind::Operator, Opcode::Arithmetic) ||
             (isCall(Operation) && !Linked.hasAnyRole(Operation, {Role::Unlock, Role::Pop}));
    });
  }

  std::vector<RejectionPath> &Paths;
  const Node *Source;
  bool RejectsTask, IsCapacityTest = false;
  /// Work that goes to another container is not rejected by a test of this one's size.
  std::optional<AccessPath> MeasuredContainer;
  std::set<std::tuple<const Node *, const Node *, int64_t>> Visited;
};

/// The members and globals that are incremented beside a submit, and decremented somewhere.
llvm::SetVector<SymbolId> findInFlightCounters(ConcurrencyModel &Model) {
  llvm::SetVector<SymbolId> Counters;
  auto IsDecrement = [](const Node *Store) {
    return Store->is(NodeKind::Assign, Opcode::Subtract);
  };
  for (const Task &Submitted : Model.getTasks()) {
    if (Submitted.Executor != ExecutorKind::Pool)
      continue;
    for (const Node *Step : Submitted.SubmissionSite->getParent()->getEvaluatedNodes())
      if (Step->is(NodeKind::Assign, Opcode::Add) && Step->getRHS()->is(NodeKind::Integer) &&
          Step->getLHS()->isOneOf(NodeKind::Field, NodeKind::Global) &&
          llvm::any_of(Model.Values.getStores(Step->getLHS()->getSymbolId()), IsDecrement))
        Counters.insert(Step->getLHS()->getSymbolId());
  }
  return Counters;
}

/// The test for free capacity in a pool's inline ring buffer: under a lock, the function compares
/// members and leaves, or else stores a task at a computed index.
const Node *findRingCapacityTest(ConcurrencyModel &Model, const Node *Store) {
  const Node *Slot = Store->getLHS(), *Body = Store->getFunctionBody();
  if (!Slot->is(NodeKind::Element) || !Slot->getBase()->is(NodeKind::Field) ||
      !Store->getRHS()->has(NodeFlag::Callable) ||
      !anyEvaluatedNode(Body,
                        [&](const Node *Call) { return Model.Linked.hasRole(Call, Role::Lock); }) ||
      !anyEvaluatedNode(Body, [](const Node *Index) {
        return Index->is(NodeKind::Operator, Opcode::Arithmetic);
      }))
    return nullptr;
  for (BranchCondition Guard : Model.Flow.getDominatingConditions(Store))
    if (isComparison(Guard.Condition) && !Guard.Holds)
      return Guard.Condition;
  return nullptr;
}

} // namespace

std::vector<RejectionPath> discoverRejectionPaths(ConcurrencyModel &Model) {
  const Program &Linked = Model.Linked;
  std::vector<RejectionPath> Paths;
  llvm::DenseMap<uint64_t, bool> QueueHoldsTasks;
  for (const Queue &Known : Model.getQueues())
    QueueHoldsTasks[Known.Container.getLastField()] |= Known.holdsTasks();

  auto CreateTracer = [&](const Node *Call) -> std::optional<RejectionTracer> {
    AccessPath Container = Model.Values.resolveSubject(Model.Values.getRootContext(Call));
    const Queue *Target = Model.getQueueOfEnqueue(Call);
    bool HoldsTasks = Linked.hasRole(Call, Role::Submit) ||
                      Linked.getSubject(Call)->has(NodeFlag::Pool) ||
                      (Target && Target->holdsTasks()) ||
                      Model.Values.getSymbol(Container).has(SymbolFlag::HoldsTasks) ||
                      QueueHoldsTasks.lookup(Container.getLastField());
    if (!HoldsTasks && !Target && !QueueHoldsTasks.contains(Container.getLastField()))
      return std::nullopt;
    return RejectionTracer(Model, Paths, Call, HoldsTasks);
  };
  auto CreateTaskTracer = [&](const Node *Source) {
    return RejectionTracer(Model, Paths, Source, true);
  };
  auto GetFailureValue = [&](const Node *Call) {
    return Linked.getModel(Call)->Success == 0 ? AnyFailure : 0;
  };
  for (Role Attempt : {Role::Push, Role::Submit})
    for (const Node *Call : Linked.getCalls(Attempt))
      if (auto Tracer = Linked.getModel(Call)->Rejects ? CreateTracer(Call) : std::nullopt)
        Tracer->traceResult(GetFailureValue(Call));
  for (const Node *Call : Linked.getCalls(Role::Acquire))
    if (Linked.getModel(Call)->Rejects && !isDiscarded(Call))
      CreateTaskTracer(Call).tracePermit(GetFailureValue(Call));
  for (const Node *Call : Linked.getCalls(Role::Size))
    if (auto Tracer = CreateTracer(Call))
      Tracer->traceOccupancy();
  for (SymbolId Counter : findInFlightCounters(Model))
    for (const Node *Read : Linked.getUses(Counter))
      CreateTaskTracer(Read).traceOccupancy();
  for (const Node *Store : Linked.getNodes(NodeKind::Assign))
    if (const Node *Test = findRingCapacityTest(Model, Store))
      CreateTaskTracer(Test).traceResult(true);
  for (const Node *Catch : Linked.getNodes(NodeKind::Catch))
    if (const TypeModel *Caught = Linked.getTypeModel(Catch->getSymbolId());
        Caught && Caught->Kind == TypeKind::QueueFull)
      CreateTaskTracer(Catch).traceHandler(Catch);
  for (const Node *Call : Linked.getCalls(Role::RejectHandler))
    for (const CallContext *Handler :
         Model.Values.resolveTaskBodies(Model.Values.getRootContext(Call)).Contexts)
      Paths.push_back({Call, Handler->Body, {Handler->Body}});
  return Paths;
}

ProgramPoint findInlineRun(ConcurrencyModel &Model, const RejectionPath &Rejection,
                           ProgramPoint Condition) {
  // The task is what the function passes to the failing call, or else what it was passed itself.
  AccessPaths Offered;
  const Node *Attempt =
      Condition->is(NodeKind::Catch) ? Condition->getParent()->getBody() : Condition.Node;
  for (const Node *Argument : Attempt->getEvaluatedNodes())
    if (Argument->has(NodeFlag::Callable) && getArgumentIndex(Argument))
      Offered.push_back(Model.Values.resolveAccessPath(Condition.withNode(Argument)));
  for (const Node &Parameter : Condition->getFunctionBody()->children())
    if (Parameter.is(NodeKind::Parameter) && Offered.empty() &&
        Model.Linked.getSymbol(&Parameter).has(SymbolFlag::Callable))
      Offered.push_back(Model.Values.resolveAccessPath(Condition.withNode(&Parameter)));
  // The default filter enters just the calls that are passed a callable.
  return findReachable(
      Model, Rejection.getHandlerIn(Condition.Context), {}, [&](ProgramPoint Call) {
        return runsCallable(Model.Linked, Call) &&
               llvm::is_contained(Offered, Model.Values.resolveAccessPath(Call.getFirstOperand()));
      });
}

std::optional<bool> isSelected(ValueResolver &Values, ProgramPoint Point, const Node *Scope) {
  bool IsKnown = true;
  for (const Node *Inner = Point; Inner != Scope && !Inner->is(NodeKind::Body);
       Inner = Inner->getParent()) {
    const Node *Outer = Inner->getParent(), *Switch = Outer->getParent();
    std::optional<bool> IsTaken = true;
    if (Outer->is(NodeKind::If) && !Inner->isFirstChild()) {
      IsTaken =
          Values.evaluateCondition(Point.withNode(Outer->getCondition()), /*ReadsMembers=*/true)
              .transform([&](bool Holds) { return Holds == (Inner == Outer->getThen()); });
    } else if (Switch && Switch->is(NodeKind::Switch) &&
               !Switch->getCondition()->is(NodeKind::Empty)) {
      const Node *Label = nullptr;
      for (const Node *Statement = Outer->getChild(0); Statement != Inner;
           Statement = Statement->getNextSibling())
        Label = Statement->is(NodeKind::Case) ? Statement->getOperand() : Label;
      std::optional<int64_t> Selector = Values.getConstant(Point.withNode(Switch->getCondition()));
      IsTaken = Selector && Label ? std::optional(isLiteral(Label, *Selector)) : std::nullopt;
    }
    if (IsTaken == false)
      return false;
    IsKnown &= IsTaken.has_value();
  }
  return IsKnown ? std::optional(true) : std::nullopt;
}

} // namespace poolguard
