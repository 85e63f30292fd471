#include "extract/Lowering.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace poolguard {
namespace {

/// No rule reads a longer string.
constexpr size_t MaxStringLength = 512;

/// The expression inside a wrapper that does not change which value is meant, or null.
const Expr *unwrap(const Expr *E) {
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return Cast->getSubExpr();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return Default->getExpr();
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(E))
    return List->getSubExpr();
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return List->getNumInits() == 1 && List->isTransparent() ? List->getInit(0) : nullptr;
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return Rewritten->getSemanticForm();
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(E))
    return Opaque->getSourceExpr();
  if (const auto *Substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(E))
    return Substituted->getReplacement();
  const Expr *Inner = E->IgnoreImplicit()->IgnoreParens();
  return Inner == E ? nullptr : Inner;
}

/// A path depends on how its file was reached, and the facts must not.
bool mayHoldPath(const Expr *E, const ASTContext &Context) {
  return isa<PredefinedExpr>(E) ||
         (isa<StringLiteral>(E) && E->getBeginLoc().isMacroID() &&
          Lexer::getImmediateMacroName(E->getBeginLoc(), Context.getSourceManager(),
                                       Context.getLangOpts()) == "__FILE__");
}

/// As `Self` is in `void run(this auto &Self)`. A lambda's `this` is not the lambda.
bool isObjectOfMethod(const ValueDecl *Named) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(Named);
  return Parameter && Parameter->isExplicitObjectParameter() &&
         !isLambdaCallOperator(Parameter->getDeclContext());
}

bool isAtomicOrVolatile(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type.isVolatileQualified() || Type->isAtomicType() ||
         (Class && Class->getIdentifier() && Class->getName().starts_with("atomic"));
}

Opcode getOpcode(OverloadedOperatorKind Operator) {
  switch (Operator) {
  case OO_Exclaim:
    return Opcode::Not;
  case OO_AmpAmp:
    return Opcode::And;
  case OO_PipePipe:
    return Opcode::Or;
  case OO_EqualEqual:
    return Opcode::Equal;
  case OO_ExclaimEqual:
    return Opcode::NotEqual;
  case OO_Less:
    return Opcode::Less;
  case OO_LessEqual:
    return Opcode::LessEqual;
  case OO_Greater:
    return Opcode::Greater;
  case OO_GreaterEqual:
    return Opcode::GreaterEqual;
  case OO_PlusPlus:
  case OO_PlusEqual:
    return Opcode::Add;
  case OO_MinusMinus:
  case OO_MinusEqual:
    return Opcode::Subtract;
  case OO_Equal:
  case OO_Comma:
    return Opcode::None;
  default:
    return Opcode::Arithmetic;
  }
}

} // namespace

void Lowering::setTypeFlags(size_t Index, QualType Type) {
  if (Type.isNull())
    return;
  Node &N = Nodes[Index];
  if (isAtomicOrVolatile(Type->isPointerType() ? Type->getPointeeType() : Type))
    N.set(NodeFlag::Atomic);
  if (Type->isArithmeticType() || Type->isVoidType())
    return;
  if (Matcher.isPool(Type))
    N.set(NodeFlag::Pool);
  else if (Matcher.isString(Type))
    N.set(NodeFlag::String);
  else if (Matcher.is(Type, TypeKind::Future))
    N.set(NodeFlag::Future);
  else if (Matcher.isCallable(Type))
    N.set(NodeFlag::Callable);
  if (N.has(NodeFlag::Callable) && Matcher.isCoroutineType(Type))
    N.set(NodeFlag::Awaitable);
}

void Lowering::lowerWithFlag(const Expr *E, NodeFlag Flag) {
  size_t Index = Nodes.size();
  lowerExpression(E);
  Nodes[Index].set(Flag);
}

