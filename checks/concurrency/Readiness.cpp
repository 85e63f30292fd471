// Whether a future is known to be ready where it is waited on.

#include "analysis/summaries/PathAnalysis.h"
#include "concurrency/Executors.h"
#include "concurrency/Futures.h"
#include "concurrency/Tasks.h"

namespace poolguard {
namespace {

/// Two elements with different constant indexes are different futures.
bool differByIndex(const Node *First, const Node *Second) {
  auto GetIndex = [](const Node *Access) {
    const Node *Index = Access->is(NodeKind::Element) ? Access->getIndex() : nullptr;
    return Index && Index->is(NodeKind::Integer) ? std::optional(Index->getInteger())
                                                 : std::nullopt;
  };
  return GetIndex(First) && GetIndex(Second) && GetIndex(First) != GetIndex(Second);
}

/// Whether the function that takes a future from its local promise also fulfils it, on every path.
bool isFulfilledByCreator(ConcurrencyModel &Model, ProgramPoint GetFuture) {
  AccessPath Promise = Model.Values.resolveSubject(GetFuture);
  return Promise.is(NodeKind::VarDecl) &&
         Model.Flow.alwaysReaches(Promise.Root, [&](const Node *Call) {
           return Model.Linked.hasRole(Call, Role::Fulfil) &&
                  referencesVariable(Model.Linked.getSubject(Call), Promise.Root);
         });
}

/// Whether a future is created ready, or has a deadline somewhere up its chain of continuations.
bool isReadyAtCreation(ConcurrencyModel &Model, ProgramPoint Future) {
  const Program &Linked = Model.Linked;
  AccessPaths Origins = Model.Values.getPointsToSet(Future);
  for (size_t Index = 0; Index < Origins.size(); ++Index) {
    AccessPath Origin = Origins[Index];
    ProgramPoint Root = Origin.Root;
    if (Linked.hasRole(Root, Role::Continuation)) {
      for (const AccessPath &Earlier : getPredecessors(Model, Root))
        if (!llvm::is_contained(Origins, Earlier))
          Origins.push_back(Earlier);
      continue;
    }
    bool IsContinuationArgument =
        Root->is(NodeKind::Parameter) &&
        llvm::any_of(Model.Values.getCallSites(Root->getFunctionBody()),
                     [&](const Node *Site) { return Linked.hasRole(Site, Role::Continuation); });
    // The result of a combined future is a list of ready ones.
    bool IsFromCombinedFuture = Linked.hasRole(Root, Role::Wait) && !Origin.Steps.empty();
    bool IsFulfilled = Linked.hasRole(Root, Role::GetFuture) && Root.Context != Future.Context &&
                       isFulfilledByCreator(Model, Root);
    if (!IsContinuationArgument && !IsFromCombinedFuture && !IsFulfilled &&
        !Linked.hasRole(Root, Role::Settled) && !Model.Values.mayBeDeferred(Root))
      return false;
  }
  return true;
}

class Readiness : public PathAnalysis {
public:
  Readiness(ConcurrencyModel &Model, ProgramPoint Wait)
      : PathAnalysis(Model), Model(Model), Wait(Wait),
        Subject(Wait.withNode(Linked.getSubject(Wait))), Future(Values.resolveAccessPath(Subject)),
        Producers(findAwaitedTasks(Model, Wait)) {
    for (const AccessPath &Origin : Values.getPointsToSet(Future)) {
      if (!Origin.is(NodeKind::Call))
        continue;
      if (Linked.hasRole(Origin.Root, Role::GetFuture))
        Promises.push_back(Values.resolveSubject(Origin.Root));
      for (ProgramPoint Site : getCallChain(Wait))
        if (ProgramPoint Request = getSiteIn(Site.Context, Origin.Root);
            Request && Request->getReceiver() && !Linked.hasRole(Request, Role::GetFuture))
          ProducerObjects.push_back(Values.resolveAccessPath(Request.getReceiver()));
    }
    for (const Task &Producer : Producers) {
      if (Producer.Executor == ExecutorKind::Thread)
        ProducerObjects.push_back(getThreadHandle(Model, Producer));
      for (const Pool &Executor : Producer.Pools)
        if (Executor.Object)
          ProducerObjects.push_back(*Executor.Object);
    }
  }

