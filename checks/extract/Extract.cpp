#include "extract/Extract.h"
#include "extract/Lowering.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace poolguard {
namespace {

uint32_t standardYear(const LangOptions &Language) {
  return Language.CPlusPlus23   ? 2023
         : Language.CPlusPlus20 ? 2020
         : Language.CPlusPlus17 ? 2017
         : Language.CPlusPlus14 ? 2014
         : Language.CPlusPlus11 ? 2011
         : Language.CPlusPlus   ? 1998
                                : 0;
}

/// Chooses what to summarise.
class Extractor {
public:
  Extractor(ASTContext &Context, ProjectFiles &Files, ClassCompleter Complete)
      : Context(Context), Complete(Complete), Matcher(Files),
        Symbols(Context.getSourceManager(), Matcher, Unit, Complete) {}

  UnitFacts run() {
    Unit.Standard = standardYear(Context.getLangOpts());
    for (const Decl *Root : Context.getTraversalScope())
      findRoots(Root);
    auto Require = [this](const ValueDecl *D) { require(D); };
    Lowering Lower(Context, Matcher, Symbols, Require, Complete);
    while (!Worklist.empty())
      summarize(Worklist.pop_back_val(), Lower);
    llvm::erase_if(Unit.Functions, [](const FunctionFacts &F) { return F.Nodes.empty(); });
    return std::move(Unit);
  }

private:
  void findRoots(const Decl *D) {
    if (!isa<TranslationUnitDecl>(D) && (Matcher.isSystem(D) || Matcher.isModelledLibraryDecl(D)))
      return;
    if (const auto *Friend = dyn_cast<FriendDecl>(D)) {
      if (Friend->getFriendDecl() && isa<FunctionDecl>(Friend->getFriendDecl()))
        findRoots(Friend->getFriendDecl());
    } else if (const auto *Function = dyn_cast<FunctionTemplateDecl>(D)) {
      findInstances(Function);
    } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(D)) {
      findInstances(Class);
    } else if (const auto *Partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(D)) {
      findInstances(Partial->getSpecializedTemplate());
    } else if (isa<FunctionDecl, VarDecl, FieldDecl>(D)) {
      considerRoot(cast<ValueDecl>(D));
    } else if (const auto *Scope = dyn_cast<DeclContext>(D);
               Scope && !Scope->isDependentContext()) {
      for (const Decl *Member : Scope->decls())
        findRoots(Member);
    }
  }

  /// The project may define or specialise a template that a library declared first.
  template <typename Template> void findInstances(const Template *D) {
    if (VisitedTemplates.insert(D->getCanonicalDecl()).second)
      for (const Decl *Instance : D->specializations())
        findRoots(Instance);
  }

  void considerRoot(const ValueDecl *D) {
    // What Clang writes is there only if something happens to use it. A call of it will require it.
    const auto *Function = dyn_cast<FunctionDecl>(D);
    if (Function ? Function->isDefaulted() && !Function->isUserProvided() : D->isImplicit())
      return;
    if (Matcher.getProjectFiles().isInSourceFile(D->getLocation()) ||
        (Function &&
         Function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition))
      return require(D);
    if (Function ? !Function->doesThisDeclarationHaveABody() || Function->isDependentContext() ||
                       !usesConcurrencyApi(Function->getBody())
                 : !Matcher.isThreadOrPool(D->getType()))
      return;
    require(D);
    // Its guards and its naming may be in methods that this unit never calls.
    if (const auto *Class = dyn_cast<CXXRecordDecl>(D->getDeclContext()))
      requireMethods(Class, [](const CXXMethodDecl *Method) { return Method->isUserProvided(); });
  }

