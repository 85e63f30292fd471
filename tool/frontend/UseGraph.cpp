#include "frontend/UseGraph.h"
#include "frontend/Conversions.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace poolguard {
namespace {

QualType typeNamedBy(NestedNameSpecifier Qualifier) {
  return {Qualifier.getKind() == NestedNameSpecifier::Kind::Type ? Qualifier.getAsType() : nullptr,
          0};
}

bool isInstance(const DeclContext *Scope) {
  const auto *Class = dyn_cast<CXXRecordDecl>(Scope);
  return Class && (Class->isDependentContext() || Class->getTemplateInstantiationPattern());
}

bool isLocal(const DeclContext *Scope) {
  return Scope->isFunctionOrMethod() || cast<Decl>(Scope)->getParentFunctionOrMethod();
}

const Decl *nodeFor(const DeclContext *Scope) {
  return cast<Decl>(Scope->getRedeclContext())->getCanonicalDecl();
}

} // namespace

UseGraph::UseGraph(const ASTContext &Ast, ModelMatcher &Known, const Vocabulary &Spelled)
    : Known(Known), Spelled(Spelled) {
  for (const Decl *Declaration : Ast.getTranslationUnitDecl()->decls())
    if (!Declaration->isImplicit() && Known.isSystem(Declaration))
      LastSystemDeclaration = Declaration->getLocation();
  survey(*Ast.getTranslationUnitDecl());
}

void UseGraph::survey(const DeclContext &Scope) {
  for (const Decl *Member : Scope.decls()) {
    if (!isa<NamespaceDecl, LinkageSpecDecl, FunctionDecl, FunctionTemplateDecl, UsingShadowDecl,
             ClassTemplateSpecializationDecl>(Member) ||
        Known.isSystem(Member))
      continue;
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Member);
        Namespace && Namespace->isInline()) {
      Attached[nodeFor(&Scope)].push_back(nodeFor(Namespace));
      Attached[nodeFor(Namespace)].push_back(nodeFor(&Scope));
    }
    if (isa<NamespaceDecl, LinkageSpecDecl>(Member))
      survey(*cast<DeclContext>(Member));
    else if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Member))
      surveySpecialization(*Class);
    else if (Member->getDeclContext()->getRedeclContext()->isFileContext())
      surveyFunction(*cast<NamedDecl>(Member));
  }
}

/// Returns true if ordinary lookup in a library template, or argument-dependent lookup on a library
/// type, can find \p Function.
bool UseGraph::isVisibleToLibraries(const NamedDecl &Function) const {
  if (Known.isLibraryNamespace(Function.getDeclContext()))
    return true;
  if (!Function.getDeclContext()->getRedeclContext()->isTranslationUnit() ||
      !Vocabulary::has(Spelled.LibraryFunctions, Function))
    return false;
  // A header may have been read before the library's in a standalone parse.
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  return !Sources.isInMainFile(Function.getLocation()) ||
         (LastSystemDeclaration.isValid() &&
          Sources.isBeforeInTranslationUnit(Function.getLocation(), LastSystemDeclaration));
}

/// A function is found through its namespace, but a call of it takes the types that it names,
/// unless other types convert to them.
void UseGraph::surveyFunction(const NamedDecl &Named) {
  const FunctionDecl *Function = Named.getUnderlyingDecl()->getAsFunction();
  if (!Function || isa<CXXDeductionGuideDecl>(Function) || Known.isModelledLibraryDecl(Function) ||
      !(Vocabulary::has(Spelled.Functions, Named) ||
        Known.isLibraryNamespace(Named.getDeclContext())))
    return;
  Steps Keys, RequiredTypes;
  for (const ParmVarDecl *Parameter : Function->parameters())
    if (!Parameter->hasDefaultArg())
      add(Parameter->getType(),
          hasConvertingConstructor(Parameter->getType()) ? Keys : RequiredTypes);
  Keys = projectTypesIn(std::move(Keys));
  RequiredTypes = projectTypesIn(std::move(RequiredTypes));
  Keys.append(RequiredTypes);
  auto AddSteps = [&](Steps &Out) {
    if (Function->isTemplated())
      addUse(Function, Out);
    else
      add(Function->getReturnType(), Out);
  };
  if (RequiredTypes.empty()) {
    Keys.push_back(nodeFor(Named.getDeclContext()));
    if (Function->isTemplated() && isVisibleToLibraries(Named))
      AddSteps(LibraryExtensions);
  }
  for (const Decl *Key : Keys)
    AddSteps(Attached[Key]);
}

/// Such as std::hash<Key>, which the library finds by Key.
void UseGraph::surveySpecialization(const ClassTemplateSpecializationDecl &Class) {
  if (!Class.isExplicitSpecialization() ||
      !Known.isModelledLibraryDecl(Class.getSpecializedTemplate()))
    return;
  Steps Keys;
  add(Class.getTemplateArgs().asArray(), Keys);
  Keys = projectTypesIn(std::move(Keys));
  if (Keys.empty() && !Known.isModelledLibraryDecl(&Class))
    addMembers(Class, LibraryExtensions);
  for (const Decl *Key : Keys)
    addMembers(Class, Attached[Key]);
}

