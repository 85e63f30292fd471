#include "concurrency/Futures.h"
#include "concurrency/Tasks.h"

using llvm::SmallVector;

namespace poolguard {
namespace {

class AwaitedTaskFinder : ConcurrencyClient {
public:
  AwaitedTaskFinder(ConcurrencyModel &Model, ProgramPoint Wait)
      : ConcurrencyClient(Model), Wait(Wait) {}

  SmallVector<Task, 1> run() {
    if (Linked.hasRole(Wait, Role::SpinEvents)) {
      for (const Node *Watch : Wait->getFunctionBody()->getEvaluatedNodes())
        if (Linked.hasRole(Watch, Role::Watch) && Flow.mayPrecede(Watch, Wait))
          addProducers(Wait.withNode(Linked.getValue(Watch)));
    } else if (Linked.hasAnyRole(Wait, {Role::Await, Role::Idle, Role::Acquire})) {
      addSignallers(Values.resolveSubject(Wait));
    } else {
      addProducers(Wait.withNode(Linked.getSubject(Wait)));
    }
    return std::move(Tasks);
  }

private:
  /// A local condition variable or semaphore that tasks are passed is a latch too.
  void addSignallers(const AccessPath &Latch) {
    if (!Latch.isRootedAtLocal()) {
      if (Linked.hasRole(Wait, Role::Await))
        addHolders(Latch, Wait.Context);
      return;
    }
    addHolders(Latch, Latch.Root.Context);
    // It may be signalled by a continuation, which runs in the task that completes its object.
    for (const Node *Use : Values.getUses(Latch.Root)) {
      const Node *Call = Use->getParent()->is(NodeKind::Capture)
                             ? Use->getParent()->getParent()->getParent()
                             : Use;
      if (!Call->getReceiver() || Linked.callsLibrary(Call) || Model.isSubmissionSite(Call) ||
          Call->getFunctionBody() != Latch.Root->getFunctionBody())
        continue;
      AccessPath Completion = Values.resolveAccessPath(Latch.Root.withNode(Call->getReceiver()));
      if (Completion.isRootedAtLocal())
        addHolders(Completion, Completion.Root.Context);
    }
  }

  void addProducers(ProgramPoint Future) {
    AccessPath Storage = Values.resolveAccessPath(Future);
    for (const AccessPath &Origin : Values.getPointsToSet(Storage)) {
      if (!Origin.is(NodeKind::Call))
        continue;
      ProgramPoint Creation = findInOwnerContext(Origin.Root, Storage);
      if (!Creation)
        continue;
      if (Linked.hasRole(Creation, Role::GetFuture))
        addHolders(Values.resolveSubject(Creation), Creation.Context);
      else if (std::optional<Task> Producer = findTaskAt(Model, Creation))
        Tasks.push_back(std::move(*Producer));
      else if (selectsExecutor(Creation) && Creation->getReceiver() &&
               Visited.insert(Creation).second)
        addProducers(Creation.getReceiver());
    }
  }

  /// Whether a call only moves a future to another executor.
  bool selectsExecutor(ProgramPoint Call) const {
    return Linked.hasRole(Call, Role::Continuation) && Values.getCallableArguments(Call).empty();
  }

  /// A future that passes through a helper object's member loses its calling context. If the helper
  /// is a local, the creation is found again in that local's context.
  ProgramPoint findInOwnerContext(ProgramPoint Creation, const AccessPath &Storage) const {
    ProgramPoint Outermost = getOutermostSite(Creation);
    if (!Storage.isRootedAtLocal() || !Outermost.Context->HasUnknownCaller ||
        Outermost.Context == Storage.Root.Context)
      return Creation;
    ProgramPoint Match = findReachable(
        Analyses, Storage.Root.Context->getEntry(), getStartEffects() | EffectSet{Role::GetFuture},
        [&](ProgramPoint Point) {
          return Point == Creation.Node && llvm::is_contained(getCallChain(Point), Outermost.Node);
        });
    return Match;
  }

