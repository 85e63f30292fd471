#include "analysis/summaries/CallGraph.h"
#include "llvm/ADT/SCCIterator.h"

template <> struct llvm::GraphTraits<poolguard::CallGraphNode *> {
  using NodeRef = poolguard::CallGraphNode *;
  using ChildIteratorType = NodeRef *;
  static NodeRef getEntryNode(NodeRef Start) { return Start; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's interface
  static ChildIteratorType child_begin(NodeRef Caller) { return Caller->Callees.begin(); }
  static ChildIteratorType child_end(NodeRef Caller) { return Caller->Callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace poolguard {
namespace {

/// How a lambda or a function that is used as a value comes to run.
CallEdgeKind classifyCallableUse(const Program &Linked, const Node *Callable) {
  const Node *User = Callable->getParent();
  if (User->is(NodeKind::Bind))
    User = User->getParent();
  if (!User->is(NodeKind::Call) || !Linked.callsLibrary(User) ||
      Linked.callsArgumentSynchronously(User) || Linked.hasRole(User, Role::Push))
    return CallEdgeKind::Call;
  if (Linked.hasAnyRole(User, {Role::Thread, Role::Async, Role::Submit, Role::Call}))
    return CallEdgeKind::Spawn;
  // An unmodelled library object that is kept in a local may be a scope guard.
  return !Linked.getModel(User) && User->getParent()->is(NodeKind::VarDecl)
             ? CallEdgeKind::Call
             : CallEdgeKind::Callback;
}

} // namespace

CallGraph::CallGraph(const Program &Linked, ValueResolver &Values)
    : Linked(Linked), Values(Values) {
  ByBody.reserve(Linked.functions().size());
  for (const std::unique_ptr<Function> &Definition : Linked.functions())
    for (const Node &Body : Definition->Nodes)
      if (Body.is(NodeKind::Body))
        ByBody[&Body] = addNode(&Body, 0);
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends dispatch nodes
  for (size_t Index = 0, BodyCount = Nodes.size(); Index < BodyCount; ++Index)
    for (const Node *Operation : Nodes[Index].Body->getEvaluatedNodes())
      addEdges(Nodes[Index], Operation);
  for (CallGraphNode &Caller : Nodes) {
    std::ranges::sort(Caller.Callees, {}, &CallGraphNode::Index);
    Caller.Callees.erase(llvm::unique(Caller.Callees), Caller.Callees.end());
    for (CallGraphNode *Callee : Caller.Callees)
      Callee->Callers.push_back(&Caller);
  }
}

CallGraphNode *CallGraph::addNode(const Node *Body, SymbolId VirtualMethod) {
  return &Nodes.emplace_back(Body, VirtualMethod, static_cast<unsigned>(Nodes.size()));
}

CallGraphNode *CallGraph::getDispatchNode(const Node *Use) {
  CallGraphNode *&Dispatch = ByVirtualMethod[Use->getSymbolId()];
  if (!Dispatch) {
    Dispatch = addNode(nullptr, Use->getSymbolId());
    for (SymbolId Override : Linked.getAllOverrides(Use->getSymbolId()))
      for (const Function *Definition : Linked.getAllDefinitions(Override))
        Dispatch->Callees.push_back(ByBody.lookup(Definition->getBody()));
  }
  return Dispatch;
}

void CallGraph::addCallableEdges(CallGraphNode &Caller, const Node *Callable) {
  auto AddEdge = [&, Kind = classifyCallableUse(Linked, Callable)](CallGraphNode *Callee) {
    if (Kind == CallEdgeKind::Call)
      Caller.Callees.push_back(Callee);
    else
      Caller.DeferredCallees.emplace_back(Kind, Callee);
  };
  if (Callable->is(NodeKind::Function))
    return AddEdge(getDispatchNode(Callable));
  for (const Node &Body : Callable->children())
    if (Body.is(NodeKind::Body))
      AddEdge(ByBody.lookup(&Body));
}

void CallGraph::addEdges(CallGraphNode &Caller, const Node *Operation) {
  auto AddCall = [&](const Node *Body) { Caller.Callees.push_back(ByBody.lookup(Body)); };
  if (SymbolId Class = Linked.getDestroyedClass(Operation))
    llvm::for_each(Linked.getDestructors(Class), AddCall);
  if (Operation->isOneOf(NodeKind::Lambda, NodeKind::Function)) {
    addCallableEdges(Caller, Operation);
  } else if (Operation->has(NodeFlag::Virtual)) {
    Caller.Callees.push_back(getDispatchNode(Operation));
  } else if (Operation->is(NodeKind::Call) && !Linked.getModel(Operation)) {
    llvm::for_each(Linked.getCallees(Operation), AddCall);
  } else if (Operation->is(NodeKind::IndirectCall) && !isParameterUse(Operation->getCallee())) {
    // A stored callable may be whatever is stored. A parameter has its edge at each caller.
    ProgramPoint Call = Values.getRootContext(Operation);
    for (const CallContext *Callee : Values.resolveCallTargets(Call).Contexts)
      AddCall(Callee->Body);
  }
}

const CallGraphNode *CallGraph::getNode(const Node *BodyOrCall) const {
  return BodyOrCall->is(NodeKind::Body) ? ByBody.lookup(BodyOrCall)
                                        : ByVirtualMethod.lookup(BodyOrCall->getSymbolId());
}

void CallGraph::forEachComponent(llvm::function_ref<void(llvm::ArrayRef<CallGraphNode *>)> Visit) {
  CallGraphNode Root;
  for (CallGraphNode &Function : Nodes)
    Root.Callees.push_back(&Function);
  for (auto Component = llvm::scc_begin(&Root); !Component.isAtEnd(); ++Component)
    if (Component->front() != &Root)
      Visit(*Component);
}

static FunctionSet collectCallers(const CallGraph &Calls, llvm::ArrayRef<const Node *> Goals,
                                  llvm::function_ref<bool(const CallGraphNode &)> IsFollowed) {
  FunctionSet Reaching;
  llvm::SmallVector<const CallGraphNode *> Worklist;
  for (const Node *Goal : Goals)
    Worklist.push_back(Calls.getNode(Goal->getFunctionBody()));
  while (!Worklist.empty())
    if (const CallGraphNode *Function = Worklist.pop_back_val();
        IsFollowed(*Function) && Reaching.insert(Function->Index).second)
      llvm::append_range(Worklist, Function->Callers);
  return Reaching;
}

FunctionSet CallGraph::getFunctionsReaching(llvm::ArrayRef<const Node *> Goals) const {
  return collectCallers(*this, Goals, [](const CallGraphNode &) { return true; });
}

FunctionSet CallGraph::getFunctionsReachingDirectly(llvm::ArrayRef<const Node *> Goals) const {
  return collectCallers(*this, Goals, [&](const CallGraphNode &Function) {
    return Function.Body || !Linked.isPolymorphicMethod(Function.VirtualMethod);
  });
}

} // namespace poolguard
