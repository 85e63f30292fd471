#include "Refactorings.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMapContext.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Lex/Lexer.h"
#include "clang/Rewrite/Core/Rewriter.h"
#include <format>
#include <random>

namespace poolguard {
namespace {

using namespace clang;

// Inputs/prelude.h declares these names.
constexpr const char *UnrelatedStatements[] = {
    "delete unrelated::Buffer;", "++unrelated::Count;", "unrelated::compute();",
    "{ std::lock_guard UnrelatedLock(unrelated::Mutex); unrelated::Numbers.clear(); }",
    "if (!unrelated::Numbers.empty()) unrelated::Numbers.pop_back();"};

bool containsStatement(const Stmt *Root, llvm::function_ref<bool(const Stmt *)> Matches) {
  return Root && (Matches(Root) || llvm::any_of(Root->children(), [&](const Stmt *Child) {
                    return containsStatement(Child, Matches);
                  }));
}

class Refactorer : public DynamicRecursiveASTVisitor {
public:
  Refactorer(ASTUnit &Unit, unsigned RefactoringMask, unsigned Seed)
      : Context(Unit.getASTContext()), Sources(Unit.getSourceManager()),
        Edits(Sources, Unit.getLangOpts()), RefactoringMask(RefactoringMask), Random(Seed) {}

  RefactoredSource run() {
    for (Decl *Declaration : Context.getTranslationUnitDecl()->decls())
      if (Sources.isInMainFile(Declaration->getLocation()))
        TraverseDecl(Declaration);
    const llvm::RewriteBuffer &Buffer = Edits.getEditBuffer(Sources.getMainFileID());
    Result.Code.assign(Buffer.begin(), Buffer.end());
    return Result;
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (!Function->doesThisDeclarationHaveABody() || Function->isConstexpr() ||
        !isa_and_present<CompoundStmt>(Function->getBody()) ||
        !isInSource(Function->getBody()->getSourceRange()))
      return true;
    if (canExtractBody(*Function) && choose(Refactoring::ExtractHelper))
      extractBody(*Function);
    addUnrelatedStatement(Function->getBody());
    return true;
  }

  bool VisitDeclStmt(DeclStmt *Statement) override {
    auto *Variable = dyn_cast<VarDecl>(*Statement->decl_begin());
    if (!Variable || !Statement->isSingleDecl() || !isInSource(Statement->getSourceRange()) ||
        !Context.getParents(*Statement)[0].get<CompoundStmt>())
      return true;
    QualType Type = Variable->getType();
    if (Variable->hasLocalStorage() && Variable->hasInit() &&
        Variable->getInitStyle() == VarDecl::CInit && !Type.isConstQualified() &&
        Type->isBuiltinType() && !Type->getContainedAutoType() &&
        choose(Refactoring::ReuseVariable))
      Edits.InsertTextAfterToken(
          Variable->getLocation(),
          std::format(" = std::rand(); std::srand({0}); {0}", Variable->getName().str()));
    return true;
  }

  bool VisitWhileStmt(WhileStmt *Loop) override {
    if (Loop->getConditionVariable() || !isInSource(Loop->getSourceRange()) ||
        !choose(Refactoring::RewriteLoop))
      return true;
    Edits.ReplaceText({Loop->getWhileLoc(), Loop->getLParenLoc()}, "for (;;) if (!(");
    Edits.ReplaceText(Loop->getRParenLoc(), 1, ")) break; else");
    return true;
  }

  bool VisitForStmt(ForStmt *Loop) override {
    if (!isa<CompoundStmt>(Loop->getBody()) || !isInSource(Loop->getSourceRange()))
      return true;
    addUnrelatedStatement(Loop->getBody());
    if (!Loop->getCond() || !Loop->getInc() || !isInSource(Loop->getInc()->getSourceRange()) ||
        containsStatement(Loop->getBody(), llvm::IsaPred<ContinueStmt>) ||
        !choose(Refactoring::RewriteLoop))
      return true;
    std::string Step = getText(Loop->getInc()->getSourceRange());
    Edits.RemoveText(Loop->getInc()->getSourceRange());
    Edits.InsertTextAfter(Loop->getBody()->getEndLoc(), Step + ";");
    return true;
  }

  bool VisitIfStmt(IfStmt *Branch) override {
    if (Branch->isConstexpr() || Branch->isConsteval() || Branch->getInit() ||
        Branch->getConditionVariable() || !isInSource(Branch->getSourceRange()) ||
        !choose(Refactoring::RewriteCondition))
      return true;
    bool IsInverted = !Branch->getElse() && Random() % 2;
    Edits.ReplaceText(Branch->getLParenLoc(), 1,
                      IsInverted ? "(!(" : "(const bool Condition = static_cast<bool>(");
    Edits.ReplaceText(Branch->getRParenLoc(), 1, IsInverted ? ")) {} else" : "); Condition)");
    return true;
  }