void Lowering::lowerExpression(const Expr *E) {
  HasErrors |= E && E->containsErrors();
  if (!E || HasErrors) {
    add(NodeKind::Empty, nullptr);
    return;
  }
  size_t Index = Nodes.size();
  const Expr *Bare = E;
  bool Defaulted = false, CastToVoid = false;
  while (const Expr *Inner = unwrap(Bare)) {
    Defaulted |= isa<CXXDefaultArgExpr>(Bare);
    CastToVoid |= isa<ExplicitCastExpr>(Bare) && Bare->getType()->isVoidType();
    Bare = Inner;
  }
  lowerUnwrappedExpression(Bare);

  const Node &Lowered = Nodes[Index];
  if ((Lowered.is(NodeKind::Operator) || Lowered.is(NodeKind::Call)) &&
      llvm::all_of(Lowered.children(), [](const Node &N) { return N.is(NodeKind::Integer); }) &&
      lowerConstant(Bare)) {
    // The constant was added last; it takes the place of its computation.
    Nodes[Index] = Nodes.back();
    Nodes[Index].ParentOffset = Index - Current;
    Nodes.resize(Index + 1);
  }
  setTypeFlags(Index, Bare->getType());
  // The operand of a `std::forward` that left no node has been flagged as if it were the argument.
  if (E->getType()->isArithmeticType() && !E->isXValue() &&
      Nodes[Current].isOneOf(NodeKind::Call, NodeKind::IndirectCall, NodeKind::Operator))
    Nodes[Index].set(NodeFlag::IsMutableArgument,
                     E->isLValue() && !E->getType().isConstQualified());
  if (Defaulted)
    Nodes[Index].set(NodeFlag::IsDefaultArgument);
  if (CastToVoid)
    Nodes[Index].set(NodeFlag::CastToVoid);
}

bool Lowering::lowerConstant(const Expr *E) {
  Expr::EvalResult Result;
  // A literal such as '0s' is a class around one number.
  if (E->isValueDependent() || E->containsErrors() ||
      !(E->getType()->isIntegralOrEnumerationType() || isa<UserDefinedLiteral>(E)) ||
      !E->EvaluateAsRValue(Result, Context) || Result.HasSideEffects)
    return false;
  const APValue &Value = Result.Val.isStruct() && Result.Val.getStructNumFields() == 1
                             ? Result.Val.getStructField(0)
                             : Result.Val;
  if (!Value.isInt())
    return false;
  add(NodeKind::Integer, E, Value.getInt().extOrTrunc(64).getZExtValue());
  return true;
}

void Lowering::lowerReference(const ValueDecl *Named, const Expr *From) {
  if (const auto *Binding = dyn_cast<BindingDecl>(Named)) {
    if (isa_and_nonnull<MemberExpr>(Binding->getBinding()))
      return lowerExpression(Binding->getBinding());
    Named = Binding->getDecomposedDecl();
  }
  const auto *Variable = dyn_cast<VarDecl>(Named);
  if ((isa<EnumConstantDecl>(Named) || (Variable && Variable->getType().isConstQualified())) &&
      lowerConstant(From))
    return;
  if (auto Local = Locals.find(Named); Local != Locals.end()) {
    add(NodeKind::Variable, From, Nodes.size() - Local->second);
  } else if (isObjectOfMethod(Named)) {
    add(NodeKind::This, From, Symbols.addClassOf(Named->getType()));
  } else if (Variable && Variable->hasGlobalStorage()) {
    Require(Variable);
    add(NodeKind::Global, From, Symbols.addVariable(Variable));
  } else if (const auto *Function = dyn_cast<FunctionDecl>(Named)) {
    Require(Function);
    add(NodeKind::Function, From,
        Symbols.addFunction(Function, Matcher.describe(Function, nullptr).Name));
  } else {
    add(NodeKind::Opaque, From);
  }
}

