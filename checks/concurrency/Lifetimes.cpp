#include "concurrency/Lifetimes.h"
#include "analysis/summaries/PathAnalysis.h"
#include "analysis/values/TripCount.h"
#include "concurrency/Futures.h"
#include "concurrency/Locks.h"
#include "concurrency/Tasks.h"
#include "concurrency/Waits.h"

using llvm::SmallVector;

namespace poolguard {
namespace {

/// The local whose own storage an expression names, or null if a pointer lies on the way.
const Node *getLocalStorage(const Program &Linked, const Node *Access) {
  for (;; Access = Access->getBase()) {
    const Symbol &Named = Linked.getSymbol(Access);
    if (Named.has(SymbolFlag::Pointer) || Named.has(SymbolFlag::Reference))
      return nullptr;
    if (!Access->isOneOf(NodeKind::Field, NodeKind::Element))
      return Access->is(NodeKind::Variable) ? Access->getDeclaration() : nullptr;
  }
}

bool isUsedReferenceCapture(ConcurrencyModel &Model, const Node &Capture) {
  if (!Capture.is(NodeKind::Capture) || !Capture.has(NodeFlag::ByReference))
    return false;
  const Node *Variable = Capture.getOperand();
  return Variable->is(NodeKind::Variable) &&
         !Model.Linked.getSymbol(Variable).has(SymbolFlag::Reference) &&
         llvm::any_of(Model.Values.getUses(Variable->getDeclaration()), [&](const Node *Use) {
           return Capture.getParent()->contains(Use) && !Capture.contains(Use);
         });
}

/// Whether an argument creates an object that is destroyed at the end of its full expression.
bool isTemporaryArgument(const Program &Linked, const Node *Argument, const Symbol &Parameter) {
  if (Argument->is(NodeKind::String))
    return Parameter.Class != 0;
  const Symbol &Result = Linked.getSymbol(Argument);
  return !Argument->has(NodeFlag::Dereferenced) &&
         (createsObject(Argument) || Argument->is(NodeKind::Lambda) ||
          (Argument->is(NodeKind::Call) && !Result.has(SymbolFlag::Reference)));
}

/// The locals and temporaries that the coroutine which \p Creation creates refers to, through its
/// reference parameters, its object or its closure.
SmallVector<ReferenceCapture, 2> findCoroutineReferences(ConcurrencyModel &Model,
                                                         ProgramPoint Creation) {
  const Program &Linked = Model.Linked;
  SmallVector<ReferenceCapture, 2> References;
  for (const CallContext *Coroutine : Model.Values.resolveCallTargets(Creation).Contexts) {
    const Node *Body = Coroutine->Body;
    auto FollowsSuspension = [&](const Node *Use) {
      return Body->has(NodeFlag::StartsSuspended) || anyEvaluatedNode(Body, [&](const Node *Await) {
               return Await->is(NodeKind::Await) && maySuspend(Model, Await) &&
                      Model.Flow.mayPrecede(Await, Use);
             });
    };
    if (!Body->has(NodeFlag::Coroutine))
      continue;
    for (const Node &Argument : Creation->arguments()) {
      const Node *Parameter = getParameter(Body, *getArgumentIndex(&Argument));
      if (!Parameter || llvm::none_of(Model.Values.getUses(Parameter), FollowsSuspension))
        continue;
      const Symbol &Type = Linked.getSymbol(Parameter);
      bool IsReference = Type.has(SymbolFlag::Reference) && !Argument.has(NodeFlag::Dereferenced);
      if (IsReference && isTemporaryArgument(Linked, &Argument, Type))
        References.push_back({&Argument});
      else if (IsReference && Argument.is(NodeKind::Variable) && Type.has(SymbolFlag::Pointer) &&
               !Linked.getSymbol(&Argument).has(SymbolFlag::Reference))
        References.push_back({&Argument, Argument.getDeclaration()});
      else if (const Node *Local = getLocalStorage(Linked, &Argument);
               Local && (IsReference || Argument.has(NodeFlag::ByReference)))
        References.push_back({&Argument, Local});
    }
    // A lambda's captures are members of the closure, which the coroutine does not copy.
    bool UsesObject = anyEvaluatedNode(Body, [&](const Node *Use) {
      return (Use->is(NodeKind::This) ||
              (Use->is(NodeKind::Variable) && !Body->contains(Use->getDeclaration()))) &&
             FollowsSuspension(Use);
    });
    const Node *Object =
        Creation->is(NodeKind::IndirectCall) ? Creation->getCallee() : Creation->getReceiver();
    if (UsesObject && Object && Object->is(NodeKind::Lambda))
      References.push_back({Object});
    else if (const Node *Local = UsesObject && Object ? getLocalStorage(Linked, Object) : nullptr)
      References.push_back({Object, Local});
  }
  return References;
}

/// An external function may wait if it acts on an object, or is passed a pool, a future, or state
/// that it can watch.
bool mayWaitExternally(const Program &Linked, const Node *Call) {
  auto IsWatchable = [&](const Node &Argument) {
    bool IsObject = !Argument.has(NodeFlag::String) && !Argument.has(NodeFlag::Callable) &&
                    Linked.getSymbol(&Argument).Class;
    return IsObject || Argument.has(NodeFlag::Future) || Argument.has(NodeFlag::Pool) ||
           Argument.has(NodeFlag::IsMutableArgument);
  };
  return Linked.isExternalCall(Call) &&
         (Call->getReceiver() || llvm::any_of(Call->arguments(), IsWatchable));
}

/// A timed wait for a signal that returns whether it came, and is not tried again.
bool mayTimeOut(const Program &Linked, const Node *Call) {
  return waitsForSignal(Linked, Call) && Linked.isTimed(Call) &&
         Linked.getSymbol(Call).has(SymbolFlag::Boolean) && !isDiscarded(Call) &&
         !getEnclosingLoop(Call);
}

ProgramPoint findWaitForCompletion(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Code,
                                   PointPredicate IsAccepted) {
  const Program &Linked = Model.Linked;
  return findReachable(
      Model, Code, getWaitEffects() | CodeEffect::ExternalCall, [&](ProgramPoint Call) {
        const Node *Loop = Linked.hasRole(Call, Role::Poll) ? getEnclosingLoop(Call) : nullptr;
        bool Waits = waitsForCompletion(Linked, Call) || mayWaitExternally(Linked, Call) ||
                     (Loop && Loop->getCondition()->contains(Call));
        return Waits && IsAccepted(Call);
      });
}

/// Whether the function of \p Site may wait after it, in a call, an endless loop or a destructor.
bool mayWaitAfter(ConcurrencyModel &Model, ProgramPoint Site) {
  return anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Operation) {
    ProgramPoint Point = Site.withNode(Operation);
    if (Operation->is(NodeKind::VarDecl))
      return Operation->getParent()->contains(Site) &&
             mayWaitForCompletion(Model, Model.Values.resolveScopeExit(Point));
    if (Operation == Site || !(isCall(Operation) || Operation->is(NodeKind::Loop)) ||
        !Model.Flow.precedesInIteration(Site, Operation))
      return false;
    if (!isCall(Operation))
      return isUnboundedLoop(Model, Point);
    // A call that takes the site's result as its argument must not be searched for the site itself.
    return Operation->contains(Site)
               ? waitsForCompletion(Model.Linked, Operation) ||
                     mayWaitForCompletion(Model,
                                          Model.Values.resolveCallTargets(Point).getEntries())
               : mayWaitForCompletion(Model, Point);
  });
}

