// Calling contexts, and the access path that an expression names.

#include "analysis/values/ValueResolver.h"
#include "llvm/Support/xxhash.h"

using llvm::ArrayRef;

namespace poolguard {

ValueResolver::QueryBudget::QueryBudget(ValueResolver &Owner, const Node *Site, int StepCount)
    : Owner(Owner) {
  if (Owner.QueryDepth++ == 0) {
    Owner.RemainingSteps = StepCount;
    Owner.QuerySite = Site;
  }
  --Owner.RemainingSteps;
}

bool ValueResolver::QueryBudget::isExhausted() const {
  // Each call that a value passes through takes a few nested queries.
  return (Owner.RemainingSteps < 0 || Owner.QueryDepth > 4 * MaxCallStackDepth) &&
         Owner.Stats.recordUnknown(UnknownReason::PointsToSteps, Owner.QuerySite);
}

void ValueResolver::appendToHashInput(HashInput &Input, const AccessPath &Path) {
  auto [Root, Context] = Path.getRootKey();
  Input.append({Root, Context, Path.Steps.size()});
  llvm::append_range(Input, Path.Steps);
}

ValueResolver::Digest ValueResolver::computeDigest(const HashInput &Input) {
  llvm::XXH128_hash_t Hash =
      llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(Input.data()), Input.size_in_bytes()});
  return {Hash.low64, Hash.high64};
}

const CallContext *ValueResolver::internContext(CallContext Context) {
  auto ToInteger = [](const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); };
  HashInput Input{ToInteger(Context.Body),
                  ToInteger(Context.CallSite.Node),
                  ToInteger(Context.CallSite.Context),
                  ToInteger(Context.ClosureContext),
                  ToInteger(Context.ResumePoint),
                  Context.HasUnknownCaller,
                  Context.Arguments.size()};
  for (ProgramPoint Argument : Context.Arguments)
    Input.append({ToInteger(Argument.Node), ToInteger(Argument.Context)});
  if (Context.Receiver) {
    appendToHashInput(Input, *Context.Receiver);
    Input.push_back(ToInteger(Context.Receiver->Root.Context));
  }
  const CallContext *&Interned = Contexts[computeDigest(Input)];
  if (!Interned)
    Interned = &ContextStorage.emplace_back(std::move(Context));
  return Interned;
}

ProgramPoint ValueResolver::getRootContext(const Node *Code, bool HasUnknownCaller) {
  const Node *Body = Code->getFunctionBody();
  if (const CallContext *Cached = RootContexts.lookup({Body, HasUnknownCaller}))
    return {Code, Cached};
  const CallContext *Closure =
      isLambdaBody(Body) ? getRootContext(Body->getParent(), HasUnknownCaller).Context : nullptr;
  const CallContext *Context = internContext({Body, {}, Closure, {}, {}, HasUnknownCaller});
  return {Code, RootContexts[{Body, HasUnknownCaller}] = Context};
}

/// A context for \p Body that shares what it can with \p Related; null if they share nothing.
const CallContext *ValueResolver::findRelatedContext(const Node *Body, const CallContext *Related) {
  for (const CallContext *Caller = Related; Caller; Caller = Caller->CallSite.Context)
    for (const CallContext *Closure = Caller; Closure; Closure = Closure->ClosureContext)
      if (Closure->Body == Body)
        return Closure;
  const CallContext *Closure =
      isLambdaBody(Body) ? findRelatedContext(Body->getParent()->getFunctionBody(), Related)
                         : nullptr;
  return Closure ? internContext({Body, {}, Closure, {}, {}, true}) : nullptr;
}

const CallContext *ValueResolver::enterCallee(ProgramPoint Call, const Node *Body) {
  CallContext Callee{Body, Call};
  if (Call->getReceiver())
    Callee.Receiver = AccessPath{Call.getReceiver()};
  else if (isConstructorCall(Call))
    Callee.Receiver = AccessPath{Call};
  for (const Node &Argument : Call->arguments())
    Callee.Arguments.push_back(Call.withNode(&Argument));
  return internContext(std::move(Callee));
}

