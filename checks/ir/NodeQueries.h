// Questions about code that its tree answers alone.

#pragma once

#include "ir/Node.h"
#include <optional>

namespace poolguard {

/// Whether a node is a statement, whose value nothing uses.
inline bool isDiscarded(const Node *Expression) {
  return Expression->getParent()->is(NodeKind::Block);
}
/// Whether a node is the LHS of an Assign.
inline bool isAssigned(const Node *Expression) {
  return Expression->isFirstChild() && Expression->getParent()->is(NodeKind::Assign);
}
inline bool isCall(const Node *Expression) {
  return Expression->isOneOf(NodeKind::Call, NodeKind::IndirectCall);
}
/// Whether a node names a local, a member or a global.
inline bool isNamedStorage(const Node *Expression) {
  return Expression->isOneOf(NodeKind::Variable, NodeKind::Field, NodeKind::Global);
}
inline bool isParameterUse(const Node *Expression) {
  return Expression->is(NodeKind::Variable) &&
         Expression->getDeclaration()->is(NodeKind::Parameter);
}
/// Whether a node awaits a coroutine that a caller has created, and so runs it.
inline bool awaitsParameter(const Node *Expression) {
  return Expression->is(NodeKind::Await) && Expression->getOperand()->has(NodeFlag::Awaitable) &&
         isParameterUse(Expression->getOperand());
}
/// Whether a node is the call of an awaiter's `await_suspend`.
inline bool passesContinuation(const Node *Call) {
  return Call->is(NodeKind::Call) && Call->getArgument(0) &&
         Call->getArgument(0)->is(NodeKind::Continuation);
}
inline bool isLambdaBody(const Node *Body) { return Body->getParent(); }
inline bool isConstructorCall(const Node *Expression) {
  return Expression->has(NodeFlag::IsConstructorCall);
}
inline bool createsObject(const Node *Expression) {
  return isConstructorCall(Expression) || Expression->is(NodeKind::Aggregate);
}
/// Whether a node creates an object that is destroyed at the end of its full expression.
bool createsTemporary(const Node *Expression);
inline bool isBranch(const Node *Statement) {
  return Statement->isOneOf(NodeKind::If, NodeKind::Loop, NodeKind::Switch);
}
inline bool isEmptyBlock(const Node *Block) { return Block->SubtreeSize == 1; }
inline bool isLiteral(const Node *Expression, int64_t Value) {
  return Expression->is(NodeKind::Integer) && Expression->getInteger() == Value;
}

/// `&&` or `||`.
inline bool isShortCircuit(const Node *Expression) {
  return Expression->is(NodeKind::Operator, Opcode::And) ||
         Expression->is(NodeKind::Operator, Opcode::Or);
}
inline bool isNegation(const Node *Expression) {
  return Expression->is(NodeKind::Operator, Opcode::Not);
}
/// `<`, `<=`, `>`, `>=`, `==` or `!=`.
inline bool isComparison(const Node *Expression) {
  return Expression->is(NodeKind::Operator) && Expression->Operation >= Opcode::Equal &&
         Expression->Operation <= Opcode::GreaterEqual;
}
inline bool isOrdering(const Node *Expression) {
  return isComparison(Expression) && Expression->Operation >= Opcode::Less;
}
/// Whether a node applies the binary operator \p Spelling, such as `%`.
inline bool isBinaryOperator(const Node *Expression, unsigned char Spelling) {
  return Expression->is(NodeKind::Operator, Opcode::Arithmetic) && Expression->Data == Spelling &&
         Expression->getRHS();
}
/// The operand of a binary operator that \p Operand is not.
inline const Node *getOtherOperand(const Node *Operand) {
  return Operand->isFirstChild() ? Operand->getParent()->getRHS() : Operand->getParent()->getLHS();
}
/// The outermost `!`, `&&` or `||` that a condition is an operand of; otherwise the condition.
const Node *getFullCondition(const Node *Condition);
/// The result of a comparison for these operand values; none if that depends on their types.
std::optional<bool> evaluateComparison(const Node *Comparison, int64_t Left, int64_t Right);

/// A comparison that is known to hold.
struct Relation {
  const Node *Left = nullptr;
  Opcode Operation = Opcode::None;
  const Node *Right = nullptr;

  bool isUpperBound() const { return Operation == Opcode::Less || Operation == Opcode::LessEqual; }
};
/// What a comparison or its negation says if it has the result \p Holds, read from each side. Empty
/// for any other node.
llvm::SmallVector<Relation, 2> getRelations(const Node *Comparison, bool Holds);

template <typename Predicate> bool anyEvaluatedNode(const Node *Code, Predicate Matches) {
  return llvm::any_of(Code->getEvaluatedNodes(), Matches);
}
/// Whether \p Code, its lambdas included, names the local or parameter \p Declaration.
bool referencesVariable(const Node *Code, const Node *Declaration);
/// Whether \p Operand is a local, or an element of one, that \p Code names too.
bool referencesSameVariable(const Node *Code, const Node *Operand);
/// Whether two expressions of one function are the same, operand for operand.
bool isStructurallyEqual(const Node *First, const Node *Second);

inline const Node *getEnclosingLoop(const Node *Code) {
  return Code->findEnclosing(NodeKind::Loop);
}
/// The innermost Try whose handlers receive an exception from \p Code, or null.
const Node *getEnclosingTry(const Node *Code);
/// The loop or switch that a Break or a Continue belongs to; null for any other node.
const Node *getJumpTarget(const Node *Jump);
/// The Case that \p Switch jumps to for \p Value; null if there is none.
const Node *getSelectedCase(const Node *Switch, int64_t Value);
bool leavesLoop(const Node *Statement, const Node *Loop);
/// Whether control never reaches the end of a statement.
bool neverFallsThrough(const Node *Statement);
/// The loop's own condition, and those under which its body leaves it.
llvm::SmallVector<const Node *, 2> getExitConditions(const Node *Loop);

/// The parameter of a Body at \p Index, or null.
const Node *getParameter(const Node *Body, unsigned Index);
/// The operands of a body's own return statements.
llvm::SmallVector<const Node *, 2> getReturnedValues(const Node *Body);
/// The arguments that the source spells, without defaults.
llvm::SmallVector<const Node *, 4> getWrittenArguments(const Node *Call);
/// Which argument of its parent a node is; none for a receiver or a callee.
std::optional<unsigned> getArgumentIndex(const Node *Argument);
/// Whether a call is passed a string, perhaps converted to another class.
bool hasStringArgument(const Node *Call);

/// The nodes that a map holds for a key, without a copy.
template <typename Map, typename KeyType>
llvm::ArrayRef<const Node *> lookupNodes(const Map &Index, const KeyType &Key) {
  auto Entry = Index.find(Key);
  return Entry == Index.end() ? llvm::ArrayRef<const Node *>()
                              : llvm::ArrayRef<const Node *>(Entry->second);
}

} // namespace poolguard
