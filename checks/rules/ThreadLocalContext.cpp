#include "concurrency/Tasks.h"
#include "rules/Rule.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

/// Checks the tasks that use one thread-local variable.
class ThreadLocalContext : public Rule {
public:
  ThreadLocalContext(RuleContext &Context, SymbolId Id)
      : Rule(Context), Variable(Linked.getSymbol(Id)), Users(Analyses.getFunctionsUsing(Id)) {}

  void run() {
    auto Writes = findPossibleWrites();
    auto IsInProject = [&](const Node *Body) { return !Linked.getFunction(Body).File->System; };
    auto MaySet = [&](const Node *Write) {
      return isCall(Write) ? llvm::any_of(Linked.getCallees(Write), IsInProject)
                           : storesNewValue(Write);
    };
    if (llvm::none_of(Writes, MaySet))
      return;
    Writers = Analyses.Calls.getFunctionsReachingDirectly(Writes);
    bool MayStaySet = !mayBeGuarded();
    llvm::DenseSet<Task::CodeKey> Visited;
    for (const Task &Submitted : Model.getTasks()) {
      if (Submitted.Executor == ExecutorKind::Thread || Submitted.IsWrapper ||
          !Visited.insert(Submitted.getCodeKey()).second)
        continue;
      ProgramPoint SubmitterWrite = findWriteBySubmitter(Submitted.SubmissionSite);
      if (SubmitterWrite && runsOwnLoop(SubmitterWrite, Submitted))
        SubmitterWrite = {};
      if (!SubmitterWrite && !(MayStaySet && mayWriteOnce(Submitted)))
        continue;
      Accesses InTask = findAccesses(Submitted.getEntries(), Users);
      if (SubmitterWrite && InTask.Writes.empty() && !InTask.Reads.empty())
        checkUnpropagatedRead(Submitted, SubmitterWrite, InTask.Reads.front());
      else if (MayStaySet && InTask.Writes.size() == 1 && Submitted.Executor == ExecutorKind::Pool)
        checkUnrestoredWrite(Submitted, InTask.Writes.front());
    }
    if (MayStaySet)
      checkHandlers();
    checkSuspensions();
  }

private:
  struct Accesses {
    llvm::SmallVector<ProgramPoint, 1> Reads, Writes;
  };

  std::string describeVariable() const { return "thread-local " + quote(Variable.getShortName()); }
  bool isVariable(const Node &Use) const {
    return Use.is(NodeKind::Global) && Use.getSymbolId() == Variable.Id;
  }

  /// Whether an expression names the variable or a part of it. A pointee is not a part of a
  /// pointer.
  bool namesVariable(ProgramPoint Operand, bool IsReceiver) const {
    const Node *Base = Operand;
    while (Base->isOneOf(NodeKind::Field, NodeKind::Element))
      Base = Base->getBase();
    if (!isVariable(*Base) && !Base->isOneOf(NodeKind::Call, NodeKind::This) &&
        !(Base->is(NodeKind::Variable) && Linked.getSymbol(Base).has(SymbolFlag::Reference)))
      return false;
    AccessPath Storage = Values.resolveAccessPath(Operand);
    return isVariable(*Storage.Root) &&
           !((IsReceiver || !Storage.Steps.empty()) && Variable.has(SymbolFlag::Pointer));
  }