UseGraph::Steps UseGraph::projectTypesIn(Steps Types) {
  Steps Own;
  while (!Types.empty())
    if (const Decl *Type = Types.pop_back_val(); !Known.isModelledLibraryDecl(Type))
      Own.push_back(Type);
    else if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Type))
      add(Instance->getTemplateArgs().asArray(), Types);
  return Own;
}

const UseGraph::Steps &UseGraph::stepsFrom(const Decl *D) {
  auto [Entry, IsNew] = Cache.try_emplace(D);
  Steps &Out = Entry->second;
  if (!IsNew)
    return Out;
  Out = Attached.lookup(D);
  if (isa<NamespaceDecl, TranslationUnitDecl>(D))
    return Out;
  if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
    if (const TemplateArgumentList *Arguments = Function->getTemplateSpecializationArgs())
      add(Arguments->asArray(), Out);
  } else if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D)) {
    add(Class->getTemplateArgs().asArray(), Out);
    Out.push_back(Class->getSpecializedTemplate()->getCanonicalDecl());
  }
  bool IsLibrary = Known.isModelledLibraryDecl(D);
  // A friend defined in a class template belongs to that class only lexically.
  for (const DeclContext *Scope : {D->getDeclContext(), D->getLexicalDeclContext()})
    if (!Scope->getRedeclContext()->isFileContext() &&
        (isInstance(Scope) || (IsLibrary && isLocal(Scope))))
      Out.push_back(nodeFor(Scope));
  if (!IsLibrary)
    addContents(D, Out);
  else if (isa<FunctionDecl>(D))
    Out.append(LibraryExtensions);
  return Out;
}

void UseGraph::addContents(const Decl *D, Steps &Out) {
  if (const auto *Template = dyn_cast<ClassTemplateDecl>(D)) {
    Out.push_back(Template->getTemplatedDecl()->getCanonicalDecl());
    SmallVector<ClassTemplatePartialSpecializationDecl *> Partials;
    Template->getPartialSpecializations(Partials);
    for (const CXXRecordDecl *Partial : Partials)
      Out.push_back(Partial->getCanonicalDecl());
  } else if (const auto *Function = dyn_cast<FunctionDecl>(D)) {
    add(Function->getReturnType(), Out);
    // The caller brings its arguments along, but they may have to be converted.
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (Function->isTemplated() || !Parameter->getType()->isPointerType())
        add(Parameter->getType(), Out);
    const FunctionDecl *Pattern = Function->isTemplated() ? Function->getDefinition() : nullptr;
    if (const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Pattern))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        addCode(Initializer->getInit(), Out);
    if (Pattern)
      addCode(Pattern->getBody(), Out);
  } else if (isa<TagDecl>(D)) {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(D))
      addMembers(*Class, Out);
    Out.push_back(nodeFor(D->getDeclContext()->getEnclosingNamespaceContext()));
  }
}

void UseGraph::addMembers(const CXXRecordDecl &Declared, Steps &Out) {
  const CXXRecordDecl *Class = Declared.getDefinition();
  if (!Class)
    return;
  for (const CXXBaseSpecifier &Base : Class->bases())
    add(Base.getType(), Out);
  // An instance's members are made from its template's, which is a step away.
  if (isInstance(Class) && !Class->isDependentContext())
    return;
  for (const Decl *Member : Class->decls()) {
    const auto *Friend = dyn_cast<FriendDecl>(Member);
    const NamedDecl *Named = Friend ? Friend->getFriendDecl() : dyn_cast<NamedDecl>(Member);
    const auto *Field = dyn_cast<FieldDecl>(Member);
    if (Field && Class->isDependentContext())
      addCode(Field->getInClassInitializer(), Out);
    if (Named && (Class->isDependentContext() ||
                  (!(Field && Class->isLambda()) &&
                   Vocabulary::has(Friend ? Spelled.Functions : Spelled.Members, *Named))))
      addUse(Named, Out);
    else if (Field)
      addParts(Field->getType(), Out);
  }
}

/// What the implicit constructors and destructor of a class work on, given a member's type.
void UseGraph::addParts(QualType Member, Steps &Out) {
  const CXXRecordDecl *Class = Member->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
  if (Instance && Known.isModelledLibraryDecl(Instance) && Known.sharesOwnership(Instance))
    return;
  if (!Instance || !Known.isModelledLibraryDecl(Instance)) {
    if (Class)
      Out.push_back(Class->getCanonicalDecl());
    return;
  }
  Out.push_back(Instance->getSpecializedTemplate()->getCanonicalDecl());
  for (const TemplateArgument &Argument : Instance->getTemplateArgs().asArray())
    if (Argument.getKind() == TemplateArgument::Type)
      addParts(Argument.getAsType(), Out);
    else
      add(Argument, Out);
}