void Lowering::lowerOperator(const Expr *From, OverloadedOperatorKind Operator,
                             ArrayRef<const Expr *> Operands) {
  bool Unary = Operands.size() == 1;
  if (Operator == OO_Arrow || (Unary && Operator == OO_Plus))
    return lowerExpression(Operands[0]);
  if (Unary && Operator == OO_Star)
    return lowerWithFlag(Operands[0], NodeFlag::Dereferenced);
  if (Unary && Operator == OO_Amp)
    return lowerWithFlag(Operands[0], NodeFlag::ByReference);
  if (Operator == OO_Call || Operator == OO_Subscript)
    return lowerWithChildren(Operator == OO_Call ? NodeKind::IndirectCall : NodeKind::Element, From,
                             Operands[0], Operands.drop_front());

  bool Steps = Operator == OO_PlusPlus || Operator == OO_MinusMinus;
  bool Assigns = Steps || CXXOperatorCallExpr::isAssignmentOp(Operator);
  Parent Node = open(Assigns ? NodeKind::Assign : NodeKind::Operator, From);
  Node->Operation = getOpcode(Operator);
  if (StringRef Sign = getOperatorSpelling(Operator);
      Node->Operation == Opcode::Arithmetic && Sign.size() == 1)
    Node->Data = static_cast<unsigned char>(Sign.front());
  if (CXXOperatorCallExpr::isComparisonOp(Operator) && isa<CXXOperatorCallExpr>(From))
    Node->set(NodeFlag::IsOverloadedComparison);
  for (const Expr *Operand : Steps ? Operands.take_front() : Operands)
    lowerExpression(Operand);
  if (const auto *BuiltIn = dyn_cast<UnaryOperator>(From);
      Steps && (BuiltIn ? BuiltIn->isPostfix() : !Unary))
    Node->set(NodeFlag::IsPostfix);
  if (Steps)
    add(NodeKind::Integer, From, 1);
}

void Lowering::lowerLambda(const LambdaExpr *Lambda) {
  Parent Node = open(NodeKind::Lambda, Lambda);
  for (const LambdaCapture &Capture : Lambda->captures()) {
    if (Capture.capturesVLAType())
      continue;
    Parent Captured(*this, add(NodeKind::Capture, Capture.getLocation(), Capture.getLocation(), 0));
    if (Capture.getCaptureKind() == LCK_ByRef || Capture.getCaptureKind() == LCK_This)
      Captured->set(NodeFlag::ByReference);
    if (Capture.isImplicit())
      Captured->set(NodeFlag::IsDefaultArgument);
    if (Capture.capturesThis())
      add(NodeKind::This, nullptr);
    else if (Lambda->isInitCapture(&Capture))
      lowerDeclaration(cast<VarDecl>(Capture.getCapturedVar()));
    else if (auto Local = Locals.find(Capture.getCapturedVar()); Local != Locals.end())
      add(NodeKind::Variable, nullptr, Nodes.size() - Local->second);
    else
      add(NodeKind::Opaque, nullptr);
  }
  if (const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator()) {
    for (const FunctionDecl *Instance : Generic->specializations())
      if (Instance->getBody() && !Instance->isInvalidDecl())
        lowerBody(Instance, 0);
  } else if (Lambda->getCallOperator()->getBody()) {
    lowerBody(Lambda->getCallOperator(), 0);
  }
}

void Lowering::lowerAggregate(const Expr *From, QualType Type, ArrayRef<Expr *> Values) {
  const RecordDecl *Class = Type->getAsRecordDecl();
  if (!Class && !Type->isArrayType()) {
    if (Values.empty())
      add(NodeKind::Integer, From, 0);
    else
      lowerExpression(Values.front());
    return;
  }
  Parent Node = open(NodeKind::Aggregate, From, Symbols.addClass(Class));
  // An aggregate has no constructor whose use would bring its call operator along.
  if (const auto *Cxx = dyn_cast_or_null<CXXRecordDecl>(Class))
    for (const CXXMethodDecl *Method : Cxx->methods())
      if (Method->getOverloadedOperator() == OO_Call || isa<CXXDestructorDecl>(Method))
        Require(Method);
  if (!Class || Class->isUnion()) {
    // Tables of numbers and strings can be huge, and hold nothing of interest.
    for (const Expr *Value : Values)
      if (Value && !Value->getType()->isArithmeticType() && !Matcher.isString(Value->getType()))
        lowerExpression(Value);
    return;
  }
  if (const auto *Cxx = dyn_cast<CXXRecordDecl>(Class))
    Values = Values.drop_front(std::min<size_t>(Cxx->getNumBases(), Values.size()));
  for (const FieldDecl *Field : Class->fields()) {
    if (Field->isUnnamedBitField())
      continue;
    const Expr *Value = Values.empty() ? nullptr : Values.front();
    Values = Values.drop_front(!Values.empty());
    Require(Field);
    if (!Value || isa<CXXDefaultInitExpr>(Value))
      continue;
    Parent Member = open(NodeKind::FieldInit, Value, Symbols.addVariable(Field));
    lowerExpression(Value);
  }
}