  /// It stops at the second write, since no caller distinguishes more.
  Accesses findAccesses(llvm::ArrayRef<ProgramPoint> Code, const FunctionSet &Entered) const {
    Accesses Result;
    llvm::SmallVector<ProgramPoint, 2> Methods(Code);
    auto Visit = [&](ProgramPoint Operation) {
      bool MayWrite = mayWrite(Operation), IsMethodCall = MayWrite && Operation->getReceiver();
      if (MayWrite ? !namesVariable(Operation.getFirstOperand(), IsMethodCall)
                   : !isVariable(*Operation) || Operation->getParent()->has(NodeFlag::Initializes))
        return TraversalAction::Enter;
      // A method with a definition is examined for its own writes.
      if (IsMethodCall && !Linked.getModel(Operation) && !Linked.getCallees(Operation).empty()) {
        for (ProgramPoint Entry : Values.resolveCallTargets(Operation).getEntries())
          if (!isOnCallStack(Entry, Operation))
            Methods.push_back(Entry);
        return TraversalAction::Skip;
      }
      (MayWrite || Operation->has(NodeFlag::IsMutableArgument) ? Result.Writes : Result.Reads)
          .push_back(Operation);
      return Result.Writes.size() > 1 ? TraversalAction::Stop : TraversalAction::Enter;
    };
    while (!Methods.empty() && Result.Writes.size() < 2)
      traverseCallees(Analyses, std::exchange(Methods, {}), Entered, Visit);
    return Result;
  }

  /// As against a write that fills a cache, clears the variable or steps a counter.
  bool storesNewValue(const Node *Write) const {
    auto ReadsVariable = [&](const Node *Code) {
      return llvm::any_of(Code->subtree(), [&](const Node &Use) { return isVariable(Use); });
    };
    const Node *If = Write->findEnclosing(NodeKind::If);
    return Write->is(NodeKind::Assign, Opcode::None) && !isLiteral(Write->getRHS(), 0) &&
           !ReadsVariable(Write->getRHS()) && !(If && ReadsVariable(If->getCondition()));
  }

  /// The assignments to the variable, and the calls of its own methods, in any calling context.
  llvm::SmallVector<const Node *> findPossibleWrites() const {
    llvm::SmallVector<const Node *> Writes;
    for (unsigned Index : Analyses.Calls.getFunctionsReachingDirectly(Linked.getUses(Variable.Id)))
      if (const Node *Body = Analyses.Calls.nodes()[Index].Body)
        for (const Node *Operation : Body->getEvaluatedNodes())
          if (mayWrite(Operation) &&
              namesVariable(Values.getRootContext(Operation->getFirstOperand()),
                            Operation->getReceiver()))
            Writes.push_back(Operation);
    return Writes;
  }

  bool mayWrite(const Node *Operation) const {
    return Operation->getReceiver()
               ? !Linked.getSymbol(Operation).has(SymbolFlag::Const)
               : Operation->is(NodeKind::Assign) && !Operation->has(NodeFlag::Initializes);
  }

  bool mayWriteOnce(const Task &Submitted) const {
    // The call graph attributes a callable that a wrapper runs to the function that passes it.
    auto IsWriter = [&](ProgramPoint Code) {
      return Writers.contains(Analyses.Calls.getNode(Code->getFunctionBody())->Index);
    };
    return (IsWriter(Submitted.SubmissionSite) || llvm::any_of(Submitted.getEntries(), IsWriter)) &&
           findAccesses(Submitted.getEntries(), Writers).Writes.size() == 1;
  }

  /// The write by which \p Statement leaves the variable set, if any.
  ProgramPoint findLastingWrite(const Node *Statement) const {
    // A local that is still in scope has not run its destructor.
    const Node *Code = Statement->is(NodeKind::VarDecl) ? Statement->getInitializer() : Statement;
    if (!Code)
      return {};
    auto Writes = findAccesses(Values.getRootContext(Code), Writers).Writes;
    bool IsLasting = !Writes.empty() && llvm::all_of(Writes, [&](const Node *Write) {
      return Write->getFunctionBody() == Writes.front()->getFunctionBody() && storesNewValue(Write);
    });
    return IsLasting ? Writes.front() : ProgramPoint();
  }

