#include "analysis/values/TripCount.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class ImmediateWait : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Submitted : Model.getTasks())
      StartsBySite[Submitted.SubmissionSite].insert(Submitted.Start);
    for (const Task &Submitted : Model.getTasks())
      if (Submitted.SubmissionSite->has(NodeFlag::Future) && !Values.mayBeDeferred(Submitted.Start))
        checkTask(Submitted);
  }

private:
  /// The untimed wait that is the next thing to happen to the future from \p Submit.
  const Node *findImmediateWait(const Node *Submit) const {
    auto GetWaitOn = [&](const Node *Future) {
      const Node *Call = Future->getParent();
      bool Waits = Linked.hasRole(Call, Role::Wait) && Linked.getSubject(Call) == Future &&
                   !Linked.isTimed(Call);
      return Waits ? Call : nullptr;
    };
    const Node *Variable = Submit->getParent();
    if (!Variable->is(NodeKind::VarDecl) || !Variable->getNextSibling())
      return GetWaitOn(Submit);
    for (const Node *Next : Variable->getNextSibling()->getEvaluatedNodes()) {
      if (Next->is(NodeKind::Variable) && Next->getDeclaration() == Variable)
        return GetWaitOn(Next);
      bool IsOtherWork =
          isCall(Next) && !Linked.hasRole(Next, Role::Wait) && !referencesVariable(Next, Variable);
      if (IsOtherWork || Next->isOneOf(NodeKind::If, NodeKind::Loop))
        break;
    }
    return nullptr;
  }

  /// Whether a result is discarded, or stored in a local that is destroyed with nothing run
  /// between.
  bool isDestroyedAtOnce(const Node *Submit) const {
    const Node *Variable = Submit->getParent();
    if (!Variable->is(NodeKind::VarDecl) || !isDiscarded(Variable) ||
        !Values.getUses(Variable).empty())
      return isDiscarded(Submit);
    for (const Node *Next = Variable->getNextSibling(); Next; Next = Next->getNextSibling())
      if (anyEvaluatedNode(
              Next, [](const Node *Work) { return isCall(Work) || Work->is(NodeKind::Loop); }))
        return false;
    return !runsBesideEarlierTask(Submit);
  }

  /// A single thread serializes its tasks. So may a pool of unknown size, outside a loop.
  bool maySerialize(const Pool &Executor, const Node *Submit) const {
    if (Executor.IsSerial || !Executor.Global.empty())
      return Executor.IsSerial;
    if (getThreadCount(Model, Executor) == 1 ||
        !(Executor.UserDefinedQueue || Executor.is(TypeKind::Pool)))
      return true;
    if (Executor.Object->Root->is(NodeKind::Parameter))
      return !getEnclosingLoop(Submit);
    return !Executor.UserDefinedQueue && Values.getConstructions(*Executor.Object).empty();
  }

  /// One call may start several tasks, or one in a loop, and those then run concurrently.
  bool startsSeveralTasks(const Task &Submitted) const {
    auto IsTaskGraph = [&](ProgramPoint Callable) {
      return Values.isTaskGraph(Values.resolveAccessPath(Callable));
    };
    return StartsBySite.at(Submitted.SubmissionSite).size() > 1 ||
           llvm::any_of(Submitted.Callables, IsTaskGraph) ||
           llvm::any_of(llvm::drop_end(getCallChain(Submitted.Start)), [&](ProgramPoint Call) {
             ProgramPoint Loop = Call.withNode(getEnclosingLoop(Call));
             return Loop && Call->is(NodeKind::Call) && !isUnboundedLoop(Analyses, Loop);
           });
  }

  bool runsBesideEarlierTask(const Node *Submit) const {
    return anyEvaluatedNode(Submit->getFunctionBody(), [&](const Node *Earlier) {
      return StartsBySite.contains(Earlier) && Flow.precedesInIteration(Earlier, Submit) &&
             !findImmediateWait(Earlier);
    });
  }

  void checkTask(const Task &Submitted) {
    const Node *Submit = Submitted.SubmissionSite;
    if (Submitted.Executor == ExecutorKind::Async && isDestroyedAtOnce(Submit))
      return emitDiagnostic(Submit,
                            "the future from " + quote(Submit) +
                                " is destroyed at once, and its destructor waits for the task; the "
                                "call is synchronous")
          .addSuggestion("keep the future, or submit the task to a pool");
    const Node *Wait = findImmediateWait(Submit);
    if (!Wait || Submitted.IsWrapper || startsSeveralTasks(Submitted) ||
        runsBesideEarlierTask(Submit) ||
        (Submitted.Executor == ExecutorKind::Pool && Submitted.Pools.empty()) ||
        llvm::any_of(Submitted.Pools,
                     [&](const Pool &Executor) { return maySerialize(Executor, Submit); }))
      return;
    emitDiagnostic(
        Submit,
        "the task is waited on as soon as " + quote(Submit) +
            " returns; the caller blocks until it completes, so nothing runs concurrently",
        Wait)
        .addNote(Wait, "it is waited on here")
        .addSuggestion("call the function directly, or start all the tasks before waiting for any");
  }

  llvm::DenseMap<const Node *, llvm::SmallDenseSet<const Node *, 2>> StartsBySite;
};

} // namespace

void checkImmediateWait(RuleContext &Context) { ImmediateWait(Context).run(); }

} // namespace poolguard