bool wrapperMayWait(ConcurrencyModel &Model, const Task &Submitted) {
  return llvm::any_of(llvm::drop_end(getCallChain(Submitted.Start)),
                      [&](ProgramPoint Site) { return mayWaitAfter(Model, Site); });
}

/// Follows the submitting function from the submit to the end of a captured variable's lifetime.
class TaskLifetime : public PathAnalysis {
public:
  TaskLifetime(ConcurrencyModel &Model, const Task &Submitted, const Node *Variable)
      : PathAnalysis(Model), Model(Model), Submitted(Submitted), Submit(Submitted.SubmissionSite),
        Variable(Variable), Handle(getOwningVariable(Linked, Submit)),
        FutureOwner(findFutureOwner()) {}

  const Node *findExit() {
    if (isJoinedAtOnce() || hasUnknownExecutor() || wrapperMayWait(Model, Submitted))
      return nullptr;
    run(Submit.Context, Finished);
    if (!Exit && ExternalWait)
      recordMissingDefinition(Submit);
    return Exit;
  }

private:
  static constexpr State Finished = 0, Running = 1;

  /// The local object whose method is passed the task's future, if nothing else can reach that
  /// object; otherwise null.
  const Node *findFutureOwner() const {
    const Node *Receiver = Submit->has(NodeFlag::Future) && !Submit->isFirstChild()
                               ? Submit->getParent()->getReceiver()
                               : nullptr;
    const Node *Local = Receiver ? getLocalStorage(Linked, Receiver) : nullptr;
    auto IsReceiver = [&](const Node *Use) {
      return Use->getParent()->getReceiver() == Use &&
             Use->getFunctionBody() == Submit->getFunctionBody();
    };
    return Local && llvm::all_of(Values.getUses(Local), IsReceiver) ? Local : nullptr;
  }

