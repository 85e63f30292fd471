#include "analysis/summaries/PathAnalysis.h"

using std::nullopt;
using std::optional;

namespace poolguard {
namespace {

/// Older facts are forgotten, which keeps each step's cost constant.
constexpr size_t MaxFactCount = 24;

optional<int64_t> evaluateArithmetic(unsigned char Spelling, int64_t Left, int64_t Right) {
  int64_t Result = 0;
  switch (Spelling) {
  case '+':
    return llvm::AddOverflow(Left, Right, Result) ? nullopt : optional(Result);
  case '-':
    return llvm::SubOverflow(Left, Right, Result) ? nullopt : optional(Result);
  case '*':
    return llvm::MulOverflow(Left, Right, Result) ? nullopt : optional(Result);
  case '/':
    return Left >= 0 && Right > 0 ? optional(Left / Right) : nullopt;
  default:
    return nullopt;
  }
}

bool isCountedLoop(const Node *Loop) {
  return Loop->Operation == Opcode::ForEach || Loop->getStep()->is(NodeKind::Assign);
}

} // namespace

/// The fixed-point iteration over one function's graph.
class PathAnalysis::FunctionRun : AnalysisClient {
public:
  FunctionRun(PathAnalysis &Owner, const CallContext *Context)
      : AnalysisClient(Owner.Analyses), Owner(Owner), Context(Context),
        Graph(Flow.getGraph(Context->Body)) {}

  Outcomes run(State Initial, const Arguments &Passed) {
    Path Start{Initial};
    for (auto [Index, Value] : llvm::enumerate(Passed))
      if (const Node *Parameter = getParameter(Context->Body, Index))
        assignVariable(Start, Parameter, Value);
    propagate(Graph.getEntry(), Start);
    while (!Worklist.empty()) {
      if (++Owner.StepCount > MaxPathSteps) {
        Owner.IsIncomplete = Analyses.Stats.recordUnknown(UnknownReason::PathSteps, Owner.RootBody);
        break;
      }
      auto [Step, Current] = std::move(Worklist.front());
      Worklist.pop_front();
      process(*Step, std::move(Current));
    }
    return std::move(Results);
  }

private:
  /// The value of a local (by its declaration), of an expression, or of a loop's iteration flag.
  struct Fact {
    const Node *Subject;
    KnownValue Value;

    bool operator==(const Fact &) const = default;
  };
  struct Path {
    State Current = 0;
    llvm::SmallVector<Fact, 4> Facts;
    /// The jump or the throwing call whose cleanups are running.
    const Node *Jump = nullptr;
    optional<KnownValue> Result;
  };

  ProgramPoint at(const Node *Code) const { return {Code, Context}; }

  void propagate(const Vertex &Target, const Path &Incoming) {
    // Paths merge where edges do, and after each statement, since a call can split them.
    const Vertex *Previous = Target.Predecessors.empty() ? nullptr : Target.Predecessors.front();
    bool FollowsStatement =
        Previous && Previous->Kind == VertexKind::Evaluate && isDiscarded(Previous->Subject);
    bool IsJoin = Target.Predecessors.size() > 1 || FollowsStatement;
    if (!IsJoin) {
      Worklist.emplace_front(&Target, Incoming);
      return;
    }
    auto &Paths = PathsAtJoin[&Target];
    auto *Existing = llvm::find_if(Paths, [&](const Path &Other) {
      return Other.Current == Incoming.Current && Other.Result == Incoming.Result;
    });
    if (Existing == Paths.end()) {
      Existing = &Paths.emplace_back(Incoming);
    } else {
      size_t FactCount = Existing->Facts.size();
      llvm::erase_if(Existing->Facts,
                     [&](Fact Known) { return !llvm::is_contained(Incoming.Facts, Known); });
      if (Existing->Facts.size() == FactCount)
        return;
    }
    Worklist.emplace_back(&Target, *Existing);
  }

  void propagateToSuccessors(const Vertex &Step, const Path &Outgoing) {
    for (const Vertex *Next : Step.Successors)
      if (Next != Step.Unwind)
        propagate(*Next, Outgoing);
  }

