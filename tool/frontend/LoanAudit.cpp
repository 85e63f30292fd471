#include "frontend/LoanAudit.h"
#include "clang/AST/RecursiveASTVisitor.h"

using namespace clang;

namespace poolguard {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): Clang calls these methods by name.
class LoanAudit::Visitor : public RecursiveASTVisitor<Visitor> {
public:
  Visitor(LoanAudit &Notes, FileID User) : Notes(Notes), User(User) {}

  bool VisitDeclRefExpr(DeclRefExpr *Name) { return name(Name->getFoundDecl()); }
  bool VisitMemberExpr(MemberExpr *Member) { return name(Member->getMemberDecl()); }
  bool VisitCXXConstructExpr(CXXConstructExpr *Call) { return name(Call->getConstructor()); }
  bool VisitUsingDecl(UsingDecl *Using) {
    return nameOneOf(
        llvm::map_range(Using->shadows(), std::mem_fn(&UsingShadowDecl::getTargetDecl)));
  }
  bool VisitUnresolvedLookupExpr(UnresolvedLookupExpr *Name) {
    return Name->requiresADL() || nameOneOf(Name->decls());
  }

  bool VisitTypedefType(TypedefType *Type) { return name(Type->getDecl()); }
  /// `struct Name` needs no earlier declaration: it would be one.
  bool VisitTagType(TagType *Type) {
    return Type->getKeyword() != ElaboratedTypeKeyword::None || name(Type->getAsTagDecl());
  }
  bool VisitUsingType(UsingType *Type) { return name(Type->getDecl()); }
  bool VisitTemplateSpecializationType(TemplateSpecializationType *Type) {
    return name(Type->getTemplateName().getAsTemplateDecl());
  }

  bool VisitFieldDecl(FieldDecl *Field) { return holdByValue(Field->getType()); }
  bool VisitVarDecl(VarDecl *Variable) {
    return isa<ParmVarDecl>(Variable) || !Variable->isThisDeclarationADefinition() ||
           holdByValue(Variable->getType());
  }
  bool TraverseCXXBaseSpecifier(const CXXBaseSpecifier &Base) {
    return holdByValue(Base.getType()) && RecursiveASTVisitor::TraverseCXXBaseSpecifier(Base);
  }

private:
  bool name(const Decl *Meant) {
    // A built-in function is declared wherever it is first used.
    if (Meant && !(isa<FunctionDecl>(Meant) && Meant->isImplicit()))
      Notes.Named.insert({Meant, User});
    return true;
  }

  bool nameOneOf(auto &&Candidates) {
    if (!Candidates.empty())
      llvm::copy(Candidates,
                 std::back_inserter(
                     Notes.Overloads.emplace_back(std::vector<const Decl *>(), User).first));
    return true;
  }

  bool holdByValue(QualType Type) {
    const TagDecl *Tag = Type->getBaseElementTypeUnsafe()->getAsTagDecl();
    // An opaque declaration completes an enumeration.
    if (isa_and_nonnull<EnumDecl>(Tag))
      return name(Tag);
    if (Tag)
      Notes.Defined.insert({Tag, User});
    return true;
  }

  LoanAudit &Notes;
  FileID User;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

/// An instance of a template stands wherever it was first asked for.
static const Decl *asWritten(const Decl *Meant) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Meant))
    if (const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern())
      return Pattern;
  if (const auto *Function = dyn_cast<FunctionDecl>(Meant))
    if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern(false))
      return Pattern;
  return Meant;
}

void LoanAudit::note(DeclGroupRef Parsed) {
  for (Decl *Each : Parsed)
    if (Preprocessing.isValidatedCode(Each))
      Visitor(*this, asWritten(Each) == Each
                         ? Sources.getFileID(Sources.getExpansionLoc(Each->getLocation()))
                         : FileID())
          .TraverseDecl(Each);
}

void LoanAudit::MacroExpands(const Token &Name, const MacroDefinition &Macro, SourceRange,
                             const MacroArgs *) {
  if (HasLoans && !Files.isSystem(Name.getLocation()) &&
      !Files.isSystem(Sources.getSpellingLoc(Name.getLocation())))
    Expanded[idOfName(Name.getIdentifierInfo()->getName())] =
        Macro.getMacroInfo()->getDefinitionLoc();
}

bool LoanAudit::reliesOnLoan(ArrayRef<FileSpan> Included, ArrayRef<Mention> Known) const {
  llvm::DenseMap<uint64_t, FileSpan> Own;
  for (const FileSpan &Each : Included)
    Own[Each.FileId] = Each;
  llvm::DenseSet<uint64_t> KnownMacros;
  for (const Mention &Each : Known)
    KnownMacros.insert(Each.Name);
  auto IdOf = [&](FileID File) {
    OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
    return Entry ? std::optional(Tracer::idOf(*Entry)) : std::nullopt;
  };
  // Whether a place is in a lent header, or in one that belongs after the file that uses it.
  auto IsOutOfSight = [&](SourceLocation At, FileID User) {
    std::optional<uint64_t> Home = IdOf(Sources.getFileID(Sources.getExpansionLoc(At))),
                            Reader = IdOf(User);
    return Home && (!Own.contains(*Home) ||
                    (Reader && Own.lookup(*Home).Entered > Own.lookup(*Reader).Left));
  };
  auto IsUndeclared = [&](const Decl *Meant, FileID User) {
    return llvm::all_of(asWritten(Meant)->redecls(),
                        [&](const Decl *Each) { return IsOutOfSight(Each->getLocation(), User); });
  };
  auto LacksName = [&](const auto &Use) { return IsUndeclared(Use.first, Use.second); };
  auto LacksBody = [&](const auto &Use) {
    return IsOutOfSight(asWritten(Use.first)->getLocation(), Use.second);
  };
  auto LacksEveryOverload = [&](const auto &Use) {
    return llvm::all_of(Use.first,
                        [&](const Decl *Each) { return IsUndeclared(Each, Use.second); });
  };
  // A system macro is defined by whichever of several headers comes first.
  auto LacksMacro = [&](const auto &Macro) {
    return !KnownMacros.contains(Macro.first) && IsOutOfSight(Macro.second, FileID());
  };
  return llvm::any_of(Named, LacksName) || llvm::any_of(Defined, LacksBody) ||
         llvm::any_of(Overloads, LacksEveryOverload) || llvm::any_of(Expanded, LacksMacro);
}

} // namespace poolguard