  bool isJoinable() const {
    return (Submitted.Executor == ExecutorKind::Thread ||
            Submitted.Executor == ExecutorKind::Async) &&
           !isDetached(Model, Submitted);
  }

  /// A thread or a std::async future that is not stored is destroyed, and so joined, at once.
  bool isJoinedAtOnce() const {
    const Node *User = Submit->getParent();
    return isJoinable() && !Handle && !User->isOneOf(NodeKind::Return, NodeKind::Assign) &&
           !Linked.hasRole(User, Role::Push);
  }

  /// An executor that a library has adapted, in a way that no model describes, may block its
  /// caller.
  bool hasUnknownExecutor() const {
    AccessPath Executor = Values.resolveSubject(Submitted.Start);
    const Node *Adapter = Executor.Root;
    return Executor.Steps.empty() && Adapter != Submitted.Start && Adapter->has(NodeFlag::Pool) &&
           Linked.callsLibrary(Adapter) && !Linked.getModel(Adapter) &&
           !isConstructorCall(Adapter) &&
           llvm::any_of(Adapter->children(),
                        [](const Node &Operand) { return Operand.has(NodeFlag::Pool); });
  }

  /// Whether \p Wait, below \p Call, is for one of several tasks and not inside a loop of its own.
  bool waitsForOneOfMany(ProgramPoint Wait, ProgramPoint Call) const {
    if (!Linked.hasAnyRole(Wait, {Role::Wait, Role::Join}) || !findEnclosingLoop(Submitted.Start) ||
        !Values.resolveSubject(Wait).isElement())
      return false;
    ProgramPoint Loop = findEnclosingLoop(Wait, Call.Context);
    return Loop && Loop.Context == Call.Context && !Loop->contains(Submit);
  }

  bool callWaits(ProgramPoint Call, bool CountsPartialWaits) {
    // The two may meet at an event that has no model, or at a pipe.
    if (((Linked.callsOpaqueMethod(Call) && isDiscarded(Call)) || Linked.hasRole(Call, Role::Io)) &&
        referencesSameVariable(Submit, Call->getFirstOperand()))
      return true;
    auto WaitsForAll = [&](ProgramPoint Wait) {
      return CountsPartialWaits || !waitsForOneOfMany(Wait, Call);
    };
    if (Linked.getModel(Call) && !Linked.hasRole(Call, Role::Call))
      return waitsForCompletion(Linked, Call) && !mayTimeOut(Linked, Call) && WaitsForAll(Call);
    if (Submit->contains(Call))
      return false;
    CallTargets Callees = Values.resolveCallTargets(Call);
    bool IsUnknownCallback =
        Call->is(NodeKind::IndirectCall) && !Call->getArgument(0) && !Callees.Unresolved.empty();
    if (IsUnknownCallback || mayWaitExternally(Linked, Call))
      return ExternalWait = true;
    if (waitsForCompletion(Linked, Call))
      return true;
    // A helper that waits for one of the futures may poll it or run other tasks meanwhile.
    auto WaitsForOne = [&](ProgramPoint Wait) { return waitsForOneOfMany(Wait, Call); };
    if (!CountsPartialWaits &&
        findDirectlyReachable(Analyses, Callees.getEntries(), {Role::Wait}, WaitsForOne))
      return false;
    // Code that is not passed the future can wait for the task only through its pool or a signal.
    bool LacksFuture = FutureOwner && !referencesVariable(Call, FutureOwner);
    return findWaitForCompletion(Model, Callees.getEntries(), [&](ProgramPoint Wait) {
      return WaitsForAll(Wait) &&
             !(LacksFuture &&
               (!Linked.getModel(Wait) || Linked.hasAnyRole(Wait, {Role::Wait, Role::Poll})));
    });
  }