  // Values.

  optional<KnownValue> lookupFact(const Path &Current, const Node *Subject) const {
    for (Fact Known : Current.Facts)
      if (Known.Subject == Subject || (isComparison(Subject) && isLocalComparison(Subject) &&
                                       isStructurallyEqual(Known.Subject, Subject)))
        return Known.Value;
    return nullopt;
  }

  static void setFact(Path &Current, const Node *Subject, optional<KnownValue> Value) {
    llvm::erase_if(Current.Facts, [&](Fact Known) { return Known.Subject == Subject; });
    if (Value && Current.Facts.size() == MaxFactCount)
      Current.Facts.erase(Current.Facts.begin());
    if (Value)
      Current.Facts.push_back({Subject, *Value});
  }

  bool isTracked(const Node *Declaration) const {
    return Declaration->getFunctionBody() == Context->Body && Values.isUnaliased(Declaration);
  }

  void assignVariable(Path &Current, const Node *Declaration, optional<KnownValue> Value) const {
    llvm::erase_if(Current.Facts, [&](Fact Known) {
      return isComparison(Known.Subject) && isLocalComparison(Known.Subject) &&
             referencesVariable(Known.Subject, Declaration);
    });
    setFact(Current, Declaration, Value && isTracked(Declaration) ? Value : nullopt);
  }

  /// Whether a comparison has the same value until one of its variables is assigned.
  bool isLocalComparison(const Node *Comparison) const {
    return llvm::all_of(Comparison->children(), [&](const Node &Operand) {
      return Operand.is(NodeKind::Integer) ||
             (Operand.is(NodeKind::Variable) && isTracked(Operand.getDeclaration()));
    });
  }

  static optional<bool> toBoolean(optional<KnownValue> Value) {
    if (Value && (Value->IsEqual || Value->Constant == 0))
      return !Value->IsEqual || Value->Constant != 0;
    return nullopt;
  }

  static optional<KnownValue> fromBoolean(optional<bool> Value) {
    return Value.transform([](bool Holds) { return KnownValue{Holds}; });
  }

  optional<int64_t> getConstant(const Path &Current, const Node *Expression) const {
    optional<KnownValue> Value = getValue(Current, Expression);
    return Value && Value->IsEqual ? optional(Value->Constant) : nullopt;
  }

  optional<bool> compare(const Path &Current, const Node *Comparison) const {
    optional<KnownValue> Left = getValue(Current, Comparison->getLHS());
    optional<KnownValue> Right = Left ? getValue(Current, Comparison->getRHS()) : nullopt;
    if (!Right)
      return nullopt;
    if (Left->IsEqual && Right->IsEqual)
      return evaluateComparison(Comparison, Left->Constant, Right->Constant);
    bool AreDifferent = Left->IsEqual != Right->IsEqual && Left->Constant == Right->Constant;
    return AreDifferent && !isOrdering(Comparison)
               ? optional(Comparison->Operation == Opcode::NotEqual)
               : nullopt;
  }

  optional<KnownValue> getValue(const Path &Current, const Node *Expression) const {
    auto ToValue = [](int64_t Constant) { return KnownValue{Constant}; };
    if (Expression->is(NodeKind::Integer))
      return Expression->has(NodeFlag::OnHeap) ? nullopt
                                               : optional(ToValue(Expression->getInteger()));
    if (Expression->is(NodeKind::Variable))
      return lookupFact(Current, Expression->getDeclaration()).or_else([&] {
        return Values.getConstantArgument(at(Expression)).transform(ToValue);
      });
    if (optional<KnownValue> Known = lookupFact(Current, Expression))
      return Known;
    if (isNegation(Expression))
      return fromBoolean(
          toBoolean(getValue(Current, Expression->getOperand())).transform(std::logical_not()));
    if (isComparison(Expression))
      return fromBoolean(compare(Current, Expression));
    if (!Expression->is(NodeKind::Operator, Opcode::Arithmetic) || !Expression->getRHS())
      return nullopt;
    optional<int64_t> Left = getConstant(Current, Expression->getLHS());
    optional<int64_t> Right = Left ? getConstant(Current, Expression->getRHS()) : nullopt;
    return Right ? evaluateArithmetic(Expression->Data, *Left, *Right).transform(ToValue) : nullopt;
  }

