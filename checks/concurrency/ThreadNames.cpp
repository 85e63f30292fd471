#include "concurrency/ThreadNames.h"
#include "concurrency/Tasks.h"

namespace poolguard {
namespace {

ProgramPoint findSelfNaming(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Code) {
  const Program &Linked = Model.Linked;
  auto IsCurrentThread = [&](const AccessPath &Handle) {
    return Linked.hasRole(Handle.Root, Role::CurrentThread);
  };
  return findReachable(Model, Code, {Role::NameThread}, [&](ProgramPoint Call) {
    return Linked.hasRole(Call, Role::NameThread) &&
           (!Linked.getModel(Call)->Subject ||
            llvm::any_of(Model.Values.getPointsToSet(Call.withNode(Linked.getSubject(Call))),
                         IsCurrentThread));
  });
}

class ThreadNaming : ConcurrencyClient {
public:
  ThreadNaming(ConcurrencyModel &Model, const Task &Thread)
      : ConcurrencyClient(Model), Thread(Thread) {}

  ProgramPoint findNamingCall() const {
    for (const AccessPath &Entry : Values.getPointsToSet(Thread.Callables.front()))
      if (Linked.hasRole(Entry.Root, Role::Wrap) && Linked.getModel(Entry.Root)->Named)
        return Entry.Root;
    if (ProgramPoint Own = findSelfNaming(Model, Thread.getEntries()))
      return Own;
    ProgramPoint ThroughHandle = findNamingThroughHandle();
    return ThroughHandle ? ThroughHandle : findInheritedNaming();
  }

  bool mayBeNamedExternally() const {
    // An override without a definition does not excuse one that has a loop of its own.
    bool HasOwnLoop = llvm::any_of(Thread.getEntries(), [](ProgramPoint Entry) {
      return anyEvaluatedNode(Entry,
                              [](const Node *Statement) { return Statement->is(NodeKind::Loop); });
    });
    bool HasExternalEntry = llvm::any_of(Thread.Bodies.Unresolved, [&](const AccessPath &Entry) {
      return !HasOwnLoop || Entry.Root != Thread.Start;
    });
    if (HasExternalEntry || startsWithExternalNaming())
      return recordMissingDefinition(Thread.Start);
    return namesUnknownThread() || isNamedByTask() || mayBeNamedByOverride();
  }

private:
  /// Whether the thread makes a virtual call that has too many targets to follow, and one names it.
  bool mayBeNamedByOverride() const {
    CalleeFilter Names{Role::NameThread};
    return findReachable(Analyses, Thread.getEntries(), Names, [&](ProgramPoint Call) {
      return Call->has(NodeFlag::Virtual) && Linked.getOverrides(Call->getSymbolId()).empty() &&
             Names.acceptsCall(Analyses, Call) &&
             !Values.resolveCallTargets(Call).Unresolved.empty();
    });
  }

  llvm::SmallVector<ProgramPoint, 4> getStartingFunctions() const {
    return llvm::to_vector<4>(llvm::map_range(
        getCallChain(Thread.Start), [](ProgramPoint Site) { return Site.Context->getEntry(); }));
  }

  ProgramPoint findNamingThroughHandle() const {
    AccessPath Handle = getThreadHandle(Model, Thread);
    if (const Node *User = Thread.Start->getParent(); User->is(NodeKind::FieldInit))
      Handle = Handle.append(User->getSymbolId());
    auto IsHandle = [&](ProgramPoint Operand) {
      auto IsSame = [&](const AccessPath &Object) {
        return Object.getLastField() == Handle.getLastField();
      };
      return IsSame(Values.resolveAccessPath(Operand)) ||
             llvm::any_of(Values.getPointsToSet(Operand), IsSame);
    };
    auto NamesHandle = [&](ProgramPoint Call) {
      if (Linked.hasRole(Call, Role::NameThread))
        return Linked.getModel(Call)->Subject && IsHandle(Call.withNode(Linked.getSubject(Call)));
      return Linked.isExternalCall(Call) &&
             llvm::any_of(Call->arguments(),
                          [&](const Node &Argument) { return IsHandle(Call.withNode(&Argument)); });
    };
    // In the starting functions, the calling context tells which name belongs to which thread.
    if (ProgramPoint Naming =
            findReachable(Analyses, getStartingFunctions(), {Role::NameThread}, NamesHandle))
      return Naming;
    auto Elsewhere = Model.getCallsOn(Handle, Role::NameThread);
    return Elsewhere.empty() ? ProgramPoint() : Elsewhere.front();
  }

