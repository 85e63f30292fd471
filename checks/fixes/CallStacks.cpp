#include "fixes/CallStacks.h"

namespace poolguard {
namespace {

bool isSynchronousCall(const Program &Linked, const Node *Site) {
  return Site->is(NodeKind::IndirectCall) || Linked.hasRole(Site, Role::Call) ||
         (Site->is(NodeKind::Call) && !Linked.getModel(Site));
}

/// Whether a callable is used only as the callee or the task of the calls in \p Sites.
bool isUsedOnlyAt(const Node *Callable, llvm::ArrayRef<const Node *> Sites) {
  return Callable->is(NodeKind::Call) || Callable->getParent()->is(NodeKind::Capture) ||
         llvm::is_contained(Sites, Callable->getParent());
}

/// Whether \p Sites are all the nodes from which \p Body can run.
bool hasOnlyKnownCallers(FixContext &Context, const Node *Body,
                         llvm::ArrayRef<const Node *> Sites) {
  const Program &Linked = Context.Linked;
  auto IsKnownUse = [&](const Node *Use) { return isUsedOnlyAt(Use, Sites); };
  if (const Node *Lambda = Body->getParent())
    return Lambda->getParent()->is(NodeKind::VarDecl)
               ? llvm::all_of(Context.Values.getUses(Lambda->getParent()), IsKnownUse)
               : IsKnownUse(Lambda);
  const Symbol &Function = Linked.getSymbol(Body);
  const Token *Name = Context.at(Body);
  bool IsMethodOfLocalClass =
      Function.ParentClass && Name->exists() && !Name->In->isHeader() && !Name[-1].is("::");
  bool IsPrivateToUnit =
      Function.has(SymbolFlag::Internal) &&
      (!Function.ParentClass || Linked.hasAllMethodDefinitions(Function.ParentClass));
  return (Linked.isWhole() || IsMethodOfLocalClass || IsPrivateToUnit) && Function.Bases.empty() &&
         llvm::all_of(Linked.getUses(Function.Id), IsKnownUse);
}

} // namespace

CallStacks findCallStacks(FixContext &Context, llvm::ArrayRef<const Node *> Innermost,
                          const Node *Outermost) {
  const Program &Linked = Context.Linked;
  CallStacks Stacks;
  Stacks.Sites.insert(Innermost.begin(), Innermost.end());
  llvm::DenseSet<const Node *> Visited;
  for (size_t Index = 0; Index < Stacks.Sites.size(); ++Index) {
    const Node *Body = Stacks.Sites[Index]->getFunctionBody();
    if (!Visited.insert(Body).second)
      continue;
    Stacks.IsOnEventLoop |= Body->has(NodeFlag::Coroutine);
    if (Body == Outermost || Linked.isMain(Body))
      continue;
    llvm::ArrayRef<const Task *> Tasks = Context.tasksRunning(Body);
    llvm::append_range(Stacks.Tasks, Tasks);
    llvm::ArrayRef<const Node *> Sites = Context.Values.getCallSites(Body);
    for (const Node *Site : Sites) {
      Stacks.IsOnEventLoop |= Linked.hasRole(Site, Role::Callback);
      // A lambda that is passed to a function may be called during that call.
      bool IsStoredLambda = Tasks.empty() && Site->is(NodeKind::Lambda);
      if (IsStoredLambda || isSynchronousCall(Linked, Site))
        Stacks.Sites.insert(Site);
      else
        Stacks.HasUnknownCaller |= Tasks.empty();
    }
    Stacks.HasUnknownCaller |= Sites.empty() || !hasOnlyKnownCallers(Context, Body, Sites);
  }
  for (const Task *Root : Stacks.Tasks)
    for (const Pool &Executor : Root->Pools)
      Stacks.IsOnEventLoop |= Executor.is(TypeKind::EventLoop);
  return Stacks;
}

} // namespace poolguard
