#include "concurrency/ConsumerEffects.h"
#include "concurrency/Tasks.h"
#include "concurrency/Waits.h"

namespace poolguard {
namespace {

/// The container that an operation takes elements from, one at a time or all at once.
const Node *getDequeuedContainer(const Program &Linked, const Node *Operation) {
  if (Linked.hasAnyRole(Operation, {Role::Pop, Role::Clear}))
    return Linked.getSubject(Operation);
  return Linked.movesContainer(Operation) ? Operation : nullptr;
}

bool isIdleWait(const Program &Linked, const Node *Call) {
  // The only statement of a loop that runs while a container is empty is a wait, even if external.
  const Node *Loop =
      Call->getReceiver() && isDiscarded(Call) ? Call->getParent()->getParent() : nullptr;
  if (Loop && Loop->is(NodeKind::Loop) && Linked.isExternalCall(Call))
    return Call->getParent()->SubtreeSize == Call->SubtreeSize + 1 &&
           anyEvaluatedNode(Loop->getCondition(), [&](const Node *Query) {
             return Linked.hasRole(Query, Role::Empty) && !isNegation(Query->getParent());
           });
  return waitsForWork(Linked, Call);
}

bool isDynamicCall(const Program &Linked, const Node *Call) {
  return Call->has(NodeFlag::Virtual) || runsCallable(Linked, Call);
}

/// Whether an operation runs a method of an object that a callee of \p Consumer has created for its
/// own work, or destroys an object. A queue that other threads fill is not reached that way.
bool actsOnWorkingObject(ValueResolver &Values, ProgramPoint Operation, ProgramPoint Consumer) {
  if (Operation.Context == Consumer.Context || !Operation->getReceiver())
    return Operation->is(NodeKind::Delete);
  ProgramPoint Root = Values.resolveAccessPath(Operation.getReceiver()).Root;
  return (Root->is(NodeKind::VarDecl) || isConstructorCall(Root)) &&
         Root.Context != Consumer.Context && getSiteIn(Consumer.Context, Root);
}

} // namespace

ConsumerEffects::ConsumerEffects(ConcurrencyModel &Model, ProgramPoint Consumer)
    : ConcurrencyClient(Model), Consumer(Consumer) {
  EffectSet Relevant = getDequeueEffects() | getWaitEffects() | EffectSet{Role::Empty, Role::Size};
  traverseCallees(Analyses, Consumer, Relevant, [&](ProgramPoint Operation) {
    if (isIdleWait(Linked, Operation))
      Waits.push_back(Operation);
    if (getDequeuedContainer(Linked, Operation))
      Dequeues.push_back(Operation);
    if (Linked.hasAnyRole(Operation, {Role::Empty, Role::Size}))
      SizeQueries.emplace_back(Operation, Values.resolveSubject(Operation));
    JoinsThreads |= Linked.hasRole(Operation, Role::Join) &&
                    !Linked.getSubject(Operation)->has(NodeFlag::Pool) &&
                    getEnclosingLoop(getSiteIn(Consumer.Context, Operation)) != Consumer;
    StartsThreads |= Linked.hasRole(Operation, Role::Thread);
    if (!isDynamicCall(Linked, Operation))
      return enterIf(!actsOnWorkingObject(Values, Operation, Consumer));
    // A lambda of the consumer's own is part of it. Any other target is a task, or may be.
    bool IsIndirect = Operation->is(NodeKind::IndirectCall);
    AccessPath Callee = Values.resolveAccessPath(Operation.getFirstOperand());
    bool IsOwnLambda =
        IsIndirect && Callee.is(NodeKind::Lambda) && getSiteIn(Consumer.Context, Callee.Root);
    CallsCallable |= IsIndirect && !IsOwnLambda;
    return enterIf(IsOwnLambda);
  });
}

AccessPath ConsumerEffects::getContainer(ProgramPoint Dequeue) const {
  return Values.resolveAccessPath(Dequeue.withNode(getDequeuedContainer(Linked, Dequeue)));
}

/// If \p Operand is taken from \p Container, the members that lead from the element to it.
std::optional<ConsumerEffects::FieldPath>
ConsumerEffects::getPathFromElement(ProgramPoint Operand, const AccessPath &Container) const {
  AccessPath Element = Container.append(AnyElement);
  AccessPaths Worklist{Values.resolveAccessPath(Operand)};
  for (size_t Index = 0; Index < std::min<size_t>(Worklist.size(), MaxSliceSize); ++Index) {
    AccessPath Path = Worklist[Index];
    if (Path.hasPrefix(Element))
      return FieldPath(llvm::drop_begin(Path.Steps, Element.Steps.size()));
    AccessPaths Sources;
    if (Path.isRootedAtLocal())
      Sources = Values.getDefinitions(Path.Root);
    else if (Path.Root->is(NodeKind::Call) && !Linked.isPolymorphicCall(Path.Root))
      for (const CallContext *Callee : Values.resolveCallTargets(Path.Root).Contexts)
        for (const Node *Result : getReturnedValues(Callee->Body))
          if (!isOnCallStack(Callee->Body, Path.Root))
            Sources.push_back({{Result, Callee}});
    for (const AccessPath &Source : Sources)
      if (AccessPath Next = Values.resolveAccessPath(Source.append(Path.Steps));
          Next.Steps.size() <= MaxAccessPathLength && !llvm::is_contained(Worklist, Next))
        Worklist.push_back(Next);
  }
  return std::nullopt;
}

/// Whether a dequeue is in a method of an element that the consumer has taken from elsewhere.
bool ConsumerEffects::isOnDequeuedElement(ProgramPoint Dequeue) const {
  for (ProgramPoint Call : llvm::drop_begin(getCallChain(Dequeue)))
    if (Call->getReceiver() && !Call->getReceiver()->is(NodeKind::This) &&
        getSiteIn(Consumer.Context, Call))
      for (ProgramPoint Other : Dequeues)
        if (getPathFromElement(Call.getReceiver(), getContainer(Other)))
          return true;
  return false;
}

bool ConsumerEffects::queriesSize(const AccessPath &Container) const {
  return llvm::is_contained(llvm::make_second_range(SizeQueries), Container);
}

/// Whether a size query is a wait's predicate, or the condition of a branch around a wait.
bool ConsumerEffects::sleepsWhileEmpty(const AccessPath &Container) const {
  auto Guards = [&](ProgramPoint Query, ProgramPoint Wait) {
    if (Query == Wait)
      return true;
    auto ImpliesNonEmpty = [&](BranchCondition Known) {
      return Known.Condition == Query && !Known.Holds && Linked.hasRole(Query, Role::Empty);
    };
    const Node *WaitSite = getSiteIn(Query.Context, Wait);
    for (const Node *Branch = WaitSite; Branch && Branch != Consumer; Branch = Branch->getParent())
      if (Branch->isOneOf(NodeKind::Loop, NodeKind::If) && Branch->getCondition()->contains(Query))
        return llvm::none_of(Flow.getDominatingConditions(WaitSite), ImpliesNonEmpty);
    return false;
  };
  for (const auto &[Query, Queried] : SizeQueries)
    if (Queried == Container)
      for (ProgramPoint Site : getCallChain(Query))
        for (ProgramPoint Wait : Waits)
          if (!isPause(Linked, Wait) && getSiteIn(Consumer.Context, Site) && Guards(Site, Wait))
            return true;
  return false;
}

bool ConsumerEffects::pollsContainer(ProgramPoint Dequeue, const AccessPath &Container) const {
  if (Values.hasTypeKind(Container, TypeKind::Queue))
    return !Waits.empty() ||
           !Consumer->getCondition()->contains(getSiteIn(Consumer.Context, Dequeue));
  // To clear a container, or to erase from its middle, is maintenance.
  bool TakesAll = Dequeue->has(NodeFlag::Moved);
  const Node *Position = TakesAll ? nullptr : Dequeue->getArgument(0);
  bool TakesOne = Linked.hasRole(Dequeue, Role::Pop) &&
                  (!Position || (Position->is(NodeKind::Element) && !Dequeue->getArgument(1)));
  // A semaphore, or a count that is kept beside the tasks, may replace the size query.
  bool IsSignalled = llvm::any_of(Waits, [&](ProgramPoint Wait) {
    return Linked.hasRole(Wait, Role::Acquire) ||
           (Linked.hasAnyRole(Wait, {Role::Idle, Role::Await}) && !Linked.isTimed(Wait) &&
            Values.getSymbol(Container).has(SymbolFlag::HoldsTasks));
  });
  // A container that the loop reaches by way of other objects belongs to the work that it does.
  bool IsOwnContainer =
      llvm::all_of(llvm::drop_begin(getCallChain(Dequeue)), [&](ProgramPoint Call) {
        return !getSiteIn(Consumer.Context, Call) || !Call->getReceiver() ||
               Container.hasPrefix(Values.resolveAccessPath(Call.getReceiver()));
      });
  return !Waits.empty() && IsOwnContainer &&
         (TakesAll || (TakesOne && (queriesSize(Container) || IsSignalled)));
}

ConsumerKind ConsumerEffects::classifyConsumer(ProgramPoint Dequeue) const {
  AccessPath Container = getContainer(Dequeue);
  bool IsBlockingPop = Linked.hasRole(Dequeue, Role::Pop) && isBlockingCall(Linked, Dequeue);
  ConsumerKind Kind = IsBlockingPop || sleepsWhileEmpty(Container) ? ConsumerKind::Sleeps
                      : pollsContainer(Dequeue, Container)         ? ConsumerKind::Polls
                                                                   : ConsumerKind::None;
  return Kind == ConsumerKind::None || Values.holdsThreads(Container) ||
                 isOnDequeuedElement(Dequeue)
             ? ConsumerKind::None
             : Kind;
}

bool ConsumerEffects::waitsUntilDue(ProgramPoint Dequeue) const {
  AccessPath Container = getContainer(Dequeue);
  auto ReadsElement = [&](ProgramPoint Expression) -> bool {
    return findInBackwardSlice(Analyses, Expression, SliceScope::Interprocedural,
                               [&](ProgramPoint Input) {
                                 return Input->is(NodeKind::Element) &&
                                        Values.resolveAccessPath(Input).hasPrefix(Container);
                               });
  };
  auto HasTimeoutFromElement = [&](ProgramPoint Wait) {
    const FunctionModel *Callee = Linked.getModel(Wait);
    if (!Callee)
      return false;
    const Node *Timeout = Callee->CallRole == Role::Sleep
                              ? Wait->getArgument(0)
                              : Linked.getArgument(Wait, Callee->Timeout);
    // A sleep after the dequeue is the work itself.
    bool FollowsDequeue = Flow.precedesInIteration(getSiteIn(Consumer.Context, Dequeue),
                                                   getSiteIn(Consumer.Context, Wait));
    // A wrapper may convert the time to a structure, member by member.
    auto PassesTime = [&](ProgramPoint Call) {
      return getSiteIn(Consumer.Context, Call) &&
             llvm::any_of(Call->arguments(), [&](const Node &Argument) {
               return Linked.getSymbol(&Argument).has(SymbolFlag::Number) &&
                      ReadsElement(Call.withNode(&Argument));
             });
    };
    return Timeout && (Callee->CallRole == Role::Idle || !FollowsDequeue) &&
           (ReadsElement(Wait.withNode(Timeout)) ||
            llvm::any_of(llvm::drop_begin(getCallChain(Wait)), PassesTime));
  };
  return llvm::any_of(Waits, HasTimeoutFromElement) ||
         llvm::any_of(Flow.getControllingConditions(Dequeue), [&](const Node *Condition) {
           return dependsOnCall(Analyses, Dequeue.withNode(Condition), Role::Clock) &&
                  ReadsElement(Dequeue.withNode(Condition));
         });
}

llvm::SmallVector<Queue::Invocation, 1>
ConsumerEffects::findTaskInvocations(ProgramPoint Dequeue) const {
  AccessPath Container = getContainer(Dequeue);
  llvm::SmallVector<Queue::Invocation, 1> Invocations;
  traverseCallees(Analyses, Consumer, CalleeFilter::acceptAll(), [&](ProgramPoint Call) {
    if (!isCall(Call))
      return TraversalAction::Skip;
    if (isDynamicCall(Linked, Call))
      if (std::optional<FieldPath> Steps = getPathFromElement(Call.getFirstOperand(), Container)) {
        // Of an object's virtual methods, the first that is called stands for the task.
        if (Invocations.empty() || Call->is(NodeKind::IndirectCall))
          Invocations.push_back({Call, *Steps});
        return TraversalAction::Skip;
      }
    auto IsElement = [&](const Node &Operand) {
      return getPathFromElement(Call.withNode(&Operand), Container).has_value();
    };
    return enterIf(llvm::is_contained(getCallChain(Dequeue), Call) ||
                   (!Linked.isPolymorphicCall(Call) && llvm::any_of(Call->children(), IsElement)));
  });
  return Invocations;
}

} // namespace poolguard