  /// A thread inherits its creator's name, so a guard that renames the creator for a while names
  /// it.
  ProgramPoint findInheritedNaming() const {
    // The guard's destructor may be a member's.
    auto ConstructsGuard = [&](ProgramPoint Call) {
      return isConstructorCall(Call) &&
             !Linked.getDestructors(Linked.getSymbol(Call).ParentClass).empty();
    };
    for (ProgramPoint Site : getCallChain(Thread.Start))
      for (const Node *Guard : Site->getFunctionBody()->getEvaluatedNodes())
        if (Guard->is(NodeKind::VarDecl) && Guard->getInitializer() &&
            isConstructorCall(Guard->getInitializer()) && Guard->getParent()->contains(Site) &&
            Flow.dominates(Guard, Site))
          if (ProgramPoint Naming = findSelfNaming(Model, Site.withNode(Guard->getInitializer()));
              Naming && llvm::any_of(getCallChain(Naming), ConstructsGuard))
            return Naming;
    return {};
  }

  /// Whether the starting code names a thread through a handle that is no known thread's.
  bool namesUnknownThread() const {
    auto IsKnownHandle = [&](const AccessPath &Handle) {
      return Linked.hasRole(Handle.Root, Role::CurrentThread) ||
             llvm::any_of(Model.getThreads(), [&](const Task &Other) {
               return getThreadHandle(Model, Other).getLastField() == Handle.getLastField();
             });
    };
    // A lambda that creates the thread may return it to its enclosing function.
    auto Code = getStartingFunctions();
    Code.push_back(Values.getRootContext(Thread.Start->getRoot()));
    return findReachable(Analyses, Code, {Role::NameThread}, [&](ProgramPoint Call) {
      if (!Linked.hasRole(Call, Role::NameThread) || !Linked.getModel(Call)->Subject)
        return false;
      AccessPath Handle = Values.resolveSubject(Call);
      return !IsKnownHandle(Handle) && llvm::none_of(Values.getPointsToSet(Handle), IsKnownHandle);
    });
  }

  /// Whether the class that starts the thread is passed a task that names the thread which runs it.
  bool isNamedByTask() const {
    if (Thread.IsWrapper || Thread.Wrapped || Linked.getCalls(Role::NameThread).empty())
      return false;
    auto PassesNamingTask = [&](const Node *Call) {
      return Call->is(NodeKind::Call) &&
             findSelfNaming(Model,
                            Values.resolveCallbacks(Values.getRootContext(Call)).getEntries());
    };
    return llvm::any_of(
        Linked.getMembers(Linked.getEnclosingSymbol(Thread.Start).ParentClass),
        [&](SymbolId Method) { return llvm::any_of(Linked.getUses(Method), PassesNamingTask); });
  }

  /// Threads are named as they start: before any loop, and before much of their other work.
  bool isInFunctionPrologue(const Node *Call) const {
    constexpr unsigned MaxPrecedingCallCount = 3;
    if (getEnclosingLoop(Call) || Call->findEnclosing(NodeKind::Catch))
      return false;
    unsigned CallCount = 0;
    for (const Node *Earlier : Call->getFunctionBody()->getEvaluatedNodes()) {
      bool IsLoop = Earlier->is(NodeKind::Loop);
      if ((IsLoop || (isCall(Earlier) && isDiscarded(Earlier) && !Linked.callsLibrary(Earlier))) &&
          Flow.mayPrecede(Earlier, Call) && (IsLoop || ++CallCount > MaxPrecedingCallCount))
        return false;
    }
    return true;
  }

  /// Whether \p Call is the last thing that each function on the way to it does.
  bool isTailCall(ProgramPoint Call) const {
    return llvm::all_of(getCallChainWithin(Thread, Call), [&](ProgramPoint Site) {
      return !anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Later) {
        bool IsWork =
            Later->is(NodeKind::Loop) || (Later->is(NodeKind::Call) && !Linked.callsLibrary(Later));
        return IsWork && !Later->contains(Site) && Flow.mayPrecede(Site, Later);
      });
    });
  }

  /// A statement that is passed a name or, as the very first one, nothing at all.
  bool maySetThreadName(const Node *Call) const {
    bool ConstructsGuard = isConstructorCall(Call) && !Call->has(NodeFlag::OnHeap) &&
                           Call->getParent()->is(NodeKind::VarDecl);
    const Node *Statement = ConstructsGuard ? Call->getParent() : Call,
               *First = Call->getArgument(0);
    if (!isDiscarded(Statement) ||
        (Call->getReceiver() && !Call->getReceiver()->is(NodeKind::This)))
      return false;
    if (!First)
      return !Linked.isWhole() && !Call->getReceiver() && Statement->isFirstChild();
    // A log level precedes a message, and a message is a sentence.
    const Node *Name =
        First->has(NodeFlag::String) || First->is(NodeKind::Integer) ? First : Call->getArgument(1);
    if (!Name || !Name->has(NodeFlag::String) || Call->getArgument(2))
      return false;
    llvm::StringRef Text =
        Name->is(NodeKind::String) ? llvm::StringRef(Linked.getSymbol(Name).Name) : "";
    return Text.size() <= MaxThreadNameLength || !Text.contains(' ');
  }

