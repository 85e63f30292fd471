// The call graph of the whole program, independent of calling context.
//
// It over-approximates: a virtual call has an edge to every override, and a function that passes a
// callable on has an edge to that callable. Traversals use it to decide which calls to enter, and
// then resolve each one in its context.

#pragma once

#include "analysis/values/ValueResolver.h"

namespace poolguard {

enum class CallEdgeKind : uint8_t {
  /// The target may run before the source returns, on the same thread.
  Call,
  /// The target is started as a thread or a task.
  Spawn,
  /// The target is registered with a library, which calls it later.
  Callback,
};

/// A function's or lambda's Body, or the set of overrides that a virtual call dispatches to.
struct CallGraphNode {
  const Node *Body = nullptr;
  SymbolId VirtualMethod = 0;
  unsigned Index = 0;
  /// The edges of kind Call.
  llvm::SmallVector<CallGraphNode *, 0> Callees, Callers;
  llvm::SmallVector<std::pair<CallEdgeKind, CallGraphNode *>, 0> DeferredCallees;
};

/// A set of call graph nodes, by index.
using FunctionSet = llvm::DenseSet<unsigned>;

class CallGraph {
public:
  CallGraph(const Program &Linked, ValueResolver &Values);
  CallGraph(const CallGraph &) = delete;

  const std::deque<CallGraphNode> &nodes() const { return Nodes; }
  /// The node of a Body, or of the overrides of a virtual Call. Null if there is none.
  const CallGraphNode *getNode(const Node *BodyOrCall) const;
  /// Calls \p Visit for each strongly connected component, callees first.
  void forEachComponent(llvm::function_ref<void(llvm::ArrayRef<CallGraphNode *>)> Visit);
  /// The functions that contain one of \p Goals or may call one that does.
  FunctionSet getFunctionsReaching(llvm::ArrayRef<const Node *> Goals) const;
  /// The same without the virtual calls that Program::isPolymorphicCall describes.
  FunctionSet getFunctionsReachingDirectly(llvm::ArrayRef<const Node *> Goals) const;

private:
  CallGraphNode *addNode(const Node *Body, SymbolId VirtualMethod);
  CallGraphNode *getDispatchNode(const Node *Call);
  void addEdges(CallGraphNode &Caller, const Node *Operation);
  void addCallableEdges(CallGraphNode &Caller, const Node *Callable);

  const Program &Linked;
  ValueResolver &Values;
  std::deque<CallGraphNode> Nodes;
  llvm::DenseMap<const Node *, CallGraphNode *> ByBody;
  llvm::DenseMap<SymbolId, CallGraphNode *> ByVirtualMethod;
};

} // namespace poolguard
