#include "extract/ModelMatcher.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace poolguard {
namespace {

std::string unqualifiedName(const NamedDecl *D) {
  if (D->getIdentifier())
    return D->getName().str();
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(D))
    return (isa<CXXDestructorDecl>(D) ? "~" : "") +
           unqualifiedName(cast<CXXMethodDecl>(D)->getParent());
  if (const auto *Tag = dyn_cast<TagDecl>(D); Tag && Tag->getTypedefNameForAnonDecl())
    return Tag->getTypedefNameForAnonDecl()->getName().str();
  return isa<CXXConversionDecl>(D) ? "operator T" : D->getNameAsString();
}

/// The class, then its bases, nearest first.
SmallVector<const CXXRecordDecl *, 4> getClassAndBases(const CXXRecordDecl *Class) {
  SmallVector<const CXXRecordDecl *, 4> All{Class};
  for (size_t Next = 0; Next < All.size(); ++Next)
    if (const CXXRecordDecl *Definition = All[Next]->getDefinition())
      for (const CXXBaseSpecifier &Base : Definition->bases())
        if (const auto *Parent = Base.getType()->getAsCXXRecordDecl();
            Parent && !llvm::is_contained(All, Parent))
          All.push_back(Parent);
  return All;
}

bool hasMember(const CXXRecordDecl *Class, DeclarationName Name) {
  return llvm::any_of(getClassAndBases(Class), [&](const CXXRecordDecl *Ancestor) {
    return Ancestor->hasDefinition() && !Ancestor->getDefinition()->lookup(Name).empty();
  });
}

bool hasOperator(const CXXRecordDecl *Class, OverloadedOperatorKind Operator) {
  return hasMember(Class, Class->getASTContext().DeclarationNames.getCXXOperatorName(Operator));
}

bool takesTasks(const TypeModel *Model) {
  return Model &&
         llvm::is_contained({TypeKind::Pool, TypeKind::EventLoop, TypeKind::Executor}, Model->Kind);
}

bool concernsThreads(const FunctionModel &Model) {
  return Model.Blocks || Model.Rejects || (Model.CallRole == Role::Callback && !Model.OneShot) ||
         (Model.CallRole >= Role::Thread && Model.CallRole <= Role::Await &&
          Model.CallRole != Role::CoreCount && Model.CallRole != Role::CurrentThread);
}

bool runsCode(const TypeModel *Model) {
  return takesTasks(Model) || (Model && Model->Kind == TypeKind::Thread);
}

StringRef getOutermostNamespaceName(const DeclContext *Scope) {
  StringRef Name;
  for (; Scope; Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      Name = Namespace->getName();
  return Name;
}

} // namespace

std::string getQualifiedName(const NamedDecl *D) {
  std::string Name = unqualifiedName(D);
  for (const DeclContext *Scope = D->getDeclContext(); Scope; Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && !Scope->isInlineNamespace() && !Named->getDeclName().isEmpty())
      Name.insert(0, unqualifiedName(Named) + "::");
  return Name;
}

bool ModelMatcher::isLibraryNamespace(const DeclContext *Scope) const {
  return LibraryModels.ownsNamespace(getOutermostNamespaceName(Scope), /*InProjectFile=*/false);
}

bool ModelMatcher::isModelledLibraryDecl(const DeclContext *Inside, SourceLocation At) {
  const SourceManager &Sources = Files.getSourceManager();
  FileID File = Files.getFileId(At);
  if (File.isInvalid())
    return false;
  auto [Entry, IsNew] = FileKinds.try_emplace(File);
  FileKind &Kind = Entry->second;
  if (IsNew) {
    OptionalFileEntryRef Header = Sources.getFileEntryRefForID(File);
    Kind.IsSource = Files.isSourceFile(File);
    Kind.IsInProject = Files.contains(File);
    Kind.IsLibraryHeader = Header && LibraryModels.ownsHeader(Header->getName(), Kind.IsInProject);
  }
  if (Kind.IsSource)
    return false;
  StringRef Namespace = getOutermostNamespaceName(Inside);
  return Kind.IsLibraryHeader || LibraryModels.ownsNamespace(Namespace, Kind.IsInProject) ||
         (LibraryModels.isLogging(Namespace) && isSystem(At));
}

ModelMatcher::Description ModelMatcher::describe(const FunctionDecl *Function,
                                                 const CXXRecordDecl *Receiver) {
  if (Function->getIdentifier() && !LibraryModels.mayDescribe(Function->getName()) &&
      !Function->isVirtualAsWritten() && !Function->hasAttr<OverrideAttr>())
    return {};
  auto [Entry, New] = Descriptions.try_emplace({Function, Receiver});
  if (New)
    Entry->second = lookUp(Function, Receiver);
  return Entry->second;
}