  /// A write before \p Site in its function that nothing on the way to it undoes.
  ProgramPoint findWriteBefore(const Node *Site) {
    for (const Node *Inner = Site; !Inner->is(NodeKind::Body); Inner = Inner->getParent()) {
      for (const Node &Statement : Inner->getParent()->children()) {
        if (&Statement == Inner || !isDiscarded(Inner))
          break;
        auto [Entry, IsNew] = LastingWrites.try_emplace(&Statement);
        if (IsNew)
          Entry->second = findLastingWrite(&Statement);
        if (Entry->second)
          return Entry->second;
      }
    }
    return {};
  }

  ProgramPoint findWriteBySubmitter(const Node *Submit) {
    llvm::SmallSetVector<const Node *, 8> Sites;
    Sites.insert(Submit);
    for (size_t Index = 0; Index < Sites.size(); ++Index) {
      if (Index == MaxCallerContexts &&
          Analyses.Stats.recordUnknown(UnknownReason::CallerContexts, Submit))
        break;
      const Node *Body = Sites[Index]->getFunctionBody();
      if (ProgramPoint Write = Writers.contains(Analyses.Calls.getNode(Body)->Index)
                                   ? findWriteBefore(Sites[Index])
                                   : ProgramPoint())
        return Write;
      if (!isLambdaBody(Body))
        Sites.insert_range(Linked.getCallers(Body));
    }
    return {};
  }

  /// Whether the pool's worker, or a hook that is registered with the pool, sets the variable.
  bool isPropagated(const Task &Submitted) const {
    auto SetsInWorker = [&](const Pool &Executor) {
      const Queue *Tasks = Executor.UserDefinedQueue;
      if (!Tasks || !Tasks->Worker)
        return false;
      auto IsTaskInvocation = [&](const Node *Call) {
        return llvm::is_contained(
            llvm::map_range(Tasks->TaskInvocations, std::mem_fn(&Queue::Invocation::Call)), Call);
      };
      return !!traverseCallees(
          Analyses, Tasks->Worker->getEntries(), Users, [&](ProgramPoint Operation) {
            bool Writes =
                (Operation->is(NodeKind::Assign) && !Operation->has(NodeFlag::Initializes)) ||
                Operation->getReceiver();
            return Writes && namesVariable(Operation.getFirstOperand(), Operation->getReceiver())
                       ? TraversalAction::Stop
                       : enterIf(!IsTaskInvocation(Operation));
          });
    };
    return llvm::any_of(Submitted.Pools, SetsInWorker) ||
           llvm::any_of(Linked.getCalls(Role::CarryContext), [&](const Node *Registration) {
             Accesses InHooks = findAccesses(
                 Values.resolveTaskBodies(Values.getRootContext(Registration)).getEntries(), Users);
             return !InHooks.Reads.empty() || !InHooks.Writes.empty();
           });
  }

  void checkUnpropagatedRead(const Task &Submitted, ProgramPoint Write, ProgramPoint Read) {
    if (isPropagated(Submitted))
      return;
    auto Chain = getCallChainWithin(Submitted, Read);
    emitDiagnostic(Chain.back(),
                   describeVariable() +
                       " is set by the submitter, but the task reads its own thread's copy")
        .addTrace(getCallChain(Write), "the submitter sets it here")
        .addNote(Submitted.SubmissionSite, "the task is submitted here")
        .addTrace(Chain, "it is read here")
        .addSuggestion("capture the value when submitting, and pass it to the task");
  }

  /// Whether the variable, or a lambda that resets it, is passed to what may be a library's scope
  /// guard.
  bool mayBeGuarded() const {
    return llvm::any_of(Linked.getUses(Variable.Id), [&](const Node *Use) {
      const Node *Body = Use->getFunctionBody(),
                 *User = (isLambdaBody(Body) ? Body->getParent() : Use)->getParent();
      return Use->has(NodeFlag::ByReference) ||
             (User->is(NodeKind::Call) && User->getParent()->is(NodeKind::VarDecl) &&
              !User->has(NodeFlag::Future) && !Linked.getModel(User));
    });
  }

