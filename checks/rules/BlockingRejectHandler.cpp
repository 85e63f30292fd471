#include "concurrency/Futures.h"
#include "concurrency/Queues.h"
#include "concurrency/Rejections.h"
#include "concurrency/Waits.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

/// Whether a count or a deadline ends a rejection's retry loop, or external code may.
class RetryLoop : ConcurrencyClient {
public:
  RetryLoop(ConcurrencyModel &Model, const RejectionPath &Rejection)
      : ConcurrencyClient(Model), Loop(Values.getRootContext(Rejection.RetryLoop)),
        Rejection(Rejection), Attempt(Rejection.Condition) {
    for (const Node *Condition : getExitConditions(Loop))
      Exits.push_back(Loop.withNode(Condition));
    traverseCallees(Analyses, Loop, CalleeFilter::acceptAll(),
                    [&](ProgramPoint Operation) { return collect(Operation); });
  }

  bool isBounded() const {
    bool Iterates =
        !neverFallsThrough(Loop->getBody()) ||
        anyEvaluatedNode(Loop, [](const Node *Jump) { return Jump->is(NodeKind::Continue); });
    return !Iterates || Loop->Operation == Opcode::ForEach ||
           llvm::any_of(Exits, [&](ProgramPoint Condition) {
             return anyEvaluatedNode(Condition, [&](const Node *Operand) {
               // An argument of a call, such as the task, is no part of the decision.
               const Node *Call = Operand->findEnclosing(NodeKind::Call);
               return (!Call || !Condition->contains(Call)) &&
                      limitsRetries(Condition.withNode(Operand));
             });
           });
  }

private:
  bool isAttempt(const Node *Call) const {
    return Call == Attempt || (Call->is(NodeKind::Call) && Attempt->is(NodeKind::Call) &&
                               Call->getSymbolId() == Attempt->getSymbolId());
  }

  bool followsSuccess(const Node *Operation) const {
    bool IsCatch = Attempt->is(NodeKind::Catch);
    const Node *Branch = IsCatch ? Attempt->getParent() : Attempt->findEnclosing(NodeKind::If);
    return Branch && Loop->contains(Branch) && Branch->contains(Operation) &&
           (IsCatch || (Branch->getCondition()->contains(Attempt) &&
                        !Branch->getCondition()->contains(Operation))) &&
           llvm::none_of(Rejection.HandlerStatements,
                         [&](const Node *Handler) { return Handler->contains(Operation); });
  }

  /// Records the storage that an iteration changes, and the conditions under which a callee throws.
  TraversalAction collect(ProgramPoint Operation) {
    if (isAttempt(Operation) || Linked.isPolymorphicCall(Operation) ||
        (Operation->is(NodeKind::Assign, Opcode::None) && followsSuccess(Operation)))
      return TraversalAction::Skip;
    if (Operation->is(NodeKind::Assign) &&
        !anyEvaluatedNode(Operation, [&](const Node *Call) { return isAttempt(Call); }))
      Modified.push_back(Values.resolveAccessPath(Operation.getLHS()));
    if (Linked.hasRole(Operation, Role::Pop))
      Modified.push_back(Values.resolveSubject(Operation));
    if (Operation->is(NodeKind::Throw) && Operation.Context != Loop.Context)
      if (const Node *If = Operation->findEnclosing(NodeKind::If))
        Exits.push_back(Operation.withNode(If->getCondition()));
    return TraversalAction::Enter;
  }

  bool limitsRetries(ProgramPoint Operand) const {
    if (Linked.isExternalCall(Operand) ||
        (Operand->is(NodeKind::IndirectCall) && !isAttempt(Operand) &&
         !Values.resolveCallTargets(Operand).Unresolved.empty()))
      return recordMissingDefinition(Loop);
    if (Linked.getModel(Operand) && Linked.isTimed(Operand) && !Linked.hasRole(Operand, Role::Push))
      return true;
    // A local or a helper may hold the deadline or the count.
    return !Operand->is(NodeKind::Operator) &&
           findInBackwardSlice(Analyses, Operand, SliceScope::Interprocedural,
                               [&](ProgramPoint Input) { return isLoopVariant(Input); });
  }