void Lowering::lowerUnwrappedExpression(const Expr *E) {
  if (isa<IntegerLiteral, CXXBoolLiteralExpr, CharacterLiteral, UnaryExprOrTypeTraitExpr,
          UserDefinedLiteral, TypeTraitExpr, SizeOfPackExpr, CXXNoexceptExpr>(E)) {
    if (!lowerConstant(E))
      add(NodeKind::Opaque, E);
  } else if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(
                 E)) {
    add(NodeKind::Integer, E, 0);
  } else if (mayHoldPath(E, Context)) {
    add(NodeKind::Opaque, E);
  } else if (const auto *Text = dyn_cast<StringLiteral>(E)) {
    add(NodeKind::String, E, Symbols.addString(Text->getBytes().take_front(MaxStringLength)));
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    lowerReference(Name->getDecl(), E);
  } else if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    if (!isa<FieldDecl>(Member->getMemberDecl()))
      return lowerReference(Member->getMemberDecl(), E);
    Require(Member->getMemberDecl());
    Parent Field = open(NodeKind::Field, E, Symbols.addVariable(Member->getMemberDecl()));
    lowerExpression(Member->getBase());
  } else if (isa<CXXThisExpr>(E)) {
    add(NodeKind::This, E, Symbols.addClassOf(E->getType()));
  } else if (const auto *Call = dyn_cast<CallExpr>(E)) {
    lowerCall(Call);
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(E)) {
    lowerConstruction(
        {E, Construct->getConstructor(), nullptr, {Construct->getArgs(), Construct->getNumArgs()}});
  } else if (const auto *New = dyn_cast<CXXNewExpr>(E)) {
    lowerWithFlag(New->getInitializer(), NodeFlag::OnHeap);
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(E)) {
    lowerOperator(E, BinaryOperator::getOverloadedOperator(Binary->getOpcode()),
                  {Binary->getLHS(), Binary->getRHS()});
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
    lowerOperator(E, UnaryOperator::getOverloadedOperator(Unary->getOpcode()),
                  {Unary->getSubExpr()});
  } else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    lowerOperator(E, OO_Subscript, {Subscript->getBase(), Subscript->getIdx()});
  } else if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(E)) {
    Parent Node = open(NodeKind::If, E);
    lowerCondition(nullptr, Choice->getCond());
    lowerExpression(Choice->getTrueExpr());
    lowerExpression(Choice->getFalseExpr());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(E)) {
    lowerLambda(Lambda);
  } else if (const auto *List = dyn_cast<InitListExpr>(E)) {
    lowerAggregate(E, E->getType(), List->inits());
  } else if (const auto *Parenthesized = dyn_cast<CXXParenListInitExpr>(E)) {
    lowerAggregate(E, E->getType(), Parenthesized->getInitExprs());
  } else if (const auto *Throw = dyn_cast<CXXThrowExpr>(E)) {
    const Expr *Value = Throw->getSubExpr();
    Parent Node = open(NodeKind::Throw, E, Value ? Symbols.addClassOf(Value->getType()) : 0);
    if (Value)
      lowerExpression(Value);
  } else if (const auto *Suspend = dyn_cast<CoroutineSuspendExpr>(E)) {
    lowerSuspension(Suspend);
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(E)) {
    Parent Node = open(NodeKind::Delete, E, Symbols.addClassOf(Delete->getArgument()->getType()));
    lowerExpression(Delete->getArgument());
  } else {
    Parent Node = open(NodeKind::Opaque, E);
    for (const Stmt *Child : E->children())
      lowerStatement(Child);
  }
}

} // namespace poolguard