  bool VisitBinaryOperator(BinaryOperator *Comparison) override {
    if (!Comparison->isRelationalOp() || !isInSource(Comparison->getSourceRange()) ||
        !Comparison->getLHS()->getType()->isIntegerType() || !choose(Refactoring::RewriteCondition))
      return true;
    Edits.InsertTextAfter(Comparison->getBeginLoc(), "!(");
    Edits.ReplaceText(
        Comparison->getOperatorLoc(), Comparison->getOpcodeStr().size(),
        BinaryOperator::getOpcodeStr(BinaryOperator::negateComparisonOp(Comparison->getOpcode())));
    Edits.InsertTextAfterToken(Comparison->getEndLoc(), ")");
    return true;
  }

private:
  static bool isInSource(SourceRange Range) {
    return Range.getBegin().isFileID() && Range.getEnd().isFileID();
  }

  std::string getText(SourceRange Range) const {
    std::string Text =
        Lexer::getSourceText(CharSourceRange::getTokenRange(Range), Sources, Context.getLangOpts())
            .str();
    std::ranges::replace(Text, '\n', ' ');
    return Text;
  }

  bool choose(Refactoring Kind) {
    bool IsChosen = (RefactoringMask & std::to_underlying(Kind)) && Random() % 4 != 0;
    Result.EditCount += IsChosen;
    return IsChosen;
  }

  void addUnrelatedStatement(const Stmt *Block) {
    if (choose(Refactoring::AddUnrelatedCode))
      Edits.InsertTextAfterToken(Block->getBeginLoc(),
                                 UnrelatedStatements[Random() % std::size(UnrelatedStatements)]);
  }

  static bool canExtractBody(const FunctionDecl &Function) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
    auto IsRecursion = [&](const Stmt *Use) {
      const auto *Reference = dyn_cast<DeclRefExpr>(Use);
      return Reference && Reference->getDecl() == &Function;
    };
    auto CanForward = [](const ParmVarDecl *Parameter) { return Parameter->getIdentifier(); };
    return Function.getIdentifier() && Function.isFirstDecl() && !Function.isMain() &&
           !Function.hasCXXExplicitFunctionObjectParameter() &&
           !Function.getDescribedFunctionTemplate() && !(Method && Method->isVirtual()) &&
           !Function.getReturnType()->getContainedAutoType() && !Function.isVariadic() &&
           isInSource(Function.getSourceRange()) && Function.getLocation().isFileID() &&
           llvm::all_of(Function.parameters(), CanForward) &&
           !containsStatement(Function.getBody(), IsRecursion);
  }

  /// Renames \p Function, and appends a chain of forwarding functions that ends in its old name.
  void extractBody(const FunctionDecl &Function) {
    std::string Name = Function.getName().str();
    auto GetSource = [&](SourceLocation Begin, SourceLocation End) {
      std::string Text(Sources.getCharacterData(Begin), Sources.getCharacterData(End));
      std::ranges::replace(Text, '\n', ' ');
      return Text;
    };
    std::string Prefix = GetSource(Function.getBeginLoc(), Function.getLocation());
    std::string Suffix =
        GetSource(Function.getLocation(), Function.getBody()->getBeginLoc()).substr(Name.size());
    if (Suffix.contains("//"))
      return;
    std::string Arguments;
    for (const ParmVarDecl *Parameter : Function.parameters())
      Arguments += std::format("{0}std::forward<decltype({1})>({1})", Arguments.empty() ? "" : ", ",
                               Parameter->getName().str());
    unsigned Depth = 1 + (Random() % 30);
    auto GetHelperName = [&](unsigned Level) {
      return Level == 0 ? Name : std::format("{}Helper{}", Name, Level);
    };
    std::string Chain;
    for (unsigned Level = Depth; Level > 0; --Level)
      Chain += std::format(" {}{}{} {{ return {}({}); }}", Prefix, GetHelperName(Level - 1), Suffix,
                           GetHelperName(Level), Arguments);
    Edits.ReplaceText(Function.getLocation(), Name.size(), GetHelperName(Depth));
    Edits.InsertTextAfterToken(Function.getEndLoc(), Chain);
    Result.SplitFunctions[Sources.getSpellingLineNumber(Function.getBeginLoc())] =
        Sources.getSpellingLineNumber(Function.getEndLoc());
  }

  ASTContext &Context;
  SourceManager &Sources;
  Rewriter Edits;
  unsigned RefactoringMask;
  std::mt19937 Random;
  RefactoredSource Result;
};

} // namespace

RefactoredSource applyRefactorings(ASTUnit &Unit, unsigned RefactoringMask, unsigned Seed) {
  return Refactorer(Unit, RefactoringMask, Seed).run();
}

} // namespace poolguard