  optional<KnownValue> getModelledResult(const Path &Current, const Node *Call) const {
    optional<int64_t> Result = Owner.getAssumedResult(at(Call));
    if (Linked.hasAnyRole(Call, {Role::Minimum, Role::Maximum}) &&
        getWrittenArguments(Call).size() == 2) {
      optional<int64_t> First = getConstant(Current, Call->getArgument(0)),
                        Second = getConstant(Current, Call->getArgument(1));
      if (First && Second)
        Result =
            Linked.hasRole(Call, Role::Minimum) ? std::min(First, Second) : std::max(First, Second);
    }
    return Result.transform([](int64_t Constant) { return KnownValue{Constant}; });
  }

  /// The value of a test that succeeded or failed.
  KnownValue getTestResult(const Node *Test, bool Succeeded) const {
    const FunctionModel *Model = Linked.getModel(Test);
    if (Model && Model->Success)
      return Succeeded || !Model->Failure ? KnownValue{*Model->Success, Succeeded}
                                          : KnownValue{*Model->Failure};
    bool IsBoolean = isComparison(Test) || Linked.getSymbol(Test).has(SymbolFlag::Boolean);
    return Succeeded && IsBoolean ? KnownValue{1} : KnownValue{0, !Succeeded};
  }

  // Steps.

  /// Narrows the facts by a branch's outcome. False if the path contradicts it.
  bool assume(Path &Current, const Node *Condition, bool Holds) const {
    if (optional<bool> Known = toBoolean(getValue(Current, Condition)))
      return *Known == Holds;
    const Node *Variable =
        Condition->is(NodeKind::Variable) ? Condition->getDeclaration() : Condition;
    if (Variable->isOneOf(NodeKind::VarDecl, NodeKind::Parameter) && isTracked(Variable))
      setFact(Current, Variable, getTestResult(Variable, Holds));
    if (!isComparison(Condition) || !isLocalComparison(Condition))
      return true;
    setFact(Current, Condition, KnownValue{Holds});
    for (Relation Known : getRelations(Condition, Holds))
      if (Known.Left->is(NodeKind::Variable) && Known.Right->is(NodeKind::Integer) &&
          !isOrdering(Condition))
        setFact(Current, Known.Left->getDeclaration(),
                KnownValue{Known.Right->getInteger(), Known.Operation == Opcode::Equal});
    return true;
  }

  bool maySelectCase(const Path &Current, const Vertex &Selection) const {
    optional<KnownValue> Selector = getValue(Current, Selection.Subject->getCondition());
    if (!Selector)
      return true;
    if (Selector->IsEqual)
      return getSelectedCase(Selection.Subject, Selector->Constant) == Selection.Operand;
    const Node *Label = Selection.Operand ? Selection.Operand->getOperand() : nullptr;
    return !Label || !isLiteral(Label, Selector->Constant);
  }

  /// Whether a loop that cannot be shown to end at once is being left before its first iteration.
  bool skipsCountedLoop(const Path &Current, const Node *Loop) const {
    return Owner.AssumesCountedLoopsIterate && isCountedLoop(Loop) &&
           lookupFact(Current, Loop) == KnownValue{0} &&
           toBoolean(getValue(Current, Loop->getCondition())) != false &&
           Flow.mayPrecede(Loop->getBody(), Loop->getStep());
  }

  void addOutcome(Outcome Final) {
    if (!llvm::is_contained(Results, Final))
      Results.push_back(Final);
  }

