#include "analysis/cfg/ControlFlowGraph.h"
#include "ir/NodeQueries.h"
#include <map>

namespace poolguard {

class GraphBuilder {
public:
  explicit GraphBuilder(ControlFlowGraph &Graph) : Graph(Graph) {}

  void buildFunction(const Node *Body) {
    Graph.VertexOfNode[Body] = Current = createVertex(VertexKind::Entry);
    Vertex *Exit = createVertex(VertexKind::Exit);
    Scopes.push_back({nullptr, Exit, createVertex(VertexKind::UnwindExit)});
    for (const Node &Child : Body->children())
      build(&Child);
    jumpTo(Scopes.back().ReturnPath);
    for (Vertex *Source : ComputedGotos)
      for (Vertex *Label : llvm::make_second_range(Labels))
        addEdge(Source, Label);
  }

private:
  /// A live variable, or a try block. All returns, and all exceptions, share their cleanups.
  struct Scope {
    const Node *Variable = nullptr;
    Vertex *ReturnPath = nullptr, *UnwindPath = nullptr;
  };
  struct JumpTargets {
    Vertex *Break = nullptr, *Continue = nullptr;
    /// For a switch, the vertex that selects the case.
    Vertex *Dispatch = nullptr;
    size_t ScopeCount = 0;
    bool HasDefault = false;
  };

  Vertex *createVertex(VertexKind Kind, const Node *Subject = nullptr) {
    auto Index = static_cast<unsigned>(Graph.Vertices.size());
    return &Graph.Vertices.emplace_back(Vertex{Kind, Subject, nullptr, false, Index, &Graph});
  }

  static void addEdge(Vertex *Source, Vertex *Target) {
    if (!Source)
      return;
    Source->Successors.push_back(Target);
    Target->Predecessors.push_back(Source);
  }

  Vertex *continueAt(Vertex *Next) {
    addEdge(Current, Next);
    return Current = Next;
  }

  Vertex *append(VertexKind Kind, const Node *Subject) {
    return continueAt(createVertex(Kind, Subject));
  }

  /// Appends the vertex that stands for \p Code, unless it has one already.
  Vertex *appendFor(VertexKind Kind, const Node *Code) {
    Graph.VertexOfNode.try_emplace(Code, append(Kind, Code));
    return Current;
  }

  void jumpTo(Vertex *Target) { addEdge(std::exchange(Current, nullptr), Target); }

  void appendCleanups(size_t RemainingScopeCount) {
    for (const Scope &Ending : llvm::reverse(llvm::drop_begin(Scopes, RemainingScopeCount)))
      if (Ending.Variable && Current)
        append(VertexKind::Cleanup, Ending.Variable);
  }

  void closeScopes(size_t RemainingScopeCount) {
    appendCleanups(RemainingScopeCount);
    Scopes.truncate(RemainingScopeCount);
  }

  void declareVariable(const Node *Variable) {
    Scope Live{Variable, createVertex(VertexKind::Cleanup, Variable),
               createVertex(VertexKind::Cleanup, Variable)};
    addEdge(Live.ReturnPath, Scopes.back().ReturnPath);
    addEdge(Live.UnwindPath, Scopes.back().UnwindPath);
    Scopes.push_back(Live);
  }

  void buildCondition(const Node *Condition, Vertex *OnTrue, Vertex *OnFalse) {
    if (isNegation(Condition) || isShortCircuit(Condition))
      appendFor(VertexKind::Merge, Condition);
    if (isNegation(Condition))
      return buildCondition(Condition->getOperand(), OnFalse, OnTrue);
    if (isShortCircuit(Condition)) {
      Vertex *Second = createVertex(VertexKind::Merge);
      bool IsAnd = Condition->Operation == Opcode::And;
      buildCondition(Condition->getLHS(), IsAnd ? Second : OnTrue, IsAnd ? OnFalse : Second);
      Current = Second;
      return buildCondition(Condition->getRHS(), OnTrue, OnFalse);
    }
    if (Condition->is(NodeKind::Operator, Opcode::None) && Condition->getRHS()) {
      appendFor(VertexKind::Merge, Condition);
      build(Condition->getLHS());
      return buildCondition(Condition->getRHS(), OnTrue, OnFalse);
    }
    build(Condition);
    Vertex *Test = Current;
    for (bool Holds : {true, false}) {
      if (Condition->is(NodeKind::Integer) && (Condition->getInteger() != 0) != Holds)
        continue;
      Current = Test;
      append(VertexKind::Assume, Condition)->Holds = Holds;
      jumpTo(Holds ? OnTrue : OnFalse);
    }
  }