  bool isReady() {
    // The future may be ready at the wait, or where a task or a callback on the way to it is
    // created.
    ProgramPoint Innermost = Wait;
    for (ProgramPoint Site : getCallChain(Wait)) {
      // A task may say that it has finished by setting a flag.
      if (llvm::any_of(Producers, [&](const Task &Producer) {
            return isControlDependentOnFlag(Model, Site, Producer);
          }))
        return true;
      ProgramPoint Caller = Site.Context->CallSite;
      if (Caller && isCall(Caller) &&
          llvm::is_contained(Values.resolveCallTargets(Caller).Contexts, Site.Context))
        continue;
      run(Site.Context, NotReady);
      if (!(getStatesAt(Innermost) & toSet(NotReady)))
        return true;
      Innermost = Caller;
    }
    return false;
  }

  /// Whether the future exists before the outermost function is called.
  bool predatesCall() const {
    return !Future.Root->isOneOf(NodeKind::VarDecl, NodeKind::Call) ||
           !getSiteIn(getOutermostSite(Wait).Context, Future.Root);
  }

private:
  static constexpr State NotReady = 0, Ready = 1;

  bool isPassedFuture(ProgramPoint Call) const {
    return llvm::any_of(Call->children(), [&](const Node &Operand) {
      AccessPath Passed = Values.resolveAccessPath(Call.withNode(&Operand));
      return (Passed == Future || isAssignedToFuture(Passed)) && !differByIndex(&Operand, Subject);
    });
  }

  /// Where only one assignment reaches a use of the future's variable, that use names the value.
  bool isAssignedToFuture(const AccessPath &Value) const {
    if (!Value.is(NodeKind::Call))
      return false;
    const Node *Store = Value.Root->getParent();
    if (Store->is(NodeKind::VarDecl))
      return AccessPath{Value.Root.withNode(Store)} == Future;
    return Store->is(NodeKind::Assign) &&
           Values.resolveAccessPath(Value.Root.withNode(Store->getLHS())) == Future;
  }

  /// Whether two access paths come from one accessor, whose body is not followed, of one object.
  bool isSameAccessorCall(const AccessPath &First, const AccessPath &Second) const {
    if (!First.Root->is(NodeKind::Call) || !Second.Root->is(NodeKind::Call) ||
        First.Root->getSymbolId() != Second.Root->getSymbolId() || First.Steps != Second.Steps)
      return false;
    const Symbol &Accessor = Linked.getSymbol(First.Root);
    bool CreatesFuture = First.Root->has(NodeFlag::Future) &&
                         !Accessor.has(SymbolFlag::Reference) && !Accessor.has(SymbolFlag::Const);
    ProgramPoint FirstObject = First.Root.getFirstOperand(),
                 SecondObject = Second.Root.getFirstOperand();
    return !CreatesFuture &&
           (!FirstObject || (SecondObject && Values.resolveAccessPath(FirstObject) ==
                                                 Values.resolveAccessPath(SecondObject)));
  }

  /// A poll may also reach the future through a pointer, or before it moves to another container.
  bool pollsFuture(ProgramPoint Poll) const {
    if (!Linked.hasRole(Poll, Role::Poll) || differByIndex(Linked.getSubject(Poll), Subject))
      return false;
    AccessPath Polled = Values.resolveSubject(Poll);
    // A map's subscript, or a structured binding, gives what is otherwise a member of a pair.
    if (isSameAccessorCall(Polled, Future) || Polled.hasPrefix(Future) ||
        Future.hasPrefix(Polled) || isPassedFuture(Poll))
      return true;
    if (!Polled.passesThroughElement() && !Future.passesThroughElement())
      return false;
    AccessPaths Origins = Values.getPointsToSet(Future);
    return llvm::any_of(Values.getPointsToSet(Polled), [&](const AccessPath &Origin) {
      return llvm::is_contained(Origins, Origin);
    });
  }

  /// Whether a poll's outcome goes where paths do not track it: into a call such as an assertion,
  /// a member, or a running total.
  bool escapes(const Node *Outcome) const {
    const Node *User = Outcome->getParent();
    if (User->is(NodeKind::Operator))
      return User->Operation != Opcode::Arithmetic && escapes(User);
    if (User->is(NodeKind::VarDecl))
      return !Values.isUnaliased(User) || llvm::any_of(Values.getUses(User), [&](const Node *Use) {
        return !User->contains(Use) && escapes(Use);
      });
    if (User->is(NodeKind::Assign))
      return !isAssigned(Outcome) &&
             (User->Operation != Opcode::None || !User->getLHS()->is(NodeKind::Variable));
    return getArgumentIndex(Outcome).has_value();
  }

