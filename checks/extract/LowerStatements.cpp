#include "extract/Lowering.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace poolguard {

static uint64_t getLabelId(const LabelDecl *Label) { return combineHashes(0, Label->getName()); }

static bool neverThrows(const FunctionDecl *Function) {
  const auto *Signature = Function->getType()->getAs<FunctionProtoType>();
  return Signature && (isUnresolvedExceptionSpec(Signature->getExceptionSpecType())
                           ? isa<CXXDestructorDecl>(Function)
                           : Signature->isNothrow());
}

size_t Lowering::add(NodeKind Kind, SourceLocation At, SourceRange Range, uint64_t Data) {
  // Code from another file, such as a default argument, takes its parent's position.
  Node Added = Nodes.empty() ? Node() : Nodes[Current];
  Added = {Kind,
           Opcode::None,
           1,
           0,
           static_cast<uint32_t>(Nodes.size() - Current),
           Added.Line,
           Added.Column,
           Added.Offset,
           Added.BeginOffset,
           Added.EndOffset,
           Data};
  unsigned Offset = 0;
  auto InFile = [&](SourceLocation Location) {
    return Location.isValid() && Sources.isInFileID(Sources.getFileLoc(Location), File, &Offset);
  };
  if (InFile(At)) {
    Added.Line = Sources.getLineNumber(File, Offset);
    Added.Column = Sources.getColumnNumber(File, Offset);
    Added.Offset = Added.BeginOffset = Added.EndOffset = Offset;
    if (InFile(Range.getBegin()))
      Added.BeginOffset = Offset;
    if (InFile(Range.getEnd()))
      Added.EndOffset = Offset;
  }
  if (At.isMacroID() || Range.getBegin().isMacroID() || Range.getEnd().isMacroID())
    Added.set(NodeFlag::FromMacro);
  Nodes.push_back(Added);
  return Nodes.size() - 1;
}

size_t Lowering::add(NodeKind Kind, const Stmt *From, uint64_t Data) {
  if (!From)
    return add(Kind, {}, {}, Data);
  SourceRange Range = From->getSourceRange();
  const auto *E = dyn_cast<Expr>(From);
  return add(Kind, E ? E->getExprLoc() : Range.getBegin(), Range, Data);
}

FunctionFacts Lowering::finish() {
  FunctionFacts Facts{Symbols.addFile(File),
                      std::exchange(HasErrors, false) ? std::vector<Node>() : Nodes};
  Nodes.clear();
  Locals.clear();
  Current = 0;
  return Facts;
}

FunctionFacts Lowering::lowerFunction(const FunctionDecl *Definition) {
  // The block that Clang puts around a coroutine's function-try-block has no location.
  SourceLocation Begin = Definition->getBody()->getBeginLoc();
  File = Sources.getFileID(Sources.getFileLoc(Begin.isValid() ? Begin : Definition->getLocation()));
  lowerBody(Definition, Symbols.addFunction(Definition));
  return finish();
}

FunctionFacts Lowering::lowerInitializer(const ValueDecl *Variable, const Expr *Value) {
  File = Sources.getFileID(Sources.getFileLoc(Variable->getLocation()));
  {
    Parent Body(*this, add(NodeKind::Body, Variable->getLocation(), Variable->getSourceRange(),
                           Symbols.addInitializer(Variable)));
    Parent Block = open(NodeKind::Block, nullptr);
    lowerInitialization(Variable, Value, Variable->getLocation());
  }
  return finish();
}

void Lowering::lowerBody(const FunctionDecl *Function, SymbolId Id) {
  Parent Body(*this, add(NodeKind::Body, Function->getLocation(), Function->getSourceRange(), Id));
  if (neverThrows(Function))
    Body->Operation = Opcode::NoThrow;
  for (const ParmVarDecl *Parameter : Function->parameters())
    if (!Parameter->isExplicitObjectParameter())
      lowerDeclaration(Parameter, NodeKind::Parameter);
  const Stmt *Code = Function->getBody();
  size_t BodyIndex = Current;
  Parent Block = open(NodeKind::Block, Code);
  if (isa<CoroutineBodyStmt>(Code))
    lowerCoroutinePrologue(Function, BodyIndex);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    lowerMemberInitializers(Constructor);
  lowerStatementsOf(Code);
}

void Lowering::lowerMemberInitializers(const CXXConstructorDecl *Constructor) {
  for (const CXXCtorInitializer *Init : Constructor->inits()) {
    if (const FieldDecl *Member = Init->getAnyMember()) {
      if (Init->isInClassMemberInitializer() ||
          (Constructor->isImplicit() && Constructor->isDefaultConstructor()))
        Require(Member);
      else
        lowerInitialization(Member, Init->getInit(), Init->getSourceLocation());
      continue;
    }
    const auto *Base = dyn_cast<CXXConstructExpr>(Init->getInit()->IgnoreImplicit());
    if (!Base)
      continue;
    const CXXConstructorDecl *Callee = Base->getConstructor();
    Require(Callee);
    Parent Node = open(NodeKind::Call, Base,
                       Symbols.addFunction(Callee, Matcher.describe(Callee, nullptr).Name));
    Node->set(NodeFlag::IsConstructorCall);
    Node->set(NodeFlag::HasReceiver);
    add(NodeKind::This, nullptr, Symbols.addClass(Constructor->getParent()));
    for (const Expr *Argument : Base->arguments())
      lowerExpression(Argument);
  }
}

