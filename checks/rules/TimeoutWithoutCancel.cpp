#include "analysis/summaries/PathAnalysis.h"
#include "concurrency/Futures.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

/// Follows the submitting function from a timed wait that expires to its exits.
class TimeoutCancellation : public PathAnalysis {
public:
  TimeoutCancellation(ConcurrencyModel &Model, ProgramPoint Wait, const Task &Awaited,
                      ProgramPoint Submit)
      : PathAnalysis(Model), Model(Model), Wait(Wait), Submit(Submit), Awaited(Awaited),
        Future(Values.resolveSubject(Wait)) {}

  /// A statement by which the function is left with the task neither cancelled nor retained; the
  /// Body for its end. Null if there is none.
  const Node *findAbandoningExit() {
    // A future that outlives this function can be waited on again.
    if (Future.isRootedAtThisOrGlobal() || Future.Root->is(NodeKind::Parameter) ||
        (Awaited.Executor == ExecutorKind::Thread && !isDetached(Model, Awaited)))
      return nullptr;
    collectSharedState();
    if (receivesDeadline() || isSelfCancelling() || isCancelledByGuard() ||
        !(run(Submit.Context, Attended) & toSet(Abandoned)))
      return nullptr;
    return Exit ? Exit : Submit.Context->Body;
  }

private:
  enum : State { Attended, Abandoned };

  /// The locals and members through which the task can be told to stop.
  void collectSharedState() {
    findInBackwardSlice(Analyses, Submit, SliceScope::Local, [&](ProgramPoint Use) {
      if (isNamedStorage(Use) && !Use->has(NodeFlag::Pool))
        Shared.push_back(Values.resolveAccessPath(Use));
      return false;
    });
    // Of its own object, the task shares the members that it uses, or all if external code runs.
    traverseCallees(
        Analyses, Awaited.getEntries(), CalleeFilter::acceptAll(), [&](ProgramPoint Use) {
          bool MayBeOwn = Use->is(NodeKind::Field) ||
                          (Use->is(NodeKind::This) && Linked.isExternalCall(Use->getParent()));
          if (MayBeOwn ||
              (Use->is(NodeKind::Global) && !Linked.getSymbol(Use).has(SymbolFlag::Library)))
            if (AccessPath Storage = Values.resolveAccessPath(Use);
                (!MayBeOwn || Storage.Root->is(NodeKind::This)) &&
                !llvm::is_contained(Shared, Storage))
              Shared.push_back(Storage);
          return TraversalAction::Enter;
        });
    if (!Awaited.Bodies.Unresolved.empty())
      for (const Node &Use : Submit->subtree())
        if (Use.is(NodeKind::This) && !Use.getParent()->is(NodeKind::Field))
          Shared.push_back(Values.resolveAccessPath(Submit.withNode(&Use)));
  }

  bool isShared(ProgramPoint Operand) const {
    AccessPath Storage = Values.resolveAccessPath(Operand);
    return !Storage.is(NodeKind::String) && llvm::any_of(Shared, [&](const AccessPath &Object) {
      return Storage.hasPrefix(Object);
    });
  }

  /// Whether the task is passed, or reads, the variable that holds the wait's timeout.
  bool receivesDeadline() const {
    ProgramPoint Timeout = Wait.withNode(Linked.getArgument(Wait, Linked.getModel(Wait)->Timeout));
    if (Timeout->is(NodeKind::Variable) && referencesVariable(Submit, Timeout->getDeclaration()))
      return true;
    AccessPath Setting = Values.resolveAccessPath(Timeout);
    return Setting.isRootedAtThisOrGlobal() && llvm::is_contained(Shared, Setting);
  }

