#include "frontend/NameOrder.h"
#include "frontend/Conversions.h"
#include "frontend/Tracer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace poolguard {
namespace {

using Entities = SmallVector<const NamedDecl *, 1>;

const DeclContext *namespaceOf(const Decl *Entity) {
  return Entity->getDeclContext()->getEnclosingNamespaceContext();
}

bool isFunction(const NamedDecl *Entity) { return Entity->getUnderlyingDecl()->getAsFunction(); }

bool isOperator(DeclarationName Name) { return Name.getCXXOverloadedOperator() != OO_None; }

bool isPartialSpecialization(const NamedDecl *Entity) {
  return isa<ClassTemplatePartialSpecializationDecl, VarTemplatePartialSpecializationDecl>(Entity);
}

/// The names that the validated code declares outside any class or function, with what they stand
/// for.
class OuterNames {
public:
  OuterNames(const ASTContext &Ast, Tracer &Actual) : Actual(Actual) {
    const TranslationUnitDecl *Global = Ast.getTranslationUnitDecl();
    collect(*Global);
    // A library's declaration competes if it is global, nominated, or found through an argument.
    SmallVector<const DeclContext *> LibraryScopes{Global};
    llvm::append_range(LibraryScopes, llvm::make_first_range(UsingDirectives));
    for (const NamedDecl *Std : Global->lookup(&Ast.Idents.get("std")))
      if (const auto *Namespace = dyn_cast<NamespaceDecl>(Std))
        LibraryScopes.push_back(Namespace);
    for (auto &[Name, Declared] : Meanings)
      for (const DeclContext *Scope :
           Name.isIdentifier() ? LibraryScopes : ArrayRef<const DeclContext *>())
        for (const NamedDecl *Entity : Scope->lookup(Name))
          if (isFunction(Entity) && !Actual.isValidatedCode(Entity))
            Declared.push_back(Entity);
  }

  bool isNominated(const DeclContext *Namespace) const { return Nominated.contains(Namespace); }

  /// Those of \p All whose arrival could take \p Use away from another.
  Entities rivalsFor(NameUse Use, const Entities &All) const {
    auto AreRivals = [&](const NamedDecl *Winner, const NamedDecl *Loser) {
      const DeclContext *Inner = namespaceOf(Winner), *Outer = namespaceOf(Loser);
      if (declaresSameEntity(Winner->getUnderlyingDecl(), Loser->getUnderlyingDecl()))
        return false;
      // The standard specifies what a name in `std` means, unless the project overloads it there.
      if (Use.IsInStd)
        return Inner->isStdNamespace() && Actual.isValidatedCode(Winner);
      if (Inner == Outer || Nominated.contains(Inner) || Nominated.contains(Outer))
        return true;
      // A function can also be found through its arguments.
      return Use.Scope && ((isFunction(Winner) && isFunction(Loser)) ||
                           (Inner->Encloses(Use.Scope) && Outer->Encloses(Inner)));
    };
    Entities Found;
    for (const NamedDecl *Entity : All)
      if (llvm::any_of(All, [&](const NamedDecl *Other) { return AreRivals(Entity, Other); }))
        Found.push_back(Entity);
    return Found;
  }

  /// The namespace that must have been opened for a name to lead to \p Entity; null if there is
  /// none.
  const NamespaceDecl *gatewayTo(const NamedDecl *Entity) const {
    const DeclContext *Home = namespaceOf(Entity);
    return Nominated.contains(Home) ? nullptr : dyn_cast<NamespaceDecl>(Home);
  }

  llvm::DenseMap<DeclarationName, Entities> Meanings;
  /// By the nominated namespace, and then by the namespace that holds the directive.
  std::map<const DeclContext *, std::map<const DeclContext *, SmallVector<const Decl *, 1>>>
      UsingDirectives;

private:
  void collect(const DeclContext &Scope) {
    for (const Decl *Member : Scope.decls()) {
      if (!Actual.isValidatedCode(Member))
        continue;
      if (const auto *Namespace = dyn_cast<NamespaceDecl>(Member);
          Namespace && (Namespace->isInline() || Namespace->isAnonymousNamespace()))
        Nominated.insert(Namespace->getPrimaryContext());
      if (const auto *Directive = dyn_cast<UsingDirectiveDecl>(Member))
        addUsingDirective(*Directive);
      else if (isa<NamespaceDecl, LinkageSpecDecl>(Member))
        collect(*cast<DeclContext>(Member));
      else if (const auto *Named = dyn_cast<NamedDecl>(Member))
        addDeclaration(*Named);
    }
  }

  void addUsingDirective(const UsingDirectiveDecl &Directive) {
    const DeclContext *Namespace = Directive.getNominatedNamespace()->getPrimaryContext();
    Nominated.insert(Namespace);
    if (!Directive.isImplicit())
      UsingDirectives[Namespace][namespaceOf(&Directive)].push_back(&Directive);
  }

