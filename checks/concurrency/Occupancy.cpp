#include "concurrency/Occupancy.h"
#include "concurrency/Executors.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace poolguard {
namespace {

/// Whether a number is passed by reference to a constructor, as to an object that counts itself.
bool isPassedToScopeGuard(const Program &Linked, const Node *Use) {
  return isConstructorCall(Use->getParent()) &&
         llvm::any_of(Linked.getReceivingParameters(Use), [&](const Node *Parameter) {
           return Parameter && !Linked.getSymbol(Parameter).has(SymbolFlag::Const) &&
                  (Use->has(NodeFlag::ByReference) ||
                   Linked.getSymbol(Parameter).has(SymbolFlag::Reference));
         });
}

/// Whether a library's unmodelled method has the signature of a test-and-set.
bool mayTestAndSet(const Program &Linked, const Node *Call) {
  const Symbol &Method = Linked.getSymbol(Call);
  return !Linked.getModel(Call) && Method.has(SymbolFlag::Boolean) &&
         !Method.has(SymbolFlag::Const) && getWrittenArguments(Call).empty();
}

} // namespace

/// Whether a helper makes \p Call for each step of its own work. A loop that waits for capacity
/// tests for it in an exit condition.
static bool isInWorkLoop(const Node *Call) {
  const Node *Loop = getEnclosingLoop(Call);
  if (!Loop)
    return false;
  const Node *User = Call->getParent();
  const Node *Result = User->is(NodeKind::Assign) ? User->getLHS() : User;
  Result = Result->is(NodeKind::Variable) ? Result->getDeclaration() : Result;
  return llvm::none_of(getExitConditions(Loop), [&](const Node *Condition) {
    return Condition->contains(Call) || referencesVariable(Condition, Result);
  });
}

bool QueueOccupancy::mayAffectAdmission(ProgramPoint Call) const {
  if (Call.Context != Site.Context && !Linked.getModel(Call) && isInWorkLoop(Call) &&
      getSiteIn(Site.Context, Call) != Site)
    return false;
  if (!Call->is(NodeKind::Call))
    return Call->is(NodeKind::IndirectCall) &&
           Values.resolveAccessPath(Call.getCallee()).is(NodeKind::Lambda);
  auto IsShared = [&](const Node &Operand) { return isSharedWithSite(Call.withNode(&Operand)); };
  return !Linked.isPolymorphicCall(Call) && (!Call->getReceiver() || Linked.getModel(Call) ||
                                             llvm::any_of(Call->children(), IsShared));
}

bool QueueOccupancy::isSharedWithSite(ProgramPoint Operand) const {
  if (Operand->is(NodeKind::Integer) || Operand->has(NodeFlag::String))
    return false;
  AccessPath Storage = Values.resolveAccessPath(Operand);
  if (Storage.isRootedAtThisOrGlobal() || (Target && Target->hasPrefix(Storage)) ||
      Operand->has(NodeFlag::Future))
    return true;
  // A guard object keeps a pointer to what its constructor was passed.
  bool IsGuardMember = !Storage.Steps.empty() && getSiteIn(Site.Context, Storage.Root) &&
                       Values.getSymbol(Storage).has(SymbolFlag::HasReferenceSemantics) &&
                       Linked.getEnclosingSymbol(Operand).has(SymbolFlag::Constructor);
  if (IsGuardMember && llvm::any_of(Values.getPointsToSet(Storage),
                                    std::mem_fn(&AccessPath::isRootedAtThisOrGlobal)))
    return true;
  // A local of the caller, such as a semaphore, that the task is passed too.
  return !(Loop && Loop->contains(Storage.Root)) &&
         (referencesVariable(Site, Storage.Root) || referencesSameVariable(Site, Operand));
}

bool QueueOccupancy::isTarget(const AccessPath &Storage) const {
  auto IsSame = [&](const AccessPath &Object) {
    return Values.isSameField(Object, *Target) && !haveDistinctOwners(Values, Object, *Target);
  };
  // A member that is held by value is the same member whichever object it is in.
  bool IsOtherMember = Target && !Storage.Steps.empty() && !Storage.isElement() &&
                       Storage.getLastField() != Target->getLastField() &&
                       !Values.getSymbol(Storage).has(SymbolFlag::HasReferenceSemantics);
  return Target && !IsOtherMember &&
         (IsSame(Storage) || llvm::any_of(Values.getPointsToSet(Storage), IsSame));
}

bool QueueOccupancy::isTargetContainer(ProgramPoint Operand) const {
  if (!Target || Linked.getSymbol(Operand).isScalar())
    return false;
  AccessPath Storage = Values.resolveAccessPath(Operand);
  return Values.hasTypeKind(Storage, TypeKind::Container) && isTarget(Storage);
}

