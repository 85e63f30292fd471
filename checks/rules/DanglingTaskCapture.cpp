#include "concurrency/Lifetimes.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class DanglingTaskCapture : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Submitted : Model.getTasks()) {
      if (Submitted.IsSynchronous || !Submitted.SubmissionSite->is(NodeKind::Call))
        continue;
      checkLocals(Submitted);
      if (const Symbol *Executor = findExecutorMember(Submitted))
        checkMemberOrder(Submitted, *Executor);
    }
    for (const Task &Handler : Model.getHandlers())
      if (outlivesRegistration(Handler))
        checkLocals(Handler);
    for (const CallGraphNode &Function : Analyses.Calls.nodes())
      if (Function.Body && Function.Body->has(NodeFlag::Coroutine) &&
          !Function.Body->has(NodeFlag::StartsSuspended))
        checkDetachedCalls(Function.Body);
  }

private:
  /// A local socket, timer or server cancels its handlers when it is destroyed. A persistent event
  /// is removed by calls that are not tracked.
  bool outlivesRegistration(const Task &Handler) const {
    return Linked.hasRole(Handler.Start, Role::Callback) &&
           Handler.SubmissionSite->is(NodeKind::Call) &&
           (Linked.getModel(Handler.Start)->OneShot ||
            Handler.Executor == ExecutorKind::RequestHandler) &&
           !Values.resolveSubject(Handler.Start).isRootedAtLocal();
  }

  /// A coroutine that starts at once, and whose result is discarded, is a task of its own from its
  /// first suspension.
  void checkDetachedCalls(const Node *Coroutine) {
    for (const Node *Site : Values.getCallSites(Coroutine))
      if (ProgramPoint Call = Values.getRootContext(Site);
          isDiscarded(Site) && Site->has(NodeFlag::Awaitable) && !Linked.getModel(Site))
        checkLocals({ExecutorKind::Pool, Call, Call, {Call}});
  }

  void checkLocals(const Task &Submitted) {
    for (const ReferenceCapture &Capture : findReferenceCaptures(Model, Submitted)) {
      const Node *Exit = findExitWhileRunning(Model, Submitted, Capture);
      if (!Exit)
        continue;
      if (!Capture.Variable)
        return emitDiagnostic(Capture.Use,
                              "the coroutine refers to a temporary, and can still be running after "
                              "that is destroyed",
                              Submitted.SubmissionSite)
            .addNote(Submitted.SubmissionSite, "the coroutine is started here")
            .addSuggestion("pass what the coroutine needs as parameters, by value");
      // An implicit capture points at the variable's first use, so its lambda is reported instead.
      bool IsImplicit =
          Capture.Use->is(NodeKind::Capture) && Capture.Use->has(NodeFlag::IsDefaultArgument);
      DiagnosticBuilder Diagnostic =
          emitDiagnostic(IsImplicit ? Capture.Use->getParent() : Capture.Use,
                         "the task refers to " + quote(Capture.Variable) +
                             ", and can still be running after that is destroyed",
                         Submitted.SubmissionSite);
      Diagnostic.addNote(Capture.Variable, quote(Capture.Variable) + " is declared here")
          .addNote(Submitted.SubmissionSite, "the task is started here");
      if (Exit->is(NodeKind::Call))
        Diagnostic.addNote(
            Exit, quote(Exit) + " can throw, which leaves the scope with no wait for the task");
      else if (Exit != Capture.Variable->getParent())
        Diagnostic.addNote(Exit, "its scope is left here, with no wait for the task");
      return Diagnostic.addSuggestion(
          Capture.Use->getParent()->has(NodeFlag::Awaitable)
              ? "pass it to the coroutine by value or in a shared pointer, or await the coroutine"
              : "capture it by value or in a shared pointer, or wait for the task on every path");
    }
  }

  /// The member of the submitter's object whose destructor is what waits for the task.
  const Symbol *findExecutorMember(const Task &Submitted) const {
    std::optional<AccessPath> Executor;
    if (const Pool *Target = Submitted.getOnlyPool();
        Target && isDiscarded(Submitted.SubmissionSite)) {
      size_t StepCount =
          Target->UserDefinedQueue ? Target->UserDefinedQueue->Container.Steps.size() : 0;
      if (Target->Object && Target->Object->Steps.size() > StepCount &&
          (StepCount || Target->is(TypeKind::Pool)))
        Executor = Target->Object->dropBack(StepCount);
    } else if (Submitted.Executor == ExecutorKind::Thread) {
      const TypeModel *Type = Values.getTypeModel({Submitted.Start});
      if (Type && Type->Destructor == OnDestruction::Drains && !isDetached(Model, Submitted))
        Executor = getThreadHandle(Model, Submitted);
    }
    if (Submitted.IsWrapper || !Executor || !Executor->Root->is(NodeKind::This) ||
        Executor->Steps.empty() || !isOwnedThroughout(Values, *Executor))
      return nullptr;
    const Symbol &Member = Linked.getSymbol(Executor->Steps.front());
    bool IsOwnMember =
        Member.ParentClass == Linked.getEnclosingSymbol(Submitted.SubmissionSite).ParentClass;
    return IsOwnMember && Linked.hasAllMethodDefinitions(Member.ParentClass) ? &Member : nullptr;
  }

  /// Whether the destructor may wait, or any code waits for, stops or resets the executor.
  bool mayFinishBeforeMembers(const Task &Submitted, const Symbol &Executor) const {
    auto MayFinish = [&](const Node *Use) {
      while (Use->isFirstChild() && Use->getParent()->is(NodeKind::Element))
        Use = Use->getParent();
      ProgramPoint User = Values.getRootContext(Use->getParent());
      return !User->has(NodeFlag::Initializes) && !Model.isSubmissionSite(User) &&
             !User->contains(Submitted.SubmissionSite) &&
             (!isCall(User) || Linked.hasAnyRole(User, {Role::Stop, Role::Clear}) ||
              mayWaitForCompletion(Model, User));
    };
    auto MayWait = [&](const Node *Destructor) {
      return mayWaitForCompletion(Model, Values.getRootContext(Destructor));
    };
    return llvm::any_of(Linked.getUses(Executor.Id), MayFinish) ||
           llvm::any_of(Linked.getDestructors(Executor.ParentClass), MayWait) ||
           mayWaitAfterSubmit(Model, Submitted);
  }

  /// Members are destroyed in reverse order of declaration.
  void checkMemberOrder(const Task &Submitted, const Symbol &Executor) {
    auto IsDestroyedEarlier = [&](const Symbol &Member) {
      return Member.ParentClass == Executor.ParentClass && Member.Offset > Executor.Offset &&
             Member.has(SymbolFlag::HasDestructor);
    };
    llvm::SmallVector<const Node *> Uses;
    for (SymbolId Member : Linked.getMembers(Executor.ParentClass))
      if (IsDestroyedEarlier(Linked.getSymbol(Member)))
        llvm::append_range(Uses, Linked.getUses(Member));
    if (Uses.empty() || mayFinishBeforeMembers(Submitted, Executor))
      return;
    FunctionSet Users = Analyses.Calls.getFunctionsReaching(Uses);
    ProgramPoint Use =
        findReachable(Analyses, Submitted.getEntries(), Users, [&](ProgramPoint Access) {
          return Access->is(NodeKind::Field) && IsDestroyedEarlier(Linked.getSymbol(Access)) &&
                 Values.resolveAccessPath(Access.getBase()).is(NodeKind::This);
        });
    if (!Use)
      return;
    std::string ExecutorName = quote(Executor.getShortName());
    emitDiagnostic(Submitted.SubmissionSite, "the task uses " + quote(Use) +
                                                 ", which is destroyed before " + ExecutorName +
                                                 " waits for the task")
        .addTrace(getCallChainWithin(Submitted, Use), "it is used here")
        .addNote(Linked.getPosition(Executor),
                 ExecutorName + " is declared before it, so is destroyed after it")
        .addSuggestion("declare " + ExecutorName + " last, or join it in the destructor");
  }
};

} // namespace

void checkDanglingTaskCapture(RuleContext &Context) { DanglingTaskCapture(Context).run(); }

} // namespace poolguard