  bool containsWait(ProgramPoint Statement, bool CountsPartialWaits) {
    return anyEvaluatedNode(Statement, [&](const Node *Call) {
      return Call->is(NodeKind::Call) && !Linked.isExternalCall(Call) &&
             callWaits(Statement.withNode(Call), CountsPartialWaits);
    });
  }

  /// A conditional wait is assumed to match the condition that the task was submitted under.
  bool branchWaits(ProgramPoint If) {
    auto IsTimedCall = [&](const Node *Call) {
      return Linked.getModel(Call) && Linked.isTimed(Call);
    };
    auto FallsThroughWait = [&](const Node *Branch) {
      return !neverFallsThrough(Branch) &&
             containsWait(If.withNode(Branch), /*CountsPartialWaits=*/false);
    };
    return !anyEvaluatedNode(If->getCondition(), IsTimedCall) &&
           (FallsThroughWait(If->getThen()) || FallsThroughWait(If->getElse()));
  }

  /// A loop that spins, sleeps or watches what the task is passed is assumed to wait for the task.
  bool loopWaits(ProgramPoint Loop) const {
    auto Exits = getExitConditions(Loop);
    auto WatchesCapture = [&](const Node *Condition) {
      return anyEvaluatedNode(
          Condition, [&](const Node *Read) { return referencesSameVariable(Submit, Read); });
    };
    bool PollsUntilReady = Exits.size() == 1 && anyEvaluatedNode(Loop, [&](const Node *Call) {
                             return Linked.hasRole(Call, Role::Poll);
                           });
    bool IsUncounted = Loop->Operation != Opcode::ForEach && Loop->getStep()->is(NodeKind::Empty);
    return isEmptyBlock(Loop->getBody()) ||
           anyEvaluatedNode(Loop, [&](const Node *Call) { return isPause(Linked, Call); }) ||
           (IsUncounted && (llvm::any_of(Exits, WatchesCapture) || PollsUntilReady));
  }

  /// Whether an operation destroys the task's pool, or an object that joins the task.
  bool destroysExecutor(ProgramPoint Operation) {
    std::optional<AccessPath> Destroyed = Values.getDestroyedObject(Operation);
    if (!Destroyed)
      return false;
    if (Operation->is(NodeKind::Delete)) {
      SymbolId Class = Operation->getSymbolId();
      if (mayWaitForCompletion(Model, Values.resolveCallTargets(Operation).getEntries()) ||
          (Class && !Linked.getSymbol(Class).has(SymbolFlag::Library) &&
           !Linked.hasAllMethodDefinitions(Class)))
        return true;
    }
    if (Submitted.Pools.empty())
      return Handle && referencesVariable(Operation, Handle);
    return llvm::any_of(Submitted.Pools, [&](const Pool &Executor) {
      return Executor.Object && Executor.Object->hasPrefix(*Destroyed);
    });
  }

  /// Whether a store, under a lock, sets a flag on the heap that tells the task to keep away.
  bool invalidatesCapture(ProgramPoint Store) const {
    if (!Store->is(NodeKind::Assign))
      return false;
    ProgramPoint Owner = Values.resolveAccessPath(Store.getLHS()).Root;
    return Owner->is(NodeKind::VarDecl) && Linked.getSymbol(Owner).has(SymbolFlag::Pointer) &&
           referencesVariable(Submit, Owner) && findHeldLock(Model, Store);
  }

  State transfer(ProgramPoint Operation, State Current) override {
    if (Operation == Submit)
      return Running;
    if (Current == Finished)
      return Finished;
    bool Waits = false;
    if (isCall(Operation))
      Waits = !shouldEnter(Operation) && callWaits(Operation, /*CountsPartialWaits=*/false);
    else if (Operation->is(NodeKind::If) && !Operation->contains(Submit))
      Waits = branchWaits(Operation);
    else if (Operation->is(NodeKind::Loop) && !Operation->contains(Submit))
      Waits = loopWaits(Operation) || containsWait(Operation, /*CountsPartialWaits=*/false);
    return Waits || Operation->is(NodeKind::Await) || destroysExecutor(Operation) ||
                   invalidatesCapture(Operation)
               ? Finished
               : Running;
  }