  void process(const Vertex &Step, Path Current) {
    switch (Step.Kind) {
    case VertexKind::Exit:
    case VertexKind::UnwindExit:
      return addOutcome({Current.Current, Current.Result, Step.Kind == VertexKind::UnwindExit});
    case VertexKind::Evaluate:
      return evaluate(Step, Current);
    case VertexKind::Assume:
      if (!assume(Current, Step.Subject, Step.Holds))
        return;
      break;
    case VertexKind::SelectCase:
      if (!maySelectCase(Current, Step))
        return;
      break;
    case VertexKind::SetResult:
      setFact(Current, Step.Subject,
              Step.Operand ? getValue(Current, Step.Operand) : KnownValue{Step.Holds});
      break;
    case VertexKind::Cleanup:
      Current.Current = Owner.transferCleanup(at(Step.Subject), Current.Current, Current.Jump);
      setFact(Current, Step.Subject, nullopt);
      break;
    case VertexKind::LoopEntry:
    case VertexKind::LoopIteration:
      setFact(Current, Step.Subject, KnownValue{Step.Kind == VertexKind::LoopIteration});
      break;
    case VertexKind::LoopExit:
      if (skipsCountedLoop(Current, Step.Subject))
        return;
      Current.Current = Owner.transferLoopExit(at(Step.Subject), Current.Current);
      break;
    default:
      break;
    }
    propagateToSuccessors(Step, Current);
  }

  void recordState(const Node *Operation, State Current) {
    Owner.States[{Operation, Context}] |= toSet(Current);
  }

  void evaluateAssignment(Path &Current, const Node *Assign) const {
    const Node *Target = Assign->getLHS();
    optional<KnownValue> Previous = getValue(Current, Target),
                         Value = getValue(Current, Assign->getRHS());
    if (Assign->Operation != Opcode::None) {
      bool IsKnownStep = Previous && Previous->IsEqual && Value && Value->IsEqual &&
                         Assign->Operation != Opcode::Arithmetic;
      Value = IsKnownStep ? evaluateArithmetic(Assign->Operation == Opcode::Add ? '+' : '-',
                                               Previous->Constant, Value->Constant)
                                .transform([](int64_t Constant) { return KnownValue{Constant}; })
                          : nullopt;
    }
    // An exchange, which assigns to a member or to an atomic, has the old value.
    if (!Target->is(NodeKind::Variable) || Target->has(NodeFlag::Atomic))
      return;
    assignVariable(Current, Target->getDeclaration(), Value);
    bool HasOldValue = Assign->has(NodeFlag::IsPostfix) || Target->has(NodeFlag::Moved);
    if (!isDiscarded(Assign))
      setFact(Current, Assign, HasOldValue ? Previous : Value);
  }

  void evaluate(const Vertex &Step, Path Current) {
    const Node *Operation = Step.Subject;
    bool KeepsFact = Operation->isOneOf(NodeKind::If, NodeKind::Parameter) ||
                     (isComparison(Operation) && isLocalComparison(Operation));
    if (!KeepsFact && !Current.Facts.empty())
      setFact(Current, Operation, nullopt);
    if (isCall(Operation))
      return evaluateCall(Step, Current);
    recordState(Operation, Current.Current);
    if (Operation->is(NodeKind::Assign)) {
      evaluateAssignment(Current, Operation);
    } else if (Operation->is(NodeKind::VarDecl)) {
      const Node *Initializer = Operation->getInitializer();
      assignVariable(Current, Operation, Initializer ? getValue(Current, Initializer) : nullopt);
    } else if (Operation->is(NodeKind::Return) && Operation->getOperand()) {
      Current.Result = getValue(Current, Operation->getOperand());
    }
    if (Operation->isOneOf(NodeKind::Return, NodeKind::Throw, NodeKind::Break, NodeKind::Continue,
                           NodeKind::Goto))
      Current.Jump = Operation;
    else
      Current.Jump = nullptr;
    Current.Current = Owner.transfer(at(Operation), Current.Current);
    if (Operation->is(NodeKind::Throw))
      propagate(*Step.Unwind, Current);
    else
      splitOnTest(Step, Current);
  }

  /// Continues with one path for each outcome of a test that changes the state.
  void splitOnTest(const Vertex &Step, const Path &Current) {
    const Node *Test = Step.Subject;
    optional<BranchStates> Next = Owner.transferBranch(at(Test), Current.Current);
    if (!Next)
      return propagateToSuccessors(Step, Current);
    for (bool Succeeded : {true, false}) {
      Path Branch = Current;
      Branch.Current = Succeeded ? Next->OnSuccess : Next->OnFailure;
      setFact(Branch, Test, getTestResult(Test, Succeeded));
      propagateToSuccessors(Step, Branch);
    }
  }

