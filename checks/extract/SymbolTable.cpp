#include "extract/SymbolTable.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace poolguard {

SymbolTable::SymbolTable(const SourceManager &Sources, ModelMatcher &Matcher, UnitFacts &Unit,
                         ClassCompleter Complete)
    : Sources(Sources), Matcher(Matcher), Unit(Unit), Complete(Complete),
      Ids(Matcher.getProjectFiles()) {
  addFile(Sources.getMainFileID());
}

uint32_t SymbolTable::addFile(FileID File) {
  auto [Entry, New] = Files.try_emplace(File, Unit.Files.size());
  if (New) {
    OptionalFileEntryRef OnDisk = Sources.getFileEntryRefForID(File);
    Unit.Files.push_back({OnDisk ? Sources.getFileManager().getCanonicalName(*OnDisk).str() : "",
                          Ids.hashContents(File),
                          !OnDisk || Matcher.isSystem(Sources.getLocForStartOfFile(File))});
  }
  return Entry->second;
}

SymbolId SymbolTable::add(Symbol New) {
  SymbolId Id = New.Id;
  if (Added.insert(Id).second)
    Unit.Symbols.push_back(std::move(New));
  return Id;
}

SymbolId SymbolTable::addString(StringRef Text) {
  return add({combineHashes(1, Text), Text.str()});
}

SymbolId SymbolTable::addModelledName(StringRef Name) {
  Symbol New{combineHashes(2, Name), Name.str()};
  New.set(SymbolFlag::Library);
  New.set(SymbolFlag::Modelled);
  return add(std::move(New));
}

const CXXRecordDecl *SymbolTable::getDefinition(QualType Type) {
  const CXXRecordDecl *Class = Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  if (isa_and_nonnull<ClassTemplateSpecializationDecl>(Class) && !Class->hasDefinition())
    Complete(Class);
  return Class ? Class->getDefinition() : nullptr;
}

SymbolId SymbolTable::addClassOf(QualType Type) {
  return addClass(Matcher.stripIndirection(Type)->getAsRecordDecl());
}

static void addClassNames(ArrayRef<TemplateArgument> Arguments, std::vector<std::string> &Names) {
  for (const TemplateArgument &Argument : Arguments)
    if (Argument.getKind() == TemplateArgument::Pack)
      addClassNames(Argument.pack_elements(), Names);
    else if (Argument.getKind() == TemplateArgument::Type && Argument.getAsType()->isRecordType())
      Names.push_back(Argument.getAsType()->getAsRecordDecl()->getNameAsString());
}

/// An enumeration with no enumerators is a number with a type of its own.
static bool hasEnumerators(QualType Type) {
  const auto *Enumeration = dyn_cast_or_null<EnumDecl>(Type->getAsTagDecl());
  return Enumeration && !Enumeration->enumerators().empty();
}

/// A container's second type argument is a map's value type if it has no default.
static std::optional<QualType> getMappedType(const ClassTemplateSpecializationDecl *Container) {
  const TemplateParameterList *Parameters =
      Container->getSpecializedTemplate()->getMostRecentDecl()->getTemplateParameters();
  const auto *Second =
      Parameters->size() > 1 ? dyn_cast<TemplateTypeParmDecl>(Parameters->getParam(1)) : nullptr;
  if (!Second || Second->hasDefaultArgument() || Second->isParameterPack())
    return std::nullopt;
  return Container->getTemplateArgs()[1].getAsType();
}

