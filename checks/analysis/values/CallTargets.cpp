// What a call runs, and from where a body is run.

#include "analysis/values/ValueResolver.h"

using llvm::ArrayRef;
using llvm::SmallVector;

namespace poolguard {
namespace {

/// Traversals meet virtual calls by the thousand, and a receiver's class is found quickly or never.
constexpr int MaxReceiverSteps = MaxPointsToSteps / 20;

void mergeTargets(CallTargets &Into, const CallTargets &Other) {
  for (const CallContext *Context : Other.Contexts)
    if (!llvm::is_contained(Into.Contexts, Context))
      Into.Contexts.push_back(Context);
  llvm::append_range(Into.Unresolved, Other.Unresolved);
}

SmallVector<ProgramPoint, 2> getArguments(ProgramPoint Call) {
  SmallVector<ProgramPoint, 2> Arguments;
  for (const Node &Argument : Call->arguments())
    Arguments.push_back(Call.withNode(&Argument));
  return Arguments;
}

/// The arguments of a Bind, with its placeholders replaced by \p Passed, and then the rest of
/// those.
SmallVector<ProgramPoint, 2> getBoundArguments(const Program &Linked, ProgramPoint Bind,
                                               ArrayRef<ProgramPoint> Passed) {
  SmallVector<ProgramPoint, 2> Arguments = getArguments(Bind);
  for (ProgramPoint &Argument : Arguments)
    if (Argument->is(NodeKind::Global) && Linked.getSymbol(Argument).has(SymbolFlag::Library) &&
        !Passed.empty())
      Argument = Passed.consume_front();
  llvm::append_range(Arguments, Passed);
  return Arguments;
}

} // namespace

void ValueResolver::addDefinitions(SymbolId Function, CallContext Prototype, CallTargets &Targets) {
  auto Bodies = Linked.getDefinitions(Function, Prototype.CallSite);
  if (Bodies.empty() && !Linked.getSymbol(Function).has(SymbolFlag::Library))
    Targets.Unresolved.push_back({Prototype.CallSite});
  for (const Node *Body : Bodies) {
    Prototype.Body = Body;
    Targets.Contexts.push_back(internContext(Prototype));
  }
}

CallTargets ValueResolver::resolveVirtualCall(const AccessPath &Object, SymbolId Method,
                                              ProgramPoint Site, ArrayRef<ProgramPoint> Arguments) {
  CallTargets Targets;
  ArrayRef<SymbolId> Overrides = Linked.getOverrides(Method);
  auto AddOverride = [&](SymbolId Override, const AccessPath &Receiver) {
    addDefinitions(Override, {nullptr, Site, nullptr, Receiver, llvm::to_vector<2>(Arguments)},
                   Targets);
  };
  if (Overrides.size() == 1) {
    AddOverride(Method, Object);
    return Targets;
  }
  // Past this budget every override is a target, so nothing is left undecided.
  QueryBudget Budget(*this, /*Site=*/nullptr, MaxReceiverSteps);
  AccessPath Path = resolveAccessPath(Object);
  bool IsOverBudget = OverBudgetFields.contains(Path.getLastField());
  AccessPaths Receivers = IsOverBudget ? AccessPaths{Path} : getPointsToSet(Path);
  if (QueryDepth == 1 && RemainingSteps < 0)
    OverBudgetFields.insert(Path.getLastField());
  for (const AccessPath &Receiver : Receivers) {
    SmallVector<SymbolId, 1> ExactClasses;
    if (!IsOverBudget)
      for (ProgramPoint Construction : getConstructions(Receiver))
        ExactClasses.push_back(getClass({Construction}));
    if (ExactClasses.empty() && isObject(Receiver))
      ExactClasses.push_back(getClass(Receiver));
    for (SymbolId Class : ExactClasses)
      for (SymbolId Candidate : Linked.findMethod(Class, Linked.getSymbol(Method).getShortName()))
        if (Linked.isOverrideOf(Candidate, Method))
          AddOverride(Candidate, Receiver);
    if (!ExactClasses.empty() || Receiver.is(NodeKind::Integer))
      continue;
    if (Overrides.empty())
      Stats.recordUnknown(UnknownReason::OverrideCount, Site);
    // A call through a library's interface says too little about which override runs.
    if (Linked.getSymbol(Method).has(SymbolFlag::Library) || Overrides.empty()) {
      Targets.Unresolved.push_back(Receiver);
      continue;
    }
    for (SymbolId Override : Overrides)
      if (Override != Method || !Linked.getDefinitions(Method, Site).empty())
        AddOverride(Override, Receiver);
  }
  return Targets;
}

bool ValueResolver::isTaskGraph(const AccessPath &Callable) const {
  const TypeModel *Type = Callable.isElement() ? nullptr : getTypeModel(Callable);
  return Type && Type->Kind == TypeKind::Container && !Callable.is(NodeKind::Function) &&
         Linked.getSymbol(getClass(Callable)).has(SymbolFlag::Modelled) &&
         !getSymbol(Callable).has(SymbolFlag::Callable);
}

CallTargets ValueResolver::resolveCallable(const AccessPath &Callable, ProgramPoint Site,
                                           ArrayRef<ProgramPoint> Arguments) {
  QueryBudget Budget(*this, Site);
  CallTargets Targets;
  if (Budget.isExhausted())
    return {{}, {Callable}};
  for (const AccessPath &Object : getPointsToSet(Callable)) {
    ProgramPoint Root = Object.Root;
    if (Object.is(NodeKind::Lambda)) {
      for (const Node &Body : Root->children())
        if (Body.is(NodeKind::Body))
          Targets.Contexts.push_back(
              internContext({&Body, Site, Root.Context, {}, llvm::to_vector<2>(Arguments)}));
    } else if (Object.is(NodeKind::Bind)) {
      mergeTargets(Targets, resolveCallable({Root.getCallee()}, Site,
                                            getBoundArguments(Linked, Root, Arguments)));
    } else if (Object.is(NodeKind::Call) && Linked.hasRole(Root, Role::Wrap)) {
      mergeTargets(Targets,
                   resolveCallable({Root.withNode(Linked.getValue(Root))}, Site, Arguments));
    } else if (Object.is(NodeKind::Continuation) ||
               (Object.Steps.empty() && isCall(Root) && Root->has(NodeFlag::Awaitable))) {
      mergeTargets(Targets, resolveCoroutine(Object, Site));
    } else if (Object.is(NodeKind::Function)) {
      const Symbol &Function = Linked.getSymbol(Root);
      if (Function.has(SymbolFlag::IsInstanceMethod) && !Arguments.empty())
        mergeTargets(Targets, resolveVirtualCall({Arguments.front()}, Function.Id, Site,
                                                 Arguments.drop_front()));
      else
        addDefinitions(Function.Id, {nullptr, Site, nullptr, {}, llvm::to_vector<2>(Arguments)},
                       Targets);
    } else if (isTaskGraph(Object)) {
      mergeTargets(Targets, resolveCallable(Object.append(AnyElement), Site, Arguments));
    } else if (!Object.is(NodeKind::Integer)) {
      SmallVector<ProgramPoint, 1> Constructions = getConstructions(Object);
      SymbolId Class = Constructions.empty() ? getClass(Object) : getClass({Constructions.front()});
      const TypeModel *Model = Linked.getTypeModel(Class);
      auto Methods =
          Linked.findMethod(Class, Model && !Model->Entry.empty() ? Model->Entry : "operator()");
      llvm::erase_if(Methods, [&](SymbolId Method) {
        return Linked.getSymbol(Method).has(SymbolFlag::Library);
      });
      for (SymbolId Method : Methods)
        mergeTargets(Targets, resolveVirtualCall(Object, Method, Site, Arguments));
      if (Methods.empty())
        Targets.Unresolved.push_back(Object);
    }
  }
  return Targets;
}

/// What runs when \p Site resumes a coroutine, or starts one that a call has created.
CallTargets ValueResolver::resolveCoroutine(const AccessPath &Coroutine, ProgramPoint Site) {
  ProgramPoint Root = Coroutine.Root;
  bool IsResumption = Root->is(NodeKind::Continuation);
  CallTargets Created = IsResumption ? CallTargets{{Root.Context}} : resolveCallTargets(Root);
  CallTargets Targets{{}, Created.Unresolved};
  for (const CallContext *Original : Created.Contexts) {
    CallContext Started = *Original;
    Started.CallSite = Site;
    Started.ResumePoint = IsResumption ? Root->findEnclosing(NodeKind::Await) : nullptr;
    Targets.Contexts.push_back(internContext(std::move(Started)));
  }
  // A library's combinator runs the coroutines that it is passed.
  if (Root->is(NodeKind::Call) && Linked.callsLibrary(Root) && !Linked.hasRole(Root, Role::Submit))
    for (const Node &Operand : Root->children())
      if (Operand.has(NodeFlag::Callable))
        mergeTargets(Targets, resolveCallable({Root.withNode(&Operand)}, Site));
  return Targets;
}

SmallVector<ProgramPoint, 1> ValueResolver::getCallableArguments(ProgramPoint Call) const {
  const FunctionModel *Model = Linked.getModel(Call);
  SmallVector<ProgramPoint, 1> Callables;
  if (Model->Value) {
    if (const Node *Argument = Linked.getValue(Call))
      Callables.push_back(Call.withNode(Argument));
    return Callables;
  }
  for (const Node *Argument : getWrittenArguments(Call))
    if (Argument->has(NodeFlag::Callable) && (Callables.empty() || !Model->BindsArguments))
      Callables.push_back(Call.withNode(Argument));
  return Callables;
}

CallTargets ValueResolver::resolveTaskBodies(ProgramPoint Call) {
  CallTargets Targets;
  for (ProgramPoint Callable : getCallableArguments(Call)) {
    SmallVector<ProgramPoint, 2> Arguments;
    if (Linked.hasRole(Call, Role::Call) && Call->getArgument(0)->is(NodeKind::Element))
      Arguments.push_back(Call.getArgument(0));
    if (Linked.getModel(Call)->BindsArguments) {
      // Qt 5 takes the object before its method.
      if (Callable->is(NodeKind::Function) &&
          Linked.getSymbol(Callable).has(SymbolFlag::IsInstanceMethod))
        for (const Node &Object : Call->arguments())
          if (Callable == Object.getNextSibling() && !Object.has(NodeFlag::Pool) &&
              !Object.is(NodeKind::Integer))
            Arguments.push_back(Call.withNode(&Object));
      for (const Node *Next = Callable->getNextSibling(); Next; Next = Next->getNextSibling())
        Arguments.push_back(Call.withNode(Next));
    }
    mergeTargets(Targets, resolveCallable({Callable}, Call, Arguments));
  }
  return Targets;
}

CallTargets ValueResolver::resolveCallbacks(ProgramPoint Call) {
  CallTargets Targets;
  for (const Node *Argument : getWrittenArguments(Call))
    if (Argument->has(NodeFlag::Callable))
      mergeTargets(Targets, resolveCallable({Call.withNode(Argument)}, Call));
  return Targets;
}

CallTargets ValueResolver::resolveDestructors(ProgramPoint Site, SymbolId Class,
                                              const AccessPath &Object) {
  CallTargets Targets;
  for (const Node *Body : Linked.getDestructors(Class))
    Targets.Contexts.push_back(internContext({Body, Site, nullptr, Object}));
  return Targets;
}

CallTargets ValueResolver::resolveCallTargets(ProgramPoint Call) {
  if (awaitsParameter(Call))
    return resolveCallable({Call.getOperand()}, Call);
  // A library's function object, such as a range algorithm, calls what it is passed.
  if (Call->is(NodeKind::IndirectCall))
    return Linked.callsLibrary(Call)
               ? resolveCallbacks(Call)
               : resolveCallable({Call.getCallee()}, Call, getArguments(Call));
  CallTargets Targets;
  if (SymbolId Class = Linked.getDestroyedClass(Call))
    Targets =
        resolveDestructors(Call, Class, {Call->is(NodeKind::Delete) ? Call.getOperand() : Call});
  if (!Call->is(NodeKind::Call))
    return Targets;
  if (Linked.getModel(Call))
    return Linked.callsArgumentSynchronously(Call) ? resolveTaskBodies(Call) : Targets;
  if (Call->has(NodeFlag::Virtual))
    return resolveVirtualCall({Call.getReceiver()}, Call->getSymbolId(), Call, getArguments(Call));
  auto Bodies = Linked.getCallees(Call);
  for (const Node *Body : llvm::reverse(Bodies))
    Targets.Contexts.insert(Targets.Contexts.begin(), enterCallee(Call, Body));
  const Symbol &Callee = Linked.getSymbol(Call);
  if (Bodies.empty() && !Callee.has(SymbolFlag::Library) && !Callee.has(SymbolFlag::Trivial))
    Targets.Unresolved.push_back({Call});
  return Targets;
}

SmallVector<ProgramPoint, 1> ValueResolver::resolveScopeExit(ProgramPoint Declaration) {
  const Symbol &Variable = Linked.getSymbol(Declaration);
  CallTargets Targets;
  if (!Variable.has(SymbolFlag::HasReferenceSemantics) || Variable.has(SymbolFlag::Owning))
    Targets = resolveDestructors(Declaration, Variable.Class, {Declaration});
  ProgramPoint Initializer = Declaration.getInitializer();
  if (ProgramPoint Deleter = Declaration.withNode(Declaration->getDeleter()))
    mergeTargets(Targets, resolveCallable({Deleter}, Declaration, Initializer));
  if (Initializer && Linked.callsLibrary(Initializer) && !Linked.getModel(Initializer) &&
      !Initializer->has(NodeFlag::Future))
    mergeTargets(Targets, resolveCallbacks(Initializer));
  return llvm::to_vector<1>(Targets.getEntries());
}

ArrayRef<const Node *> ValueResolver::getCallSites(const Node *Body) {
  if (auto [Entry, IsNew] = CallSites.try_emplace(Body); !IsNew)
    return Entry->second;
  std::vector<const Node *> Sites;
  auto AddIfCalled = [&](const Node *Use) {
    const Node *User = Use->getParent();
    bool IsCalled =
        Linked.getModel(User)
            ? llvm::is_contained(getCallableArguments(getRootContext(User)), getRootContext(Use))
            : Use->isFirstChild() && User->isOneOf(NodeKind::IndirectCall, NodeKind::Bind);
    if (IsCalled)
      Sites.push_back(User);
  };
  if (const Node *Lambda = Body->getParent()) {
    AddIfCalled(Lambda);
    if (Lambda->getParent()->is(NodeKind::VarDecl))
      llvm::for_each(getUses(Lambda->getParent()), AddIfCalled);
    if (Sites.empty())
      Sites.push_back(Lambda);
  } else {
    llvm::append_range(Sites, Linked.getCallers(Body));
    for (const Node *Use : Linked.getUses(Body->getSymbolId()))
      if (Use->is(NodeKind::Function))
        AddIfCalled(Use);
  }
  return CallSites[Body] = std::move(Sites);
}

const CallContext *ValueResolver::getCalleeContext(ProgramPoint Site, const Node *Body) {
  if (Site->is(NodeKind::Lambda))
    return internContext({Body, Site, Site.Context});
  CallTargets Targets = Site->is(NodeKind::Bind) ? resolveCallable({Site}, Site)
                        : Linked.getModel(Site)  ? resolveTaskBodies(Site)
                                                 : resolveCallTargets(Site);
  auto *Match = llvm::find_if(Targets.Contexts,
                              [&](const CallContext *Callee) { return Callee->Body == Body; });
  return Match == Targets.Contexts.end() ? nullptr : *Match;
}

ProgramPoint ValueResolver::instantiateAtCallSite(ProgramPoint Inner, const Node *Site) {
  SmallVector<ProgramPoint, 4> Chain = getCallChain(Inner);
  if (isOnCallStack(Site->getFunctionBody(), Inner) ||
      (Chain.size() >= MaxCallStackDepth &&
       Stats.recordUnknown(UnknownReason::CallStackDepth, Inner)))
    return {};
  ProgramPoint Caller = getRootContext(Site);
  for (ProgramPoint Step : llvm::reverse(Chain)) {
    const CallContext *Callee = getCalleeContext(Caller, Step.Context->Body);
    if (!Callee)
      return {};
    Caller = {Step.Node, Callee};
  }
  return Caller;
}

} // namespace poolguard
