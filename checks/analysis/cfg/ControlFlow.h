// Execution order, dominance and guards within one function. Each graph is built when first needed.
//
// Two nodes in different functions, or in a lambda and its enclosing function, are unordered.

#pragma once

#include "analysis/cfg/ControlFlowGraph.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <memory>

namespace poolguard {

/// A condition without `!`, `&&` or `||`, and its value.
struct BranchCondition {
  const Node *Condition = nullptr;
  bool Holds = true;
};

class ControlFlow {
public:
  ControlFlow();
  ~ControlFlow();

  const ControlFlowGraph &getGraph(const Node *Body);
  size_t getGraphCount() const { return Functions.size(); }

  /// Whether \p Second can run after \p First in one call, perhaps in a later iteration.
  bool mayPrecede(const Node *First, const Node *Second);
  /// The same without starting another iteration of any loop that contains both.
  bool precedesInIteration(const Node *First, const Node *Second);
  /// Whether every path to \p Second passes \p First.
  bool dominates(const Node *First, const Node *Second);
  /// Whether every path from \p Start to the function's normal exit evaluates a node that \p
  /// Matches.
  bool alwaysReaches(const Node *Start, llvm::function_ref<bool(const Node *)> Matches);
  /// Whether every path from \p Start ends in a call that does not return.
  bool isOnNoReturnPath(const Node *Start);

  /// The conditions whose value is known whenever \p Site is reached, innermost first.
  llvm::SmallVector<BranchCondition, 4> getDominatingConditions(const Node *Site);
  /// The full conditions with an outcome that keeps the current iteration from reaching \p Site.
  /// The bounds of counted loops are left out.
  llvm::SmallVector<const Node *, 4> getControllingConditions(const Node *Site);
  /// Those of \p Definitions, all in the function of \p Use, that can be the last to run before it.
  llvm::SmallVector<const Node *, 2>
  getReachingDefinitions(const Node *Use, llvm::ArrayRef<const Node *> Definitions);

  /// The vertices reachable from \p Start without passing one that \p IsBarrier.
  static llvm::BitVector findReachable(const Vertex &Start, bool IsForward,
                                       llvm::function_ref<bool(const Vertex &)> IsBarrier);

private:
  struct FunctionInfo;
  FunctionInfo &getInfo(const Node *Code);
  const llvm::BitVector &getPredecessors(const Node *Code, bool IsWithinIteration);

  llvm::DenseMap<const Node *, std::unique_ptr<FunctionInfo>> Functions;
};

} // namespace poolguard