  State transferLoopExit(ProgramPoint Loop, State Current) override {
    return Current == Running && !Loop->contains(Submit) &&
                   containsWait(Loop, /*CountsPartialWaits=*/true)
               ? Finished
               : Current;
  }

  std::optional<BranchStates> transferBranch(ProgramPoint Test, State Current) override {
    // A task that was rejected never runs.
    if (Test == Submit)
      return isDiscarded(Submit) || Submit->has(NodeFlag::Future)
                 ? std::nullopt
                 : std::optional(BranchStates{Running, Finished});
    if (Linked.hasAnyRole(Test, {Role::Poll, Role::Join, Role::Cancel}) || mayTimeOut(Linked, Test))
      return Linked.hasRole(Test, Role::Join) && !Linked.isTimed(Test)
                 ? std::nullopt
                 : std::optional(BranchStates{Finished, Current});
    return std::nullopt;
  }

  /// A helper that polls a future tells by its result whether the task has finished.
  bool shouldEnter(ProgramPoint Call) override {
    return Call != Submit && !Linked.getModel(Call) && !isDiscarded(Call) &&
           llvm::any_of(Call->arguments(),
                        [](const Node &Argument) { return Argument.has(NodeFlag::Future); }) &&
           CalleeFilter{Role::Poll}.acceptsCall(Analyses, Call);
  }

  /// Only a call that is known to throw counts. A submit throws only at shutdown.
  bool mayThrow(ProgramPoint Call, State Current) override {
    if (Current == Finished || Model.isSubmissionSite(Call))
      return false;
    if (Linked.hasRole(Call, Role::Wait))
      return !Linked.getModel(Call)->HidesErrors &&
             findUncaughtThrow(Model, Submitted.getEntries(), &Submitted);
    return Linked.isThrowingCall(Call) ||
           (!Call->has(NodeFlag::Awaitable) &&
            findUncaughtThrow(Model, Values.resolveCallTargets(Call).getEntries()));
  }

  bool destructorJoins(ProgramPoint Local) const {
    auto IsPool = [&](const Pool &Executor) {
      return Executor.Object && Executor.Object->Root == Local;
    };
    if ((Local == Handle && isJoinable()) || llvm::any_of(Submitted.Pools, IsPool))
      return true;
    const Symbol &Declared = Linked.getSymbol(Local);
    const TypeModel *Type = Linked.getTypeModel(Declared.Class);
    return !Declared.has(SymbolFlag::Reference) &&
           ((Type && Type->Kind == TypeKind::Plain && Type->Destructor == OnDestruction::Drains) ||
            mayWaitForCompletion(Model, Values.resolveScopeExit(Local)));
  }

  State transferCleanup(ProgramPoint Local, State Current, const Node *Jump) override {
    if (Current == Finished || Local.Context != Submit.Context)
      return Current;
    if (destructorJoins(Local))
      return Finished;
    // A normal exit is the better explanation, so it replaces an exception.
    if (Local == Variable && (!Exit || isCall(Exit)))
      Exit = Jump ? Jump : Variable->getParent();
    return Local == Variable ? Finished : Running;
  }

  ConcurrencyModel &Model;
  const Task &Submitted;
  ProgramPoint Submit;
  const Node *Variable, *Handle, *FutureOwner, *Exit = nullptr;
  bool ExternalWait = false;
};

} // namespace

bool mayWaitForCompletion(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Code) {
  return findWaitForCompletion(Model, Code, [](ProgramPoint) { return true; });
}

bool mayWaitAfterSubmit(ConcurrencyModel &Model, const Task &Submitted) {
  return wrapperMayWait(Model, Submitted) || mayWaitAfter(Model, Submitted.SubmissionSite);
}