/// Whether one of \p Writes can run in the same iteration as the site, on the same thread.
bool QueueOccupancy::runsWithSite(llvm::ArrayRef<const Node *> Writes) const {
  auto IsOnSitePath = [&](const Node *Code) {
    return Code == Site || Flow.precedesInIteration(Code, Site) ||
           Flow.precedesInIteration(Site, Code);
  };
  if (llvm::any_of(Writes, IsOnSitePath))
    return true;
  FunctionSet Writers = Analyses.Calls.getFunctionsReachingDirectly(Writes);
  if (!Writers.contains(Analyses.Calls.getNode(Site.Context->Body)->Index))
    return false;
  CalleeFilter Filter(Writers);
  return traverseCallees(Analyses, Site.Context->getEntry(), Filter, [&](ProgramPoint Point) {
    if (Point->getFunctionBody() != Site.Context->Body && llvm::is_contained(Writes, Point))
      return TraversalAction::Stop;
    if (!isCall(Point) || Point == Site)
      return TraversalAction::Enter;
    return enterIf(Filter.acceptsCall(Analyses, Point) &&
                   (Point.Context != Site.Context || IsOnSitePath(Point)) &&
                   mayAffectAdmission(Point));
  });
}

/// Whether one of \p Candidates that \p IsWrite does. The result is cached under \p Key.
bool QueueOccupancy::isWrittenWithSite(WriteKey Key, llvm::ArrayRef<const Node *> Candidates,
                                       llvm::function_ref<bool(const Node *)> IsWrite) const {
  auto [Entry, IsNew] = WrittenWithSite.try_emplace(Key);
  if (IsNew)
    Entry->second = runsWithSite(llvm::filter_to_vector(Candidates, IsWrite));
  return Entry->second;
}

bool QueueOccupancy::isFilledWithSite(const AccessPath &Container) const {
  if (Target &&
      (Values.holdsThreads(Container) || Container.getLastField() == Target->getLastField()))
    return false;
  // Another pool's queue drains at its own rate.
  if (llvm::any_of(Model.getQueues(), [&](const Queue &Other) {
        return Other.Worker && Other.holdsTasks() && Values.isSameField(Other.Container, Container);
      }))
    return false;
  bool IsLocal = getSiteIn(Container.Root.Context, Site) && !Container.isRootedAtThisOrGlobal();
  if (IsLocal && Container.isRootedAtLocal() && (!Loop || Loop->contains(Container.Root)))
    return false;
  auto AddsElement = [&](const Node *Store) {
    bool ChangesSize = Store->is(NodeKind::Call) || (Values.getTypeModel(Container) &&
                                                     Values.getTypeModel(Container)->UniqueKeys);
    return ChangesSize && (!IsLocal || !Loop || Loop->contains(Store) ||
                           Store->getFunctionBody() != Site->getFunctionBody());
  };
  uint64_t Field = Container.getLastField();
  return isWrittenWithSite({Field, WriteKind::Insertion}, Values.getElementStores(Field),
                           AddsElement);
}

bool QueueOccupancy::isCreatedForEachItem(const AccessPath &Storage) const {
  auto IsPointer = [&](SymbolId Step) {
    return Linked.getSymbol(Step).has(SymbolFlag::HasReferenceSemantics);
  };
  if (!(Storage.isRootedAtLocal() || isConstructorCall(Storage.Root)) || Storage.Steps.empty() ||
      llvm::any_of(llvm::drop_end(Storage.Steps), IsPointer))
    return false;
  ProgramPoint Creation = getSiteIn(Site.Context, Storage.Root);
  return Creation && (!Loop || Loop->contains(Creation));
}

bool QueueOccupancy::isInFlightSize(ProgramPoint Query) const {
  if (!Linked.hasRole(Query, Role::Size))
    return false;
  // Each task may hold a copy of a shared pointer.
  const TypeModel *Class =
      Linked.getModels().type(llvm::StringRef(Linked.getSymbol(Query).Name).rsplit("::").first);
  if (Class && Class->Kind == TypeKind::Holder)
    return true;
  AccessPath Container = Values.resolveSubject(Query);
  return isTarget(Container) ||
         llvm::any_of(Values.getPointsToSet(Container),
                      [&](const AccessPath &Object) { return isFilledWithSite(Object); });
}

bool QueueOccupancy::readsQueuedItem(ProgramPoint Read) const {
  if (!Read->is(NodeKind::Element) || !isTargetContainer(Read.getBase()))
    return false;
  const Node *Own = getEnclosingLoop(Read), *User = Read->getParent();
  const Node *Next = User->is(NodeKind::VarDecl) ? User->getNextSibling() : nullptr;
  bool StartsIteration = Next && Next->is(NodeKind::Loop) && !Next->contains(Site) &&
                         referencesVariable(Next->getStep(), User);
  return (Own && Own != Loop) || StartsIteration || isBinaryOperator(User, '-') ||
         (getArgumentIndex(Read) && Linked.callsLibrary(User));
}

/// A local counts work if a task steps it too, or if it also decreases. Otherwise it is an index.
bool QueueOccupancy::isLocalInFlightCounter(const AccessPath &Counter) const {
  bool Increases = false, Decreases = false;
  for (const Node *Use : Values.getUses(Counter.Root)) {
    if (const Node *Write = Use->getParent(); isAssigned(Use)) {
      Increases |= Write->Operation == Opcode::Add;
      Decreases |=
          Write->getFunctionBody() != Counter.Root->getFunctionBody() ||
          (Write->Operation != Opcode::Add &&
           (Write->getFunctionBody() != Site->getFunctionBody() || Flow.mayPrecede(Site, Write)));
    }
  }
  return Increases && Decreases && !(Loop && Loop->contains(Counter.Root)) &&
         (Counter.is(NodeKind::Parameter) || Counter.Root.Context == Site.Context);
}