  /// Of a library function without a model, and of a file in /proc, only the name is known.
  bool hasNamingHint(const Node *Operation) const {
    const Symbol &Named = Linked.getSymbol(Operation);
    bool IsCandidate = Operation->is(NodeKind::String)
                           ? Named.Name.find_first_of(" (") == std::string::npos
                           : Named.has(SymbolFlag::Library) && !Linked.getModel(Operation) &&
                                 (Operation->is(NodeKind::Function) ||
                                  (Operation->is(NodeKind::Call) && hasStringArgument(Operation)));
    return IsCandidate && Linked.getModels().suggests(Named.getShortName(), Hint::ThreadName);
  }

  bool startsWithExternalNaming() const {
    return traverseCallees(
        Analyses, Thread.getEntries(), CalleeFilter::acceptAll(), [&](ProgramPoint Point) {
          bool IsHinted = hasNamingHint(Point);
          if ((!IsHinted && !isCall(Point)) || !isInFunctionPrologue(Point))
            return TraversalAction::Skip;
          if (IsHinted)
            return TraversalAction::Stop;
          // Only a call for its effect can be a helper that names the thread.
          if (Linked.getModel(Point) || Values.resolveCallTargets(Point).Unresolved.empty())
            return enterIf(isDiscarded(Point) || Point->getParent()->is(NodeKind::Return) ||
                           isConstructorCall(Point));
          // A hook may do anything, and so may a function that the thread hands itself over to.
          bool MayName = Point->is(NodeKind::IndirectCall) ||
                         (!Linked.isWhole() && isTailCall(Point)) || maySetThreadName(Point);
          return MayName ? TraversalAction::Stop : TraversalAction::Skip;
        });
  }

  const Task &Thread;
};

} // namespace

ProgramPoint findNamingCall(ConcurrencyModel &Model, const Task &Thread) {
  return ThreadNaming(Model, Thread).findNamingCall();
}

bool mayBeNamedExternally(ConcurrencyModel &Model, const Task &Thread) {
  return ThreadNaming(Model, Thread).mayBeNamedExternally();
}

const Node *getConstantName(ConcurrencyModel &Model, ProgramPoint NamingCall) {
  const Program &Linked = Model.Linked;
  ProgramPoint Name = NamingCall.withNode(
      Linked.hasRole(NamingCall, Role::NameThread) ? Linked.getValue(NamingCall) : nullptr);
  AccessPaths Candidates = Name ? Model.Values.getPointsToSet(Name) : AccessPaths();
  if (Candidates.size() != 1 || !Candidates.front().is(NodeKind::String))
    return nullptr;
  // A string object that has other uses may have been shortened by one of them.
  bool MayBeModified = findInBackwardSlice(Model, Name, SliceScope::Local, [&](ProgramPoint Use) {
    const Symbol &Variable = Linked.getSymbol(Use);
    if (!Use->is(NodeKind::Variable) || Variable.has(SymbolFlag::Const))
      return false;
    auto Uses = Model.Values.getUses(Use->getDeclaration());
    return Variable.has(SymbolFlag::Pointer) ? llvm::any_of(Uses, isAssigned) : Uses.size() > 1;
  });
  bool HasFallback = anyEvaluatedNode(NamingCall->getFunctionBody(), [&](const Node *Retry) {
    return Linked.hasRole(Retry, Role::NameThread) &&
           Model.Flow.precedesInIteration(NamingCall, Retry);
  });
  return MayBeModified || HasFallback ? nullptr : Candidates.front().Root.Node;
}

bool hasUnnamedWorkers(ConcurrencyModel &Model, ProgramPoint Construction) {
  const Program &Linked = Model.Linked;
  const TypeModel *Type = Model.Values.getTypeModel({Construction});
  if (!Type || !Type->UnnamedWorkers || !Linked.callsLibrary(Construction))
    return false;
  const Node *ThreadCount = Linked.getArgument(Construction, Type->Threads);
  if (Type->NeedsThreads && Model.Values.getConstant(Construction.withNode(ThreadCount)) == 0)
    return false;
  auto MayNameWorkers = [&](const Node *Hook) {
    if (!Hook->has(NodeFlag::Callable))
      return Hook != ThreadCount && !Hook->is(NodeKind::Integer);
    CallTargets Hooks = Model.Values.resolveCallable({Construction.withNode(Hook)}, Construction);
    return !Hooks.Unresolved.empty() || findSelfNaming(Model, Hooks.getEntries()) ||
           findReachable(Model, Hooks.getEntries(), EffectSet(CodeEffect::ExternalCall),
                         [&](ProgramPoint Call) { return Linked.isExternalCall(Call); });
  };
  uint64_t Field = Model.Values.resolveAccessPath(Construction).getLastField();
  auto NamesItsWorker = [&](const Task &Submitted) {
    auto IsThisPool = [&](const Pool &Executor) {
      return Executor.Object && Executor.Object->getLastField() == Field;
    };
    return llvm::any_of(Submitted.Pools, IsThisPool) &&
           findSelfNaming(Model, Submitted.getEntries());
  };
  return llvm::none_of(getWrittenArguments(Construction), MayNameWorkers) &&
         (Linked.getCalls(Role::NameThread).empty() ||
          llvm::none_of(Model.getTasks(), NamesItsWorker));
}

} // namespace poolguard
