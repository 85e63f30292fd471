#include "analysis/values/TripCount.h"
#include "concurrency/Blocking.h"
#include "concurrency/Lifetimes.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class UnsafeShutdown : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Submitted : Model.getTasks()) {
      for (const Pool &Executor : Submitted.Pools)
        if (!Submitted.IsWrapper && dropsTask(Submitted, Executor))
          if (auto Declarations = getDeclarations(Linked, *Executor.Object); !Declarations.empty())
            reportDroppedTasks(Declarations.back(), Submitted.SubmissionSite)
                .addSuggestion("wait for its tasks before it is destroyed, or stop it if dropping "
                               "them is intended");
      checkSelfJoin(Submitted);
    }
    for (const Queue &Tasks : Model.getQueues())
      if (const Node *Exit = findExitWithoutDrain(Tasks))
        if (auto Declarations = getDeclarations(Linked, Tasks.Container); !Declarations.empty())
          reportDroppedTasks(Declarations.back(), Tasks.Enqueues.front())
              .addNote(Exit, "workers exit here without checking that the queue is empty")
              .addSuggestion("let workers exit only when the queue is empty, or clear it if "
                             "dropping the tasks is intended");
  }

private:
  DiagnosticBuilder reportDroppedTasks(const Declaration &Executor, const Node *Submit) {
    return emitDiagnostic(
               Executor, quote(Executor.Name) +
                             " is destroyed without being drained, so its queued tasks are dropped")
        .addNote(Submit, "a task is enqueued here");
  }

  /// Whether the function around \p Site waits for anything but a join, or passes a pool to
  /// external code.
  bool mayWait(ProgramPoint Site) const {
    std::initializer_list<Role> Waits = {Role::Wait,    Role::Poll,    Role::Await, Role::Idle,
                                         Role::Acquire, Role::RunLoop, Role::Sleep, Role::Yield};
    return findReachable(
        Analyses, Site.Context->getEntry(), EffectSet(Waits) | CodeEffect::ExternalCall,
        [&](ProgramPoint Call) {
          return Linked.hasAnyRole(Call, Waits) ||
                 (Linked.isExternalCall(Call) &&
                  llvm::any_of(Call->arguments(),
                               [](const Node &Argument) { return Argument.has(NodeFlag::Pool); }) &&
                  recordMissingDefinition(Site));
        });
  }

  // A library's pool whose destructor discards its queue.

  /// Whether a function runs an infinite loop, or waits for input, after \p Site.
  bool blocksAfter(ProgramPoint Site) const {
    return anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Later) {
      return (blocksOnIoOrSleep(Model, Site.withNode(Later)) ||
              isUnboundedLoop(Analyses, Site.withNode(Later))) &&
             Flow.precedesInIteration(Site, Later);
    });
  }

  /// Whether a pool on the heap is never deleted, is passed on, or has a custom deleter.
  bool outlivesOwner(const AccessPath &Object) const {
    const Symbol &Owner = Values.getSymbol(Object);
    bool IsLocal = Object.is(NodeKind::VarDecl);
    llvm::ArrayRef<const Node *> Uses =
        IsLocal ? Values.getUses(Object.Root) : Linked.getUses(Owner.Id);
    if (!Owner.has(SymbolFlag::Owning))
      return Owner.has(SymbolFlag::Pointer) && llvm::none_of(Uses, [](const Node *Use) {
               return Use->getParent()->is(NodeKind::Delete);
             });
    return IsLocal && (Object.Root->getDeleter() || llvm::any_of(Uses, [](const Node *Use) {
                         return Use->getParent()->isOneOf(NodeKind::Return, NodeKind::Assign) &&
                                !isAssigned(Use);
                       }));
  }

  bool dropsTask(const Task &Submitted, const Pool &Executor) const {
    if (!Executor.Model || Executor.Model->Destructor != OnDestruction::Drops || !Executor.Object)
      return false;
    const AccessPath &Object = *Executor.Object;
    SymbolId Owner = Values.getSymbol(Object).ParentClass;
    auto IsSynchronous = [&](const Node *Submit) { return Linked.getModel(Submit)->Synchronous; };
    if (Object.Root->is(NodeKind::Global) || Values.getConstructions(Object).empty() ||
        (!Object.Steps.empty() && !Linked.hasAllMethodDefinitions(Owner)) ||
        !Model.getCallsOn(Object, Role::Join).empty() ||
        !Model.getCallsOn(Object, Role::Stop).empty() ||
        llvm::any_of(Model.getCallsOn(Object, Role::Submit), IsSynchronous) ||
        Values.isAwaited(Submitted.Start) || outlivesOwner(Object))
      return false;
    if (ProgramPoint Submit = getSiteIn(Object.Root.Context, Submitted.Start);
        Object.isRootedAtLocal() && ((Submit && blocksAfter(Submit)) || mayWait(Object.Root)))
      return false;
    // A caller that holds a future, or waits after submitting, sees the task complete.
    return llvm::none_of(
               getCallChain(Submitted.Start),
               [&](ProgramPoint Site) { return Site->has(NodeFlag::Future) || mayWait(Site); }) &&
           llvm::none_of(Linked.getDestructors(Owner), [&](const Node *Destructor) {
             return mayWait(Values.getRootContext(Destructor));
           });
  }

  // A user-defined pool whose workers exit on a flag.

  /// Any use of the queue, apart from the worker's and the pushes', may drain or clear it.
  bool isAccessedOutsideWorker(const Queue &Tasks) const {
    llvm::DenseSet<const Node *> WorkerUses;
    uint64_t Field = Tasks.Container.getLastField();
    traverseCallees(Analyses, Tasks.Consumer, Analyses.getFunctionsUsing(Field),
                    [&](ProgramPoint Use) {
                      WorkerUses.insert(Use);
                      return TraversalAction::Enter;
                    });
    return llvm::any_of(Linked.getUses(Field), [&](const Node *Use) {
      return !Use->getParent()->has(NodeFlag::Initializes) && !WorkerUses.contains(Use) &&
             !Tasks.Consumer->contains(Use) && llvm::none_of(Tasks.Enqueues, [&](const Node *Push) {
               return Push->getRoot() == Use->getRoot();
             });
    });
  }

  /// Whether to leave under the condition \p Exit depends on the queue, or handles it on the way
  /// out.
  bool exitDependsOnQueue(const Queue &Tasks, const Node *Exit) const {
    auto UsesQueue = [&](const Node *Code) -> bool {
      return findInBackwardSlice(Analyses, Tasks.Consumer.withNode(Code),
                                 SliceScope::Interprocedural, [&](ProgramPoint Use) {
                                   return Use->is(NodeKind::Field) &&
                                          Use->getSymbolId() == Tasks.Container.getLastField();
                                 });
    };
    // A second operand may count the tasks in some other way.
    const Node *Branch = Exit->getParent();
    bool IsIf = Branch->is(NodeKind::If);
    if (Exit->is(NodeKind::Operator, IsIf ? Opcode::And : Opcode::Or) ||
        UsesQueue(IsIf ? Branch : Exit))
      return true;
    for (const Node *Outer = Branch; Outer != Tasks.Consumer;)
      if (Outer = Outer->getParent(); isBranch(Outer) && UsesQueue(Outer->getCondition()))
        return true;
    // The worker may get here only after an inner loop has drained the queue, or a dequeue has
    // failed.
    const Node *Dequeue = getSiteIn(Tasks.Consumer.Context, Tasks.Dequeue);
    return getEnclosingLoop(Dequeue) != Tasks.Consumer ||
           (IsIf && llvm::any_of(Flow.getControllingConditions(Exit), [&](const Node *Condition) {
              return Tasks.Consumer->contains(Condition) &&
                     Condition->getParent()->is(NodeKind::If) && UsesQueue(Condition);
            }));
  }

  /// A flag that a method sets on request is a deliberate way to stop at once.
  bool isSetOnDestruction(const Node *Flag) const {
    auto IsDestructor = [](const Symbol &Function) { return Function.has(SymbolFlag::Destructor); };
    return Flag->is(NodeKind::Field) &&
           llvm::any_of(Values.getStores(Flag->getSymbolId()), [&](const Node *Store) {
             return !isLambdaBody(Store->getFunctionBody()) &&
                    isOnlyCalledFrom(Analyses, Store->getFunctionBody(), IsDestructor) &&
                    llvm::none_of(
                        Linked.getDestructors(Linked.getEnclosingSymbol(Store).ParentClass),
                        [&](const Node *Destructor) {
                          return mayWait(Values.getRootContext(Destructor));
                        });
           });
  }

  /// The condition under which the destructor makes the workers exit with tasks still queued.
  const Node *findExitWithoutDrain(const Queue &Tasks) const {
    if (!Tasks.Worker || !Tasks.holdsTasks() || Tasks.IsTimerQueue || Tasks.Enqueues.empty() ||
        !Linked.hasAllMethodDefinitions(
            Linked.getEnclosingSymbol(Tasks.Worker->Start).ParentClass) ||
        isAccessedOutsideWorker(Tasks))
      return nullptr;
    for (const Node *Exit : getExitConditions(Tasks.Consumer))
      if (anyEvaluatedNode(Exit, [&](const Node *Flag) { return isSetOnDestruction(Flag); }) &&
          !exitDependsOnQueue(Tasks, Exit))
        return Exit;
    return nullptr;
  }

  // A worker that joins itself.

  bool joinsOwnThread(const Task &Running, ProgramPoint Join) const {
    AccessPath Joined = Values.resolveSubject(Join);
    if (Running.Executor == ExecutorKind::Thread)
      return !Joined.Steps.empty() && Joined == getThreadHandle(Model, Running);
    const Pool *Own = Running.getOnlyPool();
    if (!Own || Own->isSummaryObject(Linked))
      return false;
    if (!Own->UserDefinedQueue)
      return llvm::any_of(resolvePools(Model, Join.withNode(Linked.getSubject(Join))),
                          [&](const Pool &Other) { return Other.isSameAs(*Own); });
    const Task *Worker = Own->UserDefinedQueue->Worker;
    auto IsInOwnPool = [&](const AccessPath &Handle) {
      return Handle.hasPrefix(Own->Object->dropBack());
    };
    auto IsPassedOwnPool = [&] {
      AccessPaths Owners = Values.getPointsToSetFromAnyCaller({Joined.Root});
      return Owners.size() == 1 && IsInOwnPool(Owners.front().append(Joined.Steps));
    };
    return Worker && !Own->Object->Steps.empty() && (IsInOwnPool(Joined) || IsPassedOwnPool()) &&
           llvm::any_of(Values.getPointsToSet(Joined), [&](const AccessPath &Handle) {
             return Handle.getLastField() == getThreadHandle(Model, *Worker).getLastField();
           });
  }

  /// Code that asks which thread it is on, or is told by a parameter or a flag, can avoid the join.
  bool mayAvoidJoin(const Task &Running, llvm::ArrayRef<ProgramPoint> Chain) const {
    const Node *If = Chain.front()->findEnclosing(NodeKind::If);
    auto ReadsThreadIdentity = [&](const Node *Call) {
      return Linked.hasRole(Call, Role::CurrentThread) &&
             !Linked.hasRole(Call->getParent(), Role::NameThread);
    };
    return (If && anyEvaluatedNode(If->getCondition(), isParameterUse)) ||
           dependsOnThreadIdentity(Model, Chain) || llvm::any_of(Chain, [&](ProgramPoint Site) {
             return isControlDependentOnFlag(Model, Site, Running) ||
                    anyEvaluatedNode(Site->getFunctionBody(), ReadsThreadIdentity);
           });
  }

  /// The destructors that run on a worker because its task captures the only other owner of its
  /// pool.
  llvm::SmallVector<ProgramPoint, 2> findLastOwnerDestructors(const Task &Running) const {
    const Pool *Own = Running.getOnlyPool();
    ProgramPoint Submit = Running.SubmissionSite;
    if (!Own || !Own->Object || !Own->Object->isRootedAtLocal() ||
        Own->Object->Root.Context != Submit.Context)
      return {};
    ProgramPoint Owner = Own->Object->Root;
    auto IsOwningCapture = [&](const Node *Use) {
      const Node *Capture = Use->getParent()->is(NodeKind::VarDecl) ? Use->getParent()->getParent()
                                                                    : Use->getParent();
      return Capture->is(NodeKind::Capture) && !Capture->has(NodeFlag::ByReference) &&
             Submit->contains(Capture) &&
             Linked.getSymbol(Capture->getOperand()).has(SymbolFlag::Owning);
    };
    auto StaysLocal = [&](const Node *Use) {
      return Submit->contains(Use) || Use->getParent()->getReceiver() == Use;
    };
    if (!Linked.getSymbol(Owner).has(SymbolFlag::Owning) ||
        llvm::none_of(Values.getUses(Owner), IsOwningCapture) ||
        !llvm::all_of(Values.getUses(Owner), StaysLocal) || mayWait(Owner.withNode(Submit)))
      return {};
    return Values.resolveDestructors(Submit, Linked.getSymbol(Owner).Class, {Owner}).getEntries();
  }

  void checkSelfJoin(const Task &Running) {
    auto Code = Running.getEntries();
    llvm::append_range(Code, findLastOwnerDestructors(Running));
    ProgramPoint Join = findReachable(Analyses, Code, {Role::Join}, [&](ProgramPoint Call) {
      return Linked.hasRole(Call, Role::Join) && !Linked.isTimed(Call) &&
             !Linked.getModel(Call)->Helps && joinsOwnThread(Running, Call) &&
             !mayAvoidJoin(Running, getCallChainWithin(Running, Call));
    });
    if (Join)
      emitDiagnostic(Join, "a worker can reach this " + quote(Join) +
                               " and wait for itself, which deadlocks or throws")
          .addNote(Running.SubmissionSite, "the worker's code is passed here")
          .addCallChain(getCallChainWithin(Running, Join))
          .addSuggestion("only request the stop from a worker, and join from another thread");
  }
};

} // namespace

void checkUnsafeShutdown(RuleContext &Context) { UnsafeShutdown(Context).run(); }

} // namespace poolguard