ArrayRef<const Node *> ValueResolver::getUses(const Node *Declaration) {
  if (const Node *Root = Declaration->getRoot(); IndexedFunctions.insert(Root).second)
    for (const Node &Use : Root->subtree())
      if (Use.is(NodeKind::Variable))
        Uses[Use.getDeclaration()].push_back(&Use);
  return lookupNodes(Uses, Declaration);
}

ProgramPoint ValueResolver::getDeclaration(ProgramPoint Variable) {
  const Node *Declaration = Variable->getDeclaration(), *Body = Declaration->getFunctionBody();
  for (const CallContext *Owner = Variable.Context; Owner; Owner = Owner->ClosureContext)
    if (Owner->Body == Body)
      return {Declaration, Owner};
  return getRootContext(Declaration);
}

/// Whether the call that \p Use is an argument of assigns to it.
bool ValueResolver::isOutArgument(const Node *Use) {
  const Node *Call = Use->getParent();
  std::optional<unsigned> Index = getArgumentIndex(Use);
  if (!Index || !Call->is(NodeKind::Call))
    return false;
  if (Linked.hasRole(Call, Role::Pop))
    return Linked.getValue(Call) == Use;
  auto Bodies = Linked.getDefinitions(Call->getSymbolId(), Call);
  const Node *Parameter = Bodies.empty() ? nullptr : getParameter(Bodies.front(), *Index);
  const Symbol &Type = Parameter ? Linked.getSymbol(Parameter) : Linked.getSymbol(SymbolId());
  bool IsPassedByReference = Use->has(NodeFlag::ByReference) || Type.has(SymbolFlag::Reference);
  if (!Parameter || Type.has(SymbolFlag::Const) || !IsPassedByReference)
    return false;
  // The entry is false during its own computation, which ends a recursive call.
  if (auto [Entry, IsNew] = OutArguments.try_emplace(Use, false); !IsNew)
    return Entry->second;
  bool IsWritten = llvm::any_of(getUses(Parameter), [&](const Node *Inner) {
    return isAssigned(Inner) || isOutArgument(Inner);
  });
  return OutArguments[Use] = IsWritten;
}

bool ValueResolver::isUnaliased(const Node *Declaration) {
  if (auto Entry = UnaliasedVariables.find(Declaration); Entry != UnaliasedVariables.end())
    return Entry->second;
  const Symbol &Variable = Linked.getSymbol(Declaration);
  auto CreatesAlias = [&](const Node *Use) {
    const Node *User = Use->getParent();
    bool IsBoundToReference =
        User->is(NodeKind::VarDecl) && Linked.getSymbol(User).has(SymbolFlag::Reference);
    bool IsIndirectWrite =
        isAssigned(Use) && (Use->has(NodeFlag::Dereferenced) ||
                            Use->getFunctionBody() != Declaration->getFunctionBody());
    return Use->has(NodeFlag::ByReference) || Use->has(NodeFlag::IsMutableArgument) ||
           Use->has(NodeFlag::Atomic) || IsBoundToReference || IsIndirectWrite ||
           isOutArgument(Use);
  };
  // A pointer to a number cannot be told from the number.
  bool IsValue = Variable.has(SymbolFlag::HasReferenceSemantics) &&
                 !Variable.has(SymbolFlag::Reference) &&
                 !(Variable.has(SymbolFlag::Pointer) && Variable.isScalar());
  bool IsUnaliased = IsValue && llvm::none_of(getUses(Declaration), CreatesAlias);
  return UnaliasedVariables[Declaration] = IsUnaliased;
}