  /// Whether \p Use can see what \p Write stored in an earlier task. It cannot if its own function,
  /// or the constructor of the only class that calls it, sets the variable first.
  bool canSeeStaleValue(const Node *Use, const Node *Write) const {
    const Node *Body = Use->getFunctionBody();
    bool IsSetFirst = isAssigned(Use) || anyEvaluatedNode(Body, [&](const Node *Earlier) {
                        return isVariable(*Earlier) && isAssigned(Earlier) &&
                               !Earlier->getParent()->has(NodeFlag::Initializes) &&
                               Flow.dominates(Earlier, Use);
                      });
    const Symbol &Writer = Linked.getEnclosingSymbol(Write);
    auto IsWriterMethod = [&](const Symbol &Function) {
      return Function.ParentClass == Writer.ParentClass;
    };
    return Body != Write->getFunctionBody() && !IsSetFirst &&
           !(Writer.has(SymbolFlag::Constructor) &&
             isOnlyCalledFrom(Analyses, Body, IsWriterMethod));
  }

  void checkUnrestoredWrite(const Task &Submitted, ProgramPoint Write) {
    auto IsCaptured = [&](ProgramPoint Input) {
      // A handler's data is in its parameters.
      if (Submitted.Executor == ExecutorKind::RequestHandler)
        return isParameterUse(Input) &&
               llvm::is_contained(Submitted.Bodies.Contexts, Input.Context);
      return Input->is(NodeKind::This) ||
             (Input->is(NodeKind::Variable) &&
              Values.getDeclaration(Input).Context == Submitted.SubmissionSite.Context);
    };
    // As with errno, a value that is set on a failure path is read only after a failure.
    bool IsOnFailurePath = Write->findEnclosing(NodeKind::Block)->getParent()->is(NodeKind::If) &&
                           Write->getNextSibling() && neverFallsThrough(Write->getNextSibling());
    auto Chain = getCallChainWithin(Submitted, Write);
    // A write that depends on the thread's own state fills a cache.
    if (!storesNewValue(Write) || IsOnFailurePath ||
        !findInBackwardSlice(Analyses, Write.getRHS(), SliceScope::Local, IsCaptured) ||
        llvm::none_of(Linked.getUses(Variable.Id),
                      [&](const Node *Use) { return canSeeStaleValue(Use, Write); }) ||
        isPropagated(Submitted) || dependsOnThreadIdentity(Model, Chain))
      return;
    emitDiagnostic(Chain.back(),
                   "the task sets " + describeVariable() +
                       " and does not restore it; the next task on this thread inherits the value")
        .addNote(Submitted.SubmissionSite, "the task is submitted here")
        .addTrace(Chain, "it is set here")
        .addSuggestion("set it through a guard that restores the previous value");
  }

  /// Whether the function that sets the variable goes on to run the task's event loop itself.
  bool runsOwnLoop(ProgramPoint Write, const Task &Submitted) const {
    return Submitted.getOnlyPool() && Submitted.getOnlyPool()->is(TypeKind::EventLoop) &&
           findReachableCall(Analyses, getOutermostSite(Write).Context->getEntry(),
                             {Role::RunLoop});
  }

  /// One handler leaves a request's value behind, and another reads the variable without setting
  /// it.
  void checkHandlers() {
    auto OnlyReads = [&](const Task &Handler) {
      Accesses InHandler = findAccesses(Handler.getEntries(), Users);
      return InHandler.Writes.empty() && !InHandler.Reads.empty();
    };
    auto IsRequestHandler = [](const Task &Handler) {
      return Handler.Executor == ExecutorKind::RequestHandler && !Handler.IsWrapper;
    };
    auto Handlers = llvm::make_filter_range(Model.getHandlers(), IsRequestHandler);
    if (llvm::any_of(Handlers, OnlyReads))
      for (const Task &Handler : Handlers)
        if (Accesses InHandler = findAccesses(Handler.getEntries(), Writers);
            InHandler.Writes.size() == 1)
          checkUnrestoredWrite(Handler, InHandler.Writes.front());
  }