  void buildShortCircuit(const Node *Expression) {
    Vertex *OnTrue = createVertex(VertexKind::SetResult, Expression),
           *OnFalse = createVertex(VertexKind::SetResult, Expression);
    OnTrue->Holds = true;
    buildCondition(Expression, OnTrue, OnFalse);
    Current = OnTrue;
    addEdge(OnFalse, append(VertexKind::Merge, nullptr));
  }

  void buildIf(const Node *If) {
    size_t ScopeCount = Scopes.size();
    appendFor(VertexKind::Merge, If);
    Vertex *Then = createVertex(VertexKind::Merge), *Else = createVertex(VertexKind::Merge),
           *End = createVertex(VertexKind::Evaluate, If);
    buildCondition(If->getCondition(), Then, Else);
    for (auto [Start, Branch] : {std::pair{Then, If->getThen()}, {Else, If->getElse()}}) {
      Current = Start;
      build(Branch);
      if (!Branch->is(NodeKind::Block))
        append(VertexKind::SetResult, If)->Operand = Branch;
      jumpTo(End);
    }
    Current = End;
    closeScopes(ScopeCount);
  }

  void buildLoop(const Node *Loop) {
    size_t ScopeCount = Scopes.size();
    appendFor(VertexKind::LoopEntry, Loop);
    Vertex *Head = createVertex(VertexKind::Merge), *Next = createVertex(VertexKind::Merge),
           *Iteration = createVertex(VertexKind::LoopIteration, Loop),
           *BackEdge = createVertex(VertexKind::BackEdge, Loop),
           *Exit = createVertex(VertexKind::LoopExit, Loop),
           *End = createVertex(VertexKind::Evaluate, Loop);
    continueAt(Head);
    if (Loop->Operation == Opcode::DoWhile) {
      jumpTo(Iteration);
    } else if (Loop->Operation == Opcode::ForEach) {
      build(Loop->getCondition());
      addEdge(Current, Exit);
      jumpTo(Iteration);
    } else {
      buildCondition(Loop->getCondition(), Iteration, Exit);
    }
    Targets[Loop] = {End, Next, nullptr, Scopes.size()};
    Current = Iteration;
    build(Loop->getBody());
    continueAt(Next);
    build(Loop->getStep());
    if (Loop->Operation == Opcode::DoWhile) {
      buildCondition(Loop->getCondition(), BackEdge, Exit);
    } else {
      appendCleanups(ScopeCount);
      jumpTo(BackEdge);
    }
    addEdge(BackEdge, Head);
    addEdge(Exit, End);
    Current = End;
    closeScopes(ScopeCount);
  }

  void buildSwitch(const Node *Switch) {
    size_t ScopeCount = Scopes.size();
    appendFor(VertexKind::Merge, Switch);
    build(Switch->getCondition());
    Vertex *Dispatch = std::exchange(Current, nullptr),
           *End = createVertex(VertexKind::Evaluate, Switch);
    Targets[Switch] = {End, nullptr, Dispatch, Scopes.size()};
    build(Switch->getBody());
    jumpTo(End);
    if (!Targets[Switch].HasDefault) {
      Current = Dispatch;
      append(VertexKind::SelectCase, Switch);
    }
    continueAt(End);
    closeScopes(ScopeCount);
  }

  void buildCase(const Node *Case) {
    const Node *Switch = Case->findEnclosing(NodeKind::Switch);
    Vertex *Selection = createVertex(VertexKind::SelectCase, Switch);
    Selection->Operand = Case;
    Targets[Switch].HasDefault |= !Case->getOperand();
    addEdge(Targets[Switch].Dispatch, Selection);
    addEdge(Selection, appendFor(VertexKind::Merge, Case));
  }

  /// Some handler is assumed to match whatever the block throws.
  void buildTry(const Node *Try) {
    appendFor(VertexKind::Merge, Try);
    Vertex *Dispatch = createVertex(VertexKind::Merge), *End = createVertex(VertexKind::Merge);
    Scopes.push_back({nullptr, Scopes.back().ReturnPath, Dispatch});
    build(Try->getBody());
    Scopes.pop_back();
    for (const Node &Handler : Try->handlers()) {
      jumpTo(End);
      Current = Dispatch;
      appendFor(VertexKind::Evaluate, &Handler);
      build(Handler.getBody());
    }
    continueAt(End);
  }