AccessPaths ValueResolver::getDefinitions(ProgramPoint Declaration) {
  QueryBudget Budget(*this, Declaration);
  AccessPaths Definitions;
  const Symbol &Variable = Linked.getSymbol(Declaration);
  if (ProgramPoint Initializer = Declaration.getInitializer()) {
    Definitions.push_back({Initializer});
    if (Variable.has(SymbolFlag::Reference))
      return Definitions;
  }
  auto InContext = [&](const Node *Code) {
    const CallContext *Context = findRelatedContext(Code->getFunctionBody(), Declaration.Context);
    return Context ? ProgramPoint{Code, Context} : getRootContext(Code);
  };
  // A compound Assign, a call or a Body stands for an unknown value.
  for (const Node *Use : getUses(Declaration)) {
    const Node *User = Use->getParent();
    if (isAssigned(Use)) {
      Definitions.push_back({InContext(User->Operation == Opcode::None ? User->getRHS() : User)});
    } else if (Variable.isScalar()) {
      if (Use->has(NodeFlag::ByReference) || Use->has(NodeFlag::IsMutableArgument))
        Definitions.push_back(
            {InContext(User->is(NodeKind::VarDecl) ? Declaration->getFunctionBody() : User)});
    } else if (!isOutArgument(Use) || Budget.isExhausted()) {
      continue;
    } else if (Linked.hasRole(User, Role::Pop)) {
      Definitions.push_back({InContext(Linked.getSubject(User)), {AnyElement}});
    } else if (const Node *Body = Linked.getDefinitions(User->getSymbolId(), User).front();
               !isOnCallStack(Body, Declaration)) {
      llvm::append_range(Definitions, getDefinitions({getParameter(Body, *getArgumentIndex(Use)),
                                                      enterCallee(InContext(User), Body)}));
    }
  }
  return Definitions;
}

bool ValueResolver::isReassigned(const Node *Parameter) {
  const Symbol &Type = Linked.getSymbol(Parameter);
  return Type.isScalar() && !Type.has(SymbolFlag::Reference) && !Type.has(SymbolFlag::Pointer) &&
         llvm::any_of(getUses(Parameter), [](const Node *Use) {
           return isAssigned(Use) && Use->getParent()->Operation == Opcode::None;
         });
}

std::optional<AccessPath> ValueResolver::getDestroyedObject(ProgramPoint Operation) {
  if (Linked.hasRole(Operation, Role::Clear))
    return resolveSubject(Operation);
  bool IsReset = Operation->is(NodeKind::Assign, Opcode::None) &&
                 !Operation->has(NodeFlag::Initializes) &&
                 Operation->getRHS()->is(NodeKind::Integer);
  if (!IsReset && !Operation->is(NodeKind::Delete))
    return std::nullopt;
  return resolveAccessPath(Operation.getFirstOperand());
}

AccessPath ValueResolver::getCreationTarget(ProgramPoint Creation) {
  const Node *User = Creation->getParent();
  if (Creation->getReceiver())
    return resolveAccessPath(Creation.getReceiver());
  if (User->is(NodeKind::VarDecl) && Creation->isFirstChild())
    return {Creation.withNode(User)};
  if (!User->is(NodeKind::Assign) || isAssigned(Creation))
    return {Creation};
  ProgramPoint Target = Creation.withNode(User->getLHS());
  if (Target->is(NodeKind::Variable) && !Linked.getSymbol(Target).has(SymbolFlag::Reference))
    return {getDeclaration(Target)};
  return resolveAccessPath(Target);
}

/// The use of a variable that copies it into the lambda around \p Use; otherwise null.
static const Node *findCopyCapture(const Node *Use) {
  const Node *Lambda = Use->getFunctionBody()->getParent();
  if (!Lambda || !Lambda->is(NodeKind::Lambda))
    return nullptr;
  for (const Node &Capture : Lambda->children())
    if (Capture.is(NodeKind::Capture) && !Capture.has(NodeFlag::ByReference))
      for (const Node &Captured : Capture.children())
        if (Captured.is(NodeKind::Variable) && Captured.getDeclaration() == Use->getDeclaration())
          return &Captured;
  return nullptr;
}

const Node *ValueResolver::getReachingDefinition(const Node *Use) {
  if (auto [Entry, IsNew] = ReachingAssignments.try_emplace(Use); !IsNew)
    return Entry->second;
  const Node *Declaration = Use->getDeclaration();
  if (isAssigned(Use))
    return nullptr;
  if (Use->getFunctionBody() != Declaration->getFunctionBody()) {
    const Node *Copy = findCopyCapture(Use);
    const Node *Definition = Copy ? getReachingDefinition(Copy) : nullptr;
    return ReachingAssignments[Use] = Definition;
  }
  llvm::SmallVector<const Node *, 4> Definitions{Declaration};
  for (const Node *Other : getUses(Declaration))
    if (isAssigned(Other))
      Definitions.push_back(Other->getParent());
  if (Definitions.size() == 1 || !isUnaliased(Declaration))
    return nullptr;
  auto Reaching = Flow.getReachingDefinitions(Use, Definitions);
  return ReachingAssignments[Use] = Reaching.size() == 1 ? Reaching.front() : nullptr;
}

