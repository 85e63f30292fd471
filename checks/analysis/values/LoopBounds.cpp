// Whether a loop executes one of its statements a bounded number of times.

#include "analysis/values/RangeAnalysis.h"

namespace poolguard {
namespace {

class LoopBounds : AnalysisClient {
public:
  LoopBounds(AnalysisContext &Analyses, ProgramPoint Loop, const Node *Site,
             BoundThreshold Threshold)
      : AnalysisClient(Analyses), Loop(Loop), Site(Site), Threshold(Threshold),
        Ranges(Analyses, Threshold) {}

  bool run(const TripCount &Trips) {
    if (Trips.Kind == BoundKind::Input && Ranges.isSizeBounded(Trips.Bound, Loop))
      return true;
    if (!canRepeatWithout(nullptr))
      return true;
    // A second exit from a loop that already has a bound is a deliberate limit.
    bool HasOwnBound = Trips.Kind != BoundKind::None;
    for (const Vertex &Outcome : Flow.getGraph(Loop).vertices()) {
      if (Outcome.Kind != VertexKind::Assume || !Loop->contains(Outcome.Subject))
        continue;
      bool IsDeliberate = HasOwnBound && !Loop->getCondition()->contains(Outcome.Subject);
      if (boundsIterations({Outcome.Subject, Outcome.Holds}, IsDeliberate) &&
          !canRepeatWithout(&Outcome))
        return true;
    }
    return false;
  }

private:
  /// Whether a path leads from the site, through this loop's back edge, to the site again and
  /// avoids \p Outcome.
  bool canRepeatWithout(const Vertex *Outcome) const {
    const ControlFlowGraph &Graph = Flow.getGraph(Loop);
    auto IsBarrier = [&](const Vertex &Step) {
      // A handler that retries runs because the site has failed.
      bool IsHandler = Step.Subject && Step.Subject->is(NodeKind::Catch) &&
                       Step.Subject->getParent()->getBody()->contains(Site);
      return &Step == Outcome || IsHandler ||
             (Step.Kind == VertexKind::Evaluate && Step.Subject == Loop);
    };
    const Vertex &Start = Graph.getVertex(Site);
    const Vertex &BackEdge = *llvm::find_if(Graph.vertices(), [&](const Vertex &Step) {
      return Step.Kind == VertexKind::BackEdge && Step.Subject == Loop;
    });
    return ControlFlow::findReachable(Start, /*IsForward=*/true, IsBarrier).test(BackEdge.Index) &&
           ControlFlow::findReachable(BackEdge, /*IsForward=*/true, IsBarrier).test(Start.Index);
  }

  /// The loop's only write to a local declared outside it, if that runs whenever the site does.
  const Node *getOnlyWrite(const Node *Use) const {
    if (!Use->is(NodeKind::Variable) || Loop->contains(Use->getDeclaration()))
      return nullptr;
    auto IsWriteInLoop = [&](const Node *Other) {
      return isAssigned(Other) && Loop->contains(Other);
    };
    auto Writes = llvm::to_vector(
        llvm::make_filter_range(Values.getUses(Use->getDeclaration()), IsWriteInLoop));
    if (Writes.size() != 1)
      return nullptr;
    const Node *Block = Writes.front()->findEnclosing(NodeKind::Block);
    return Block->contains(Site) || Block->contains(Loop) ? Writes.front()->getParent() : nullptr;
  }

  /// Whether a condition can have this value only a bounded number of times.
  bool boundsIterations(BranchCondition Test, bool IsDeliberate) {
    const Node *Write = getOnlyWrite(Test.Condition);
    // A flag that lets the site run, and is then inverted.
    if (Write && Write->Operation == Opcode::None)
      return Write->getRHS()->is(NodeKind::Integer) &&
             (Write->getRHS()->getInteger() != 0) != Test.Holds;
    if (Write && Write->Operation == Opcode::Arithmetic)
      return Test.Holds;
    return llvm::any_of(getRelations(Test.Condition, Test.Holds),
                        [&](Relation Bound) { return boundsCounter(Bound, IsDeliberate); });
  }

  /// Whether a test for inequality ends the loop, and does not merely skip one value.
  bool isLoopExitTest(const Node *Operand) const {
    const Node *If = Operand->findEnclosing(NodeKind::If);
    auto LeavesLoop = [&](const Node &Statement) { return leavesLoop(&Statement, Loop); };
    return Loop->getCondition()->contains(Operand) ||
           (If && (llvm::any_of(If->getThen()->children(), LeavesLoop) ||
                   llvm::any_of(If->getElse()->children(), LeavesLoop)));
  }

  bool boundsCounter(Relation Test, bool IsDeliberate) {
    const Node *Counter = Test.Left->is(NodeKind::Assign) ? Test.Left->getLHS() : Test.Left;
    const Node *Step = getOnlyWrite(Counter);
    if (!Step || Step->Operation == Opcode::None || !Linked.getSymbol(Counter).isScalar())
      return false;
    // Doubling or halving ends within the width of the type.
    if (Step->Operation == Opcode::Arithmetic)
      return Test.Operation != Opcode::NotEqual || Test.Right->is(NodeKind::Integer);
    auto IsLoopVariant = [&](const Node *Operand) {
      return Operand->is(NodeKind::Call) ||
             (Operand->is(NodeKind::Variable) && Loop->contains(Operand->getDeclaration()));
    };
    if (Test.Operation == Opcode::Equal)
      return !anyEvaluatedNode(Test.Right, IsLoopVariant);
    bool Increments = Step->Operation == Opcode::Add;
    if (Test.Operation == Opcode::NotEqual ? !isLoopExitTest(Test.Left)
                                           : Test.isUpperBound() != Increments)
      return false;

    ProgramPoint Declaration = Values.getDeclaration(Loop.withNode(Counter));
    ProgramPoint Low = Declaration->getInitializer() ? Declaration.getInitializer() : Declaration;
    ProgramPoint High = Loop.withNode(Test.Right);
    if (!Increments)
      std::swap(Low, High);
    auto First = Values.getConstant(Low), Last = Values.getConstant(High),
         Stride = Values.getConstant(Loop.withNode(Step->getRHS()));
    if (First && Last && Stride > 0)
      return (static_cast<double>(*Last) - static_cast<double>(*First)) /
                 static_cast<double>(*Stride) <=
             static_cast<double>(Threshold.MaxConstant);
    if (ProgramPoint Sum = Values.resolveAccessPath(High).Root;
        isBinaryOperator(Sum, '+') &&
        Values.resolveAccessPath(Sum.getLHS()) == Values.resolveAccessPath(Low))
      High = Sum.getRHS();
    return IsDeliberate ? Ranges.isLimitBounded(High, Loop) : Ranges.isValueBounded(High, Loop);
  }

  ProgramPoint Loop;
  const Node *Site;
  BoundThreshold Threshold;
  RangeAnalysis Ranges;
};

} // namespace

bool hasBoundedExecutionCount(AnalysisContext &Analyses, ProgramPoint Loop, const TripCount &Trips,
                              const Node *Site, BoundThreshold Threshold) {
  return LoopBounds(Analyses, Loop, Site, Threshold).run(Trips);
}

} // namespace poolguard