  /// Whether a branch on a poll's outcome stores it in a variable that later controls the wait.
  bool isRecordedForWait(ProgramPoint Poll) const {
    ProgramPoint Site = Wait;
    while (Site && !getSiteIn(Site.Context, Poll))
      Site = Site.Context->CallSite;
    const Node *Branch = Site ? getSiteIn(Site.Context, Poll)->getParent() : nullptr;
    while (Branch && Branch->is(NodeKind::Operator))
      Branch = Branch->getParent();
    if (!Branch || !isBranch(Branch) || Branch->contains(Site))
      return false;
    AccessPaths Records;
    for (const Node *Store : Branch->getEvaluatedNodes())
      if (Store->is(NodeKind::Assign) || Linked.hasRole(Store, Role::Push))
        Records.push_back(Values.resolveAccessPath(Site.withNode(Store->getFirstOperand())));
    auto IsRecord = [&](const Node *Read) {
      return isNamedStorage(Read) && !Read->has(NodeFlag::Future) &&
             llvm::is_contained(Records, Values.resolveAccessPath(Site.withNode(Read)));
    };
    const Node *Loop = getEnclosingLoop(Site);
    return (Loop && anyEvaluatedNode(Loop->getCondition(), IsRecord)) ||
           llvm::any_of(Flow.getControllingConditions(Site), [&](const Node *Condition) {
             return !Branch->contains(Condition) && anyEvaluatedNode(Condition, IsRecord);
           });
  }

  /// A poll whose outcome cannot be tracked is assumed to be acted on.
  bool isUntrackedPoll(ProgramPoint Poll) const {
    if (!pollsFuture(Poll))
      return false;
    bool ReturnsStatusObject = !getSiteIn(Poll.Context, Wait) &&
                               Linked.getSymbol(Poll.Context->Body).Class &&
                               getReturnedValues(Poll.Context->Body).size() > 1;
    return ReturnsStatusObject || escapes(Poll) || isRecordedForWait(Poll);
  }

  /// Whether a library's algorithm or view selects futures by polling them.
  bool selectsByPolling(ProgramPoint Call) const {
    return Linked.callsLibrary(Call) &&
           (!Linked.getModel(Call) || Linked.hasRole(Call, Role::Call)) &&
           (Future.passesThroughElement() || !Values.hasTypeKind(Future, TypeKind::Future)) &&
           llvm::any_of(Values.resolveCallbacks(Call).getEntries(), [&](ProgramPoint Predicate) {
             return !getReturnedValues(Predicate).empty() &&
                    findReachableCall(Analyses, Predicate, {Role::Poll});
           });
  }

  bool containsProducer(const AccessPath &Object) const {
    return llvm::any_of(ProducerObjects,
                        [&](const AccessPath &Producer) { return Producer.hasPrefix(Object); });
  }

  /// Whether a join is of the task's own pool or thread, or may be.
  bool joinsProducer(ProgramPoint Join) const {
    auto Joined = resolvePools(Model, Join.withNode(Linked.getSubject(Join)));
    auto IsJoined = [&](const Pool &Executor) {
      return Executor.UserDefinedQueue ||
             llvm::any_of(Joined, [&](const Pool &Other) { return Other.isSameAs(Executor); });
    };
    return Producers.empty() || llvm::any_of(Producers, [&](const Task &Producer) {
             return Producer.Executor == ExecutorKind::Thread ||
                    llvm::any_of(Producer.Pools, IsJoined);
           });
  }

  /// Whether a call waits on a latch or a semaphore that the future's task is passed.
  bool isSignalledByProducer(ProgramPoint Call) const {
    return Linked.hasAnyRole(Call, {Role::Await, Role::Acquire}) &&
           llvm::any_of(Producers, [&](const Task &Producer) {
             ProgramPoint Submit = getSiteIn(Call.Context, Producer.Start);
             return Submit && Flow.mayPrecede(Submit, Call) &&
                    referencesSameVariable(Submit, Linked.getSubject(Call));
           });
  }