  Vertex *getLabel(uint64_t LabelId) {
    Vertex *&Label = Labels[LabelId];
    return Label = Label ? Label : createVertex(VertexKind::Merge);
  }

  void buildGoto(const Node *Goto) {
    if (!Goto->Data) {
      ComputedGotos.push_back(std::exchange(Current, nullptr));
      return;
    }
    // A variable stays alive if its block contains the label, unless the label precedes it.
    auto IsLabel = [&](const Node &Code) {
      return Code.is(NodeKind::Label) && Code.Data == Goto->Data;
    };
    auto IsLiveAtLabel = [&](const Scope &Live) {
      if (!Live.Variable)
        return true;
      const Node *BlockEnd = Live.Variable->getParent()->subtree().end();
      return std::any_of(Live.Variable, BlockEnd, IsLabel);
    };
    appendCleanups(llvm::find_if_not(Scopes, IsLiveAtLabel) - Scopes.begin());
    jumpTo(getLabel(Goto->Data));
  }

  /// Adds the edges that leave the Evaluate vertex of \p Code.
  void buildTransfer(const Node *Code) {
    if (isCall(Code) || Code->isOneOf(NodeKind::Throw, NodeKind::Await))
      addEdge(Current, Current->Unwind = Scopes.back().UnwindPath);
    if (Code->is(NodeKind::Throw) || Code->has(NodeFlag::NoReturn)) {
      Current = nullptr;
    } else if (Code->is(NodeKind::Return)) {
      jumpTo(Scopes.back().ReturnPath);
    } else if (Code->is(NodeKind::Goto)) {
      buildGoto(Code);
    } else if (const Node *Target = getJumpTarget(Code)) {
      JumpTargets Jumps = Targets[Target];
      appendCleanups(Jumps.ScopeCount);
      jumpTo(Code->is(NodeKind::Break) ? Jumps.Break : Jumps.Continue);
    } else if (Code->isOneOf(NodeKind::VarDecl, NodeKind::Parameter) &&
               !Code->getParent()->is(NodeKind::Capture)) {
      declareVariable(Code);
    }
  }

  void buildBlock(const Node *Block) {
    size_t ScopeCount = Scopes.size();
    appendFor(VertexKind::Merge, Block);
    for (const Node &Statement : Block->children())
      build(&Statement);
    closeScopes(ScopeCount);
  }

  void build(const Node *Code) {
    switch (Code->Kind) {
    case NodeKind::Body:
      return;
    case NodeKind::Block:
      return buildBlock(Code);
    case NodeKind::If:
      return buildIf(Code);
    case NodeKind::Loop:
      return buildLoop(Code);
    case NodeKind::Switch:
      return buildSwitch(Code);
    case NodeKind::Case:
      return buildCase(Code);
    case NodeKind::Try:
      return buildTry(Code);
    case NodeKind::Label:
      Graph.VertexOfNode[Code] = continueAt(getLabel(Code->Data));
      return;
    default:
      break;
    }
    if (isShortCircuit(Code))
      return buildShortCircuit(Code);
    for (const Node &Operand : Code->children())
      build(&Operand);
    appendFor(VertexKind::Evaluate, Code);
    buildTransfer(Code);
  }

  ControlFlowGraph &Graph;
  /// Null after a jump, where the code is unreachable.
  Vertex *Current = nullptr;
  llvm::SmallVector<Scope> Scopes;
  llvm::DenseMap<const Node *, JumpTargets> Targets;
  std::map<uint64_t, Vertex *> Labels;
  llvm::SmallVector<Vertex *> ComputedGotos;
};

ControlFlowGraph::ControlFlowGraph(const Node *Body) { GraphBuilder(*this).buildFunction(Body); }

const Vertex &ControlFlowGraph::getVertex(const Node *Code) const {
  // The constant of a Case is not evaluated.
  while (!VertexOfNode.contains(Code)) {
    assert(!Code->is(NodeKind::Body) && "the node belongs to another function");
    Code = Code->getParent();
  }
  return *VertexOfNode.lookup(Code);
}

} // namespace poolguard
