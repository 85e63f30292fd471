#include "fixes/Reachability.h"

namespace poolguard {
namespace {

/// A function that receives a callable is visited once for each calling context, up to this many.
constexpr unsigned MaxContextCount = 256;

/// Whether what a function calls can depend on its calling context.
bool isContextSensitive(const CallContext &Callee) {
  return Callee.ClosureContext || llvm::any_of(Callee.Arguments, [](ProgramPoint Argument) {
           return Argument->has(NodeFlag::Callable);
         });
}

/// A library function may call any callable that it is passed, unless it only moves queue elements.
bool mayCallArguments(const Program &Linked, const Node *Call) {
  return Linked.callsLibrary(Call) && !Linked.hasAnyRole(Call, {Role::Push, Role::Pop});
}

bool hasCompleteTargets(FixContext &Context, ProgramPoint Call, const CallTargets &Callees) {
  if (!Callees.Unresolved.empty())
    return false;
  if (Call->has(NodeFlag::Virtual))
    return Context.Linked.isWhole() && !Callees.Contexts.empty();
  if (Call->is(NodeKind::IndirectCall) && !Context.Linked.callsLibrary(Call))
    return isResolvedCallable(Context, Call.getCallee());
  return !mayCallArguments(Context.Linked, Call) ||
         llvm::all_of(Call->arguments(), [&](const Node &Argument) {
           return !Argument.has(NodeFlag::Callable) ||
                  isResolvedCallable(Context, Call.withNode(&Argument));
         });
}

/// The class of the object that a node creates, and whose destructor therefore runs; otherwise 0.
SymbolId getCreatedClass(FixContext &Context, ProgramPoint Point) {
  if (createsObject(Point))
    return Context.Values.getClass({Point});
  const Symbol &Variable = Context.Linked.getSymbol(Point);
  bool OwnsObject =
      !Variable.has(SymbolFlag::HasReferenceSemantics) || Variable.has(SymbolFlag::Owning);
  return Point->is(NodeKind::VarDecl) && OwnsObject ? Variable.Class : 0;
}

} // namespace

bool isResolvedCallable(FixContext &Context, ProgramPoint Callable) {
  AccessPath Target = Context.Values.resolveAccessPath(Callable);
  if (Target.is(NodeKind::Bind))
    return isResolvedCallable(Context, Target.Root.getCallee());
  if (Target.is(NodeKind::Lambda))
    return true;
  bool IsFunctionObject =
      Target.Steps.empty() && !Context.Linked.getTypeModel(Context.Values.getClass(Target)) &&
      (createsObject(Target.Root) ||
       !Context.Linked.getSymbol(Target.Root).has(SymbolFlag::HasReferenceSemantics));
  return (Target.is(NodeKind::Function) || IsFunctionObject) &&
         !Context.Values.resolveCallable(Target, Callable).Contexts.empty();
}

const Node *traverseReachableCode(FixContext &Context, llvm::ArrayRef<ProgramPoint> Entries,
                                  llvm::function_ref<TraversalAction(ProgramPoint)> Visit) {
  const Program &Linked = Context.Linked;
  std::deque<ProgramPoint> Worklist(Entries.begin(), Entries.end());
  llvm::DenseMap<const Node *, unsigned> ContextCounts;
  llvm::DenseSet<const CallContext *> Visited;
  const Node *Unresolved = nullptr;
  auto Enter = [&](const CallContext *Callee, const Node *Site) {
    if (!Visited.insert(Callee).second)
      return;
    unsigned ContextCount = ++ContextCounts[Callee->Body];
    if (ContextCount == 1 || (isContextSensitive(*Callee) && ContextCount <= MaxContextCount))
      Worklist.push_back(Callee->getEntry());
    else if (isContextSensitive(*Callee))
      Unresolved = Site;
  };
  for (; !Worklist.empty(); Worklist.pop_front()) {
    ProgramPoint Code = Worklist.front();
    for (const Node *Evaluated : Code->getEvaluatedNodes()) {
      ProgramPoint Point = Code.withNode(Evaluated);
      TraversalAction Action = Visit(Point);
      if (Action == TraversalAction::Stop)
        return Unresolved;
      if (Action == TraversalAction::Skip)
        continue;
      if (SymbolId Class = getCreatedClass(Context, Point);
          Class && !Linked.getSymbol(Class).has(SymbolFlag::Library)) {
        for (const Node *Destructor : Linked.getDestructors(Class))
          Enter(Context.Values.getRootContext(Destructor).Context, Evaluated);
        if (!Linked.hasAllMethodDefinitions(Class))
          Unresolved = Evaluated;
      }
      if (!Evaluated->is(NodeKind::Call) && !Evaluated->is(NodeKind::IndirectCall))
        continue;
      CallTargets Callees = Context.Values.resolveCallTargets(Point);
      if (mayCallArguments(Linked, Evaluated) && Callees.Contexts.empty())
        Callees = Context.Values.resolveCallbacks(Point);
      if (!hasCompleteTargets(Context, Point, Callees))
        Unresolved = Evaluated;
      for (const CallContext *Callee : Callees.Contexts)
        Enter(Callee, Evaluated);
    }
  }
  return Unresolved;
}

bool reaches(FixContext &Context, const Task &Root,
             llvm::function_ref<bool(ProgramPoint)> Predicate) {
  bool IsReached = false;
  traverseReachableCode(Context, Root.getEntries(), [&](ProgramPoint Point) {
    IsReached = Predicate(Point);
    return IsReached ? TraversalAction::Stop : TraversalAction::Enter;
  });
  return IsReached;
}

} // namespace poolguard