  bool usesConcurrencyApi(const Stmt *S) {
    if (!S)
      return false;
    if (const auto *Call = dyn_cast<CallExpr>(S); Call && Call->getDirectCallee()) {
      const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
      const Expr *Object = Member ? Member->getImplicitObjectArgument() : nullptr;
      if (Matcher.usesConcurrencyApi(
              Call->getDirectCallee(),
              Object ? Matcher.stripIndirection(Object->IgnoreImpCasts()->getType())
                           ->getAsCXXRecordDecl()
                     : nullptr))
        return true;
    }
    if (const auto *Name = dyn_cast<DeclRefExpr>(S); Name && isa<VarDecl>(Name->getDecl()))
      return Matcher.isConcurrencyFunctionObject(Name->getDecl());
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(S))
      if (Matcher.isThreadOrPool(Construct->getType()))
        return true;
    return llvm::any_of(S->children(),
                        [&](const Stmt *Child) { return usesConcurrencyApi(Child); });
  }

  void requireMethods(const CXXRecordDecl *Class,
                      llvm::function_ref<bool(const CXXMethodDecl *)> Predicate) {
    for (const Decl *Member : llvm::to_vector(Class->decls())) {
      const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Member->getAsFunction());
      if (!Method || !Predicate(Method))
        continue;
      require(Method);
      if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member)) {
        Complete(Method);
        for (const FunctionDecl *Instance : Template->specializations())
          require(Instance);
      }
    }
  }

  void require(const ValueDecl *D) {
    if (Visited.insert(D->getCanonicalDecl()).second && !D->isInvalidDecl() && !D->isTemplated())
      Worklist.push_back(D);
  }

  void summarize(const ValueDecl *D, Lowering &Lower) {
    if (const auto *Function = dyn_cast<FunctionDecl>(D))
      return summarizeFunction(Function, Lower);
    if (Matcher.isModelledLibraryDecl(D))
      return;
    const Expr *Value = nullptr;
    if (const auto *Member = dyn_cast<FieldDecl>(D)) {
      if (Member->hasInClassInitializer() && !Member->getInClassInitializer())
        Complete(Member->getParent());
      Value = Member->getInClassInitializer();
      // Clang writes an implicit constructor only in a unit that uses it.
      const auto *Class = dyn_cast<CXXRecordDecl>(Member->getParent());
      if (!Member->hasInClassInitializer() && Member->getType()->isRecordType() && Class &&
          !Class->hasUserDeclaredConstructor())
        Unit.Functions.push_back(Lower.lowerInitializer(Member, nullptr));
    } else if (const auto *Global = cast<VarDecl>(D); !Global->isStaticLocal()) {
      const VarDecl *Definition = Global;
      Value = Global->getAnyInitializer(Definition);
      D = Definition;
    }
    if (Value && !Value->isInstantiationDependent())
      Unit.Functions.push_back(Lower.lowerInitializer(D, Value));
  }

  void summarizeFunction(const FunctionDecl *Function, Lowering &Lower) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (Method && !Method->isDefined() && Method->isUserProvided() &&
        !Matcher.isModelledLibraryDecl(Method))
      if (const FunctionDecl *Pattern = Method->getTemplateInstantiationPattern();
          Pattern && Pattern->isDefined())
        Complete(Method);
    const FunctionDecl *Definition = nullptr;
    bool HasBody = Function->getBody(Definition);
    if (Matcher.isModelledLibraryDecl(HasBody ? Definition : Function))
      return;
    if (Method && Method->getParent()->isLambda())
      return;
    // These run on an object with no call that names them.
    if (isa<CXXConstructorDecl>(Function))
      requireMethods(Method->getParent(), [](const CXXMethodDecl *Other) {
        return Other->isVirtual() || isa<CXXDestructorDecl>(Other) ||
               Other->getOverloadedOperator() == OO_Call;
      });
    // A dependency's pool has its workers started by a constructor that this unit may never call.
    if (Method && HasBody && Matcher.isSystem(Method)) {
      for (const FieldDecl *Member : Method->getParent()->fields())
        if (Matcher.isThreadOrPool(Member->getType()))
          require(Member);
      if (usesConcurrencyApi(Definition->getBody()))
        requireMethods(Method->getParent(), [](const CXXMethodDecl *Other) {
          return isa<CXXConstructorDecl>(Other) && Other->isUserProvided() &&
                 !Other->isTemplateInstantiation();
        });
    }
    if (Method && (Method->isVirtual() || Method->getOverloadedOperator() == OO_Call))
      Symbols.addFunction(Method);
    if (HasBody && !Function->isTrivial())
      Unit.Functions.push_back(Lower.lowerFunction(Definition));
  }

  ASTContext &Context;
  ClassCompleter Complete;
  UnitFacts Unit;
  ModelMatcher Matcher;
  SymbolTable Symbols;
  llvm::DenseSet<const Decl *> Visited, VisitedTemplates;
  SmallVector<const ValueDecl *, 0> Worklist;
};

} // namespace

UnitFacts extractFacts(ASTContext &Context, ProjectFiles &Files, ClassCompleter Complete) {
  return Extractor(Context, Files, Complete).run();
}

} // namespace poolguard