  /// An external function may wait if it is passed the future, or is a drain of its producer.
  bool mayWaitExternally(ProgramPoint Call) const {
    if (!Linked.isExternalCall(Call))
      return false;
    if (Call->getReceiver() && !Call->getArgument(0)) {
      AccessPath Receiver = Values.resolveAccessPath(Call.getReceiver());
      return isDiscarded(Call) && !Receiver.is(NodeKind::This) && containsProducer(Receiver) &&
             recordMissingDefinition(Wait);
    }
    return llvm::any_of(Call->arguments(), [&](const Node &Argument) {
      AccessPath Object = Values.resolveAccessPath(Call.withNode(&Argument));
      return Future.hasPrefix(Object) && !Object.is(NodeKind::This) &&
             recordMissingDefinition(Wait);
    });
  }

  bool completesFuture(ProgramPoint Operation) const {
    if (std::optional<AccessPath> Destroyed = Values.getDestroyedObject(Operation))
      return containsProducer(*Destroyed);
    if (!isCall(Operation))
      return false;
    if (Linked.appliesFunction(Operation, Role::Join) ||
        Linked.appliesFunction(Operation, Role::Wait) || selectsByPolling(Operation))
      return true;
    if (Operation->is(NodeKind::IndirectCall) || Linked.hasRole(Operation, Role::Fulfil))
      return llvm::is_contained(Promises, Values.resolveAccessPath(Operation.getFirstOperand()));
    if (Linked.hasRole(Operation, Role::Wait))
      return isPassedFuture(Operation);
    if (!Linked.getModel(Operation))
      return mayWaitExternally(Operation);
    if (Linked.isTimed(Operation))
      return false;
    if (Linked.hasAnyRole(Operation, {Role::Join, Role::RunLoop}))
      return joinsProducer(Operation);
    if (isSignalledByProducer(Operation))
      return !Linked.getModel(Operation)->Rejects;
    // The drain of a user-defined pool waits on a condition variable.
    return Linked.hasAnyRole(Operation, {Role::Idle, Role::Await}) &&
           !getSiteIn(Operation.Context, Wait) && llvm::any_of(Producers, [](const Task &Producer) {
             return !Producer.Pools.empty() && Producer.Pools.front().UserDefinedQueue;
           });
  }

  /// Whether the future has been moved to a local, which a store to its old location leaves alone.
  bool isMovedOutBefore(ProgramPoint Store) const {
    if (!Subject->is(NodeKind::Variable) || isParameterUse(Subject) ||
        Store.Context != Wait.Context)
      return false;
    const Node *Local = Subject->getDeclaration();
    return !Linked.getSymbol(Local).has(SymbolFlag::Reference) &&
           !Linked.getSymbol(Local).has(SymbolFlag::Pointer) && Flow.dominates(Local, Store) &&
           !referencesVariable(Store->getFirstOperand(), Local);
  }

  bool replacesFuture(ProgramPoint Operation) const {
    if (Future.is(NodeKind::Call) && Operation == Future.Root && Operation->has(NodeFlag::Future) &&
        !Linked.getSymbol(Operation).has(SymbolFlag::Reference) &&
        !Linked.hasRole(Operation, Role::GetFuture) &&
        !Linked.getSymbol(Operation).has(SymbolFlag::Const))
      return true;
    bool IsPush = Linked.hasRole(Operation, Role::Push);
    // A future that moves from one container to another stays as it was.
    if (const Node *Item = IsPush ? Linked.getValue(Operation) : nullptr;
        Item && Values.resolveAccessPath(Operation.withNode(Item)).passesThroughElement())
      return false;
    return (IsPush || Operation->is(NodeKind::Assign, Opcode::None)) &&
           Future.hasPrefix(Values.resolveAccessPath(Operation.getFirstOperand())) &&
           !isMovedOutBefore(Operation);
  }

  State transfer(ProgramPoint Operation, State Current) override {
    if (replacesFuture(Operation))
      return NotReady;
    return Current == Ready || completesFuture(Operation) || isUntrackedPoll(Operation) ? Ready
                                                                                        : NotReady;
  }