bool QueueOccupancy::isInFlightCounter(ProgramPoint Read) const {
  if (!isNamedStorage(Read) || !Linked.getSymbol(Read).has(SymbolFlag::Number))
    return false;
  AccessPath Counter = Values.resolveAccessPath(Read);
  if (Counter.is(NodeKind::VarDecl) || Counter.is(NodeKind::Parameter))
    return isLocalInFlightCounter(Counter);
  // The members of a user-defined container describe its own size.
  if (Target && !Counter.Steps.empty() && !Counter.isElement() && isTarget(Counter.dropBack()) &&
      Values.hasTypeKind(Counter.dropBack(), TypeKind::Queue))
    return true;
  auto IsStep = [&](const Node *Write) {
    // A library function that is passed its address is an atomic built-in.
    if (!Write->is(NodeKind::Assign))
      return Write->has(NodeFlag::ByReference) && Linked.callsLibrary(Write->getParent());
    if (Write->Operation != Opcode::None)
      return Write->Operation == Opcode::Add || Write->Operation == Opcode::Subtract;
    return anyEvaluatedNode(Write->getRHS(), [&](const Node *Operand) {
      return (Operand->is(Read->Kind) && Operand->Data == Read->Data) ||
             (Linked.hasRole(Operand, Role::Size) &&
              isTarget(Values.resolveSubject(Values.getRootContext(Operand))));
    });
  };
  uint64_t Field = Counter.getLastField();
  return !isCreatedForEachItem(Counter) &&
         (isWrittenWithSite({Field, WriteKind::Step}, Values.getStores(Field), IsStep) ||
          isWrittenWithSite({Field, WriteKind::ScopeGuard}, Linked.getUses(Field),
                            [&](const Node *Use) { return isPassedToScopeGuard(Linked, Use); }));
}

bool QueueOccupancy::isUpdatedWithSite(const Node *Use) const {
  auto IsUpdate = [&](const Node *Other) {
    const Node *User = Other->getParent();
    bool IsMutated =
        User->is(NodeKind::Assign) || Linked.hasRole(User, Role::Watch) ||
        (Linked.callsOpaqueMethod(User) && !Linked.getSymbol(User).has(SymbolFlag::Const));
    return Other != Use && Other->isFirstChild() && IsMutated;
  };
  if (!Use->isOneOf(NodeKind::Field, NodeKind::Global))
    return false;
  auto Updates = llvm::filter_to_vector(Linked.getUses(Use->getSymbolId()), IsUpdate);
  auto IsInSiteFunction = [&](const Node *Update) { return Update->getRoot() == Site->getRoot(); };
  return llvm::any_of(Updates, IsInSiteFunction) || runsWithSite(Updates);
}

bool QueueOccupancy::isTestAndSetGuard(ProgramPoint Test) const {
  if (Loop && !Loop->contains(getSiteIn(Site.Context, Test)))
    return false;
  bool IsLookup = Linked.hasRole(Test, Role::Find) ||
                  (Linked.hasRole(Test, Role::Push) && !Linked.getValue(Test));
  if (IsLookup) {
    AccessPath Container = Values.resolveSubject(Test);
    return (Container.isRootedAtThisOrGlobal() && isFilledWithSite(Container)) ||
           isTarget(Container) || (Container.isElement() && isTarget(Container.dropBack()));
  }
  // The previous task's future is such a flag, and so may be a library's set or counter.
  if (Linked.hasRole(Test, Role::Poll) || Linked.callsOpaqueMethod(Test))
    return Values.resolveSubject(Test).isRootedAtThisOrGlobal() &&
           (isUpdatedWithSite(Linked.getSubject(Test)) || mayTestAndSet(Linked, Test));
  bool IsExchange = Test->is(NodeKind::Assign, Opcode::None) && !isDiscarded(Test) &&
                    Test->getRHS()->is(NodeKind::Integer);
  if (IsExchange)
    return !Test->getLHS()->is(NodeKind::Variable) &&
           !isCreatedForEachItem(Values.resolveAccessPath(Test.getLHS()));
  const Symbol &Flag = Linked.getSymbol(Test);
  return Test->isOneOf(NodeKind::Field, NodeKind::Global) && !isAssigned(Test) &&
         (Flag.has(SymbolFlag::Boolean) || Flag.has(SymbolFlag::Enumeration)) &&
         !isCreatedForEachItem(Values.resolveAccessPath(Test)) &&
         isWrittenWithSite(
             {Flag.Id, WriteKind::Assignment}, Values.getStores(Flag.Id), [](const Node *Store) {
               return !Store->has(NodeFlag::Initializes) && !Store->is(NodeKind::FieldInit);
             });
}

} // namespace poolguard