  void addDeclaration(const NamedDecl &Named) {
    if (!Named.isCanonicalDecl() || isa<UsingDecl>(Named))
      return;
    // Clang rejects an explicit specialisation that follows a use, but not a partial one.
    if (!isPartialSpecialization(&Named) &&
        (Named.isOutOfLine() ||
         isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(Named)))
      return;
    if (Named.getIdentifier() || isOperator(Named.getDeclName()))
      Meanings[Named.getDeclName()].push_back(&Named);
  }

  Tracer &Actual;
  /// Namespaces whose members can be found from outside.
  llvm::DenseSet<const DeclContext *> Nominated;
};

/// Returns the class, the enumeration or the class template that \p Type names, or null.
const Decl *getTypeDeclaration(QualType Type) {
  Type = Type.getNonReferenceType().getCanonicalType();
  if (const auto *Dependent = dyn_cast<TemplateSpecializationType>(Type))
    return dyn_cast_or_null<ClassTemplateDecl>(Dependent->getTemplateName().getAsTemplateDecl());
  if (const auto *Instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Type->getAsTagDecl()))
    return Instance->getSpecializedTemplate();
  return Type->getAsTagDecl();
}

/// Returns null unless \p Declaration is a class or a class template that has a definition.
const Decl *getClassDefinition(const Decl *Declaration) {
  if (const auto *Template = dyn_cast_or_null<ClassTemplateDecl>(Declaration))
    Declaration = Template->getTemplatedDecl();
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Declaration);
  return Class ? Class->getDefinition() : nullptr;
}

/// Returns the types that code must be able to name for \p Entity to be selected. Unless
/// \p IgnoreConversions, those to which another type converts are left out.
SmallVector<const Decl *> getRequiredTypes(const NamedDecl *Entity, bool IgnoreConversions) {
  SmallVector<const Decl *> Types;
  if (const auto *Partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(Entity))
    for (const TemplateArgument &Argument : Partial->getTemplateArgs().asArray())
      if (Argument.getKind() == TemplateArgument::Type)
        Types.push_back(getTypeDeclaration(Argument.getAsType()));
  if (const FunctionDecl *Function = Entity->getUnderlyingDecl()->getAsFunction())
    for (const ParmVarDecl *Parameter : Function->parameters())
      if (!Parameter->hasDefaultArg() &&
          (IgnoreConversions || !hasConvertingConstructor(Parameter->getType())))
        Types.push_back(getTypeDeclaration(Parameter->getType()));
  return Types;
}

bool isUsed(const NamedDecl *Entity) {
  Entity = Entity->getUnderlyingDecl();
  return Entity->isReferenced() || isa<TemplateDecl>(Entity);
}

/// Returns false for a partial specialisation whose absence can only cause an error.
bool hasAlternativeDefinition(const NamedDecl *Entity) {
  const auto *Partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(Entity);
  if (!Partial)
    return isPartialSpecialization(Entity);
  SmallVector<ClassTemplatePartialSpecializationDecl *> Partials;
  Partial->getSpecializedTemplate()->getPartialSpecializations(Partials);
  return Partials.size() > 1 ||
         Partial->getSpecializedTemplate()->getTemplatedDecl()->hasDefinition();
}

class LookupOrderValidator {
public:
  LookupOrderValidator(const ASTContext &Ast, Tracer &Actual, ArrayRef<FileSpan> StandaloneFiles,
                       const LoweredRanges &Lowered)
      : Sources(Ast.getSourceManager()), Actual(Actual), Lowered(Lowered), Declared(Ast, Actual) {
    for (const FileSpan &File : StandaloneFiles)
      StandaloneOrder[File.FileId] = File.Left;
    for (const TracedFile &File : Actual.Result.Files)
      ActualOrder[File.Id] = File.Left;
  }

  bool mayRebindName() {
    for (const auto &[Name, All] : Declared.Meanings) {
      // An operator competes with members, built-in operators and those of libraries.
      Entities Unconditional;
      llvm::copy_if(All, std::back_inserter(Unconditional), [&](const NamedDecl *Entity) {
        return isOperator(Name) || hasAlternativeDefinition(Entity);
      });
      bool IsOverloaded = !isOperator(Name) && All.size() > 1 && llvm::any_of(All, isUsed) &&
                          !llvm::all_equal(llvm::map_range(
                              All, [&](const Decl *Entity) { return getFileId(Entity); }));
      auto Uses = Actual.Spelled.find(Name);
      if (Uses == Actual.Spelled.end() || (!IsOverloaded && Unconditional.empty()))
        continue;
      for (NameUse Use : Uses->second) {
        auto ChangesVisibility = [&](const NamedDecl *Rival) {
          return changesVisibility(Rival, Use.File);
        };
        if (affectsFacts(Use) &&
            (llvm::any_of(Unconditional, ChangesVisibility) ||
             (IsOverloaded && llvm::any_of(Declared.rivalsFor(Use, All), ChangesVisibility))))
          return true;
      }
    }
    return false;
  }