ModelMatcher::Description ModelMatcher::lookUp(const FunctionDecl *Function,
                                               const CXXRecordDecl *Receiver) {
  SmallVector<std::string, 4> Candidates;
  if (Receiver && isModelledLibraryDecl(Function))
    for (const CXXRecordDecl *Class : getClassAndBases(Receiver))
      Candidates.push_back(getQualifiedName(Class) + "::" + unqualifiedName(Function));
  Candidates.push_back(getQualifiedName(Function));
  Candidates.append(getSignatureNames(Function));

  for (StringRef Name : Candidates) {
    ArrayRef<const FunctionModel *> Match = LibraryModels.function(Name);
    // An entry point's model says who calls it. A direct call of it is an ordinary call.
    if (Match.empty() || Match.front()->CallRole == Role::EntryPoint)
      continue;
    // A project's own 'read' or 'connect' is not the C library's.
    if (Match.front()->BuiltIn && !Name.contains("::") && !isSystem(Function) &&
        !isModelledLibraryDecl(Function) && (!Function->isExternC() || Function->isDefined()))
      continue;
    return {intern(Name), Match.front()};
  }
  return {};
}

/// Generated stubs and services have names of the project's choosing, and are known by their
/// signature.
SmallVector<std::string, 2> ModelMatcher::getSignatureNames(const FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  const CXXRecordDecl *First = Method && Method->isVirtual() && Method->getNumParams()
                                   ? Method->getParamDecl(0)->getType()->getPointeeCXXRecordDecl()
                                   : nullptr;
  if (!First || !getOwnModel(First))
    return {};
  std::string Suffix = "(" + getQualifiedName(First) + ")::" + unqualifiedName(Function);
  SmallVector<std::string, 2> Signatures;
  if (const CXXRecordDecl *Result = Function->getReturnType()->getAsCXXRecordDecl())
    Signatures.push_back(getQualifiedName(Result) + Suffix);
  else if (Function->getReturnType()->isVoidType())
    Signatures.push_back("void" + Suffix);
  Signatures.push_back("auto" + Suffix);
  return Signatures;
}

ModelMatcher::Description ModelMatcher::describeVariable(const ValueDecl *Variable) {
  if (!Variable->getIdentifier() || !LibraryModels.mayDescribe(Variable->getName()))
    return {};
  std::string Name = getQualifiedName(Variable);
  ArrayRef<const FunctionModel *> Match = LibraryModels.function(Name);
  // A project's own variable may have the name of one of the C library's functions.
  if (Match.empty() || (Match.front()->BuiltIn && !StringRef(Name).contains("::")))
    return {};
  return {intern(Name), Match.front()};
}

ModelMatcher::Description ModelMatcher::describeFunctionObjectCall(const CallExpr *Call) {
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Call);
  const auto *Object = Operator && Operator->getOperator() == OO_Call
                           ? dyn_cast<DeclRefExpr>(Operator->getArg(0)->IgnoreParenImpCasts())
                           : nullptr;
  return Object ? describeVariable(Object->getDecl()) : Description();
}

StringRef ModelMatcher::findEntryPoint(const CXXMethodDecl *Method) {
  if (!Method->size_overridden_methods() || !Method->getIdentifier())
    return {};
  auto Candidates = getSignatureNames(Method);
  if (LibraryModels.mayDescribe(Method->getName()))
    for (const CXXRecordDecl *Class : getClassAndBases(Method->getParent()))
      Candidates.push_back(getQualifiedName(Class) + "::" + Method->getName().str());
  for (StringRef Name : Candidates)
    if (ArrayRef<const FunctionModel *> Match = LibraryModels.function(Name);
        !Match.empty() && Match.front()->CallRole == Role::EntryPoint)
      return intern(Name);
  return {};
}

bool ModelMatcher::isUserDefinedPointer(const CXXRecordDecl *Class) {
  const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if (!Instance || Instance->getTemplateArgs().size() != 1 || isModelledLibraryDecl(Class))
    return false;
  // The template is read, since whether an instance has been instantiated is a matter of chance.
  const CXXRecordDecl *Pattern =
      Instance->getSpecializedTemplate()->getTemplatedDecl()->getDefinition();
  auto PointsToArgument = [](QualType Type) {
    return Type->isPointerType() && Type->getPointeeType()->isTemplateTypeParmType();
  };
  return Pattern && !Pattern->getNumBases() && llvm::hasSingleElement(Pattern->fields()) &&
         PointsToArgument(Pattern->field_begin()->getType()) &&
         llvm::any_of(Pattern->methods(),
                      [&](const CXXMethodDecl *Method) {
                        return Method->getOverloadedOperator() == OO_Arrow &&
                               PointsToArgument(Method->getReturnType());
                      }) &&
         llvm::none_of(Pattern->methods(), [](const CXXMethodDecl *Method) {
           return Method->getOverloadedOperator() == OO_PlusPlus;
         });
}

const TypeModel *ModelMatcher::getOwnModel(const CXXRecordDecl *Class) {
  static const TypeModel SmartPointer{.Kind = TypeKind::Holder};
  const TypeModel *Listed = Class->getIdentifier() && LibraryModels.mayDescribe(Class->getName())
                                ? LibraryModels.type(getQualifiedName(Class))
                                : nullptr;
  return !Listed && isUserDefinedPointer(Class) ? &SmartPointer : Listed;
}

