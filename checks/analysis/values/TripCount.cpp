#include "analysis/values/TripCount.h"
#include "analysis/summaries/Traversal.h"

namespace poolguard {
namespace {

class TripCounter : AnalysisClient {
public:
  TripCounter(AnalysisContext &Analyses, ProgramPoint Loop)
      : AnalysisClient(Analyses), Loop(Loop) {}

  TripCount run() {
    if (Loop->Operation == Opcode::ForEach)
      return {BoundKind::Input, 0, Loop.getCondition()};
    return classifyCondition(Loop.getCondition(), /*Holds=*/true);
  }

private:
  /// Whether \p Read names a variable or a member that the loop increments or decrements.
  bool isCounter(const Node *Read) const {
    auto IsSameStorage = [&](const Node *Target) {
      if (Read->is(NodeKind::Variable))
        return Target->is(NodeKind::Variable) && Target->getDeclaration() == Read->getDeclaration();
      return Read->is(NodeKind::Field) && Target->is(NodeKind::Field) &&
             Target->getSymbolId() == Read->getSymbolId();
    };
    return llvm::any_of(Loop->subtree(), [&](const Node &Step) {
      return Step.is(NodeKind::Assign) && Step.Operation != Opcode::None &&
             IsSameStorage(Step.getLHS());
    });
  }

  /// A counter, or the size of a container that the loop fills.
  bool isInductionValue(ProgramPoint Operand) const {
    const Node *Read = Operand->is(NodeKind::Assign) ? Operand->getLHS() : Operand.Node;
    auto IsPushOnSameContainer = [&](const Node &Push) {
      return Linked.hasRole(&Push, Role::Push) &&
             Values.resolveSubject(Loop.withNode(&Push)).getLastField() ==
                 Values.resolveSubject(Loop.withNode(Read)).getLastField();
    };
    return isCounter(Read) || (Linked.hasRole(Read, Role::Size) &&
                               llvm::any_of(Loop->subtree(), IsPushOnSameContainer));
  }

  TripCount classifyBound(ProgramPoint Bound) const {
    if (auto Constants = Values.getConstants({Bound}); !Constants.empty())
      return {BoundKind::Constant, *llvm::max_element(Constants)};
    if (dependsOnCall(Analyses, Bound, Role::CoreCount))
      return {BoundKind::CoreCount};
    AccessPath Source = Values.resolveAccessPath(Bound);
    if (Source.is(NodeKind::Call) && Linked.hasRole(Source.Root, Role::Size))
      return {BoundKind::Input, 0, Source.Root.withNode(Linked.getSubject(Source.Root))};
    if (Source.is(NodeKind::Call) && Linked.hasRole(Source.Root, Role::Minimum))
      for (const Node &Operand : Source.Root->arguments())
        if (Operand.is(NodeKind::Integer) && !Operand.getNextSibling())
          return {BoundKind::Constant, Operand.getInteger()};
    return {BoundKind::Configuration, 0, Bound};
  }

  /// A countdown to zero is bounded by its initial value.
  TripCount classifyInitialValue(ProgramPoint Counter) const {
    Counter = Counter->is(NodeKind::Assign) ? Counter.getLHS() : Counter;
    if (!Counter->is(NodeKind::Variable))
      return {BoundKind::Configuration};
    ProgramPoint Declaration = Values.getDeclaration(Counter);
    return classifyBound(Declaration->getInitializer() ? Declaration.getInitializer()
                                                       : Declaration);
  }

  /// As in `while (Begin < Size) { ...; Begin = End; }`.
  bool advancesInSlices(ProgramPoint Comparison) const {
    const Node *Cursor = Comparison->getLHS();
    if (!Cursor->is(NodeKind::Variable))
      return false;
    bool RisesToNumber =
        Comparison->Operation == Opcode::Less && Linked.getSymbol(Cursor).has(SymbolFlag::Number);
    auto IsSumWithCursor = [&](ProgramPoint Input) {
      return isBinaryOperator(Input, '+') && referencesVariable(Input, Cursor->getDeclaration());
    };
    return llvm::any_of(Values.getUses(Cursor->getDeclaration()), [&](const Node *Use) -> bool {
      if (!isAssigned(Use) || !Loop->contains(Use))
        return false;
      // An iterator or an enumerator, unlike the link of a list, is computed by a sum.
      ProgramPoint Next = Loop.withNode(Use->getParent()->getRHS());
      return RisesToNumber
                 ? !Next->is(NodeKind::Call)
                 : !!findInBackwardSlice(Analyses, Next, SliceScope::Local, IsSumWithCursor);
    });
  }