AccessPath ValueResolver::resolveVariable(ProgramPoint Use) {
  ProgramPoint Declaration = getDeclaration(Use);
  const Node *Definition = getReachingDefinition(Use);
  ProgramPoint Value;
  if (Definition && Definition->is(NodeKind::Parameter))
    Value = Declaration.Context->getArgumentFor(Definition);
  else if (Definition && Definition->is(NodeKind::VarDecl))
    Value = Declaration.getInitializer();
  else if (Definition && Definition->Operation == Opcode::None)
    Value = Declaration.withNode(Definition->getRHS());
  return resolveAccessPath(Value && !createsObject(Value) ? Value : Declaration);
}

/// A local that is set once is another name for its value.
AccessPath ValueResolver::resolveLocal(ProgramPoint Declaration) {
  if (SelfNamedLocals.contains(Declaration))
    return {Declaration};
  auto NameItself = [&] {
    if (RemainingSteps >= 0)
      SelfNamedLocals.insert(Declaration);
    return AccessPath{Declaration};
  };
  AccessPaths Definitions = getDefinitions(Declaration);
  bool StartsNull = Definitions.size() == 2 && Definitions.front().is(NodeKind::Integer) &&
                    !Linked.getSymbol(Declaration).isScalar();
  if (Definitions.size() != (StartsNull ? 2 : 1))
    return NameItself();
  const AccessPath &Value = Definitions.back();
  bool IsUnknown = Value.Root->is(NodeKind::Body) ||
                   (Value.Root->is(NodeKind::Assign) && Value.Root->Operation != Opcode::None);
  bool IsSelfReferential = llvm::any_of(getUses(Declaration),
                                        [&](const Node *Use) { return Value.Root->contains(Use); });
  if (IsUnknown || IsSelfReferential || (Value.Steps.empty() && createsObject(Value.Root)))
    return NameItself();
  return resolveAccessPath(Value);
}

AccessPath ValueResolver::resolveCallResult(ProgramPoint Call) {
  if (isConstructorCall(Call))
    return getCreationTarget(Call);
  if (Linked.hasRole(Call, Role::Pop) && !Linked.getValue(Call))
    return resolveSubject(Call).append(AnyElement);
  // An algorithm such as find_if returns an iterator like the one that it was passed.
  if (Linked.hasRole(Call, Role::Call) && Call->getArgument(0)->is(NodeKind::Element) &&
      !Linked.getSymbol(Call).isScalar())
    return resolveAccessPath(Call.getArgument(0));
  bool HasManyOverrides =
      Call->has(NodeFlag::Virtual) && Linked.getOverrides(Call->getSymbolId()).size() > 2;
  if (HasManyOverrides || Linked.getModel(Call))
    return {Call};
  auto Bodies = Linked.getCallees(Call);
  if (Bodies.size() != 1 || Bodies.front()->has(NodeFlag::Coroutine) ||
      isRepeatedRecursion(Bodies.front(), Call))
    return {Call};
  auto [Entry, IsNew] = OnlyResults.try_emplace(Bodies.front());
  if (auto Results =
          IsNew ? getReturnedValues(Bodies.front()) : llvm::SmallVector<const Node *, 2>();
      Results.size() == 1)
    Entry->second = Results.front();
  const Node *Result = Entry->second;
  return Result ? resolveAccessPath(ProgramPoint{Result, enterCallee(Call, Bodies.front())})
                : AccessPath{Call};
}