  void throwFrom(const Vertex &Step, Path Current) {
    Current.Jump = Step.Subject;
    propagate(*Step.Unwind, Current);
  }

  Outcomes analyzeCallees(const Node *Call, const Path &Current) {
    Arguments Passed;
    for (const Node &Argument : Call->arguments()) {
      Passed.push_back(getValue(Current, &Argument));
      Owner.observeArgument(at(&Argument), getConstant(Current, &Argument));
    }
    Outcomes Combined;
    if (!Owner.shouldEnter(at(Call)))
      return Combined;
    bool PassesOwnArguments = Call->is(NodeKind::Call) && !Linked.getModel(Call);
    for (const CallContext *Callee : Values.resolveCallTargets(at(Call)).Contexts) {
      if (isRepeatedRecursion(Callee->Body, at(Call)))
        continue;
      bool IsDestructor = Linked.getSymbol(Callee->Body).has(SymbolFlag::Destructor);
      llvm::append_range(Combined, Owner.analyzeFunction(
                                       Callee, Current.Current,
                                       PassesOwnArguments && !IsDestructor ? Passed : Arguments()));
    }
    return Combined;
  }

  void evaluateCall(const Vertex &Step, Path Current) {
    const Node *Call = Step.Subject;
    Current.Jump = nullptr;
    Outcomes Returns = analyzeCallees(Call, Current);
    bool HasPredicate = !Returns.empty() && Linked.hasRole(Call, Role::Idle);
    if (!HasPredicate)
      recordState(Call, Current.Current);
    if (Returns.empty()) {
      Current.Current = Owner.transfer(at(Call), Current.Current);
      if (Owner.mayThrow(at(Call), Current.Current))
        throwFrom(Step, Current);
      if (Linked.getModel(Call))
        setFact(Current, Call, getModelledResult(Current, Call));
      return splitOnTest(Step, Current);
    }
    for (const Outcome &Return : Returns) {
      bool IsBlocked = HasPredicate && toBoolean(Return.Result) == false;
      if (HasPredicate && toBoolean(Return.Result) != true)
        recordState(Call, Return.Final);
      Path After = Current;
      After.Current = Owner.transfer(at(Call), Return.Final);
      // An algorithm's result is not that of its callback.
      setFact(After, Call, Linked.hasRole(Call, Role::Call) ? nullopt : Return.Result);
      if (Return.IsException || getEnclosingTry(Call))
        throwFrom(Step, After);
      if (!Return.IsException && (!IsBlocked || Linked.isTimed(Call)))
        propagateToSuccessors(Step, After);
    }
  }

  PathAnalysis &Owner;
  const CallContext *Context;
  const ControlFlowGraph &Graph;
  llvm::DenseMap<const Vertex *, llvm::SmallVector<Path, 1>> PathsAtJoin;
  std::deque<std::pair<const Vertex *, Path>> Worklist;
  Outcomes Results;
};

PathAnalysis::Outcomes PathAnalysis::analyzeFunction(const CallContext *Context, State Initial,
                                                     const Arguments &Passed) {
  for (const CalleeSummary &Summary : CalleeSummaries[Context])
    if (Summary.Initial == Initial && Summary.Passed == Passed)
      return Summary.Results;
  if (CallDepth >= MaxCallStackDepth) {
    IsIncomplete = Analyses.Stats.recordUnknown(UnknownReason::CallStackDepth, RootBody);
    return {};
  }
  ++CallDepth;
  Outcomes Results = FunctionRun(*this, Context).run(Initial, Passed);
  --CallDepth;
  CalleeSummaries[Context].push_back({Initial, Passed, Results});
  return Results;
}

PathAnalysis::StateSet PathAnalysis::run(const CallContext *Context, State Initial) {
  RootBody = Context->Body;
  StateSet Final = 0;
  for (const Outcome &Exit : analyzeFunction(Context, Initial, {}))
    Final |= toSet(Exit.Final);
  return Final;
}

} // namespace poolguard
