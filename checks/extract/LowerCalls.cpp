#include "extract/Lowering.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace poolguard {
namespace {

/// The class that the code names as the receiver, before any conversion to a base.
QualType getReceiverType(const Expr *Receiver) {
  QualType Type = Receiver->IgnoreParenImpCasts()->getType();
  return Type->isPointerType() || Type->isArrayType()
             ? QualType(Type->getPointeeOrArrayElementType(), 0)
             : Type;
}

int rankConversion(const ASTContext &Context, QualType Argument, QualType Parameter) {
  Parameter = Parameter.getNonReferenceType();
  if (Context.hasSameUnqualifiedType(Argument, Parameter))
    return 3;
  if (Parameter->isArithmeticType())
    return Argument->isArithmeticType() ? 2 : -8;
  if (Parameter->isPointerType())
    return Argument->isRecordType() || Argument->isArithmeticType() ? -8 : 2;
  return Argument->isRecordType() ? 1 : 0;
}

/// The constructors that take so many arguments. With \p IncludesOnDemand, also those that Clang
/// makes on demand: implicit ones, and instances of templates.
SmallVector<const CXXConstructorDecl *, 4> findConstructors(const CXXRecordDecl *Class,
                                                            size_t Count, bool IncludesOnDemand) {
  SmallVector<const CXXConstructorDecl *, 4> Constructors;
  auto Consider = [&](const FunctionDecl *Function) {
    const auto *Candidate = dyn_cast<CXXConstructorDecl>(Function);
    if (Candidate && !Candidate->isDeleted() && !Candidate->isCopyOrMoveConstructor() &&
        (IncludesOnDemand || !Candidate->isImplicit()) &&
        Count >= Candidate->getMinRequiredArguments() &&
        (Count <= Candidate->getNumParams() || Candidate->isDependentContext()))
      Constructors.push_back(Candidate);
  };
  for (const Decl *Member : Class->decls()) {
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member); Template && IncludesOnDemand)
      llvm::for_each(Template->specializations(), Consider);
    if (const FunctionDecl *Function = Member->getAsFunction())
      Consider(Function);
  }
  return Constructors;
}

} // namespace

/// The constructor that a factory such as make_unique calls. It is chosen by the arguments' types
/// and not read from the factory's body, which differs between libraries and may not be parsed.
const CXXConstructorDecl *Lowering::resolveConstructorOverload(const CXXRecordDecl *Class,
                                                               ArrayRef<const Expr *> Arguments) {
  auto Score = [&](const CXXConstructorDecl *Candidate) {
    int Sum = 0;
    for (auto [Argument, Parameter] : llvm::zip(Arguments, Candidate->parameters()))
      Sum += rankConversion(Context, Argument->getType(), Parameter->getType());
    return Sum;
  };
  // No rule asks how a library's plain value was constructed.
  const TypeModel *Model = Matcher.model(Class);
  bool Matters =
      !Matcher.isModelledLibraryDecl(Class) ||
      (Model &&
       !llvm::is_contained({TypeKind::Holder, TypeKind::String, TypeKind::Container}, Model->Kind));
  auto Candidates = findConstructors(Class, Arguments.size(), /*IncludesOnDemand=*/Matters);
  const CXXConstructorDecl *Best =
      Candidates.empty() ? nullptr : std::ranges::max(Candidates, {}, Score);
  auto IsSettledBy = [&](const CXXConstructorDecl *Candidate) {
    return (Candidate->isUserProvided() || Candidate->isTrivial() || Candidate->hasBody()) &&
           !Candidate->isTemplated() && (Candidate == Best || Score(Candidate) + 1 < Score(Best));
  };
  if (!Matters || ((Best || !Arguments.empty()) && !Class->hasInheritedConstructor() &&
                   llvm::all_of(Candidates, IsSettledBy)))
    return Best;

  // What the factory's instantiation has used and made tells more.
  Complete(Class);
  Candidates = findConstructors(Class, Arguments.size(), /*IncludesOnDemand=*/true);
  return Candidates.empty()
             ? nullptr
             : std::ranges::max(Candidates, {}, [&](const CXXConstructorDecl *Candidate) {
                 return Score(Candidate) + Candidate->isReferenced();
               });
}