  bool mayChangeUsingDirectives() {
    for (const auto &[Namespace, DirectivesByScope] : Declared.UsingDirectives)
      for (const auto &[Scope, Directives] : DirectivesByScope) {
        llvm::BitVector IsChanged(Actual.Result.Files.size());
        for (auto [Index, File] : llvm::enumerate(Actual.Result.Files))
          IsChanged[Index] = !File.IsToolchain && anyPrecedes(Directives, Index, StandaloneOrder) !=
                                                      anyPrecedes(Directives, Index, ActualOrder);
        if (IsChanged.any() && isUsedThrough(Scope, Namespace, IsChanged))
          return true;
      }
    return false;
  }

private:
  /// For each file id, the time at which the file was left.
  using FileOrder = llvm::DenseMap<uint64_t, uint32_t>;

  bool affectsFacts(NameUse Use) const {
    uint64_t FileId = Actual.Result.Files[Use.File].Id;
    return Use.SystemLocation.isInvalid() ||
           (Lowered.containsFile(FileId) &&
            Lowered.contains(FileId, Sources.getDecomposedExpansionLoc(Use.SystemLocation).second));
  }

  /// Returns true if a lookup in one of \p Files may follow a directive from \p Scope to
  /// \p Namespace.
  bool isUsedThrough(const DeclContext *Scope, const DeclContext *Namespace,
                     const llvm::BitVector &Files) const {
    for (const auto &[Name, Uses] : Actual.Spelled)
      for (NameUse Use : Uses)
        if (Files[Use.File] && affectsFacts(Use) &&
            (Use.Scope ? Scope->Encloses(Use.Scope) || Declared.isNominated(Scope)
                       : !Namespace->lookup(Name).empty()))
          return true;
    return false;
  }

  /// Returns 0 for a built-in declaration.
  uint64_t getFileId(const Decl *Declaration) {
    auto [Entry, IsNew] = FileIds.try_emplace(Declaration);
    FullSourceLoc Location(Sources.getExpansionLoc(Declaration->getLocation()), Sources);
    if (OptionalFileEntryRef File =
            IsNew && Location.isValid() ? Location.getFileEntryRef() : std::nullopt)
      Entry->second = Tracer::idOf(*File);
    return Entry->second;
  }

  bool anyPrecedes(auto &&Declarations, uint32_t File, const FileOrder &Order) {
    return llvm::any_of(Declarations, [&](const Decl *Declaration) {
      uint64_t FileId = getFileId(Declaration);
      auto Time = Order.find(FileId);
      return !FileId ||
             (Time != Order.end() && Time->second <= Order.lookup(Actual.Result.Files[File].Id));
    });
  }

  bool changesVisibility(const NamedDecl *Entity, uint32_t File) {
    bool IsVisibleStandalone = anyPrecedes(Entity->redecls(), File, StandaloneOrder);
    if (IsVisibleStandalone == anyPrecedes(Entity->redecls(), File, ActualOrder))
      return false;
    // The LoanAudit detects the use of an operator, or of a dependency's function in the project's
    // code, that became visible too early.
    bool IsSystem = Actual.isSystem(Entity), IsOperator = isOperator(Entity->getDeclName());
    if (!IsVisibleStandalone && isFunction(Entity) &&
        (IsOperator || !Actual.isValidatedCode(Entity) ||
         (IsSystem && !Actual.Result.Files[File].System)))
      return false;
    // It cannot compete if, where it is not visible, neither is its namespace or a required type.
    SmallVector<const Decl *> Required =
        getRequiredTypes(Entity, /*IgnoreConversions=*/IsSystem || IsOperator);
    Required.push_back(Declared.gatewayTo(Entity));
    const FileOrder &Order = IsVisibleStandalone ? ActualOrder : StandaloneOrder;
    return llvm::all_of(Required, [&](const Decl *Declaration) {
      // A dependency's function is not called with an object of an incomplete class.
      if (const Decl *Definition = IsSystem ? getClassDefinition(Declaration) : nullptr)
        return anyPrecedes(ArrayRef(Definition), File, Order);
      return !Declaration || anyPrecedes(Declaration->redecls(), File, Order);
    });
  }

  const SourceManager &Sources;
  Tracer &Actual;
  const LoweredRanges &Lowered;
  OuterNames Declared;
  FileOrder StandaloneOrder, ActualOrder;
  llvm::DenseMap<const Decl *, uint64_t> FileIds;
};

} // namespace

bool orderMayRebindNames(const ASTContext &Ast, Tracer &Actual, ArrayRef<FileSpan> StandaloneFiles,
                         const LoweredRanges &Lowered) {
  LookupOrderValidator Validator(Ast, Actual, StandaloneFiles, Lowered);
  return Validator.mayRebindName() || Validator.mayChangeUsingDirectives();
}

} // namespace poolguard
