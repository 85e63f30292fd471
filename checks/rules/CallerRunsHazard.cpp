#include "concurrency/Handlers.h"
#include "concurrency/Locks.h"
#include "concurrency/Rejections.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class CallerRunsHazard : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const RejectionPath &Rejection : Model.getRejectionPaths())
      if (Rejection.RejectsTask && passesCallable(Rejection) && !isForkJoin(Rejection))
        checkCallers(Rejection.Condition, /*IsOnOverflow=*/true, [&](ProgramPoint Condition) {
          return findSelectedInlineRun(Rejection, Condition);
        });
    bool HasCallerRunsPool =
        llvm::any_of(Linked.getPoolConstructions(), [&](const Node *Construction) {
          return selectsCallerRuns(Values.getRootContext(Construction));
        });
    for (const Node *Submit : Linked.getCalls(Role::Submit)) {
      const FunctionModel &Callee = *Linked.getModel(Submit);
      if (Callee.MayRunInline)
        checkCallers(Submit, /*IsOnOverflow=*/false, [](ProgramPoint Call) { return Call; });
      else if (HasCallerRunsPool && !Callee.Rejects && !Callee.Synchronous)
        checkCallers(Submit, /*IsOnOverflow=*/true, [&](ProgramPoint Call) {
          return hasCallerRunsPolicy(Call) ? Call : ProgramPoint();
        });
    }
  }

private:
  static bool passesCallable(const RejectionPath &Rejection) {
    return llvm::any_of(Rejection.HandlerStatements, [](const Node *Handler) {
      return anyEvaluatedNode(Handler,
                              [](const Node *Operand) { return Operand->has(NodeFlag::Callable); });
    });
  }

  /// A function that waits for the tasks that it submits is no safer when they run elsewhere.
  bool isForkJoin(const RejectionPath &Rejection) const {
    return traverseCallees(Analyses, Values.getRootContext(Rejection.Condition->getFunctionBody()),
                           {Role::Wait}, [&](ProgramPoint Call) {
                             return Linked.hasRole(Call, Role::Wait) && !Linked.isTimed(Call)
                                        ? TraversalAction::Stop
                                        : enterIf(!runsCallable(Linked, Call) &&
                                                  !Linked.isPolymorphicCall(Call));
                           });
  }

  /// A pool with a choice of policies is a hazard only where this one is known to be selected.
  ProgramPoint findSelectedInlineRun(const RejectionPath &Rejection, ProgramPoint Condition) const {
    ProgramPoint Run = findInlineRun(Model, Rejection, Condition),
                 Call = getSiteIn(Condition.Context, Run);
    auto IsSelected = [&](const Node *Handler) {
      return Handler->contains(Call) && isSelected(Values, Call, Handler) == true;
    };
    return Call && llvm::any_of(Rejection.HandlerStatements, IsSelected) ? Run : ProgramPoint();
  }

  bool selectsCallerRuns(ProgramPoint Construction) const {
    const TypeModel *Type = Values.getTypeModel({Construction});
    return Type && llvm::any_of(Type->CallerRuns, [&](const ArgumentTest &Test) {
             return Linked.satisfies(Construction, Test);
           });
  }

  bool hasCallerRunsPolicy(ProgramPoint Submit) const {
    std::optional<Task> Submitted = findTaskAt(Model, Submit);
    const Pool *Executor = Submitted->getOnlyPool();
    if (!Executor || !Executor->Object)
      return false;
    auto Constructions = Values.getConstructions(*Executor->Object);
    return Constructions.size() == 1 && Constructions.front()->is(NodeKind::Call) &&
           selectsCallerRuns(Constructions.front());
  }

  /// The call that makes \p Body run on an event loop, or the Body itself if a library calls it
  /// there without a registration. Null if it does not.
  const Node *findEventLoopRegistration(const Node *Body) {
    if (!RegistrationsByBody) {
      RegistrationsByBody.emplace();
      EventLoops Loops(Model);
      for (const Task &Started : Model.getTasksAndHandlers())
        if (Loops.runsOnEventLoop(Started))
          for (const CallContext *Entry : Started.Bodies.Contexts)
            if (!Entry->ResumePoint)
              RegistrationsByBody->try_emplace(Entry->Body, Started.SubmissionSite);
    }
    return RegistrationsByBody->lookup(Body);
  }

  /// Looks outward from \p Start for a lock or an event loop. \p FindRun gives the call that runs
  /// the task in one calling context. \p IsOnOverflow says that it does so because the queue is
  /// full.
  void checkCallers(const Node *Start, bool IsOnOverflow,
                    llvm::function_ref<ProgramPoint(ProgramPoint)> FindRun) {
    const char *RunNote = IsOnOverflow
                              ? "when the queue is full, the task runs on the submitter here"
                              : "this can run the task on the submitter";
    traverseCallers(Analyses, Values.getRootContext(Start), [&](ProgramPoint Point) {
      ProgramPoint Outermost = getOutermostSite(Point);
      if (Outermost != Point &&
          (!isCall(Outermost) || Values.isDeferredCall(Outermost) ||
           (Linked.getModel(Outermost) && !Linked.callsArgumentSynchronously(Outermost))))
        return TraversalAction::Skip;
      ProgramPoint Run = FindRun(Point), Submit = getSiteIn(Outermost.Context, Run);
      if (!Submit)
        return TraversalAction::Enter;
      if (const Node *Lock = findHeldLock(Analyses, Submit)) {
        emitDiagnostic(
            Submit,
            "the task can run inline while a lock is held; a task that takes the lock deadlocks")
            .addNote(Lock, "the lock is taken here")
            .addTrace(getCallChain(Run), RunNote)
            .addSuggestion(
                "submit after releasing the lock, or use a policy that never runs the task inline");
        return TraversalAction::Skip;
      }
      if (const Node *Registration =
              IsOnOverflow ? findEventLoopRegistration(Outermost.Context->Body) : nullptr) {
        emitDiagnostic(
            Submit, "the task can run inline on an event loop, which then handles no other event")
            .addNote(Registration, "this code runs on the event loop")
            .addTrace(getCallChain(Run), RunNote)
            .addSuggestion("use a policy that never runs the task inline");
        return TraversalAction::Skip;
      }
      return TraversalAction::Enter;
    });
  }

  std::optional<llvm::DenseMap<const Node *, const Node *>> RegistrationsByBody;
};

} // namespace

void checkCallerRunsHazard(RuleContext &Context) { CallerRunsHazard(Context).run(); }

} // namespace poolguard