AccessPath ValueResolver::resolveAccessPath(ProgramPoint Expression) {
  QueryBudget Budget(*this, Expression);
  if (Budget.isExhausted())
    return {Expression};
  switch (Expression->Kind) {
  case NodeKind::Variable:
    return resolveVariable(Expression);
  case NodeKind::Parameter: {
    ProgramPoint Argument = Expression.Context->getArgumentFor(Expression);
    return Argument && !isReassigned(Expression) ? resolveAccessPath(Argument)
                                                 : AccessPath{Expression};
  }
  case NodeKind::VarDecl:
    return resolveLocal(Expression);
  case NodeKind::This: {
    const CallContext *Method = Expression.Context;
    while (Method->ClosureContext)
      Method = Method->ClosureContext;
    return Method->Receiver ? resolveAccessPath(*Method->Receiver) : AccessPath{Expression};
  }
  case NodeKind::Field:
    // The object that a coroutine returns stands for the handle in it.
    if (Expression->has(NodeFlag::Callable) &&
        Linked.getSymbol(Expression).has(SymbolFlag::CoroutineHandle))
      return resolveAccessPath(Expression.getBase());
    return resolveAccessPath(Expression.getBase()).append(Expression->getSymbolId());
  case NodeKind::Element:
    return resolveAccessPath(Expression.getBase()).append(AnyElement);
  case NodeKind::Assign:
    return Expression->Operation == Opcode::None ? resolveAccessPath(Expression.getLHS())
                                                 : AccessPath{Expression};
  case NodeKind::Operator:
    // The last stage of a pipeline stands for the whole.
    return isBinaryOperator(Expression, '|') &&
                   Linked.hasRole(Expression->getRHS(), Role::Continuation)
               ? AccessPath{Expression.getRHS()}
               : AccessPath{Expression};
  case NodeKind::Aggregate:
    return getCreationTarget(Expression);
  case NodeKind::Call:
    return resolveCallResult(Expression);
  default:
    return {Expression};
  }
}

const Symbol &ValueResolver::getSymbol(const AccessPath &Path) const {
  for (SymbolId Step : llvm::reverse(Path.Steps))
    if (Step != AnyElement)
      return Linked.getSymbol(Step);
  return Linked.getSymbol(Path.Root);
}

SymbolId ValueResolver::getClass(const AccessPath &Path) const {
  if (Path.is(NodeKind::This) || Path.is(NodeKind::Aggregate) || Path.is(NodeKind::Await))
    return Path.Root->getSymbolId();
  if (Path.Steps.empty() && isConstructorCall(Path.Root))
    return getSymbol(Path).ParentClass;
  if (!Path.isElement())
    return getSymbol(Path).Class;
  // An array's symbol already gives the class of its elements.
  SymbolId Container = getClass(Path.dropBack());
  const TypeModel *Model = Linked.getTypeModel(Container);
  bool HasElements =
      Model && (Model->Kind == TypeKind::Container || Model->Kind == TypeKind::Queue);
  return HasElements ? Linked.getSymbol(Container).Class : Container;
}

bool ValueResolver::hasFixedLength(const AccessPath &Container) const {
  const TypeModel *Model = getTypeModel(Container);
  if (!Model)
    return getSymbol(Container).isScalar();
  return Model->Queue == QueueBound::Bounded ||
         Linked.getSymbol(getClass(Container)).has(SymbolFlag::HasSmallDomain);
}

/// Whether it is an object itself, and not a reference to one that has another name.
bool ValueResolver::isObject(const AccessPath &Path) const {
  bool HasValueSemantics = !getSymbol(Path).has(SymbolFlag::HasReferenceSemantics);
  if (!Path.Steps.empty())
    return !Path.isElement() && HasValueSemantics;
  if (Path.is(NodeKind::VarDecl))
    return HasValueSemantics ||
           (Path.Root->getInitializer() && createsObject(Path.Root->getInitializer()));
  return Path.is(NodeKind::Global) ? HasValueSemantics : createsObject(Path.Root);
}

bool ValueResolver::mayAlias(const AccessPath &First, const AccessPath &Second) const {
  if (First.Steps.empty() && Second.Steps.empty() &&
      First.getRootKey().first == Second.getRootKey().first)
    return true;
  if (!First.Steps.empty() && !Second.Steps.empty() && First.Steps.back() == Second.Steps.back())
    return mayAlias(First.dropBack(), Second.dropBack());
  return !isObject(First) || !isObject(Second);
}

} // namespace poolguard