SymbolId SymbolTable::addClass(const RecordDecl *Class) {
  if (!Class)
    return 0;
  const auto *Cxx = dyn_cast<CXXRecordDecl>(Class);
  const TypeModel *Model = Cxx ? Matcher.getOwnModel(Cxx) : nullptr;
  // Whether a library's template has been instantiated is a matter of chance.
  if (!Class->getDefinition() && !Model &&
      !(isa<ClassTemplateSpecializationDecl>(Class) && Matcher.isModelledLibraryDecl(Class)))
    return 0;
  if (SymbolId Id = ByDecl.lookup({Class, nullptr}))
    return Id;
  Symbol New{ByDecl[{Class, nullptr}] = Ids.of(Class), getQualifiedName(Class)};
  if (Model)
    New.set(SymbolFlag::Modelled);
  if (Matcher.isModelledLibraryDecl(Class))
    New.set(SymbolFlag::Library);
  else if (Cxx && Cxx->hasDefinition() &&
           llvm::all_of(Cxx->getDefinition()->methods(), [](const CXXMethodDecl *Method) {
             // An editor skips the bodies in headers.
             const FunctionDecl *Written = Method->getInstantiatedFromMemberFunction();
             const FunctionDecl *Definition = (Written ? Written : Method)->getDefinition();
             return (Definition && !Definition->hasSkippedBody()) || Method->isImplicit() ||
                    Method->isPureVirtual() || Method->isDefaulted();
           }))
    New.set(SymbolFlag::AllMethodsDefined);
  if (Cxx && Cxx->hasDefinition() && !Model)
    for (const CXXBaseSpecifier &Base : Cxx->getDefinition()->bases())
      if (SymbolId Parent = addClass(Base.getType()->getAsRecordDecl()))
        New.Bases.push_back(Parent);
  if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class);
      Instance && Model && (Model->Kind == TypeKind::Container || Model->Kind == TypeKind::Queue)) {
    if (Model->Kind == TypeKind::Queue)
      addClassNames(Instance->getTemplateArgs().asArray().drop_front(), New.Parameters);
    if (const TemplateArgument &Element = Instance->getTemplateArgs()[0];
        Element.getKind() == TemplateArgument::Type) {
      New.Class = addClassOf(getMappedType(Instance).value_or(Element.getAsType()));
      if (Model->UniqueKeys && hasEnumerators(Element.getAsType()))
        New.set(SymbolFlag::HasSmallDomain);
    }
  }
  return add(std::move(New));
}

SymbolId SymbolTable::addFunction(const FunctionDecl *Function, StringRef ModelledAs) {
  Function = Function->getCanonicalDecl();
  if (SymbolId Id = ByDecl.lookup({Function, ModelledAs.data()}))
    return Id;
  Symbol New{Ids.of(Function), ModelledAs.empty() ? getQualifiedName(Function) : ModelledAs.str()};
  if (!ModelledAs.empty()) {
    New.Id = combineHashes(New.Id, ModelledAs);
    New.set(SymbolFlag::Modelled);
    for (const ParmVarDecl *Parameter : Function->parameters())
      New.Parameters.push_back(Parameter->getName().str());
  }
  if (Matcher.isModelledLibraryDecl(Function) || Matcher.isSystem(Function) ||
      Function->getBuiltinID())
    New.set(SymbolFlag::Library);
  if (!Function->isExternallyVisible() || Function->getAccess() == AS_private)
    New.set(SymbolFlag::Internal);
  if (!Function->isDependentContext())
    describeType(New, Function->getReturnType());
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function)) {
    New.ParentClass = addClass(Method->getParent());
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(Method))
      New.set(isa<CXXConstructorDecl>(Method) ? SymbolFlag::Constructor : SymbolFlag::Destructor);
    if (Method->isInstance())
      New.set(SymbolFlag::IsInstanceMethod);
    if (Method->isTrivial())
      New.set(SymbolFlag::Trivial);
    if (Method->isConst())
      New.set(SymbolFlag::Const);
    for (const CXXMethodDecl *Overridden : Method->overridden_methods())
      New.Bases.push_back(addFunction(Overridden));
    if (StringRef EntryPoint = Matcher.findEntryPoint(Method); !EntryPoint.empty())
      New.Bases.push_back(addModelledName(EntryPoint));
  }
  // A pool's factory stands for its constructor.
  if (const FunctionModel *Model =
          ModelledAs.empty() ? nullptr : Matcher.describe(Function, nullptr).Model;
      Model && Model->CallRole == Role::Construct)
    New.ParentClass = New.Class;
  return ByDecl[{Function, ModelledAs.data()}] = add(std::move(New));
}