  /// Whether an awaiter or a promise carries the variable across suspensions.
  bool isCarriedByAwaiter() const {
    return llvm::any_of(Users, [&](unsigned Index) {
      const Node *Body = Analyses.Calls.nodes()[Index].Body;
      return Body && llvm::is_contained<llvm::StringRef>({"await_resume", "await_transform"},
                                                         Linked.getSymbol(Body).getShortName());
    });
  }

  /// The first access after \p Await in its coroutine, if that is a read.
  ProgramPoint findReadAfter(const Node *Await) const {
    for (const Node *Later : Await->getFunctionBody()->getEvaluatedNodes()) {
      if (Later < Await->subtree().end() ||
          !(isCall(Later) || isVariable(*Later) || Later->is(NodeKind::Assign)) ||
          !Flow.mayPrecede(Await, Later))
        continue;
      Accesses InLater = findAccesses(Values.getRootContext(Later), Users);
      if (!InLater.Writes.empty())
        break;
      if (!InLater.Reads.empty())
        return InLater.Reads.front();
    }
    return {};
  }

  void checkSuspensions() {
    if (isCarriedByAwaiter())
      return;
    llvm::DenseSet<const Node *> ReportedWrites;
    for (const Node *Await : Linked.getNodes(NodeKind::Await)) {
      if (!Writers.contains(Analyses.Calls.getNode(Await->getFunctionBody())->Index) ||
          !maySuspend(Analyses, Await))
        continue;
      ProgramPoint Write = findWriteBefore(Await);
      const Node *Setter = Write ? getOutermostSite(Write).Node : nullptr;
      if (!Setter || isRewrittenBetween(Setter, Await))
        continue;
      // A guard is still in scope, and restores its value on whichever thread resumes the
      // coroutine.
      ProgramPoint Read = findReadAfter(Await);
      bool IsGuard = isConstructorCall(Setter) && Setter->getParent()->is(NodeKind::VarDecl);
      if ((!Read && !IsGuard) || !ReportedWrites.insert(Setter).second)
        continue;
      DiagnosticBuilder Diagnostic = emitDiagnostic(
          Read ? getOutermostSite(Read).Node : Await,
          describeVariable() + " is held across a suspension; other coroutines overwrite it, and "
                               "this one may resume on another thread");
      Diagnostic.addTrace(getCallChain(Write), "it is set here");
      if (Read)
        Diagnostic.addNote(Await, "the coroutine is suspended here")
            .addTrace(getCallChain(Read), "it is read here");
      Diagnostic.addSuggestion(
          "keep the value in a local, and set the variable only between suspensions");
    }
  }

  /// Whether a statement between the two clears or restores the variable.
  bool isRewrittenBetween(const Node *Setter, const Node *Await) const {
    return anyEvaluatedNode(Await->getFunctionBody(), [&](const Node *Step) {
      return (isCall(Step) || Step->is(NodeKind::Assign)) && !Step->contains(Setter) &&
             !Await->contains(Step) && Flow.dominates(Setter, Step) &&
             Flow.dominates(Step, Await) &&
             !findAccesses(Values.getRootContext(Step), Writers).Writes.empty();
    });
  }

  const Symbol &Variable;
  const FunctionSet &Users;
  FunctionSet Writers;
  /// By statement.
  llvm::DenseMap<const Node *, ProgramPoint> LastingWrites;
};

} // namespace

void checkThreadLocalContext(RuleContext &Context) {
  const Program &Linked = Context.Model.Linked;
  for (SymbolId Variable : Linked.getThreadLocals())
    if (!Linked.getSymbol(Variable).has(SymbolFlag::Library))
      ThreadLocalContext(Context, Variable).run();
}

} // namespace poolguard