  /// The array in which the loop looks for a terminator, as in `Names[Index] != nullptr`.
  ProgramPoint findTerminatedArray(ProgramPoint Condition) const {
    for (const Node *Read : Condition->getEvaluatedNodes()) {
      if (!Read->is(NodeKind::Variable) || !isCounter(Read))
        continue;
      ProgramPoint Array;
      if (Read->getParent()->is(NodeKind::Element) && !Read->isFirstChild())
        Array = Loop.withNode(Read->getParent()->getBase());
      else if (Linked.getSymbol(Read).has(SymbolFlag::Pointer))
        Array = Values.getDeclaration(Loop.withNode(Read)).getInitializer();
      if (!Array)
        continue;
      auto Lists = Values.getConstructions(Values.resolveAccessPath(Array));
      if (Lists.size() == 1 && Lists.front()->is(NodeKind::Aggregate) &&
          !Lists.front()->getSymbolId())
        return Array;
    }
    return {};
  }

  TripCount classifyCondition(ProgramPoint Condition, bool Holds) const {
    if (isNegation(Condition))
      return classifyCondition(Condition.getOperand(), !Holds);
    if (Condition->is(NodeKind::Operator, Holds ? Opcode::And : Opcode::Or))
      return std::ranges::min(classifyCondition(Condition.getLHS(), Holds),
                              classifyCondition(Condition.getRHS(), Holds), {}, &TripCount::Kind);
    if (ProgramPoint Array = findTerminatedArray(Condition))
      return {BoundKind::Input, 0, Array};
    // From C++20 on, a class's `a < b` is `(a <=> b) < 0`.
    bool IsThreeWay = isOrdering(Condition) &&
                      Condition->getLHS()->is(NodeKind::Operator, Opcode::Arithmetic) &&
                      Condition->getLHS()->getRHS() && isConstructorCall(Condition->getRHS());
    if (IsThreeWay)
      return classifyComparison(Condition.getLHS());
    if (isComparison(Condition))
      return classifyComparison(Condition);
    return Holds && isInductionValue(Condition) ? classifyInitialValue(Condition) : TripCount();
  }

  TripCount classifyComparison(ProgramPoint Comparison) const {
    ProgramPoint Counter = Comparison.getLHS(), Bound = Comparison.getRHS();
    if (!isInductionValue(Counter))
      std::swap(Counter, Bound);
    if (!isInductionValue(Counter))
      return {advancesInSlices(Comparison) ? BoundKind::Configuration : BoundKind::None};
    // A stride that is computed at run time divides the input among a number of workers.
    const Node *Step = Loop->getStep();
    if ((Step->is(NodeKind::Assign, Opcode::Add) || Step->is(NodeKind::Assign, Opcode::Subtract)) &&
        !Step->getRHS()->is(NodeKind::Integer))
      return {BoundKind::Configuration};
    if (Counter->is(NodeKind::Variable))
      if (ProgramPoint Begin = Values.getDeclaration(Counter).getInitializer();
          Begin && Begin->is(NodeKind::Element))
        return {BoundKind::Input, 0, Begin.getBase()};
    bool CountsDown = Bound->is(NodeKind::Integer) && Bound->getInteger() <= 0;
    return CountsDown ? classifyInitialValue(Counter) : classifyBound(Bound);
  }

  ProgramPoint Loop;
};

} // namespace

TripCount computeTripCount(AnalysisContext &Analyses, ProgramPoint Loop) {
  return TripCounter(Analyses, Loop).run();
}

ProgramPoint findEnclosingLoop(ProgramPoint Inner, const CallContext *Limit) {
  for (ProgramPoint Site : getCallChain(Inner)) {
    if (const Node *Loop = getEnclosingLoop(Site))
      return Site.withNode(Loop);
    if (Site.Context == Limit)
      break;
  }
  return {};
}

} // namespace poolguard