void SymbolTable::describeType(Symbol &Variable, QualType Type) {
  QualType Held = Matcher.stripIndirection(Type);
  if (QualType Element = Matcher.getElementType(Held);
      !Element.isNull() && !Matcher.is(Element, TypeKind::Holder))
    getDefinition(Element);
  Variable.Class = addClass(Held->getAsRecordDecl());
  const clang::Type *Object = Type->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Class = Object->getAsCXXRecordDecl();
  if (!Object->isRecordType() ||
      (Class &&
       (Class->isLambda() || (Matcher.isModelledLibraryDecl(Class) && Matcher.isCallable(Type)))) ||
      llvm::any_of(
          std::array{TypeKind::Holder, TypeKind::Executor, TypeKind::Future, TypeKind::String},
          [&](TypeKind Kind) { return Matcher.is(Type, Kind); }))
    Variable.set(SymbolFlag::HasReferenceSemantics);
  if (Matcher.isPointer(Type)) {
    Variable.set(SymbolFlag::Pointer);
    if (Type->isRecordType())
      Variable.set(SymbolFlag::Owning);
  }
  if (const TypeModel *Model = Matcher.model(Type.getNonReferenceType()->getAsCXXRecordDecl());
      Model && Model->Weak)
    Variable.set(SymbolFlag::Weak);
  if (Type->isReferenceType())
    Variable.set(SymbolFlag::Reference);
  if (Held->isBooleanType())
    Variable.set(SymbolFlag::Boolean);
  else if (Held->isEnumeralType())
    Variable.set(SymbolFlag::Enumeration);
  else if (Held->isArithmeticType() && !Matcher.isString(Type))
    Variable.set(SymbolFlag::Number);
  if (Type.getNonReferenceType()->isCharType())
    Variable.set(SymbolFlag::HasSmallDomain);
  if (Matcher.isCallable(Type))
    Variable.set(SymbolFlag::Callable);
  if (Matcher.holdsTasks(Type))
    Variable.set(SymbolFlag::HoldsTasks);
}

SymbolId SymbolTable::addVariable(const ValueDecl *Variable) {
  if (SymbolId Id = ByDecl.lookup({Variable, nullptr}))
    return Id;
  Symbol New;
  describeType(New, Variable->getType());
  if (Variable->getType().getNonReferenceType().isConstQualified())
    New.set(SymbolFlag::Const);

  const auto *Storage = dyn_cast<VarDecl>(Variable);
  if (Storage && Storage->hasLocalStorage()) {
    // A local's identity is its node, so alike ones share a symbol.
    New.Name = Variable->getName().str();
    New.Id = combineHashes(combineHashes(New.Class, New.Flags), New.Name);
    return ByDecl[{Variable, nullptr}] = add(std::move(New));
  }
  New.Id = Ids.of(Variable);
  New.Name = getQualifiedName(Variable);
  New.ParentClass = addClass(dyn_cast<RecordDecl>(Variable->getDeclContext()));
  if (Storage && Storage->getTLSKind() != VarDecl::TLS_None)
    New.set(SymbolFlag::ThreadLocal);
  if (isa<FieldDecl>(Variable) && Variable->getType().isDestructedType())
    New.set(SymbolFlag::HasDestructor);
  if (const auto *Member = dyn_cast<FieldDecl>(Variable);
      Member && New.has(SymbolFlag::Callable) &&
      Matcher.isCoroutineType(Member->getASTContext().getCanonicalTagType(Member->getParent())))
    New.set(SymbolFlag::CoroutineHandle);
  if (Storage && Storage->isStaticLocal())
    New.set(SymbolFlag::FunctionLocal);
  SourceLocation At = Sources.getFileLoc(Variable->getCanonicalDecl()->getLocation());
  if (Matcher.isModelledLibraryDecl(Variable) || Matcher.isSystem(Variable)) {
    New.set(SymbolFlag::Library);
    if (Matcher.describeVariable(Variable).Model)
      New.set(SymbolFlag::Modelled);
  } else {
    auto [File, Offset] = Sources.getDecomposedLoc(At);
    New.File = addFile(File);
    New.Offset = Offset;
    New.Line = Sources.getLineNumber(File, Offset);
    New.Column = Sources.getColumnNumber(File, Offset);
  }
  return ByDecl[{Variable, nullptr}] = add(std::move(New));
}

SymbolId SymbolTable::addInitializer(const ValueDecl *Variable) {
  Symbol New{combineHashes(addVariable(Variable), "initializer"), getQualifiedName(Variable)};
  New.set(SymbolFlag::Initializer);
  if (const auto *Member = dyn_cast<FieldDecl>(Variable))
    New.ParentClass = addClass(Member->getParent());
  return add(std::move(New));
}

} // namespace poolguard