  /// Whether the task runs only until a time, or only while a local of its submitter exists: the
  /// owner of what it points to, or the promise of a future that it polls.
  bool isSelfCancelling() const {
    auto IsSubmitterLocal = [&](ProgramPoint Operand) {
      AccessPath Object = Values.resolveAccessPath(Operand);
      if (Linked.hasRole(Object.Root, Role::GetFuture))
        Object = Values.resolveSubject(Object.Root);
      return (Object.is(NodeKind::VarDecl) || Object.Root->has(NodeFlag::OnHeap)) &&
             Object.Root.Context == Submit.Context && !Submit->contains(Object.Root);
    };
    return findReachable(
        Analyses, Awaited.getEntries(), CalleeFilter::acceptAll(), [&](ProgramPoint Point) {
          if (Point->is(NodeKind::Loop))
            return llvm::any_of(getExitConditions(Point), [&](const Node *Condition) {
              return dependsOnCall(Analyses, Point.withNode(Condition), Role::Clock);
            });
          return Linked.hasRole(Point, Role::Poll)
                     ? IsSubmitterLocal(Point.withNode(Linked.getSubject(Point)))
                     : Linked.getSymbol(Point).has(SymbolFlag::Weak) && IsSubmitterLocal(Point);
        });
  }

  /// Whether a local's destructor may cancel the task: any that is declared between the submit and
  /// the wait, or an earlier one that writes to shared state.
  bool isCancelledByGuard() const {
    auto Cancels = [&](ProgramPoint Operation) {
      return Linked.hasRole(Operation, Role::Cancel) ||
             (Operation->is(NodeKind::Assign) && isShared(Operation.getLHS()));
    };
    return anyEvaluatedNode(Submit.Context->Body, [&](const Node *Local) {
      auto IsPool = [&](const Pool &Executor) {
        return Executor.Object && Executor.Object->Root == Local;
      };
      if (!Local->is(NodeKind::VarDecl) || Local->contains(Submit) ||
          !Flow.precedesInIteration(Local, getOutermostSite(Wait)) ||
          Linked.getSymbol(Local).has(SymbolFlag::Reference) || llvm::any_of(Awaited.Pools, IsPool))
        return false;
      auto Cleanup = Values.resolveScopeExit(Submit.withNode(Local));
      bool IsScopeGuard =
          !Linked.getSymbol(Local).has(SymbolFlag::HasReferenceSemantics) || Local->getDeleter();
      return !Cleanup.empty() &&
             ((IsScopeGuard && Flow.precedesInIteration(Submit, Local)) ||
              findReachable(Analyses, Cleanup, CalleeFilter::acceptAll(), Cancels));
    });
  }

  /// To advance the loop around the wait moves on to another future.
  bool isRangeOfWait(const Node *Use) const {
    return Use->getParent()->is(NodeKind::Loop, Opcode::ForEach) &&
           Use->getParent()->contains(getOutermostSite(Wait));
  }

  /// Whether an operation, apart from what its callees do, can stop the task or keep its future.
  bool cancelsOrRetainsTask(ProgramPoint Operation) const {
    if (Linked.hasAnyRole(Operation, {Role::Cancel, Role::Stop}) ||
        Operation->has(NodeFlag::NoReturn))
      return true;
    if (Operation->is(NodeKind::Assign))
      return isShared(Operation.getLHS());
    if (Operation->is(NodeKind::Variable))
      return Future.hasPrefix(Values.resolveAccessPath(Operation)) && !isRangeOfWait(Operation);
    if (Operation->is(NodeKind::IndirectCall))
      return !Operation->getArgument(0) && isDiscarded(Operation);
    if (!Operation->is(NodeKind::Call) || isConstructorCall(Operation) ||
        Linked.hasRole(Operation, Role::Detach))
      return false;
    // A call that is passed a string reports the timeout.
    ProgramPoint Subject = Operation.getFirstOperand();
    if (Operation->getReceiver() && Subject->is(NodeKind::This) && !isShared(Subject))
      return Linked.isExternalCall(Operation) && isDiscarded(Operation) &&
             !hasStringArgument(Operation) && recordMissingDefinition(Wait);
    // A const method is called for its effect only if its result is discarded.
    if (!Subject || (Linked.getSymbol(Operation).has(SymbolFlag::Const) &&
                     (!isDiscarded(Operation) || Operation->getArgument(0))))
      return false;
    return isShared(Subject) && (Operation->getReceiver() ? !Subject->has(NodeFlag::String)
                                                          : !hasStringArgument(Operation));
  }

