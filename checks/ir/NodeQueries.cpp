#include "ir/NodeQueries.h"

using llvm::SmallVector;

namespace poolguard {

bool createsTemporary(const Node *Expression) {
  if (!createsObject(Expression) || Expression->has(NodeFlag::OnHeap) || Expression->getReceiver())
    return false;
  const Node *User = Expression->getParent();
  return User->isOneOf(NodeKind::Block, NodeKind::Field, NodeKind::Operator) ||
         User->getReceiver() == Expression;
}

const Node *getFullCondition(const Node *Condition) {
  while (isNegation(Condition->getParent()) || isShortCircuit(Condition->getParent()))
    Condition = Condition->getParent();
  return Condition;
}

std::optional<bool> evaluateComparison(const Node *Comparison, int64_t Left, int64_t Right) {
  Opcode Operation = Comparison->Operation;
  // A negative constant may be a large unsigned one, but nobody tests an unsigned value's sign.
  bool TestsSign = Right == 0 && (Operation == Opcode::Less || Operation == Opcode::GreaterEqual);
  bool MayBeUnsigned = isOrdering(Comparison) && std::min(Left, Right) < 0 && !TestsSign;
  bool MayDifferInUnit = Comparison->has(NodeFlag::IsOverloadedComparison) && Left && Right;
  if (MayBeUnsigned || MayDifferInUnit)
    return std::nullopt;
  switch (Operation) {
  case Opcode::Less:
    return Left < Right;
  case Opcode::LessEqual:
    return Left <= Right;
  case Opcode::Greater:
    return Left > Right;
  case Opcode::GreaterEqual:
    return Left >= Right;
  default:
    return (Left == Right) == (Operation == Opcode::Equal);
  }
}

SmallVector<Relation, 2> getRelations(const Node *Comparison, bool Holds) {
  if (isNegation(Comparison))
    return getRelations(Comparison->getOperand(), !Holds);
  if (!isComparison(Comparison))
    return {};
  struct Forms {
    Opcode Original, Negated, Mirrored;
  };
  auto GetForms = [](Opcode Operation) {
    using enum Opcode;
    constexpr Forms Table[] = {{Equal, NotEqual, Equal},      {NotEqual, Equal, NotEqual},
                               {Less, GreaterEqual, Greater}, {LessEqual, Greater, GreaterEqual},
                               {Greater, LessEqual, Less},    {GreaterEqual, Less, LessEqual}};
    return *llvm::find_if(Table, [&](Forms Row) { return Row.Original == Operation; });
  };
  Opcode Operation = Holds ? Comparison->Operation : GetForms(Comparison->Operation).Negated;
  const Node *Left = Comparison->getLHS(), *Right = Comparison->getRHS();
  return {{Left, Operation, Right}, {Right, GetForms(Operation).Mirrored, Left}};
}

bool referencesVariable(const Node *Code, const Node *Declaration) {
  return llvm::any_of(Code->subtree(), [&](const Node &Use) {
    return Use.is(NodeKind::Variable) && Use.getDeclaration() == Declaration;
  });
}

bool referencesSameVariable(const Node *Code, const Node *Operand) {
  while (Operand && Operand->is(NodeKind::Element))
    Operand = Operand->getBase();
  return Operand && Operand->is(NodeKind::Variable) &&
         referencesVariable(Code, Operand->getDeclaration());
}

bool isStructurallyEqual(const Node *First, const Node *Second) {
  auto IsEqual = [](const Node &Left, const Node &Right) {
    return Left.is(Right.Kind, Right.Operation) && Left.SubtreeSize == Right.SubtreeSize &&
           (Left.is(NodeKind::Variable) ? Left.getDeclaration() == Right.getDeclaration()
                                        : Left.Data == Right.Data);
  };
  return std::ranges::equal(First->subtree(), Second->subtree(), IsEqual);
}

const Node *getEnclosingTry(const Node *Code) {
  const Node *Try = Code->findEnclosing(NodeKind::Try);
  while (Try && !Try->getBody()->contains(Code))
    Try = Try->findEnclosing(NodeKind::Try);
  return Try;
}

const Node *getJumpTarget(const Node *Jump) {
  if (!Jump->isOneOf(NodeKind::Break, NodeKind::Continue))
    return nullptr;
  const Node *Loop = getEnclosingLoop(Jump);
  const Node *Switch = Jump->is(NodeKind::Break) ? Jump->findEnclosing(NodeKind::Switch) : nullptr;
  return Switch && (!Loop || Loop->contains(Switch)) ? Switch : Loop;
}

const Node *getSelectedCase(const Node *Switch, int64_t Value) {
  const Node *Default = nullptr;
  for (const Node *Case : Switch->getBody()->getEvaluatedNodes()) {
    if (!Case->is(NodeKind::Case) || Case->findEnclosing(NodeKind::Switch) != Switch)
      continue;
    if (!Case->getOperand())
      Default = Case;
    else if (isLiteral(Case->getOperand(), Value))
      return Case;
  }
  return Default;
}

bool leavesLoop(const Node *Statement, const Node *Loop) {
  return Statement->isOneOf(NodeKind::Return, NodeKind::Throw) ||
         Statement->has(NodeFlag::NoReturn) ||
         (Statement->is(NodeKind::Break) && getJumpTarget(Statement) == Loop);
}

bool neverFallsThrough(const Node *Statement) {
  if (Statement->is(NodeKind::If))
    return neverFallsThrough(Statement->getThen()) && neverFallsThrough(Statement->getElse());
  if (Statement->is(NodeKind::Block))
    return llvm::any_of(Statement->children(),
                        [](const Node &Child) { return neverFallsThrough(&Child); });
  return Statement->has(NodeFlag::NoReturn) ||
         Statement->isOneOf(NodeKind::Return, NodeKind::Throw, NodeKind::Break, NodeKind::Continue,
                            NodeKind::Goto);
}

SmallVector<const Node *, 2> getExitConditions(const Node *Loop) {
  SmallVector<const Node *, 2> Conditions{Loop->getCondition()};
  for (const Node *Exit : Loop->getEvaluatedNodes())
    if (leavesLoop(Exit, Loop) || Exit->is(NodeKind::Goto))
      for (const Node *If = Exit->findEnclosing(NodeKind::If); If && Loop->contains(If);
           If = If->findEnclosing(NodeKind::If))
        Conditions.push_back(If->getCondition());
  return Conditions;
}

const Node *getParameter(const Node *Body, unsigned Index) {
  const Node *Child = Body->getChild(Index);
  return Child && Child->is(NodeKind::Parameter) ? Child : nullptr;
}

SmallVector<const Node *, 2> getReturnedValues(const Node *Body) {
  SmallVector<const Node *, 2> Results;
  for (const Node *Statement : Body->getEvaluatedNodes())
    if (Statement->is(NodeKind::Return) && Statement->getOperand())
      Results.push_back(Statement->getOperand());
  return Results;
}

SmallVector<const Node *, 4> getWrittenArguments(const Node *Call) {
  SmallVector<const Node *, 4> Arguments;
  for (const Node &Argument : Call->arguments())
    if (!Argument.has(NodeFlag::IsDefaultArgument))
      Arguments.push_back(&Argument);
  return Arguments;
}

std::optional<unsigned> getArgumentIndex(const Node *Argument) {
  const Node *Call = Argument->getParent();
  if (Call && (isCall(Call) || Call->is(NodeKind::Bind)))
    for (auto [Index, Candidate] : llvm::enumerate(Call->arguments()))
      if (&Candidate == Argument)
        return Index;
  return std::nullopt;
}

bool hasStringArgument(const Node *Call) {
  return llvm::any_of(Call->arguments(), [](const Node &Argument) {
    return Argument.has(NodeFlag::String) ||
           (isConstructorCall(&Argument) && hasStringArgument(&Argument));
  });
}

} // namespace poolguard