const TypeModel *ModelMatcher::model(const CXXRecordDecl *Class) {
  if (!Class)
    return nullptr;
  auto [Entry, New] = TypeModels.try_emplace(Class);
  if (New)
    for (const CXXRecordDecl *Ancestor : getClassAndBases(Class))
      Entry->second = Entry->second ? Entry->second : getOwnModel(Ancestor);
  return Entry->second;
}

bool ModelMatcher::is(QualType Type, TypeKind Kind) {
  const TypeModel *Model = model(Type.getNonReferenceType()->getAsCXXRecordDecl());
  return Model && Model->Kind == Kind;
}

QualType ModelMatcher::getElementType(QualType Type) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type.getNonReferenceType()->getAsCXXRecordDecl());
  if (!Class || Class->getTemplateArgs().size() == 0 ||
      Class->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return {};
  if (is(Type, TypeKind::Holder) || is(Type, TypeKind::Container) || is(Type, TypeKind::Queue))
    return Class->getTemplateArgs()[0].getAsType();
  return {};
}

QualType ModelMatcher::stripIndirection(QualType Type) {
  while (true) {
    Type = Type.getNonReferenceType();
    if (Type->isPointerType() || Type->isArrayType())
      Type = QualType(Type->getPointeeOrArrayElementType(), 0);
    else if (QualType Inside = is(Type, TypeKind::Holder) ? getElementType(Type) : QualType();
             !Inside.isNull())
      Type = Inside;
    else
      return Type;
  }
}

bool ModelMatcher::isCallable(QualType Type) {
  Type = stripIndirection(Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class)
    return Type->isFunctionType() || Type->isMemberFunctionPointerType();
  if (auto Cached = Callables.find(Class); Cached != Callables.end())
    return Cached->second;
  return Callables[Class] =
             is(Type, TypeKind::Runnable) || hasOperator(Class, OO_Call) || isCoroutineType(Type);
}

bool ModelMatcher::isCoroutineType(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && (is(Type, TypeKind::Coroutine) ||
                   (!isModelledLibraryDecl(Class) &&
                    hasMember(Class, &Class->getASTContext().Idents.get("promise_type"))));
}

bool ModelMatcher::isPointer(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Type.getNonReferenceType()->isPointerType() ||
         (is(Type, TypeKind::Holder) &&
          (hasOperator(Class, OO_Arrow) || isUserDefinedPointer(Class)));
}

bool ModelMatcher::sharesOwnership(const CXXRecordDecl *Class) {
  const TypeModel *Model = getOwnModel(Class);
  return Model && (Model->Weak || LibraryModels.suggests(Class->getName(), Hint::SharedOwner));
}

bool ModelMatcher::isPool(QualType Type) {
  return takesTasks(model(stripIndirection(Type)->getAsCXXRecordDecl()));
}

bool ModelMatcher::isThreadOrPool(QualType Type) {
  return runsCode(model(stripIndirection(Type)->getAsCXXRecordDecl()));
}

bool ModelMatcher::usesConcurrencyApi(const FunctionDecl *Function, const CXXRecordDecl *Receiver) {
  const FunctionModel *Model = describe(Function, Receiver).Model;
  return Model && concernsThreads(*Model);
}

bool ModelMatcher::isConcurrencyFunctionObject(const ValueDecl *Variable) {
  const FunctionModel *Model = describeVariable(Variable).Model;
  return Model && concernsThreads(*Model);
}

bool ModelMatcher::canDealWithThreads(const CXXRecordDecl *Class,
                                      llvm::function_ref<bool(StringRef)> Usable) {
  // A template that has not been instantiated shows no methods, but its model does.
  const TypeModel *Type = model(Class);
  if (runsCode(Type) || (Type && llvm::any_of(Type->Methods, [&](const FunctionModel &Method) {
                           return concernsThreads(Method) && llvm::any_of(Method.Names, Usable);
                         })))
    return true;
  for (const CXXRecordDecl *Ancestor : getClassAndBases(Class))
    for (const Decl *Member :
         (Ancestor->hasDefinition() ? Ancestor->getDefinition() : Ancestor)->decls())
      if (const FunctionDecl *Method = Member->getAsFunction();
          Method && Method->getIdentifier() && LibraryModels.mayDescribe(Method->getName()) &&
          Usable(Method->getName()) && usesConcurrencyApi(Method, Class))
        return true;
  return false;
}

bool ModelMatcher::isString(QualType Type) {
  Type = Type.getNonReferenceType();
  return is(Type, TypeKind::String) || ((Type->isPointerType() || Type->isArrayType()) &&
                                        Type->getPointeeOrArrayElementType()->isCharType());
}

bool ModelMatcher::holdsTasks(QualType Type) {
  QualType Element = getElementType(stripIndirection(Type));
  if (Element.isNull())
    return false;
  if (isCallable(Element))
    return true;
  const RecordDecl *Class = stripIndirection(Element)->getAsRecordDecl();
  return Class && llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
           return isCallable(Field->getType());
         });
}

} // namespace poolguard