  /// Whether an input of an exit condition is a time, or something else that each iteration
  /// changes.
  bool isLoopVariant(ProgramPoint Input) const {
    const Node *Operator = Input->findEnclosing(NodeKind::Operator);
    if (Linked.hasRole(Input, Role::Clock))
      return Input.Context == Loop.Context || Operator || Input->findEnclosing(NodeKind::Return);
    if (Input->is(NodeKind::Assign))
      return Input->Operation != Opcode::None && Operator && Input.Context != Loop.Context;
    if (llvm::any_of(getCallChain(Input), [&](ProgramPoint Site) {
          return isAttempt(Site) || (isComparison(Attempt) && Attempt->contains(Site));
        }))
      return false;
    // There are more clocks than models.
    if (Linked.callsLibrary(Input) && !Linked.getModel(Input))
      return (Operator && (isOrdering(Operator) || Operator->Operation == Opcode::Arithmetic)) ||
             llvm::is_contained<llvm::StringRef>(
                 {"operator<", "operator<=", "operator>", "operator>="},
                 Linked.getSymbol(Input).getShortName());
    return isNamedStorage(Input) && !Input->has(NodeFlag::Callable) &&
           llvm::is_contained(Modified, Values.resolveAccessPath(Input));
  }

  ProgramPoint Loop;
  const RejectionPath &Rejection;
  const Node *Attempt;
  llvm::SmallVector<ProgramPoint, 4> Exits;
  AccessPaths Modified;
};

class BlockingRejectHandler : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const RejectionPath &Rejection : Model.getRejectionPaths()) {
      if (Rejection.RetryLoop)
        checkRetryLoop(Rejection);
      checkHandler(Rejection);
    }
  }

