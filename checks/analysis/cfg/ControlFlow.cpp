#include "analysis/cfg/ControlFlow.h"
#include "ir/NodeQueries.h"
#include "llvm/Support/GenericDomTree.h"
#include "llvm/Support/GenericDomTreeConstruction.h"

using llvm::BitVector;
using llvm::SmallVector;

namespace poolguard {

struct ControlFlow::FunctionInfo {
  explicit FunctionInfo(const Node *Body) : Graph(Body) {}

  const llvm::DomTreeBase<Vertex> &getDominators() {
    if (Dominators.root_size() == 0)
      Dominators.recalculate(Graph);
    return Dominators;
  }

  ControlFlowGraph Graph;
  llvm::DomTreeBase<Vertex> Dominators;
  /// Queries come in runs about one node, so only the last two results are kept.
  struct CachedPredecessors {
    const Node *Code = nullptr;
    BitVector Vertices;
  } Predecessors[2];
};

ControlFlow::ControlFlow() = default;
ControlFlow::~ControlFlow() = default;

ControlFlow::FunctionInfo &ControlFlow::getInfo(const Node *Code) {
  std::unique_ptr<FunctionInfo> &Info = Functions[Code->getFunctionBody()];
  if (!Info)
    Info = std::make_unique<FunctionInfo>(Code->getFunctionBody());
  return *Info;
}

const ControlFlowGraph &ControlFlow::getGraph(const Node *Body) { return getInfo(Body).Graph; }

BitVector ControlFlow::findReachable(const Vertex &Start, bool IsForward,
                                     llvm::function_ref<bool(const Vertex &)> IsBarrier) {
  BitVector Reached(Start.Graph->vertices().size());
  for (SmallVector<const Vertex *> Worklist{&Start}; !Worklist.empty();) {
    const Vertex *Current = Worklist.pop_back_val();
    for (const Vertex *Next : IsForward ? Current->Successors : Current->Predecessors) {
      if (Reached.test(Next->Index))
        continue;
      Reached.set(Next->Index);
      if (!IsBarrier(*Next))
        Worklist.push_back(Next);
    }
  }
  return Reached;
}

const BitVector &ControlFlow::getPredecessors(const Node *Code, bool IsWithinIteration) {
  FunctionInfo &Info = getInfo(Code);
  FunctionInfo::CachedPredecessors &Cached = Info.Predecessors[IsWithinIteration];
  if (std::exchange(Cached.Code, Code) != Code)
    Cached.Vertices =
        findReachable(Info.Graph.getVertex(Code), /*IsForward=*/false, [&](const Vertex &Step) {
          return IsWithinIteration && Step.Kind == VertexKind::BackEdge &&
                 Step.Subject->contains(Code);
        });
  return Cached.Vertices;
}

bool ControlFlow::mayPrecede(const Node *First, const Node *Second) {
  return First->getFunctionBody() == Second->getFunctionBody() &&
         getPredecessors(Second, false).test(getGraph(First).getVertex(First).Index);
}

bool ControlFlow::precedesInIteration(const Node *First, const Node *Second) {
  return First->getFunctionBody() == Second->getFunctionBody() &&
         getPredecessors(Second, true).test(getGraph(First).getVertex(First).Index);
}

bool ControlFlow::dominates(const Node *First, const Node *Second) {
  if (First->getFunctionBody() != Second->getFunctionBody())
    return false;
  FunctionInfo &Info = getInfo(First);
  return Info.getDominators().properlyDominates(&Info.Graph.getVertex(First),
                                                &Info.Graph.getVertex(Second));
}

bool ControlFlow::alwaysReaches(const Node *Start, llvm::function_ref<bool(const Node *)> Matches) {
  const ControlFlowGraph &Graph = getGraph(Start);
  auto IsMatch = [&](const Vertex &Step) {
    return Step.Kind == VertexKind::Evaluate && Matches(Step.Subject);
  };
  return !findReachable(Graph.getVertex(Start), /*IsForward=*/true, IsMatch)
              .test(Graph.getExit().Index);
}

bool ControlFlow::isOnNoReturnPath(const Node *Start) {
  auto IsNoReturn = [](const Node *Call) { return Call->has(NodeFlag::NoReturn); };
  if (!anyEvaluatedNode(Start->getFunctionBody(), IsNoReturn))
    return false;
  bool Continues = false;
  findReachable(getGraph(Start).getVertex(Start), /*IsForward=*/true, [&](const Vertex &Step) {
    bool IsThrow = Step.Kind == VertexKind::Evaluate && Step.Subject->is(NodeKind::Throw);
    bool Repeats =
        Step.Kind == VertexKind::BackEdge &&
        (Step.Subject->contains(Start) || !Step.Subject->getStep()->is(NodeKind::Assign));
    Continues |= Step.Kind == VertexKind::Exit || IsThrow || Repeats;
    return false;
  });
  return !Continues;
}

SmallVector<BranchCondition, 4> ControlFlow::getDominatingConditions(const Node *Site) {
  FunctionInfo &Info = getInfo(Site);
  SmallVector<BranchCondition, 4> Conditions;
  for (const auto *Dominator = Info.getDominators().getNode(&Info.Graph.getVertex(Site)); Dominator;
       Dominator = Dominator->getIDom())
    if (const Vertex *Step = Dominator->getBlock(); Step->Kind == VertexKind::Assume)
      Conditions.push_back({Step->Subject, Step->Holds});
  return Conditions;
}

SmallVector<const Node *, 4> ControlFlow::getControllingConditions(const Node *Site) {
  const ControlFlowGraph &Graph = getGraph(Site);
  auto IsBackEdge = [](const Vertex &Step) { return Step.Kind == VertexKind::BackEdge; };
  BitVector ReachesSite = findReachable(Graph.getVertex(Site), /*IsForward=*/false, IsBackEdge);
  SmallVector<const Node *, 4> Conditions;
  for (const Vertex &Outcome : Graph.vertices()) {
    if (Outcome.Kind != VertexKind::Assume || ReachesSite.test(Outcome.Index) ||
        Outcome.Predecessors.empty() || !ReachesSite.test(Outcome.Predecessors.front()->Index))
      continue;
    const Node *Condition = getFullCondition(Outcome.Subject), *Branch = Condition->getParent();
    bool IsLoopBound = Branch->is(NodeKind::Loop) && Branch->getStep()->is(NodeKind::Assign);
    if (!IsLoopBound && !llvm::is_contained(Conditions, Condition))
      Conditions.push_back(Condition);
  }
  return Conditions;
}

SmallVector<const Node *, 2>
ControlFlow::getReachingDefinitions(const Node *Use, llvm::ArrayRef<const Node *> Definitions) {
  SmallVector<const Node *, 2> Reaching;
  findReachable(getGraph(Use).getVertex(Use), /*IsForward=*/false, [&](const Vertex &Step) {
    bool IsDefinition =
        Step.Kind == VertexKind::Evaluate && llvm::is_contained(Definitions, Step.Subject);
    if (IsDefinition)
      Reaching.push_back(Step.Subject);
    return IsDefinition;
  });
  return Reaching;
}

} // namespace poolguard