  /// A promise, a packaged task or a latch belongs to the tasks that are passed it.
  void addHolders(const AccessPath &Shared, const CallContext *Owner) {
    auto IsShared = [&](ProgramPoint Input) {
      if (!Input->isOneOf(NodeKind::Variable, NodeKind::Field))
        return false;
      AccessPath Object = Values.resolveAccessPath(Input);
      return Shared.hasPrefix(Object) && !Object.is(NodeKind::This);
    };
    auto IsPassedShared = [&](ProgramPoint Call, auto Operands) {
      return llvm::any_of(Operands, [&](const Node &Operand) -> bool {
        return findInBackwardSlice(Analyses, Call.withNode(&Operand), SliceScope::Local, IsShared);
      });
    };
    CalleeFilter Starts = getStartEffects();
    traverseCallees(Analyses, Owner->getEntry(), Starts, [&](ProgramPoint Start) {
      std::optional<Task> Holder = findTaskAt(Model, Start);
      // A callee can reach a local only through what it is passed.
      if (!Holder)
        return enterIf(
            isCall(Start) && !Linked.isPolymorphicCall(Start) &&
            Starts.acceptsCall(Analyses, Start) &&
            (Shared.isRootedAtThisOrGlobal() || IsPassedShared(Start, Start->children())));
      // A pool's own condition variable is no task's latch.
      const Pool *Executor = Holder->getOnlyPool();
      bool IsPartOfPool = Executor && Executor->Object && Shared.isRootedAtLocal() &&
                          Executor->Object->getRootKey() == Shared.getRootKey();
      if (!IsPartOfPool && IsPassedShared(Start, Start->arguments()))
        Tasks.push_back(std::move(*Holder));
      return TraversalAction::Enter;
    });
  }

  ProgramPoint Wait;
  SmallVector<Task, 1> Tasks;
  llvm::SmallDenseSet<const Node *> Visited;
};

} // namespace

SmallVector<Task, 1> findAwaitedTasks(ConcurrencyModel &Model, ProgramPoint Wait) {
  return AwaitedTaskFinder(Model, Wait).run();
}

const Node *getOwningVariable(const Program &Linked, const Node *Call) {
  const Node *User = Call->getParent();
  if (User->is(NodeKind::VarDecl))
    return User;
  if (!(User->is(NodeKind::Assign) || Linked.hasRole(User, Role::Push)) || Call->isFirstChild())
    return nullptr;
  const Node *Target = User->getFirstOperand();
  while (Target->is(NodeKind::Element))
    Target = Target->getBase();
  bool IsLocal = Target->is(NodeKind::Variable) && !isParameterUse(Target) &&
                 !Linked.getSymbol(Target).has(SymbolFlag::Reference);
  return IsLocal ? Target->getDeclaration() : nullptr;
}

ProgramPoint findUncaughtThrow(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Entries,
                               const Task *Root) {
  const Program &Linked = Model.Linked;
  // A wrapper that catches, to store the exception in the future, handles nothing.
  auto IsInWrapper = [&](const Node *Code) {
    return Root && Root->Wrapped && Code->getRoot() != Root->SubmissionSite->getRoot() &&
           llvm::any_of(getCallChain(Root->Start),
                        [&](ProgramPoint Site) { return Site->getRoot() == Code->getRoot(); });
  };
  EffectSet Throws = EffectSet{Role::Throws} | CodeEffect::Throw;
  return traverseCallees(Model, Entries, Throws, [&](ProgramPoint Operation) {
    bool IsThrow = Operation->is(NodeKind::Throw) || Linked.isThrowingCall(Operation);
    // A coroutine's exception goes to its promise, and reaches only the code that awaits it.
    if (Operation.Context->ResumePoint ||
        (isCall(Operation) && Operation->has(NodeFlag::Awaitable) &&
         !Model.Values.isAwaited(Operation)))
      return TraversalAction::Skip;
    if ((!IsThrow && !isCall(Operation)) || IsInWrapper(Operation))
      return TraversalAction::Enter;
    if (getEnclosingTry(Operation) || Operation->getFunctionBody()->Operation == Opcode::NoThrow)
      return TraversalAction::Skip;
    // A dependency's own throws check preconditions. It is followed only back into the project.
    if (Linked.getFunction(Operation).File->System)
      return enterIf(Operation->has(NodeFlag::Virtual) || runsCallable(Linked, Operation));
    if (IsThrow)
      return TraversalAction::Stop;
    // A handler has dealt with the error unless it rethrows. Its reporting is taken to succeed.
    return enterIf(!Operation->findEnclosing(NodeKind::Catch) ||
                   llvm::any_of(Linked.getCallees(Operation), [&](const Node *Callee) {
                     return Model.Summaries.mustHaveEffect(Callee, Throws);
                   }));
  });
}

} // namespace poolguard