SmallVector<ReferenceCapture, 2> findReferenceCaptures(ConcurrencyModel &Model,
                                                       const Task &Submitted) {
  ProgramPoint Submit = Submitted.SubmissionSite;
  SmallVector<ReferenceCapture, 2> Captures;
  auto AddCapture = [&](const Node *Use, const Node *Variable) {
    if (Variable && Variable->getFunctionBody() == Submit->getFunctionBody() &&
        !Submit->contains(Variable))
      Captures.push_back({Use, Variable});
  };
  SmallVector<const Node *, 4> Operands;
  auto AddOperand = [&](const Node &Operand) {
    AccessPath Value = Model.Values.resolveAccessPath(Submit.withNode(&Operand));
    bool IsLocalCallable =
        Value.Root.Context == Submit.Context &&
        (Value.is(NodeKind::Lambda) || Value.is(NodeKind::Bind) ||
         (Value.Steps.empty() && isCall(Value.Root) && Value.Root->has(NodeFlag::Awaitable)));
    if (const Node *Source = IsLocalCallable ? Value.Root.Node : &Operand;
        !llvm::is_contained(Operands, Source))
      Operands.push_back(Source);
  };
  // Of a wrapper's arguments, only the task and what follows it are known to reach the other
  // thread.
  auto IsCallable = [](const Node &Argument) { return Argument.has(NodeFlag::Callable); };
  std::for_each(llvm::find_if(Submit->arguments(), IsCallable), Submit->arguments().end(),
                AddOperand);
  // A coroutine may be the receiver of the call that submits it, or start by itself.
  if (Submit->getReceiver() && Submit->getReceiver()->has(NodeFlag::Awaitable))
    AddOperand(*Submit->getReceiver());
  if (llvm::is_contained(Submitted.Callables, Submit))
    Operands = {Submit};
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to Operands
  for (size_t Index = 0; Index < Operands.size(); ++Index) {
    const Node *Operand = Operands[Index];
    bool IsTypeErasure = isConstructorCall(Operand) && IsCallable(*Operand) &&
                         llvm::range_size(Operand->arguments()) == 1 &&
                         IsCallable(*Operand->getArgument(0));
    bool IsRunnable = IsCallable(*Operand) && Submitted.Executor == ExecutorKind::Pool &&
                      Model.Values.hasTypeKind({Submit.withNode(Operand)}, TypeKind::Runnable);
    if (isCall(Operand) && Operand->has(NodeFlag::Awaitable)) {
      for (ReferenceCapture Reference : findCoroutineReferences(Model, Submit.withNode(Operand)))
        if (Reference.Variable)
          AddCapture(Reference.Use, Reference.Variable);
        else
          Captures.push_back(Reference);
    } else if (Operand->is(NodeKind::Bind) || IsTypeErasure) {
      llvm::for_each(Operand->children(), AddOperand);
    } else if (Operand->is(NodeKind::Lambda)) {
      bool IsRun = Submitted.Wrapped ||
                   llvm::any_of(Submitted.Bodies.Contexts, [&](const CallContext *Entry) {
                     return Entry->Body->getParent() == Operand;
                   });
      for (const Node &Capture : Operand->children())
        if (IsRun && isUsedReferenceCapture(Model, Capture))
          AddCapture(&Capture, Capture.getOperand()->getDeclaration());
    } else if (Operand->has(NodeFlag::ByReference) || IsRunnable) {
      AddCapture(Operand, getLocalStorage(Model.Linked, Operand));
    }
  }
  return Captures;
}

const Node *findExitWhileRunning(ConcurrencyModel &Model, const Task &Submitted,
                                 const ReferenceCapture &Capture) {
  if (const Node *Statement = Capture.Use; !Capture.Variable) {
    for (; !isDiscarded(Statement); Statement = Statement->getParent())
      if (const Node *User = Statement->getParent();
          User->is(NodeKind::Await) || Model.Linked.hasRole(User, Role::Wait))
        return nullptr;
    return wrapperMayWait(Model, Submitted) ? nullptr : Statement;
  }
  // The process ends when main returns.
  const Node *Body = Submitted.SubmissionSite->getFunctionBody();
  if (Model.Linked.isMain(Body) && Capture.Variable->getParent()->getParent() == Body)
    return nullptr;
  return TaskLifetime(Model, Submitted, Capture.Variable).findExit();
}

} // namespace poolguard