  std::optional<BranchStates> transferBranch(ProgramPoint Test, State Current) override {
    if (Current == Ready || !Test->is(NodeKind::Call))
      return std::nullopt;
    if (pollsFuture(Test) || isSignalledByProducer(Test) ||
        (Linked.hasRole(Test, Role::Join) && joinsProducer(Test)))
      return BranchStates{Ready, NotReady};
    bool MayBeExternalPoll = Linked.isExternalCall(Test) && Test->getReceiver() &&
                             !Test->getArgument(0) && !isDiscarded(Test) &&
                             Linked.getSymbol(Test).isScalar() &&
                             Future.hasPrefix(Values.resolveAccessPath(Test.getReceiver()));
    if (MayBeExternalPoll && recordMissingDefinition(Wait))
      return BranchStates{Ready, Ready};
    return std::nullopt;
  }

  /// A pool or a thread that goes out of scope is joined, and a promise is broken.
  State transferCleanup(ProgramPoint Variable, State Current, const Node *) override {
    auto IsDestroyed = [&](const AccessPath &Object) { return Object.Root == Variable; };
    auto DoesNotEscape = [&] {
      return llvm::all_of(Values.getUses(Variable), [&](const Node *Use) {
        return Linked.hasAnyRole(Use->getParent(), {Role::GetFuture, Role::Fulfil});
      });
    };
    bool IsBroken = Producers.empty() && llvm::any_of(Promises, IsDestroyed) && DoesNotEscape();
    return IsBroken || llvm::any_of(ProducerObjects, IsDestroyed) ? Ready : Current;
  }

  bool shouldEnter(ProgramPoint Call) override {
    if (Call != Wait && llvm::is_contained(getCallChain(Wait), Call))
      return true;
    CalleeFilter Relevant(EffectSet{Role::Poll, Role::Wait, Role::Join, Role::Fulfil, Role::Idle,
                                    Role::Await, Role::RunLoop, Role::Clear} |
                          CodeEffect::ExternalCall);
    auto IsRelatedToFuture = [&](const Node &Operand) {
      AccessPath Object = Values.resolveAccessPath(Call.withNode(&Operand));
      return Future.hasPrefix(Object) || Object.is(NodeKind::Lambda) || containsProducer(Object) ||
             llvm::is_contained(Promises, Object);
    };
    auto StartsProducer = [&](const Task &Producer) {
      return llvm::is_contained(getCallChain(Producer.Start), Call);
    };
    return Relevant.acceptsCall(Analyses, Call) && !Linked.isPolymorphicCall(Call) &&
           (Future.Root->is(NodeKind::Global) ||
            llvm::any_of(Call->children(), IsRelatedToFuture)) &&
           llvm::none_of(Producers, StartsProducer) && !selectsByPolling(Call);
  }

  ConcurrencyModel &Model;
  ProgramPoint Wait, Subject;
  AccessPath Future;
  llvm::SmallVector<Task, 1> Producers;
  /// The promises or packaged tasks behind the future, and the pools or threads that run its task.
  AccessPaths Promises, ProducerObjects;
};

/// A coroutine resumes only once what it awaits is ready.
bool isReadyByConstruction(ConcurrencyModel &Model, ProgramPoint Wait) {
  auto IsResume = [](const Symbol &Function) { return Function.getShortName() == "await_resume"; };
  return isOnlyCalledFrom(Model, Wait->getFunctionBody(), IsResume) ||
         isReadyAtCreation(Model, Wait.withNode(Model.Linked.getSubject(Wait)));
}

} // namespace

bool isReadyOrTimed(ConcurrencyModel &Model, ProgramPoint Wait) {
  return isReadyByConstruction(Model, Wait) || Readiness(Model, Wait).isReady();
}

bool isReadyAtEveryCaller(ConcurrencyModel &Model, ProgramPoint Wait) {
  size_t ExpectedCount = 1, VisitedCount = 0;
  ProgramPoint Unready = traverseCallers(Model, Wait, [&](ProgramPoint Point) {
    ++VisitedCount;
    if (isReadyByConstruction(Model, Point))
      return TraversalAction::Skip;
    Readiness Paths(Model, Point);
    if (Paths.isReady())
      return TraversalAction::Skip;
    auto Sites = Model.Values.getCallSites(getOutermostSite(Point).Context->Body);
    ExpectedCount += Sites.size();
    return Paths.predatesCall() && !Sites.empty() ? TraversalAction::Enter : TraversalAction::Stop;
  });
  // A call site that could not be followed, such as a recursive one, proves nothing.
  return !Unready && VisitedCount == ExpectedCount;
}

} // namespace poolguard