void Lowering::lowerWithChildren(NodeKind Kind, const Expr *From, const Expr *First,
                                 ArrayRef<const Expr *> Rest) {
  Parent Node = open(Kind, From);
  lowerExpression(First);
  for (const Expr *Next : Rest)
    lowerExpression(Next);
}

void Lowering::lowerCall(const CallExpr *Call) {
  CallParts Parts{Call, Call->getDirectCallee(), nullptr, {Call->getArgs(), Call->getNumArgs()}};
  if (!Parts.Callee) {
    const auto *Through = dyn_cast<BinaryOperator>(Call->getCallee()->IgnoreParens());
    if (!Through || !Through->isPtrMemOp())
      return lowerWithChildren(NodeKind::IndirectCall, Call, Call->getCallee(), Parts.Arguments);
    SmallVector<const Expr *, 4> WithObject{Through->getLHS()};
    llvm::append_range(WithObject, Parts.Arguments);
    return lowerWithChildren(NodeKind::IndirectCall, Call, Through->getRHS(), WithObject);
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(Parts.Callee);
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
  if (const auto *MemberCall = dyn_cast<CXXMemberCallExpr>(Call)) {
    Parts.Receiver = MemberCall->getImplicitObjectArgument();
  } else if (Method && (Operator || Method->isExplicitObjectMemberFunction())) {
    Parts.Receiver = Parts.Arguments.front();
    Parts.Arguments = Parts.Arguments.drop_front();
  }
  // A modelled function object is called like a function of its name.
  Parts.Described = Matcher.describeFunctionObjectCall(Call);
  if (Parts.Described.Model)
    Parts.Receiver = nullptr;
  else
    Parts.Described = Matcher.describe(
        Parts.Callee,
        Parts.Receiver ? getReceiverType(Parts.Receiver)->getAsCXXRecordDecl() : nullptr);
  if (Parts.Described.Model)
    return lowerIntrinsicCall(Parts) ? void() : lowerDirectCall(Parts);

  // A library's operators, and any copy, are taken to mean what the built-in ones do.
  bool IsOnPointer = Method && Matcher.isUserDefinedPointer(Method->getParent());
  if (IsOnPointer && !Operator && Parts.Receiver && Parts.Arguments.empty() &&
      Method->getReturnType()->isPointerType())
    return lowerExpression(Parts.Receiver);
  if (IsOnPointer || Matcher.isModelledLibraryDecl(Parts.Callee) ||
      (Method && (Method->getParent()->isLambda() || Method->isCopyAssignmentOperator() ||
                  Method->isMoveAssignmentOperator()))) {
    if (Operator)
      return lowerOperator(Call, Operator->getOperator(), {Call->getArgs(), Call->getNumArgs()});
    if (isa<CXXConversionDecl>(Parts.Callee) && Parts.Receiver)
      return lowerExpression(Parts.Receiver);
  }
  lowerDirectCall(Parts);
}

bool Lowering::lowerIntrinsicCall(const CallParts &Call) {
  const FunctionModel &Model = *Call.Described.Model;
  ArrayRef<const Expr *> Rest = Call.Arguments;
  const Expr *Subject = Call.Receiver;
  if (!Subject || Model.Value.Index >= 0) {
    size_t Index = std::max(Model.Value.Index, 0);
    Subject = Index < Rest.size() ? Rest[Index] : nullptr;
    Rest = Rest.drop_front(std::min(Index + 1, Rest.size()));
  }
  switch (Model.CallRole) {
  case Role::Forward:
    // A call that has nothing to forward yields an empty value, as `duration::zero` does.
    if (Subject)
      lowerExpression(Subject);
    else
      add(NodeKind::Integer, Call.Whole, 0);
    return true;
  case Role::Move:
  case Role::Reference:
    lowerWithFlag(Subject, Model.CallRole == Role::Move ? NodeFlag::Moved : NodeFlag::ByReference);
    return true;
  case Role::Element:
    lowerWithChildren(NodeKind::Element, Call.Whole, Subject, Rest);
    return true;
  case Role::Bind:
    if (Model.Value.Index <= 0)
      lowerWithChildren(NodeKind::Bind, Call.Whole, Subject, Rest);
    else if (Subject && Subject->getType()->isMemberFunctionPointerType())
      // A library's adapter takes the object first and its method second.
      lowerWithChildren(NodeKind::Bind, Call.Whole, Subject, Call.Arguments.take_front());
    else if (!Call.Arguments.empty())
      lowerWithChildren(NodeKind::Bind, Call.Whole, Call.Arguments.front(),
                        Call.Arguments.drop_front());
    return Model.Value.Index <= 0 || !Call.Arguments.empty();
  case Role::Invoke:
    lowerWithChildren(NodeKind::IndirectCall, Call.Whole, Subject, Rest);
    return true;
  case Role::Assign:
  case Role::Add:
  case Role::Subtract: {
    Parent Node = open(NodeKind::Assign, Call.Whole);
    if (Model.CallRole != Role::Assign)
      Node->Operation = Model.CallRole == Role::Add ? Opcode::Add : Opcode::Subtract;
    lowerExpression(Subject);
    if (Model.Emplaces && Subject)
      lowerEmplacement(Matcher.getElementType(getReceiverType(Subject)), Call);
    else if (Rest.empty())
      add(NodeKind::Integer, Call.Whole, 0);
    else
      lowerExpression(Rest.front());
    return true;
  }
  case Role::Swap: {
    if (Rest.empty())
      return false;
    Parent Both = open(NodeKind::Opaque, Call.Whole);
    for (auto [To, From] : {std::pair{Subject, Rest.front()}, {Rest.front(), Subject}}) {
      Parent Node = open(NodeKind::Assign, Call.Whole);
      lowerExpression(To);
      lowerWithFlag(From, NodeFlag::Moved);
    }
    return true;
  }
  case Role::Exchange: {
    Parent Node = open(NodeKind::Assign, Call.Whole);
    lowerWithFlag(Subject, NodeFlag::Moved);
    lowerExpression(Rest.empty() ? nullptr : Rest.front());
    return true;
  }
  case Role::Make: {
    size_t Index = Nodes.size();
    CallParts Construction = Call;
    if (Model.Value)
      Construction.Arguments = Rest;
    lowerEmplacement(Matcher.getElementType(Call.Whole->getType()), Construction);
    Nodes[Index].set(NodeFlag::OnHeap);
    return true;
  }
  default:
    return false;
  }
}

void Lowering::lowerDirectCall(const CallParts &Call) {
  if (!Call.Described.Model)
    Require(Call.Callee);
  Parent Node =
      open(NodeKind::Call, Call.Whole, Symbols.addFunction(Call.Callee, Call.Described.Name));
  const FunctionModel *Model = Call.Described.Model;
  bool IsFactory = Model && Model->CallRole == Role::Construct;
  Node->set(NodeFlag::IsConstructorCall, IsFactory || isa<CXXConstructorDecl>(Call.Callee));
  Node->set(NodeFlag::OnHeap, IsFactory);
  if (Call.Callee->isNoReturn())
    Node->set(NodeFlag::NoReturn);
  if (Call.Receiver) {
    Node->set(NodeFlag::HasReceiver);
    const auto *Method = dyn_cast<CXXMethodDecl>(Call.Callee);
    const auto *Named =
        dyn_cast<MemberExpr>(cast<CallExpr>(Call.Whole)->getCallee()->IgnoreParens());
    if (Method && Method->isVirtual() && !(Named && Named->hasQualifier()))
      Node->set(NodeFlag::Virtual);
    lowerExpression(Call.Receiver);
  }
  if (Model && Model->Emplaces && Call.Receiver)
    return lowerEmplacement(Matcher.getElementType(getReceiverType(Call.Receiver)), Call);
  for (const Expr *Argument : Call.Arguments) {
    // A range algorithm's range is lowered as the iterator that its classic form takes.
    if (Model && Model->CallRole == Role::Call && Argument == Call.Arguments.front() &&
        Matcher.is(Argument->getType(), TypeKind::Container))
      lowerWithChildren(NodeKind::Element, Argument, Argument, {});
    else
      lowerExpression(Argument);
  }

  // A factory's call of a constructor leaves its default arguments unwritten.
  for (size_t Index = Call.Arguments.size(); Index < Call.Callee->getNumNonObjectParams();
       ++Index) {
    const ParmVarDecl *Parameter = Call.Callee->getNonObjectParameter(Index);
    if (!Parameter->hasDefaultArg() || Parameter->hasUnparsedDefaultArg())
      break;
    const Expr *Default = Parameter->hasUninstantiatedDefaultArg()
                              ? Parameter->getUninstantiatedDefaultArg()
                              : Parameter->getDefaultArg();
    lowerWithFlag(Default && !Default->isInstantiationDependent() ? Default : nullptr,
                  NodeFlag::IsDefaultArgument);
  }
}

void Lowering::lowerConstruction(const CallParts &Parts) {
  CallParts Call = Parts;
  const auto *Constructor = cast<CXXConstructorDecl>(Call.Callee);
  const TypeModel *Type = Matcher.getOwnModel(Constructor->getParent());
  const Expr *First = Call.Arguments.empty() ? nullptr : Call.Arguments.front();
  bool Holder = Type && Type->Kind == TypeKind::Holder;
  // An empty tag, such as nullopt, leaves a holder empty.
  if (const CXXRecordDecl *Tag = Holder && First ? First->getType()->getAsCXXRecordDecl() : nullptr;
      Tag && Tag->hasDefinition() && Tag->isEmpty() && Matcher.isModelledLibraryDecl(Tag) &&
      !Matcher.isCallable(First->getType()))
    First = nullptr;
  bool TakesLength = Call.Arguments.size() > 1 && !isa<CXXDefaultArgExpr>(Call.Arguments[1]) &&
                     Call.Arguments[1]->getType()->isIntegerType();
  if (First &&
      (Holder || Constructor->isCopyOrMoveConstructor() ||
       (Type && Type->Kind == TypeKind::String && Matcher.isString(First->getType()) &&
        !TakesLength) ||
       (Type && Type->Kind == TypeKind::Future && Matcher.is(First->getType(), TypeKind::Future))))
    return lowerExpression(First);
  if (Holder || (Type && Type->Kind == TypeKind::Future && !First)) {
    add(NodeKind::Integer, Call.Whole, 0);
    return;
  }
  if (Constructor->isInheritingConstructor())
    Call.Callee = Constructor->getInheritedConstructor().getConstructor();
  Call.Described = Matcher.describe(Call.Callee, nullptr);
  if (First && Call.Described.Model && lowerIntrinsicCall(Call))
    return;
  // A type's model names constructor arguments even where no method's does.
  if (Type && !Call.Described.Model && Matcher.isModelledLibraryDecl(Call.Callee))
    Call.Described.Name = Matcher.intern(getQualifiedName(Call.Callee));
  lowerDirectCall(Call);
}

void Lowering::lowerEmplacement(QualType Type, const CallParts &Call) {
  ArrayRef<const Expr *> Arguments = Call.Arguments;
  if (Arguments.size() == 1 &&
      (Type.isNull() || !Type->isRecordType() || Matcher.is(Type, TypeKind::Holder) ||
       Context.hasSameUnqualifiedType(Arguments[0]->getType(), Type)))
    return lowerExpression(Arguments[0]);
  size_t Index = Nodes.size();
  const CXXRecordDecl *Class = Symbols.getDefinition(Type);
  if (Arguments.empty() && Class && Class->isAggregate() && !Class->getNumBases() &&
      !Matcher.isModelledLibraryDecl(Class)) {
    lowerAggregate(Call.Whole, Type, {});
  } else if (const CXXConstructorDecl *Constructor =
                 Class ? resolveConstructorOverload(Class, Arguments) : nullptr) {
    lowerConstruction({Call.Whole, Constructor, nullptr, Arguments});
  } else {
    Parent Node = open(NodeKind::Opaque, Call.Whole);
    for (const Expr *Argument : Arguments)
      lowerExpression(Argument);
  }
  setTypeFlags(Index, Type);
}

} // namespace poolguard