private:
  static constexpr llvm::StringLiteral FullQueueNote = "the queue is found to be full here";
  static constexpr llvm::StringLiteral Suggestion =
      "give up after an attempt count or a deadline, or run the task on the submitter";

  DiagnosticBuilder report(const Node *Site, const llvm::Twine &Action) {
    return emitDiagnostic(
        Site,
        Action + " with no limit; submitting threads block indefinitely while the queue is full");
  }

  bool dequeuesWork(ProgramPoint Call) const {
    if (!Linked.hasRole(Call, Role::Pop))
      return false;
    AccessPath Container = Values.resolveSubject(Call);
    return Values.getSymbol(Container).has(SymbolFlag::HoldsTasks) ||
           Values.hasTypeKind(Container, TypeKind::Queue) ||
           llvm::any_of(Model.getQueues(), [&](const Queue &Known) {
             return Known.Container.getLastField() == Container.getLastField();
           });
  }

  /// Whether a retry loop is the queue's own wait for free capacity, or runs queued work meanwhile.
  bool isBackpressure(ProgramPoint Loop) const {
    return findReachable(
        Analyses, Loop.withNode(Loop->getBody()), {Role::Idle, Role::Pop}, [&](ProgramPoint Call) {
          return Linked.hasRole(Call, Role::Idle) || dequeuesWork(Call) ||
                 (Call.Context == Loop.Context && Linked.isExternalCall(Call) &&
                  Call->getReceiver() && !hasStringArgument(Call) && recordMissingDefinition(Loop));
        });
  }

  void checkRetryLoop(const RejectionPath &Rejection) {
    ProgramPoint Loop = Values.getRootContext(Rejection.RetryLoop);
    if (isBackpressure(Loop) || isShutdownSentinel(Model, Loop.withNode(Rejection.Condition)) ||
        RetryLoop(Model, Rejection).isBounded())
      return;
    auto Operations = Loop->getBody()->getEvaluatedNodes();
    auto *Pause =
        llvm::find_if(Operations, [&](const Node *Call) { return isPause(Linked, Call); });
    DiagnosticBuilder Diagnostic =
        report(Pause == Operations.end() ? Loop.Node : *Pause, "a rejected task is retried");
    if (Pause != Operations.end())
      Diagnostic.addNote(Loop, "no attempt count or deadline ends this loop");
    if (!Rejection.Condition->contains(Rejection.RejectingCall))
      Diagnostic.addNote(Rejection.Condition, "the rejection is detected here");
    Diagnostic.addNote(Rejection.RejectingCall, FullQueueNote).addSuggestion(Suggestion);
  }

  /// Whether \p Call runs the rejecting function again, with no test or count that could end that.
  bool resubmits(const RejectionPath &Rejection, ProgramPoint Call) const {
    if (!Call->is(NodeKind::Call) ||
        Call->getSymbolId() != Rejection.Condition->getFunctionBody()->getSymbolId())
      return false;
    auto Computes = [](const Node &Operand) {
      return Operand.isOneOf(NodeKind::Operator, NodeKind::Assign);
    };
    auto IsRejectionTest = [&](const Node *Condition) {
      return Condition->getParent()->contains(Rejection.Condition);
    };
    return llvm::all_of(getCallChain(Call), [&](ProgramPoint Site) {
      return Site->is(NodeKind::Call) &&
             (!Site->getReceiver() || Site->getReceiver()->is(NodeKind::This)) &&
             llvm::none_of(Site->subtree(), Computes) &&
             llvm::all_of(Flow.getControllingConditions(Site), IsRejectionTest);
    });
  }

  /// A queue's own wait for free capacity is back-pressure. A handler's wait is not: a callback
  /// that is passed the task, or a blocking call that follows a failed attempt.
  bool isHandlerWait(const RejectionPath &Rejection, ProgramPoint Wait) const {
    ProgramPoint Call = getOutermostSite(Wait);
    bool PassesTask =
        Call != Wait && isCall(Call) && llvm::any_of(Call->arguments(), [](const Node &Argument) {
          return Argument.has(NodeFlag::Callable) || Argument.has(NodeFlag::Moved);
        });
    bool FollowsAttempt = Rejection.Condition->isOneOf(NodeKind::Call, NodeKind::Catch);
    return Linked.hasRole(Rejection.RejectingCall, Role::RejectHandler) ||
           (PassesTask &&
            (FollowsAttempt || Call->is(NodeKind::IndirectCall) || Call->has(NodeFlag::Virtual)));
  }

  /// A batch loop that finds a long backlog, and holds no task of a caller's, may wait for it to
  /// drain.
  bool isDrainBarrier(const RejectionPath &Rejection) const {
    auto IsTask = [&](const Node &Parameter) {
      return Parameter.is(NodeKind::Parameter) &&
             Linked.getSymbol(&Parameter).has(SymbolFlag::Callable);
    };
    return isComparison(Rejection.Condition) && getEnclosingLoop(Rejection.Condition) &&
           llvm::none_of(Rejection.Condition->getFunctionBody()->children(), IsTask);
  }

  bool blocksWithoutTimeout(const RejectionPath &Rejection, ProgramPoint Call) const {
    const FunctionModel *Callee = Linked.getModel(Call);
    if (!Callee || Linked.isTimed(Call))
      return false;
    switch (Callee->CallRole) {
    case Role::Push:
      return Callee->Blocks && !isShutdownSentinel(Model, Call);
    case Role::Idle:
    case Role::Acquire:
      return !Callee->Rejects && isHandlerWait(Rejection, Call);
    case Role::Join:
      return !Callee->Helps && Linked.getSubject(Call)->has(NodeFlag::Pool) &&
             !isDrainBarrier(Rejection);
    case Role::Wait:
      return !Callee->NoTimedForm && !Callee->Helps && !isDrainBarrier(Rejection) &&
             !isReadyOrTimed(Model, Call);
    default:
      return false;
    }
  }

  void checkHandler(const RejectionPath &Rejection) {
    ProgramPoint Condition = Values.getRootContext(Rejection.Condition);
    ProgramPoint InlineRun = findInlineRun(Model, Rejection, Condition);
    CalleeFilter Waits{Role::Push, Role::Idle, Role::Wait, Role::Acquire, Role::Join};
    traverseCallees(
        Analyses, Rejection.getHandlerIn(Condition.Context), Waits, [&](ProgramPoint Call) {
          if (resubmits(Rejection, Call)) {
            report(getOutermostSite(Call), "a rejected task is resubmitted")
                .addNote(Rejection.RejectingCall, FullQueueNote)
                .addSuggestion(Suggestion);
            return TraversalAction::Skip;
          }
          if (Call == InlineRun || !blocksWithoutTimeout(Rejection, Call))
            return enterIf(Call != InlineRun);
          auto Chain = getCallChain(Call);
          if (isSelected(Values, Chain.back(), nullptr) == false)
            return TraversalAction::Skip;
          // Inside a queue's own method the wait is by design. The fault is to choose that method.
          bool IsInQueue = Chain.size() > 1 && Chain[1]->is(NodeKind::Call) &&
                           !Chain[1]->has(NodeFlag::Virtual) && Linked.hasRole(Call, Role::Idle);
          report(Chain[IsInQueue], "after a rejection, " + quote(Chain[IsInQueue]) + " waits")
              .addNote(Rejection.RejectingCall, FullQueueNote)
              .addTrace(Chain, "it blocks here")
              .addSuggestion(Suggestion);
          return TraversalAction::Skip;
        });
  }
};

} // namespace

void checkBlockingRejectHandler(RuleContext &Context) { BlockingRejectHandler(Context).run(); }

} // namespace poolguard
