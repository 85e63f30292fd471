#include "fixes/PoolSwap.h"
#include "fixes/Reachability.h"
#include "fixes/TaskEffects.h"
#include "fixes/Workers.h"

using llvm::StringRef;

namespace poolguard {
namespace {

/// The method of a pool with the classic interface: a template that takes a function, perhaps its
/// arguments, and nothing else, and returns a future. Null for any other pool.
const Node *classicSubmit(FixContext &Context, const Queue &Drained) {
  StringRef Container = Context.Linked.getSymbol(Context.Values.getClass(Drained.Container)).Name;
  if (Drained.Enqueues.empty() || !Drained.getOnlyInvocation() ||
      !Drained.getOnlyInvocation()->is(NodeKind::IndirectCall) ||
      Drained.getOnlyInvocation()->getArgument(0) ||
      !llvm::is_contained<StringRef>({"std::queue", "std::deque", "std::list"}, Container))
    return nullptr;
  const Node *Method = Drained.Enqueues.front()->getRoot();
  const Token *Name = Context.at(Method);
  Span Parameters{Name + 1, Name[1].partner()};
  size_t Commas = llvm::count_if(Parameters.tokens(), [](const Token &T) { return T.is(","); });
  bool ReturnsFuture = anyEvaluatedNode(Method, [&](const Node *N) {
    return Context.Linked.hasRole(N, Role::GetFuture) &&
           Context.Linked.getSymbol(N).Name == "std::packaged_task::get_future";
  });
  bool IsOnlyWayIn = llvm::all_of(Drained.Enqueues, [&](const Node *Push) {
    return Push->getRoot()->Offset == Method->Offset &&
           Context.Linked.getSymbol(Push).getShortName() != "push_front" &&
           Context.Linked.getSymbol(Push).getShortName() != "emplace_front";
  });
  const Node *First = getParameter(Method, 0);
  return ReturnsFuture && IsOnlyWayIn && First &&
                 Context.Linked.getSymbol(First).has(SymbolFlag::Callable) &&
                 Commas == Parameters.has("...") && !Context.span(Method).has("shared_future") &&
                 specifiersOf(Name).has("template")
             ? Method
             : nullptr;
}

/// Whether the constructor starts as many workers as its first parameter says.
bool takesThreadCount(FixContext &Context, const Queue &Drained) {
  const Node *Start = getCallChain(Drained.Worker->Start).back(), *Loop = getEnclosingLoop(Start);
  const Node *Count = getParameter(Start->getRoot(), 0);
  if (!Loop || !Count || getParameter(Start->getRoot(), 1) ||
      !Context.Linked.getEnclosingSymbol(Start).has(SymbolFlag::Constructor))
    return false;
  // Either `i < count`, or `count--`.
  const Node *Test = Loop->getCondition();
  bool CountsUp =
      Test->is(NodeKind::Operator, Opcode::Less) || Test->is(NodeKind::Operator, Opcode::NotEqual);
  if (!CountsUp && !Test->is(NodeKind::Assign, Opcode::Subtract))
    return false;
  ProgramPoint Bound = Context.Values.getRootContext(Test->getChild(CountsUp));
  AccessPath Limit = Context.Values.resolveAccessPath(Bound);
  auto Stores = Context.Values.getStores(Limit.getLastField());
  if (!Limit.Steps.empty() && Stores.size() == 1 && Stores[0]->is(NodeKind::Assign))
    Limit = Context.Values.resolveAccessPath(Context.Values.getRootContext(Stores[0]->getRHS()));
  return Limit.is(NodeKind::Parameter) && Limit.Root == Count &&
         llvm::none_of(Context.Values.getUses(Count), [](const Node *Use) {
           return Use->isFirstChild() && Use->getParent()->is(NodeKind::Assign, Opcode::None);
         });
}

/// Adds the ways in which the class differs from the adapter that replaces it.
void addReplacementRisks(FixContext &Context, FixBuilder &Edits, const Queue &Tasks,
                         const Node *Submit) {
  SymbolId Class = Context.Linked.getSymbol(Submit).ParentClass;
  llvm::SmallVector<ProgramPoint, 4> Code{
      Context.Values.getRootContext(Tasks.Worker->Start->getRoot())};
  llvm::append_range(Code, Tasks.Worker->getEntries());
  for (const Node *Destructor : Context.Linked.getDestructors(Class))
    Code.push_back(Context.Values.getRootContext(Destructor));
  for (const Node *Push : Tasks.Enqueues) {
    Code.push_back(Context.Values.getRootContext(Push->getRoot()));
    llvm::append_range(
        Code, findTaskAt(Context.Model, Context.Values.getRootContext(Push))->getEntries());
  }
  if (const Node *Extra = findExtraBehavior(Context, Tasks, Code))
    Edits.addRisk("the new pool omits the old one's use of " +
                  describeOperation(Context.Linked, Extra));
  Edits.addRiskUnless(drainsOnDestruction(Context, Tasks, Class),
                      "the new pool runs every queued task when it is destroyed");
}

void swapClassicPools(FixContext &Context, Finding &Found, const Queue &Drained,
                      const Node *Submit) {
  SymbolId Class = Context.Linked.getSymbol(Submit).ParentClass;
  PoolSwap Swap(Context, Class, enqueuePool(), Context.Linked.getSymbol(Submit).getShortName());
  if (Found.Variable != Drained.Container.getLastField()) {
    Swap.add(variableOf(Context, Found));
  } else {
    // The finding is on the class, so it stands for every instance.
    for (const std::unique_ptr<Function> &Each : Context.Linked.functions())
      for (const Node &N : Each->Nodes)
        if (N.has(NodeFlag::IsConstructorCall) &&
            Context.Linked.getSymbol(&N).ParentClass == Class &&
            Context.Linked.getEnclosingSymbol(&N).ParentClass != Class)
          Swap.add(variableOf(Context, &N));
  }
  Swap.Edits.require(takesThreadCount(Context, Drained));
  addReplacementRisks(Context, Swap.Edits, Drained, Submit);
  Swap.offer(Found);
}

/// The capacity must be set before any thread can see the queue.
void setCapacity(FixContext &Context, FixBuilder &Edits, const Variable &Held) {
  std::string Call =
      (Held.Name->Text + ".set_capacity(" + llvm::Twine(Context.Settings.Capacity) + ")").str();
  Edits.require(Held.declaration() && !Held.Type->has(SymbolFlag::HasReferenceSemantics));
  if (Held.Local)
    return Edits.after(Context.statementOf(Held.Local), {Call + ";"});
  Span Specifiers = specifiersOf(Held.Name);
  Edits.require(!Specifiers.has("extern") && !(Held.Type->ParentClass && Specifiers.has("static")));
  StringRef Storage = Held.Type->ParentClass ? "" : "static const ";
  StringRef Suffix = Held.Name->Text.ends_with("_") ? "is_bounded_" : "_is_bounded";
  Edits.after(Statement{Held.declaration(), nullptr, /*Braced=*/true},
              {(Storage + "bool " + Held.Name->Text + Suffix + " = (" + Call + ", true);").str()});
}

void boundTbbQueue(FixContext &Context, Finding &Found, const Queue &Drained) {
  const Node *Root = Drained.Container.Root;
  Finding OnQueue{
      {.Site = Root,
       .Variable = Drained.Container.is(NodeKind::VarDecl) ? 0 : Drained.Container.getLastField()}};
  std::optional<Variable> Held = variableOf(Context, OnQueue);
  if (!Held)
    return;
  FixBuilder Edits;
  bool ChangesType =
      Context.Linked.getSymbol(Held->Type->Class).getShortName() == "concurrent_queue";
  for (const Node *Use : Held->Uses) {
    const Node *User = Use->getParent();
    Edits.require(Context.allows(Use, 2011));
    if (ChangesType && !User->is(NodeKind::Capture) && !User->has(NodeFlag::Initializes))
      Edits.require(User->is(NodeKind::Call) && User->getReceiver() == Use &&
                    llvm::is_contained<StringRef>({"push", "emplace", "try_pop", "empty", "clear"},
                                                  Context.Linked.getSymbol(User).getShortName()));
  }
  if (ChangesType) {
    auto Type = specifiersOf(Held->Name).tokens();
    const Token *Old = llvm::find_if(Type, [](const Token &T) { return T.is("concurrent_queue"); });
    Edits.replace(Old != Type.end() && Old[-1].is("::") ? Span{Old, Old} : Span(),
                  "concurrent_bounded_queue");
  }
  setCapacity(Context, Edits, *Held);

  llvm::SmallVector<const Task *, 4> Tasks;
  for (const Node *Push : Drained.Enqueues) {
    llvm::append_range(Tasks, Context.tasksThrough(Push));
    // A try-push has never failed, and a worker that waits for room waits for itself.
    Edits.require(!Context.Linked.getModel(Push)->Rejects);
  }
  auto Pushes = [&](ProgramPoint N) { return llvm::is_contained(Drained.Enqueues, N); };
  Edits.require(!reaches(Context, *Drained.Worker, Pushes) &&
                llvm::none_of(Tasks, [&](const Task *T) { return reaches(Context, *T, Pushes); }));
  Edits.addRiskUnless(consumesEveryPush(Context, Drained),
                      "a push blocks indefinitely if no worker is running");
  Edits.addRiskUnless(Held->AllUsesSeen, "another source file may use the queue");
  Edits.addRiskUnless(!findExtraBehavior(Context, Drained, Drained.Worker->getEntries()),
                      "the worker may wait for the code that pushes");
  llvm::SmallVector<const Node *> TaskPushes;
  llvm::copy_if(Drained.Enqueues, std::back_inserter(TaskPushes), [&](const Node *Push) {
    return !isShutdownSentinel(Context.Model, Context.Values.getRootContext(Push));
  });
  // A blocked push changes neither the order of the tasks nor their concurrency, but it delays the
  // submitter as caller-runs does.
  Edits.addRisk(findCallerRunsHazards(
                    Context, {.Submits = Drained.Enqueues,
                              .Threads = ThreadCount::AtLeastTwo,
                              .DelayedSites = TaskPushes,
                              .Owner = Held->Local ? Held->Local->getFunctionBody() : nullptr,
                              .StoresExceptions = true})
                    .Risk);
  Edits.offer(Found, "let '" + Held->Name->Text + "' hold " +
                         llvm::Twine(Context.Settings.Capacity) +
                         " items; when it is full, a push waits for room");
}

bool isAbout(const FindingLocation &Found, const Queue &Drained) {
  const AccessPath &Place = Drained.Container;
  if (!Found.Variable)
    return Place.Root == Found.Site;
  return llvm::is_contained(Place.Steps, Found.Variable) ||
         (Place.Root->is(NodeKind::Global) && Place.Root->Data == Found.Variable);
}

} // namespace

void fixUnboundedQueue(FixContext &Context, Finding &Found) {
  for (const Queue &Drained : Context.Model.getQueues()) {
    if (!isAbout(Found.ClassMember.value_or(Found), Drained) ||
        !Context.isEvidence(Found, Drained.Dequeue))
      continue;
    if (!Drained.Worker)
      return;
    StringRef Class = Context.Linked.getSymbol(Context.Values.getClass(Drained.Container)).Name;
    if (Class.starts_with("tbb::") && !Class.contains("priority"))
      boundTbbQueue(Context, Found, Drained);
    else if (const Node *Submit = classicSubmit(Context, Drained))
      swapClassicPools(Context, Found, Drained, Submit);
    return;
  }
  offerLibrarySwap(Context, Found, variableOf(Context, Found));
}

} // namespace poolguard