  State transfer(ProgramPoint Operation, State Current) override {
    if (Current == Attended || Operation == Wait)
      return Attended;
    if (Operation.Context == Submit.Context &&
        Operation->isOneOf(NodeKind::Return, NodeKind::Throw) && !Exit)
      Exit = Operation;
    // A method of the task's own object may cancel it.
    bool CallsOwnMethod = Operation->getReceiver() &&
                          Operation->getReceiver()->is(NodeKind::This) && !shouldEnter(Operation);
    bool Cancels = cancelsOrRetainsTask(Operation) ||
                   (CallsOwnMethod &&
                    findReachable(Analyses, Values.resolveCallTargets(Operation).getEntries(),
                                  CalleeFilter::acceptAll(),
                                  [&](ProgramPoint Inner) { return cancelsOrRetainsTask(Inner); }));
    return Cancels && !shouldEnter(Operation) ? Attended : Abandoned;
  }

  std::optional<BranchStates> transferBranch(ProgramPoint Test, State) override {
    return Test == Wait ? std::optional(BranchStates{Attended, Abandoned}) : std::nullopt;
  }
  bool shouldEnter(ProgramPoint Call) override {
    return Call != Wait && llvm::is_contained(getCallChain(Wait), Call);
  }
  bool mayThrow(ProgramPoint, State) override { return false; }

  ConcurrencyModel &Model;
  ProgramPoint Wait, Submit;
  const Task &Awaited;
  AccessPath Future;
  AccessPaths Shared;
  const Node *Exit = nullptr;
};

class TimeoutWithoutCancel : public Rule {
public:
  using Rule::Rule;

  void run() {
    // A helper that waits for its caller's future is checked at each call.
    for (const Node *Poll : Linked.getCalls(Role::Poll))
      if (Linked.isTimed(Poll))
        traverseCallers(Analyses, Values.getRootContext(Poll), [&](ProgramPoint Wait) {
          if (Values.getConstant(
                  Wait.withNode(Linked.getArgument(Wait, Linked.getModel(Wait)->Timeout))) == 0)
            return TraversalAction::Skip;
          checkWait(Wait);
          return enterIf(Values.resolveSubject(Wait).is(NodeKind::Parameter));
        });
  }

private:
  void checkWait(ProgramPoint Wait) {
    ProgramPoint Site = getOutermostSite(Wait);
    auto Awaited = findAwaitedTasks(Model, Wait);
    ProgramPoint Submit =
        Awaited.size() == 1 ? getSiteIn(Site.Context, Awaited.front().Start) : ProgramPoint();
    const Node *Exit =
        Submit ? TimeoutCancellation(Model, Wait, Awaited.front(), Submit).findAbandoningExit()
               : nullptr;
    if (!Exit)
      return;
    const char *Consequence = Awaited.front().Executor == ExecutorKind::Async
                                  ? ", and the future's destructor then waits for it"
                                  : "; under load, abandoned tasks occupy every thread";
    DiagnosticBuilder Diagnostic = emitDiagnostic(
        Site, "the task is not cancelled when " + quote(Wait) + " times out" + Consequence, Submit);
    Diagnostic.addNote(Submit, "the task is started here")
        .addTrace(getCallChain(Wait), "the timed wait is here");
    if (!Exit->is(NodeKind::Body))
      Diagnostic.addNote(Exit, "the function exits here after the timeout");
    Diagnostic.addSuggestion("cancel the task when the wait times out");
  }
};

} // namespace

void checkTimeoutWithoutCancel(RuleContext &Context) { TimeoutWithoutCancel(Context).run(); }

} // namespace poolguard
