// The control-flow graph of one function or lambda.
//
// Each vertex is one step, and the outcome of a branch is a vertex too, so "this condition holds
// here" is plain dominance. `&&`, `||`, `!` and `?:` are branches. Every exit from a scope, an
// exception included, passes the Cleanup of each of its variables in reverse order of declaration.

#pragma once

#include "ir/Node.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/GraphTraits.h"
#include "llvm/Support/raw_ostream.h"
#include <deque>

namespace poolguard {

class ControlFlowGraph;

enum class VertexKind : uint8_t {
  Entry,
  Exit,
  UnwindExit,
  Merge,
  /// Subject takes effect, after its operands. For an If or a Loop, this is where it ends.
  Evaluate,
  /// The condition Subject has the value Holds.
  Assume,
  /// The Switch in Subject selects the Case in Operand, or no Case if that is null.
  SelectCase,
  /// The `&&`, `||` or `?:` in Subject takes the value of Operand, or else of Holds.
  SetResult,
  /// The variable in Subject goes out of scope.
  Cleanup,
  LoopEntry,
  /// An iteration's body starts.
  LoopIteration,
  /// The end of an iteration. Its only successor starts the next.
  BackEdge,
  /// The loop's condition has failed, or its range is exhausted.
  LoopExit,
};

struct Vertex {
  VertexKind Kind = VertexKind::Merge;
  const Node *Subject = nullptr, *Operand = nullptr;
  bool Holds = false;
  unsigned Index = 0;
  ControlFlowGraph *Graph = nullptr;
  llvm::SmallVector<Vertex *, 2> Successors, Predecessors;
  /// The one of Successors that an exception takes, if the step can throw.
  Vertex *Unwind = nullptr;

  // LLVM's dominator tree requires these.
  ControlFlowGraph *getParent() const { return Graph; }
  void printAsOperand(llvm::raw_ostream &Output, bool) const { Output << 'v' << Index; }
};

class ControlFlowGraph {
public:
  explicit ControlFlowGraph(const Node *Body);
  ControlFlowGraph(const ControlFlowGraph &) = delete;

  Vertex &front() { return Vertices.front(); }
  const Vertex &getEntry() const { return Vertices.front(); }
  const Vertex &getExit() const { return Vertices[1]; }
  auto &vertices(this auto &Self) { return Self.Vertices; }
  /// Where an expression takes effect, or where a compound statement starts.
  const Vertex &getVertex(const Node *Code) const;

private:
  friend class GraphBuilder;

  std::deque<Vertex> Vertices;
  llvm::DenseMap<const Node *, const Vertex *> VertexOfNode;
};

} // namespace poolguard

template <> struct llvm::GraphTraits<poolguard::Vertex *> {
  using NodeRef = poolguard::Vertex *;
  using ChildIteratorType = NodeRef *;
  static NodeRef getEntryNode(NodeRef Start) { return Start; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's interface
  static ChildIteratorType child_begin(NodeRef Source) { return Source->Successors.begin(); }
  static ChildIteratorType child_end(NodeRef Source) { return Source->Successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

template <> struct llvm::GraphTraits<llvm::Inverse<poolguard::Vertex *>> {
  using NodeRef = poolguard::Vertex *;
  using ChildIteratorType = NodeRef *;
  // NOLINTBEGIN(readability-identifier-naming): LLVM's interface
  static ChildIteratorType child_begin(NodeRef Target) { return Target->Predecessors.begin(); }
  static ChildIteratorType child_end(NodeRef Target) { return Target->Predecessors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

template <>
struct llvm::GraphTraits<poolguard::ControlFlowGraph *> : GraphTraits<poolguard::Vertex *> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): LLVM's interface
  static NodeRef getEntryNode(poolguard::ControlFlowGraph *Graph) { return &Graph->front(); }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's interface
  using nodes_iterator = pointer_iterator<std::deque<poolguard::Vertex>::iterator>;
  static auto nodes_begin(poolguard::ControlFlowGraph *Graph) {
    return nodes_iterator(Graph->vertices().begin());
  }
  static auto nodes_end(poolguard::ControlFlowGraph *Graph) {
    return nodes_iterator(Graph->vertices().end());
  }
  // NOLINTEND(readability-identifier-naming)
};
