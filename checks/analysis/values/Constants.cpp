// The constant values of numbers and conditions.

#include "analysis/values/ValueResolver.h"

using llvm::SmallVector;

namespace poolguard {

SmallVector<int64_t, 2> ValueResolver::getConstants(const AccessPath &Number) {
  SmallVector<int64_t, 2> Constants;
  for (const AccessPath &Value : getPointsToSetFromAnyCaller(Number)) {
    if (!Value.is(NodeKind::Integer))
      return {};
    if (!llvm::is_contained(Constants, Value.Root->getInteger()))
      Constants.push_back(Value.Root->getInteger());
  }
  return Constants;
}

std::optional<int64_t> ValueResolver::getConstant(ProgramPoint Number) {
  SmallVector<int64_t, 2> Constants = Number ? getConstants({Number}) : SmallVector<int64_t, 2>();
  return Constants.size() == 1 ? std::optional(Constants.front()) : std::nullopt;
}

std::optional<int64_t> ValueResolver::getConstantArgument(ProgramPoint Number) {
  while (isParameterUse(Number)) {
    ProgramPoint Parameter = getDeclaration(Number);
    ProgramPoint Argument = Parameter.Context->getArgumentFor(Parameter);
    if (!Argument || !isUnaliased(Parameter) || llvm::any_of(getUses(Parameter), isAssigned))
      break;
    Number = Argument;
  }
  if (!Number->is(NodeKind::Integer) || Number->has(NodeFlag::OnHeap))
    return std::nullopt;
  return Number->getInteger();
}

std::optional<bool> ValueResolver::evaluateCondition(ProgramPoint Condition, bool ReadsMembers) {
  auto Evaluate = [&](ProgramPoint Operand) {
    return ReadsMembers ? getConstant(Operand) : getConstantArgument(Operand);
  };
  if (isNegation(Condition))
    return evaluateCondition(Condition.getOperand(), ReadsMembers).transform(std::logical_not());
  if (isShortCircuit(Condition)) {
    std::optional<bool> Left = evaluateCondition(Condition.getLHS(), ReadsMembers),
                        Right = evaluateCondition(Condition.getRHS(), ReadsMembers);
    bool Decisive = Condition->Operation == Opcode::Or;
    return Left == Decisive || Right == Decisive ? std::optional(Decisive) : Left ? Right : Left;
  }
  if (!isComparison(Condition))
    return Evaluate(Condition).transform([](int64_t Value) { return Value != 0; });
  std::optional<int64_t> Left = Evaluate(Condition.getLHS());
  std::optional<int64_t> Right = Left ? Evaluate(Condition.getRHS()) : std::nullopt;
  return Right ? evaluateComparison(Condition, *Left, *Right) : std::nullopt;
}

bool ValueResolver::maySatisfy(ProgramPoint Call, const ArgumentTest &Test) {
  ProgramPoint Argument = Call.withNode(Linked.getArgument(Call, Test.Which));
  if (!Argument || Argument->is(NodeKind::Integer) || Argument->has(NodeFlag::Callable))
    return false;
  auto Constants = getConstants({Argument});
  return Constants.empty() || llvm::any_of(Constants, [&](int64_t Value) {
           return llvm::is_contained(Test.Values, Value) || (Value & Test.Bits);
         });
}

const FunctionModel *ValueResolver::selectModel(ProgramPoint Call) {
  if (const FunctionModel *Static = Linked.getModel(Call); Static || !Call->is(NodeKind::Call))
    return Static;
  auto HoldsByClass = [&](const ArgumentTest &Test) {
    const Node *Operand = Linked.getArgument(Call, Test.Which);
    auto HasListedClass = [&](const AccessPath &Object) {
      auto Constructions = getConstructions(Object);
      SymbolId Class = getClass(Constructions.size() == 1 ? AccessPath{Constructions[0]} : Object);
      return llvm::is_contained(Test.Names, Linked.getSymbol(Class).getShortName());
    };
    return Operand && !Test.Names.empty() &&
           llvm::all_of(getPointsToSet(Call.withNode(Operand)), HasListedClass);
  };
  auto Holds = [&](const ArgumentTest &Test) { return Linked.satisfies(Call, Test); };
  for (const FunctionModel *Model : Linked.getPossibleModels(Call))
    if (!Model->When.empty() && llvm::none_of(Model->Unless, Holds) &&
        llvm::all_of(Model->When, HoldsByClass))
      return Model;
  return nullptr;
}

bool ValueResolver::maySelectModel(ProgramPoint Call,
                                   llvm::function_ref<bool(const FunctionModel &)> Predicate) {
  const Symbol &Callee = Linked.getSymbol(Call);
  auto MayBeSelected = [&](const FunctionModel *Model) {
    return Predicate(*Model) && llvm::any_of(Model->When, [&](const ArgumentTest &Test) {
             return maySatisfy(Call, Test);
           });
  };
  return Call->is(NodeKind::Call) && Callee.has(SymbolFlag::Modelled) &&
         llvm::any_of(Linked.getModels().function(Callee.Name), MayBeSelected);
}

} // namespace poolguard