void Lowering::lowerInitialization(const ValueDecl *Variable, const Expr *Value,
                                   SourceLocation At) {
  Parent Assign(*this, add(NodeKind::Assign, At, {At, Value ? Value->getEndLoc() : At}, 0));
  Assign->set(NodeFlag::Initializes);
  if (const auto *Member = dyn_cast<FieldDecl>(Variable)) {
    Parent Field(*this, add(NodeKind::Field, At, At, Symbols.addVariable(Member)));
    add(NodeKind::This, nullptr, Symbols.addClass(Member->getParent()));
  } else {
    add(NodeKind::Global, At, At, Symbols.addVariable(Variable));
  }
  if (Value)
    lowerExpression(Value);
  else
    lowerEmplacement(Variable->getType(), {});
}

void Lowering::lowerDeclaration(const VarDecl *Variable, NodeKind Kind) {
  HasErrors |= Variable->isInvalidDecl();
  if (!Variable->hasLocalStorage()) {
    if (Variable->getInit())
      lowerInitialization(Variable, Variable->getInit(), Variable->getLocation());
    return;
  }
  Locals[Variable] = Nodes.size();
  Parent Declare(*this, add(Kind, Variable->getLocation(), Variable->getSourceRange(),
                            Symbols.addVariable(Variable)));
  if (Kind == NodeKind::VarDecl && Variable->getInit()) {
    lowerExpression(Variable->getInit());
    lowerDeleter(Variable);
  }
}

/// A local smart pointer with a deleter of the project's is a scope guard.
void Lowering::lowerDeleter(const VarDecl *Variable) {
  const auto *Construction = dyn_cast<CXXConstructExpr>(
      Variable->getInit()->IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit());
  const auto *Holder =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(Variable->getType()->getAsCXXRecordDecl());
  if (!Construction || !Holder || !Matcher.is(Variable->getType(), TypeKind::Holder))
    return;
  if (Construction->getNumArgs() > 1 && Matcher.isCallable(Construction->getArg(1)->getType()))
    return lowerExpression(Construction->getArg(1));
  if (ArrayRef<TemplateArgument> Types = Holder->getTemplateArgs().asArray();
      Types.size() == 2 && Types[1].getKind() == TemplateArgument::Type)
    if (const CXXRecordDecl *Class = Types[1].getAsType()->getAsCXXRecordDecl();
        Class && Class->hasDefinition() && !Matcher.isModelledLibraryDecl(Class))
      lowerAggregate(Construction, Types[1].getAsType(), {});
}

void Lowering::lowerBlock(const Stmt *S) {
  if (isa_and_nonnull<CompoundStmt>(S))
    return lowerStatement(S);
  Parent Block = open(NodeKind::Block, S);
  lowerStatement(S);
}

void Lowering::lowerStatement(const Stmt *S) {
  if (!S || isa<NullStmt>(S) || lowerLoop(S))
    return;
  if (const auto *E = dyn_cast<Expr>(S))
    return lowerExpression(E);

  if (isa<CompoundStmt>(S)) {
    Parent Block = open(NodeKind::Block, S);
    lowerStatementsOf(S);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        lowerDeclaration(Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    lowerIf(If);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    lowerStatement(Switch->getInit());
    Parent Node = open(NodeKind::Switch, S);
    lowerCondition(Switch->getConditionVariable(), Switch->getCond());
    lowerBlock(Switch->getBody());
  } else if (const auto *Label = dyn_cast<SwitchCase>(S)) {
    {
      Parent Node = open(NodeKind::Case, S);
      if (const auto *Case = dyn_cast<CaseStmt>(S))
        lowerExpression(Case->getLHS());
    }
    lowerStatement(Label->getSubStmt());
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(S)) {
    Parent Node = open(NodeKind::Try, S);
    lowerBlock(Try->getTryBlock());
    for (unsigned Index = 0; Index < Try->getNumHandlers(); ++Index) {
      const CXXCatchStmt *Handler = Try->getHandler(Index);
      QualType Caught = Handler->getCaughtType();
      Parent Catch =
          open(NodeKind::Catch, Handler, Caught.isNull() ? 0 : Symbols.addClassOf(Caught));
      lowerBlock(Handler->getHandlerBlock());
    }
  } else if (isa<ReturnStmt, CoreturnStmt>(S)) {
    Parent Node = open(NodeKind::Return, S);
    const auto *Return = dyn_cast<ReturnStmt>(S);
    if (const Expr *Value = Return ? Return->getRetValue() : cast<CoreturnStmt>(S)->getOperand())
      lowerExpression(Value);
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    add(isa<BreakStmt>(S) ? NodeKind::Break : NodeKind::Continue, S);
  } else if (isa<GotoStmt, IndirectGotoStmt>(S)) {
    const auto *Direct = dyn_cast<GotoStmt>(S);
    add(NodeKind::Goto, S, Direct ? getLabelId(Direct->getLabel()) : 0);
  } else if (const auto *Target = dyn_cast<LabelStmt>(S)) {
    add(NodeKind::Label, S, getLabelId(Target->getDecl()));
    lowerStatement(Target->getSubStmt());
  } else if (const auto *Attributed = dyn_cast<AttributedStmt>(S)) {
    lowerStatement(Attributed->getSubStmt());
  } else if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(S)) {
    lowerStatement(Coroutine->getBody());
  } else if (const auto *Directive = dyn_cast<OMPExecutableDirective>(S)) {
    if (!Directive->hasAssociatedStmt())
      return;
    if (!isOpenMPParallelDirective(Directive->getDirectiveKind()))
      return lowerBlock(Directive->getRawStmt());
    Parent Call = open(NodeKind::Call, S, Symbols.addModelledName("#pragma omp"));
    Parent Region = open(NodeKind::Lambda, S);
    Region->set(NodeFlag::Callable);
    Parent Body = open(NodeKind::Body, S);
    lowerBlock(Directive->getRawStmt());
  }
}

} // namespace poolguard