void UseGraph::addCode(const Stmt *Code, Steps &Out) {
  if (!Code)
    return;
  if (const auto *Value = dyn_cast<Expr>(Code))
    add(Value->getType(), Out);
  if (const auto *Name = dyn_cast<DeclRefExpr>(Code))
    addUse(Name->getDecl(), Out);
  else if (const auto *Member = dyn_cast<MemberExpr>(Code))
    addUse(Member->getMemberDecl(), Out);
  else if (const auto *Scoped = dyn_cast<DependentScopeDeclRefExpr>(Code))
    add(typeNamedBy(Scoped->getQualifier()), Out);
  else if (const auto *Declarations = dyn_cast<DeclStmt>(Code))
    for (const Decl *Local : Declarations->decls())
      if (const auto *Named = dyn_cast<NamedDecl>(Local))
        addUse(Named, Out);
  if (const auto *Overloads = dyn_cast<OverloadExpr>(Code)) {
    for (const NamedDecl *Candidate : Overloads->decls())
      addUse(Candidate, Out);
    for (const TemplateArgumentLoc &Argument : Overloads->template_arguments())
      add(Argument.getArgument(), Out);
  }
  for (const Stmt *Child : Code->children())
    addCode(Child, Out);
}

void UseGraph::addUse(const NamedDecl *Named, Steps &Out) {
  Named = Named->getUnderlyingDecl();
  if (const FunctionDecl *Function = Named->getAsFunction()) {
    const FunctionDecl *Pattern =
        Function->hasBody() ? nullptr
                            : Function->getTemplateInstantiationPattern(/*ForDefinition=*/false);
    for (const FunctionDecl *Step : {Function, Pattern})
      if (Step)
        Out.push_back(Step->getCanonicalDecl());
  } else if (isa<TagDecl, ClassTemplateDecl>(Named)) {
    Out.push_back(Named->getCanonicalDecl());
  } else if (const auto *Value = dyn_cast<ValueDecl>(Named)) {
    add(Value->getType(), Out);
  } else if (const auto *Alias = dyn_cast<TypedefNameDecl>(Named)) {
    add(Alias->getUnderlyingType(), Out);
  } else if (const auto *Template = dyn_cast<TemplateDecl>(Named);
             Template && Template->getTemplatedDecl()) {
    addUse(Template->getTemplatedDecl(), Out);
  }
}

void UseGraph::add(ArrayRef<TemplateArgument> Arguments, Steps &Out) {
  for (const TemplateArgument &Argument : Arguments)
    if (Argument.getKind() == TemplateArgument::Type)
      add(Argument.getAsType(), Out);
    else if (Argument.getKind() == TemplateArgument::Pack)
      add(Argument.pack_elements(), Out);
    else if (Argument.getKind() == TemplateArgument::Declaration)
      addUse(Argument.getAsDecl(), Out);
    else if (Argument.getKind() != TemplateArgument::Template)
      add(Argument.getNonTypeTemplateArgumentType(), Out);
    else if (const TemplateDecl *Template = Argument.getAsTemplate().getAsTemplateDecl())
      addUse(Template, Out);
}

/// A template's parameters, and types computed from them, add nothing to its arguments.
void UseGraph::add(QualType Written, Steps &Out) {
  if (Written.isNull())
    return;
  const Type *Canonical = Written.getCanonicalType().getTypePtr();
  if (const TagDecl *Tag = Canonical->getAsTagDecl()) {
    Out.push_back(Tag->getCanonicalDecl());
  } else if (const auto *Generic = dyn_cast<TemplateSpecializationType>(Canonical)) {
    add(TemplateArgument(Generic->getTemplateName()), Out);
    add(Generic->template_arguments(), Out);
  } else if (const auto *Nested = dyn_cast<DependentNameType>(Canonical)) {
    add(typeNamedBy(Nested->getQualifier()), Out);
  } else if (const auto *Signature = dyn_cast<FunctionProtoType>(Canonical)) {
    add(Signature->getReturnType(), Out);
    for (QualType Parameter : Signature->param_types())
      add(Parameter, Out);
  } else if (const auto *Array = dyn_cast<ArrayType>(Canonical)) {
    add(Array->getElementType(), Out);
  } else {
    add(Canonical->getPointeeType(), Out);
  }
}

/// Breadth first. A search in vain settles all that it met; one that succeeds, the path it took.
bool UseGraph::Search::from(const Decl *Start) {
  llvm::SmallMapVector<const Decl *, const Decl *, 16> CameFrom;
  CameFrom[Start] = nullptr;
  for (size_t Next = 0; Next < CameFrom.size(); ++Next) {
    auto [At, Previous] = CameFrom.begin()[Next];
    auto Settled = Verdicts.find(At);
    if (Settled != Verdicts.end() && !Settled->second)
      continue;
    if (Settled != Verdicts.end() || IsTarget(At)) {
      for (; Previous; Previous = CameFrom.lookup(Previous))
        Verdicts[Previous] = true;
      return true;
    }
    if (!IsDeadEnd || !IsDeadEnd(At))
      for (const Decl *Step : Graph.stepsFrom(At))
        CameFrom.try_emplace(Step, At);
  }
  for (const Decl *Met : llvm::make_first_range(CameFrom))
    Verdicts[Met] = false;
  return false;
}

} // namespace poolguard
