// Lowers `if` and loops to a canonical form, so that no analysis depends on their spelling:
//
//   `!!a`, and `!(a < b)` on integers                 `a`, and `a >= b`
//   `bool b = f(); if (b)`, with no other use of `b`  `if (f())`
//   `for (;;) { if (a) break; ... }`                  `while (!a) { ... }`

#include "extract/Lowering.h"

using namespace clang;

namespace poolguard {
namespace {

/// A condition without its outer negations.
struct StrippedCondition {
  const Expr *Operand = nullptr;
  bool IsNegated = false;
};

StrippedCondition stripNegations(const Expr *Condition) {
  bool IsNegated = false;
  while (const auto *Unary = dyn_cast<UnaryOperator>(Condition->IgnoreParenImpCasts())) {
    if (Unary->getOpcode() != UO_LNot)
      break;
    IsNegated = !IsNegated;
    Condition = Unary->getSubExpr();
  }
  return {Condition, IsNegated};
}

unsigned countReferences(const Stmt *Code, const VarDecl *Variable) {
  unsigned Count = 0;
  for (SmallVector<const Stmt *> Worklist{Code}; !Worklist.empty();)
    if (const Stmt *Next = Worklist.pop_back_val()) {
      const auto *Reference = dyn_cast<DeclRefExpr>(Next);
      Count += Reference && Reference->getDecl() == Variable;
      llvm::append_range(Worklist, Next->children());
    }
  return Count;
}

/// The initializer of the local that \p Declaration declares, if its only use in \p Scope is as the
/// condition of \p If.
const Expr *getNamedCondition(const Stmt *Declaration, const IfStmt *If, const Stmt *Scope) {
  const auto *Declared = dyn_cast_or_null<DeclStmt>(Declaration);
  const auto *Variable =
      Declared && Declared->isSingleDecl() ? dyn_cast<VarDecl>(Declared->getSingleDecl()) : nullptr;
  if (!Variable || !Variable->hasLocalStorage() || !Variable->getType()->isBooleanType() ||
      !If->getCond() || If->getConditionVariable())
    return nullptr;
  const auto *Use =
      dyn_cast<DeclRefExpr>(stripNegations(If->getCond()).Operand->IgnoreParenImpCasts());
  return Use && Use->getDecl() == Variable && countReferences(Scope, Variable) == 1
             ? Variable->getInit()
             : nullptr;
}

/// The `if (...) break;` that a loop's body starts with, or null.
const IfStmt *getLeadingExit(const Stmt *Body) {
  const auto *Block = dyn_cast<CompoundStmt>(Body);
  const auto *If = dyn_cast_or_null<IfStmt>(Block ? Block->body_front() : Body);
  if (!If || !If->getCond() || If->getInit() || If->getConditionVariable())
    return nullptr;
  const auto *Then = dyn_cast<CompoundStmt>(If->getThen());
  return isa_and_nonnull<BreakStmt>(Then ? Then->body_front() : If->getThen()) ? If : nullptr;
}

} // namespace

void Lowering::lowerTest(const Expr *Test, const Expr *Spelling, bool IsNegated) {
  StrippedCondition Stripped = stripNegations(Test);
  if (Stripped.IsNegated == IsNegated)
    return lowerExpression(Stripped.Operand);
  const auto *Comparison = dyn_cast<BinaryOperator>(Stripped.Operand->IgnoreParenImpCasts());
  if (Comparison && Comparison->isRelationalOp() &&
      Comparison->getLHS()->getType()->isIntegerType() && !Comparison->containsErrors())
    return lowerOperator(Spelling,
                         BinaryOperator::getOverloadedOperator(
                             BinaryOperator::negateComparisonOp(Comparison->getOpcode())),
                         {Comparison->getLHS(), Comparison->getRHS()});
  if (Test == Spelling && !IsNegated)
    return lowerExpression(Test);
  lowerOperator(Spelling, OO_Exclaim, {Stripped.Operand});
}

void Lowering::lowerCondition(const VarDecl *Declared, const Expr *Test) {
  if (Declared)
    lowerDeclaration(Declared);
  else if (Test)
    lowerTest(Test, Test, /*IsNegated=*/false);
  else
    add(NodeKind::Integer, nullptr, 1);
}

void Lowering::lowerStatementsOf(const Stmt *Block, unsigned FirstIndex) {
  const auto *Compound = dyn_cast<CompoundStmt>(Block);
  if (!Compound)
    return FirstIndex == 0 ? lowerStatement(Block) : void();
  for (const auto *Next = Compound->body_begin() + FirstIndex; Next != Compound->body_end();) {
    const Stmt *Statement = *Next++;
    const auto *If = Next != Compound->body_end() ? dyn_cast<IfStmt>(*Next) : nullptr;
    const Expr *Condition =
        If && !If->getInit() ? getNamedCondition(Statement, If, Block) : nullptr;
    if (!Condition) {
      lowerStatement(Statement);
      continue;
    }
    lowerBranches(If, Statement->getBeginLoc(), Condition);
    ++Next;
  }
}

void Lowering::lowerBranches(const IfStmt *If, SourceLocation Begin, const Expr *NamedCondition) {
  Parent Node(*this, add(NodeKind::If, If->getBeginLoc(), {Begin, If->getEndLoc()}, 0));
  if (NamedCondition)
    lowerTest(NamedCondition->IgnoreParenCasts(), NamedCondition,
              stripNegations(If->getCond()).IsNegated);
  else
    lowerCondition(If->getConditionVariable(), If->getCond());
  lowerBlock(If->getThen());
  lowerBlock(If->getElse());
}

void Lowering::lowerIf(const IfStmt *If) {
  if (If->isConsteval())
    return lowerBlock(If->isNegatedConsteval() ? If->getThen() : If->getElse());
  const Expr *NamedCondition = getNamedCondition(If->getInit(), If, If);
  std::optional<Parent> Scope;
  if (If->getInit() && !NamedCondition) {
    Scope.emplace(*this, add(NodeKind::Block, If));
    lowerStatement(If->getInit());
  }
  lowerBranches(If, If->getBeginLoc(), NamedCondition);
}

void Lowering::lowerPretestLoop(const Stmt *Loop, const VarDecl *Declared, const Expr *Test,
                                const Stmt *Body, const Expr *Step) {
  Parent Node = open(NodeKind::Loop, Loop);
  bool IsEndless = !Test;
  if (Test && !Declared && !Test->isValueDependent() && !Test->HasSideEffects(Context))
    Test->EvaluateAsBooleanCondition(IsEndless, Context);
  if (const IfStmt *Exit = IsEndless ? getLeadingExit(Body) : nullptr) {
    Node->set(NodeFlag::IsRotated);
    lowerTest(Exit->getCond(), Exit->getCond(), /*IsNegated=*/true);
    Parent Block = open(NodeKind::Block, Body);
    if (Exit->getElse() && Exit == Body)
      lowerStatementsOf(Exit->getElse());
    else
      lowerStatement(Exit->getElse());
    lowerStatementsOf(Body, /*FirstIndex=*/1);
  } else {
    lowerCondition(Declared, Test);
    lowerBlock(Body);
  }
  lowerExpression(Step);
}

void Lowering::lowerRangeLoop(const CXXForRangeStmt *Loop) {
  Parent Scope = open(NodeKind::Block, Loop);
  lowerStatement(Loop->getInit());
  const auto *Range = cast<VarDecl>(Loop->getRangeStmt()->getSingleDecl());
  lowerDeclaration(Range);
  // To iterate over a future's results waits for them.
  if (Matcher.is(Range->getType(), TypeKind::Future) && Loop->getBeginStmt())
    lowerExpression(cast<VarDecl>(Loop->getBeginStmt()->getSingleDecl())->getInit());
  Parent Node = open(NodeKind::Loop, Loop);
  Node->Operation = Opcode::ForEach;
  lowerReference(Range, Loop->getRangeInit());
  {
    Parent Body = open(NodeKind::Block, Loop->getBody());
    const VarDecl *Item = Loop->getLoopVariable();
    Locals[Item] = Nodes.size();
    {
      Parent Declare(*this, add(NodeKind::VarDecl, Item->getLocation(), Item->getSourceRange(),
                                Symbols.addVariable(Item)));
      Parent Element = open(NodeKind::Element, Loop->getRangeInit());
      lowerReference(Range, Loop->getRangeInit());
    }
    lowerBlock(Loop->getBody());
  }
  add(NodeKind::Empty, nullptr);
}

bool Lowering::lowerLoop(const Stmt *S) {
  if (const auto *While = dyn_cast<WhileStmt>(S)) {
    lowerPretestLoop(S, While->getConditionVariable(), While->getCond(), While->getBody(), nullptr);
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    Parent Scope = open(NodeKind::Block, S);
    lowerStatement(For->getInit());
    lowerPretestLoop(S, For->getConditionVariable(), For->getCond(), For->getBody(), For->getInc());
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(S)) {
    lowerRangeLoop(Range);
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    bool Repeats = true;
    if (!Do->getCond()->EvaluateAsBooleanCondition(Repeats, Context) || Repeats) {
      Parent Loop = open(NodeKind::Loop, S);
      Loop->Operation = Opcode::DoWhile;
      lowerCondition(nullptr, Do->getCond());
      lowerBlock(Do->getBody());
      add(NodeKind::Empty, nullptr);
      return true;
    }
    // 'do ... while (0)' is no loop. A switch keeps its 'break' working.
    Parent Switch = open(NodeKind::Switch, S);
    add(NodeKind::Empty, nullptr);
    Parent Body = open(NodeKind::Block, S);
    add(NodeKind::Case, nullptr);
    lowerBlock(Do->getBody());
  } else {
    return false;
  }
  return true;
}

} // namespace poolguard
