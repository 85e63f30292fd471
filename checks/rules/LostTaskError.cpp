#include "concurrency/Futures.h"
#include "concurrency/Queues.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class LostTaskError : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Submitted : Model.getTasks()) {
      if (Submitted.SubmissionSite->has(NodeFlag::Future))
        checkUnreadFuture(Submitted);
      else if (ignoresCompletionError(Submitted))
        reportThrow(Submitted, "nothing reads the task's exception, so it is discarded",
                    "pass a completion handler that reports the exception, or handle errors inside "
                    "the task");
      else if (!Submitted.IsWrapper && !Submitted.Pools.empty() &&
               Submitted.Pools.front().UserDefinedQueue)
        checkWorkerHandler(Submitted, *Submitted.Pools.front().UserDefinedQueue);
    }
    for (const CallGraphNode &Function : Analyses.Calls.nodes())
      if (Function.Body && Function.Body->has(NodeFlag::DiscardsException))
        checkDiscardingPromise(Values.getRootContext(Function.Body));
    for (const RejectionPath &Rejection : Model.getRejectionPaths())
      checkRejection(Rejection);
  }

private:
  // Exceptions.

  bool mayReadError(llvm::ArrayRef<const Node *> Uses) const {
    return llvm::any_of(Uses, [&](const Node *Use) { return mayReadError(Use); });
  }

  /// Whether a use of a future, or of a container of them, can lead to its exception being seen.
  bool mayReadError(const Node *Use) const {
    const Node *User = Use->getParent();
    if (isDiscarded(Use) || User->is(NodeKind::Loop, Opcode::ForEach))
      return false;
    if (User->is(NodeKind::VarDecl))
      return mayReadError(Values.getUses(User));
    if (!Use->isFirstChild()) {
      if (!Use->is(NodeKind::Call) ||
          !(User->is(NodeKind::Assign) || Linked.hasRole(User, Role::Push)))
        return true;
      if (const Node *Local = getOwningVariable(Linked, Use))
        return mayReadError(Values.getUses(Local));
      const Node *Member = User->getFirstOperand();
      bool AreUsesKnown = Member->is(NodeKind::Field) && Member->getBase()->is(NodeKind::This) &&
                          Linked.hasAllMethodDefinitions(Linked.getSymbol(Member).ParentClass);
      return !AreUsesKnown || mayReadError(Linked.getUses(Member->getSymbolId()));
    }
    if (User->is(NodeKind::Element))
      return mayReadError(User);
    if (const FunctionModel *Callee = Linked.getModel(User))
      return !Callee->HidesErrors &&
             !Linked.hasAnyRole(User, {Role::Push, Role::Clear, Role::Size});
    return !User->is(NodeKind::Assign) &&
           !(User->getReceiver() && Linked.callsLibrary(User) && isDiscarded(User));
  }

  /// Whether a wrapper keeps a copy of the future that it returns, and reads its result.
  bool isReadByWrapper(const Task &Submitted) const {
    auto ReadsResult = [&](const Node *Use) {
      return Linked.hasRole(Use->getParent(), Role::Wait) && mayReadError(Use);
    };
    for (ProgramPoint Wrapper : llvm::drop_end(getCallChain(Submitted.Start)))
      for (const Node *Future : getReturnedValues(Wrapper.Context->Body))
        if (Future->is(NodeKind::Variable) &&
            llvm::any_of(Values.getUses(Future->getDeclaration()), ReadsResult))
          return true;
    return false;
  }

  void checkUnreadFuture(const Task &Submitted) {
    const Node *Submit = Submitted.SubmissionSite;
    if (Linked.getModel(Submitted.Start)->ReportsErrors || mayReadError(Submit) ||
        isReadByWrapper(Submitted))
      return;
    reportThrow(Submitted,
                "the future from " + quote(Submit) +
                    " is never read, so the task's exception is discarded",
                "keep the future and call 'get', or handle errors inside the task");
  }

  void reportThrow(const Task &Submitted, const llvm::Twine &Message, llvm::StringRef Suggestion) {
    if (ProgramPoint Throw = findUncaughtThrow(Model, Submitted.getEntries(), &Submitted))
      emitDiagnostic(Submitted.SubmissionSite, Message)
          .addTrace(getCallChainWithin(Submitted, Throw), "the task can throw here")
          .addSuggestion(Suggestion);
  }

  /// Whether the exception goes to a token that discards it, or to a handler that never reads its
  /// first parameter.
  bool ignoresCompletionError(const Task &Submitted) const {
    const FunctionModel &Callee = *Linked.getModel(Submitted.Start);
    if (Submitted.IsWrapper || Callee.HidesErrors)
      return !Submitted.IsWrapper;
    const Node *Token =
        Callee.StartsCoroutine ? Linked.getArgument(Submitted.Start, Callee.Completion) : nullptr;
    if (!Token)
      return false;
    CallTargets Handlers =
        Values.resolveCallable({Submitted.Start.withNode(Token)}, Submitted.Start);
    return Handlers.Unresolved.empty() && !Handlers.Contexts.empty() &&
           llvm::all_of(Handlers.Contexts, [&](const CallContext *Handler) {
             const Node *Error = getParameter(Handler->Body, Handler->Arguments.size());
             return Error && Values.getUses(Error).empty();
           });
  }

  void checkDiscardingPromise(ProgramPoint Coroutine) {
    if (ProgramPoint Throw = findUncaughtThrow(Model, Coroutine))
      emitDiagnostic(Coroutine, "the coroutine can throw, and its promise's empty "
                                "'unhandled_exception' discards the exception")
          .addTrace(getCallChain(Throw), "it can throw here")
          .addSuggestion(
              "store or log the exception in the promise, or handle errors inside the coroutine");
  }

  /// The handler in the worker that receives an exception of \p Class, or null.
  const Node *findWorkerHandler(const Queue &Tasks, SymbolId Class) const {
    const Node *Invocation = Tasks.TaskInvocations.front().Call;
    FunctionSet Callers = Analyses.Calls.getFunctionsReaching(Invocation);
    ProgramPoint Run = findReachable(Analyses, Tasks.Consumer, Callers,
                                     [&](ProgramPoint Call) { return Call == Invocation; });
    for (ProgramPoint Site : getCallChain(Run))
      for (const Node *Try = getEnclosingTry(Site); Try; Try = getEnclosingTry(Try))
        for (const Node &Handler : Try->handlers())
          if (!Class || !Handler.getSymbolId() || Linked.derivesFrom(Class, Handler.getSymbolId()))
            return &Handler;
    return nullptr;
  }

  void checkWorkerHandler(const Task &Submitted, const Queue &Tasks) {
    auto [Entry, IsNew] = HasHandler.try_emplace(&Tasks);
    if (IsNew)
      Entry->second = findWorkerHandler(Tasks, 0);
    if (!Entry->second)
      return;
    // Unlike a wrapper's future, a wrapper's own handler is not known to lose the exception.
    ProgramPoint Throw = findUncaughtThrow(Model, Submitted.getEntries());
    const Node *Handler =
        Throw ? findWorkerHandler(Tasks, Throw->is(NodeKind::Throw) ? Throw->getSymbolId() : 0)
              : nullptr;
    auto ReturnsFuture = [&](ProgramPoint Site) {
      return anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Call) {
        return Linked.hasRole(Call, Role::GetFuture);
      });
    };
    if (!Handler || !isEmptyBlock(Handler->getBody()) ||
        llvm::any_of(getCallChain(Submitted.Start), ReturnsFuture))
      return;
    emitDiagnostic(Submitted.SubmissionSite,
                   "the task can throw, and the worker's empty handler discards the exception")
        .addTrace(getCallChainWithin(Submitted, Throw), "the task can throw here")
        .addNote(Handler, "the exception is discarded here")
        .addSuggestion(
            "log or count the exception in the worker, or handle errors inside the task");
  }

  // Rejections.

  /// Whether the function would have enqueued what it was passed. An item that is offered from a
  /// list stays in that list.
  bool ownsRejectedTask(const RejectionPath &Rejection) const {
    const Node *Condition = Rejection.Condition;
    if (const Node *Offered = Condition->is(NodeKind::Call) ? Condition->getArgument(0) : nullptr)
      return !Offered->is(NodeKind::Element);
    auto EnqueuesParameter = [&](const Node *Operation) {
      bool Enqueues =
          enqueuesWork(Model, Operation) || Model.isSubmissionSite(Operation) ||
          (Operation->is(NodeKind::Assign) && Operation->getRHS()->has(NodeFlag::Callable));
      bool MayEnqueue =
          isCall(Operation) && CalleeFilter(getStartEffects()).acceptsCall(Analyses, Operation);
      auto IsTask = [&](ProgramPoint Input) {
        return isParameterUse(Input) &&
               (Enqueues || Input->has(NodeFlag::Callable) || Input->has(NodeFlag::Moved));
      };
      return (Enqueues || MayEnqueue) &&
             findInBackwardSlice(Analyses, Values.getRootContext(Operation), SliceScope::Local,
                                 IsTask);
    };
    return Condition->is(NodeKind::Catch) ||
           anyEvaluatedNode(Condition->getFunctionBody(), EnqueuesParameter);
  }

  /// The `return;`, the pop or the empty handler that drops a task and does nothing else.
  const Node *findSilentDiscard(const RejectionPath &Rejection) const {
    const Node *Discard = nullptr;
    for (const Node *Statement : Rejection.HandlerStatements) {
      for (const Node *Operation : Statement->getEvaluatedNodes()) {
        const Node *Call =
            Operation->is(NodeKind::Call) ? Operation : Operation->findEnclosing(NodeKind::Call);
        if ((Operation->is(NodeKind::Return) && !Operation->getOperand() &&
             ownsRejectedTask(Rejection)) ||
            (Linked.hasRole(Operation, Role::Pop) && isDiscarded(Operation) &&
             !Linked.getValue(Operation)))
          Discard = Operation;
        else if (!Operation->is(NodeKind::Block) &&
                 !Linked.hasAnyRole(Call, {Role::Unlock, Role::Pop}))
          return nullptr;
      }
    }
    const Node *Catch = Rejection.Condition;
    bool IsLastStatement = Catch->is(NodeKind::Catch) && !getEnclosingLoop(Catch) &&
                           !Catch->getParent()->getNextSibling();
    return !Discard && IsLastStatement ? Catch : Discard;
  }

  void checkRejection(const RejectionPath &Rejection) {
    const FunctionModel *Callee = Linked.getModel(Rejection.RejectingCall);
    if (!Rejection.RejectsTask || (Callee && Callee->ReportsErrors))
      return;
    const Node *Site = Rejection.IsIgnored ? Rejection.Condition : findSilentDiscard(Rejection);
    if (!Site || isShutdownSentinel(Model, Values.getRootContext(Rejection.Condition)))
      return;
    emitDiagnostic(Site, Rejection.IsIgnored ? "the result of " + quote(Site) +
                                                   " is ignored, so a rejected task is dropped"
                                             : "a rejected task is dropped with no log or count")
        .addNote(Rejection.RejectingCall, "the queue is found to be full here")
        .addSuggestion("report the rejection to the caller, or log or count it");
  }

  llvm::DenseMap<const Queue *, bool> HasHandler;
};

} // namespace

void checkLostTaskError(RuleContext &Context) { LostTaskError(Context).run(); }

} // namespace poolguard
