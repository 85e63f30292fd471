// What variables, members and elements may hold.

#include "analysis/values/ValueResolver.h"

using llvm::ArrayRef;
using llvm::SmallVector;

namespace poolguard {
namespace {

void insertUnique(AccessPaths &Set, const AccessPath &Element) {
  if (!llvm::is_contained(Set, Element))
    Set.push_back(Element);
}

bool isCreation(const AccessPath &Path) { return Path.Steps.empty() && createsObject(Path.Root); }

} // namespace

ValueResolver::ValueResolver(const Program &Linked, ControlFlow &Flow, Statistics &Stats)
    : Linked(Linked), Flow(Flow), Stats(Stats) {
  indexStores();
}

void ValueResolver::indexStores() {
  for (const std::unique_ptr<Function> &Definition : Linked.functions()) {
    for (const Node &Use : Definition->Nodes) {
      bool IsPassedByAddress =
          Use.isOneOf(NodeKind::Field, NodeKind::Global) &&
          (Use.has(NodeFlag::IsMutableArgument) ||
           (Use.has(NodeFlag::ByReference) && Linked.getSymbol(&Use).has(SymbolFlag::Number)));
      if (Use.is(NodeKind::FieldInit) || IsPassedByAddress)
        Stores[Use.getSymbolId()].push_back(&Use);
    }
  }
  for (const Node *Assign : Linked.getNodes(NodeKind::Assign)) {
    const Node *Target = Assign->getLHS();
    if (Target->isOneOf(NodeKind::Field, NodeKind::Global)) {
      Stores[Target->getSymbolId()].push_back(Assign);
    } else if (!Target->is(NodeKind::Variable) ||
               Linked.getSymbol(Target).has(SymbolFlag::Reference)) {
      AccessPath Storage = resolveAccessPath(getRootContext(Target));
      if (!Storage.Steps.empty() || Storage.is(NodeKind::Global))
        (Storage.isElement() ? ElementStores : Stores)[Storage.getLastField()].push_back(Assign);
    }
  }
  for (const Node *Push : Linked.getCalls(Role::Push))
    ElementStores[resolveSubject(getRootContext(Push)).getLastField()].push_back(Push);
}

/// The context in which \p Construction runs the constructor \p Body, perhaps as that of a base.
const CallContext *ValueResolver::findConstructorContext(ProgramPoint Construction,
                                                         const Node *Body) {
  if (!Construction->is(NodeKind::Call))
    return nullptr;
  for (const Node *Constructor : Linked.getCallees(Construction)) {
    const CallContext *Callee = enterCallee(Construction, Constructor);
    if (Constructor == Body)
      return Callee;
    if (Construction->getReceiver() && isOnCallStack(Constructor, Construction))
      continue;
    for (const Node *Call : Constructor->getEvaluatedNodes())
      if (isConstructorCall(Call) && Call->getReceiver())
        if (const CallContext *Base = findConstructorContext({Call, Callee}, Body))
          return Base;
  }
  return nullptr;
}

AccessPath ValueResolver::getStoreTarget(const Node *Store) {
  if (auto Entry = StoreTargets.find(Store); Entry != StoreTargets.end())
    return Entry->second;
  AccessPath Target = Store->is(NodeKind::Call)
                          ? resolveSubject(getRootContext(Store)).append(AnyElement)
                          : resolveAccessPath(getRootContext(
                                Store->is(NodeKind::Assign) ? Store->getLHS() : Store));
  if (RemainingSteps >= 0)
    StoreTargets[Store] = Target;
  return Target;
}

/// Adds what \p Store writes, if it can write \p Storage in an object from one of \p Creations.
void ValueResolver::addStoredValues(const AccessPath &Storage, const Node *Store,
                                    ArrayRef<ProgramPoint> Creations, AccessPaths &Results) {
  if (Store->is(NodeKind::FieldInit)) {
    if (Creations.empty())
      Results.push_back({getRootContext(Store->getOperand(), /*HasUnknownCaller=*/true)});
    for (ProgramPoint Creation : Creations)
      if (Creation == Store->getParent())
        Results.push_back({Creation.withNode(Store->getOperand())});
    return;
  }
  // A compound Assign, or the Body of a use by address, stands for an unknown value.
  bool IsPush = Store->is(NodeKind::Call), IsAssign = Store->is(NodeKind::Assign);
  const Node *Value = IsPush                                      ? Linked.getValue(Store)
                      : Store->is(NodeKind::Assign, Opcode::None) ? Store->getRHS()
                      : IsAssign                                  ? Store
                                                                  : Store->getFunctionBody();
  AccessPath Target = getStoreTarget(Store);
  if (!Value || !mayAlias(Target, Storage))
    return;

  const Node *Method = Store->getRoot();
  const CallContext *Related = Storage.isRootedAtThisOrGlobal() ? nullptr : Storage.Root.Context;
  if (Target.Root->is(NodeKind::This) &&
      ArrayRef(Storage.Steps).take_back(Target.Steps.size()) == ArrayRef(Target.Steps)) {
    if (Linked.getSymbol(Method).has(SymbolFlag::Constructor) && Target.Steps.size() == 1 &&
        !Creations.empty()) {
      for (ProgramPoint Creation : Creations)
        if (const CallContext *Constructor = findConstructorContext(Creation, Method))
          Results.push_back({{Value, findRelatedContext(Store->getFunctionBody(), Constructor)}});
      return;
    }
    AccessPath Receiver = Storage.dropBack(Target.Steps.size());
    Related = Receiver.is(NodeKind::This)
                  ? nullptr
                  : internContext({Method, {}, nullptr, Receiver, {}, true});
  }
  const CallContext *Context = findRelatedContext(Store->getFunctionBody(), Related);
  Results.push_back(
      {Context ? ProgramPoint{Value, Context} : getRootContext(Value, /*HasUnknownCaller=*/true)});
}

AccessPaths ValueResolver::getContents(const AccessPath &Storage) {
  QueryBudget Budget(*this, Storage.Root);
  if (Budget.isExhausted() || (Storage.Steps.size() > MaxAccessPathLength &&
                               Stats.recordUnknown(UnknownReason::AccessPathLength, QuerySite)))
    return {};
  if (Storage.is(NodeKind::VarDecl))
    return getDefinitions(Storage.Root);
  if (Storage.Steps.empty() && !Storage.is(NodeKind::Global))
    return {};

  AccessPaths Results;
  SmallVector<ProgramPoint, 1> Creations;
  if (!Storage.Steps.empty()) {
    AccessPath Owner = Storage.dropBack();
    for (const AccessPath &Source : isCreation(Owner) ? AccessPaths{Owner} : getContents(Owner)) {
      if (isCreation(Source))
        Creations.push_back(Source.Root);
      else if (!Source.is(NodeKind::Integer))
        Results.push_back(Source.append(Storage.Steps.back())); // The owner is a copy of Source.
    }
  }
  for (ProgramPoint List : Creations)
    if (Storage.isElement() && List->is(NodeKind::Aggregate))
      for (const Node &Element : List->children())
        if (!Element.is(NodeKind::FieldInit))
          Results.push_back({List.withNode(&Element)});

  ArrayRef<const Node *> Writes = Storage.isElement() ? getElementStores(Storage.getLastField())
                                                      : getStores(Storage.getLastField());
  if (Writes.size() > MaxPointsToSetSize) {
    Stats.recordUnknown(UnknownReason::PointsToSetSize, QuerySite);
    return {};
  }
  // A member's default initializer applies only where the object's creation does not set it.
  auto IsDefault = [&](const Node *Store) {
    return !Storage.Steps.empty() && Store->has(NodeFlag::Initializes) &&
           Linked.getEnclosingSymbol(Store).has(SymbolFlag::Initializer);
  };
  bool IsInitialized = false;
  for (const Node *Store : llvm::make_filter_range(Writes, std::not_fn(IsDefault))) {
    if (Budget.isExhausted())
      return {};
    size_t PreviousCount = Results.size();
    addStoredValues(Storage, Store, Creations, Results);
    IsInitialized |= Results.size() > PreviousCount && Creations.size() == 1 &&
                     (Store->is(NodeKind::FieldInit) || Store->has(NodeFlag::Initializes));
  }
  if (!IsInitialized)
    for (const Node *Store : llvm::make_filter_range(Writes, IsDefault))
      addStoredValues(Storage, Store, Creations, Results);
  return Results;
}

AccessPaths ValueResolver::getPassedValues(ProgramPoint Parameter) {
  QueryBudget Budget(*this, Parameter);
  const CallContext &Own = *Parameter.Context;
  ArrayRef<const Node *> Sites = getCallSites(Own.Body);
  AccessPaths Arguments;
  if (isReassigned(Parameter) || (Sites.size() > MaxPointsToSetSize &&
                                  Stats.recordUnknown(UnknownReason::PointsToSetSize, QuerySite)))
    return Arguments;
  for (const Node *Site : Sites) {
    if (Budget.isExhausted())
      return {};
    const CallContext *Callee =
        getCalleeContext(getRootContext(Site, /*HasUnknownCaller=*/true), Own.Body);
    ProgramPoint Argument = Callee ? Callee->getArgumentFor(Parameter) : ProgramPoint();
    if (Argument &&
        (!Own.Receiver || !Callee->Receiver ||
         mayAlias(resolveAccessPath(*Callee->Receiver), resolveAccessPath(*Own.Receiver))))
      Arguments.push_back({Argument});
  }
  return Arguments;
}

/// What a root that is not itself an object may stand for.
AccessPaths ValueResolver::getRootAlternatives(const AccessPath &Path) {
  ProgramPoint Root = Path.Root;
  if (Root->isOneOf(NodeKind::VarDecl, NodeKind::Global))
    return getSymbol(Path).has(SymbolFlag::HasReferenceSemantics) ? getContents(Path)
                                                                  : AccessPaths();
  if (Root->is(NodeKind::Parameter))
    return Root.Context->HasUnknownCaller ? getPassedValues(Root) : AccessPaths();
  if (Root->is(NodeKind::If))
    return {{Root.withNode(Root->getThen())}, {Root.withNode(Root->getElse())}};
  // What a coroutine returns is the value of the Await, and not that of its call.
  bool IsAwait = Root->is(NodeKind::Await) && Root->getOperand()->has(NodeFlag::Awaitable);
  if (IsAwait)
    Root = resolveAccessPath(Root.getOperand()).Root;
  if (!isCall(Root) || isConstructorCall(Root) || Linked.getModel(Root))
    return {};
  CallTargets Callees = resolveCallTargets(Root);
  bool IsRecursive = llvm::any_of(Callees.Contexts, [&](const CallContext *Callee) {
    return isRepeatedRecursion(Callee->Body, Root);
  });
  AccessPaths Results;
  if (Callees.Unresolved.empty() && Callees.Contexts.size() <= MaxContextsPerFunction &&
      !IsRecursive && llvm::all_of(Callees.Contexts, [&](const CallContext *Callee) {
        return Callee->Body->has(NodeFlag::Coroutine) == IsAwait;
      }))
    for (const CallContext *Callee : Callees.Contexts)
      for (const Node *Result : getReturnedValues(Callee->Body))
        Results.push_back({{Result, Callee}});
  return Results;
}

AccessPaths ValueResolver::getPointsToSet(const AccessPath &Start) {
  QueryBudget Budget(*this, Start.Root);
  AccessPath Path = resolveAccessPath(Start);
  if (Budget.isExhausted() || (Path.Steps.size() > MaxAccessPathLength &&
                               Stats.recordUnknown(UnknownReason::AccessPathLength, QuerySite)))
    return {Path};
  // Every unknown `this` has one key, so a cached result could have another class.
  if (Path.is(NodeKind::This))
    return {Path};
  HashInput Input;
  appendToHashInput(Input, Path);
  // A query that depends on itself sees the path unread.
  Digest Key = computeDigest(Input);
  if (auto [Entry, IsNew] = PointsToSets.try_emplace(Key, AccessPaths{Path}); !IsNew)
    return Entry->second;

  AccessPaths Results;
  auto AddContents = [&](const AccessPath &Storage, const AccessPaths &Contents) {
    bool KeepsIntegers = getSymbol(Storage).isScalar() || Storage.is(NodeKind::If);
    bool HasValue = false;
    for (const AccessPath &Content : Contents) {
      for (const AccessPath &Object : getPointsToSet(Content)) {
        // Null is no object.
        if (KeepsIntegers || !Object.is(NodeKind::Integer)) {
          insertUnique(Results, Object);
          HasValue = true;
        }
      }
    }
    if (!HasValue)
      insertUnique(Results, Storage);
  };
  if (Path.Steps.empty()) {
    AddContents(Path, getRootAlternatives(Path));
  } else {
    for (const AccessPath &Owner : getPointsToSet(Path.dropBack())) {
      AccessPath Member = Owner.append(Path.Steps.back());
      bool IsRead =
          !isObject(Member) && !(UnresolvableFields.contains(Member.getLastField()) &&
                                 Stats.recordUnknown(UnknownReason::PointsToSteps, QuerySite));
      int StepsBefore = RemainingSteps;
      size_t UnresolvableCount = UnresolvableFields.size();
      AddContents(Member, IsRead ? getContents(Member) : AccessPaths());
      // The innermost such field is the cause.
      if (RemainingSteps < 0 && StepsBefore > static_cast<int>(MaxPointsToSteps / 2) &&
          UnresolvableFields.size() == UnresolvableCount)
        UnresolvableFields.insert(Member.getLastField());
    }
  }
  // An incomplete result is not cached, since a later query may have more steps to spend.
  if (RemainingSteps < 0)
    PointsToSets.erase(Key);
  else if (Results.size() <= MaxPointsToSetSize)
    return PointsToSets[Key] = std::move(Results);
  else
    Stats.recordUnknown(UnknownReason::PointsToSetSize, QuerySite);
  return {Path};
}

AccessPaths ValueResolver::getPointsToSetFromAnyCaller(const AccessPath &Start) {
  AccessPaths Results;
  for (const AccessPath &Object : getPointsToSet(Start)) {
    AccessPaths Arguments =
        Object.Root->is(NodeKind::Parameter) ? getPassedValues(Object.Root) : AccessPaths();
    for (const AccessPath &Argument : Arguments)
      for (const AccessPath &Passed : getPointsToSet(Argument.append(Object.Steps)))
        insertUnique(Results, Passed);
    if (Arguments.empty())
      insertUnique(Results, Object);
  }
  return Results;
}

SmallVector<ProgramPoint, 1> ValueResolver::getConstructions(const AccessPath &Object) {
  SmallVector<ProgramPoint, 1> Constructions;
  for (const AccessPath &Source : isCreation(Object) ? AccessPaths{Object} : getContents(Object))
    if (isCreation(Source))
      Constructions.push_back(Source.Root);
  return Constructions;
}

ProgramPoint ValueResolver::getContextOnObject(const Node *Code, const AccessPath &Receiver) {
  const CallContext *Method = nullptr;
  if (auto Constructions = getConstructions(Receiver); Constructions.size() == 1)
    Method = findConstructorContext(Constructions.front(), Code->getRoot());
  if (!Method)
    Method = internContext({Code->getRoot(), {}, nullptr, Receiver, {}, true});
  return {Code, findRelatedContext(Code->getFunctionBody(), Method)};
}

} // namespace poolguard
