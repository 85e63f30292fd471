#include "fixes/Workers.h"
#include "fixes/Reachability.h"

namespace poolguard {
namespace {

bool isPoolPlumbing(const Program &Linked, const Node *Call) {
  const Symbol &Callee = Linked.getSymbol(Call);
  return Linked.hasAnyRole(Call, {Role::Lock, Role::Unlock, Role::Idle, Role::Yield, Role::Push,
                                  Role::Pop, Role::Size, Role::Empty, Role::Thread, Role::Join,
                                  Role::NameThread, Role::CurrentThread, Role::GetFuture}) ||
         (llvm::StringRef(Callee.Name).starts_with("std::") && !Linked.getModel(Call));
}

/// Whether a callable is the parameter of a submit function, perhaps bound to its arguments.
bool isSuppliedCallable(FixContext &Context, ProgramPoint Callable) {
  AccessPath Source = Context.Values.resolveAccessPath(Callable);
  return Source.is(NodeKind::Bind) ? isSuppliedCallable(Context, Source.Root.getCallee())
                                   : Source.is(NodeKind::Parameter);
}

/// Whether the consumer's loop is left only after an outcome that \p IsGuard accepts.
bool isEveryExitGuardedBy(FixContext &Context, const Node *Loop,
                          llvm::function_ref<bool(BranchCondition)> IsGuard) {
  // A guard counts only if no task can run, and no wait can end, between it and the exit.
  bool IsGuarded = true;
  for (const Vertex &Exit : Context.Model.Flow.getGraph(Loop).vertices()) {
    bool IsJump = Exit.Kind == VertexKind::Evaluate && Loop->contains(Exit.Subject) &&
                  (Exit.Subject->is(NodeKind::Goto) || leavesLoop(Exit.Subject, Loop));
    if (!IsJump && !(Exit.Kind == VertexKind::LoopExit && Exit.Subject == Loop))
      continue;
    ControlFlow::findReachable(Exit, /*IsForward=*/false, [&](const Vertex &Step) {
      bool IsEvaluation = Step.Kind == VertexKind::Evaluate;
      IsGuarded &= Step.Kind != VertexKind::LoopEntry &&
                   !(IsEvaluation && (Step.Subject->is(NodeKind::IndirectCall) ||
                                      waitsForWork(Context.Linked, Step.Subject)));
      return !IsGuarded || (Step.Kind == VertexKind::Assume && IsGuard({Step.Subject, Step.Holds}));
    });
  }
  return IsGuarded;
}

bool startsBeforeEveryPush(FixContext &Context, const Queue &Tasks) {
  const Node *Start = getCallChain(Tasks.Worker->Start).back();
  const Symbol &Starter = Context.Linked.getEnclosingSymbol(Start);
  bool StartsWithOwner =
      (Starter.has(SymbolFlag::Constructor) || Starter.has(SymbolFlag::Initializer)) &&
      Starter.ParentClass &&
      Starter.ParentClass == Context.Values.getSymbol(Tasks.Container).ParentClass;
  return !Start->findEnclosing(NodeKind::If) && !getEnclosingLoop(Start) &&
         llvm::all_of(Tasks.Enqueues, [&](const Node *Push) {
           return Push->getRoot() == Start->getRoot() ? Context.Model.Flow.dominates(Start, Push)
                                                      : StartsWithOwner;
         });
}

/// Whether no push can follow \p Sentinel: it is in the owner's destructor, or the last push in
/// the function that declares the queue.
bool isLastPush(FixContext &Context, const Queue &Tasks, const Node *Sentinel) {
  if (Context.Linked.getSymbol(Sentinel->getFunctionBody()).has(SymbolFlag::Destructor))
    return true;
  return Tasks.Container.is(NodeKind::VarDecl) && !getEnclosingLoop(Sentinel) &&
         llvm::all_of(Tasks.Enqueues, [&](const Node *Push) {
           return Push->getFunctionBody() == Tasks.Container.Root->getFunctionBody() &&
                  !Context.Model.Flow.mayPrecede(Sentinel, Push);
         });
}

} // namespace

const Node *findExtraBehavior(FixContext &Context, const Queue &Tasks,
                              llvm::ArrayRef<ProgramPoint> Code) {
  const Program &Linked = Context.Linked;
  const Node *Extra = nullptr;
  const Node *Unresolved = traverseReachableCode(Context, Code, [&](ProgramPoint Point) {
    const Node *Operation = Point;
    const Symbol &Named = Linked.getSymbol(Operation);
    bool RunsSuppliedTask =
        Operation->is(NodeKind::IndirectCall) && isSuppliedCallable(Context, Point.getCallee());
    if (Operation == Tasks.getOnlyInvocation() || RunsSuppliedTask ||
        Linked.hasAnyRole(Operation, {Role::Thread, Role::Push}))
      return TraversalAction::Skip;
    bool IsExternalEffect = Operation->is(NodeKind::Call) && Linked.callsLibrary(Operation) &&
                            !isPoolPlumbing(Linked, Operation);
    bool IsCounter = Operation->is(NodeKind::Assign) && Operation->Operation != Opcode::None &&
                     !Operation->getLHS()->is(NodeKind::Variable);
    bool IsGlobalState = Operation->is(NodeKind::Global) && !Named.has(SymbolFlag::Const);
    if (Operation->is(NodeKind::IndirectCall) || IsExternalEffect || IsCounter || IsGlobalState)
      Extra = Operation;
    return Extra ? TraversalAction::Stop : TraversalAction::Enter;
  });
  return Extra ? Extra : Unresolved;
}

bool drainsOnDestruction(FixContext &Context, const Queue &Tasks, SymbolId PoolClass) {
  const Program &Linked = Context.Linked;
  auto IsQueueEmpty = [&](BranchCondition Condition) {
    return Condition.Holds && Linked.hasRole(Condition.Condition, Role::Empty) &&
           Context.Values.resolveSubject(Tasks.Consumer.withNode(Condition.Condition)) ==
               Tasks.Container;
  };
  bool Joins = false, Discards = false;
  for (const Node *Destructor : Linked.getDestructors(PoolClass))
    traverseReachableCode(
        Context, Context.Values.getRootContext(Destructor), [&](ProgramPoint Point) {
          Joins |= Linked.hasRole(Point, Role::Join);
          Discards |= Point->is(NodeKind::Field) && Point->Data == Tasks.Container.getLastField();
          return TraversalAction::Enter;
        });
  return Joins && !Discards && isEveryExitGuardedBy(Context, Tasks.Consumer, IsQueueEmpty);
}

bool consumesEveryPush(FixContext &Context, const Queue &Tasks) {
  auto IsNullTask = [&](BranchCondition Condition) {
    return !Condition.Holds && Tasks.getOnlyInvocation() &&
           isStructurallyEqual(Condition.Condition, Tasks.getOnlyInvocation()->getFirstOperand());
  };
  auto PushesNullTask = [&](const Node *Push) {
    return llvm::any_of(Context.tasksThrough(Push), [&](const Task *Pushed) {
      return Context.Values.resolveAccessPath(Pushed->Callables.front()).is(NodeKind::Integer);
    });
  };
  return startsBeforeEveryPush(Context, Tasks) &&
         isEveryExitGuardedBy(Context, Tasks.Consumer, IsNullTask) &&
         llvm::all_of(Tasks.Enqueues, [&](const Node *Push) {
           return !PushesNullTask(Push) || isLastPush(Context, Tasks, Push);
         });
}

} // namespace poolguard
