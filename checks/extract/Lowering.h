// Turns one function of Clang's AST into nodes.

#pragma once

#include "extract/Extract.h"
#include "extract/SymbolTable.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace poolguard {

class Lowering {
public:
  /// \p Require is told of each function, global and member that the code uses.
  Lowering(clang::ASTContext &Context, ModelMatcher &Matcher, SymbolTable &Symbols,
           llvm::function_ref<void(const clang::ValueDecl *)> Require, ClassCompleter Complete)
      : Context(Context), Sources(Context.getSourceManager()), Matcher(Matcher), Symbols(Symbols),
        Require(Require), Complete(Complete) {}

  /// With no nodes if the code has errors, since a statement that was dropped may be the guard.
  FunctionFacts lowerFunction(const clang::FunctionDecl *Definition);
  /// With no \p Value, the member is default-constructed.
  FunctionFacts lowerInitializer(const clang::ValueDecl *Variable, const clang::Expr *Value);

private:
  /// Nodes added while it lives become its children.
  class Parent {
  public:
    Parent(Lowering &Owner, size_t Index) : Owner(Owner), Index(Index), Outer(Owner.Current) {
      Owner.Current = Index;
    }
    Parent(const Parent &) = delete;
    ~Parent() {
      Owner.Nodes[Index].SubtreeSize = Owner.Nodes.size() - Index;
      Owner.Current = Outer;
    }
    Node *operator->() const { return &Owner.Nodes[Index]; }

  private:
    Lowering &Owner;
    size_t Index, Outer;
  };

  struct CallParts {
    const clang::Expr *Whole = nullptr;
    const clang::FunctionDecl *Callee = nullptr;
    const clang::Expr *Receiver = nullptr;
    llvm::ArrayRef<const clang::Expr *> Arguments;
    ModelMatcher::Description Described;
  };

  // LowerStatements.cpp
  size_t add(NodeKind Kind, clang::SourceLocation At, clang::SourceRange Range, uint64_t Data);
  size_t add(NodeKind Kind, const clang::Stmt *From, uint64_t Data = 0);
  Parent open(NodeKind Kind, const clang::Stmt *From, uint64_t Data = 0) {
    return {*this, add(Kind, From, Data)};
  }
  FunctionFacts finish();
  void lowerBody(const clang::FunctionDecl *Function, SymbolId Id);
  void lowerMemberInitializers(const clang::CXXConstructorDecl *Constructor);
  void lowerInitialization(const clang::ValueDecl *Variable, const clang::Expr *Value,
                           clang::SourceLocation At);
  void lowerDeclaration(const clang::VarDecl *Variable, NodeKind Kind = NodeKind::VarDecl);
  void lowerDeleter(const clang::VarDecl *Variable);
  void lowerStatement(const clang::Stmt *S);
  void lowerBlock(const clang::Stmt *S);

  // LowerBranches.cpp
  /// The statements of a compound statement, or else \p Block itself, from \p FirstIndex on.
  void lowerStatementsOf(const clang::Stmt *Block, unsigned FirstIndex = 0);
  /// A negation that is added gets the source range of \p Spelling.
  void lowerTest(const clang::Expr *Test, const clang::Expr *Spelling, bool IsNegated);
  void lowerCondition(const clang::VarDecl *Declared, const clang::Expr *Test);
  void lowerIf(const clang::IfStmt *If);
  /// \p NamedCondition, if not null, replaces the variable that \p If tests.
  void lowerBranches(const clang::IfStmt *If, clang::SourceLocation Begin,
                     const clang::Expr *NamedCondition);
  void lowerPretestLoop(const clang::Stmt *Loop, const clang::VarDecl *Declared,
                        const clang::Expr *Test, const clang::Stmt *Body, const clang::Expr *Step);
  bool lowerLoop(const clang::Stmt *S);
  void lowerRangeLoop(const clang::CXXForRangeStmt *Loop);

  // LowerExpressions.cpp
  void lowerExpression(const clang::Expr *E);
  void lowerUnwrappedExpression(const clang::Expr *E);
  void lowerReference(const clang::ValueDecl *Named, const clang::Expr *From);
  void lowerOperator(const clang::Expr *From, clang::OverloadedOperatorKind Operator,
                     llvm::ArrayRef<const clang::Expr *> Operands);
  void lowerLambda(const clang::LambdaExpr *Lambda);
  void lowerAggregate(const clang::Expr *From, clang::QualType Type,
                      llvm::ArrayRef<clang::Expr *> Values);
  bool lowerConstant(const clang::Expr *E);
  void lowerWithFlag(const clang::Expr *E, NodeFlag Flag);
  void setTypeFlags(size_t Index, clang::QualType Type);

  // LowerCoroutines.cpp
  /// Sets the flags of the Body at \p BodyIndex, and lowers the initial suspension.
  void lowerCoroutinePrologue(const clang::FunctionDecl *Function, size_t BodyIndex);
  void lowerSuspension(const clang::CoroutineSuspendExpr *Suspension);

  // LowerCalls.cpp
  void lowerCall(const clang::CallExpr *Call);
  bool lowerIntrinsicCall(const CallParts &Call);
  void lowerDirectCall(const CallParts &Call);
  void lowerConstruction(const CallParts &Call);
  void lowerEmplacement(clang::QualType Type, const CallParts &Call);
  const clang::CXXConstructorDecl *
  resolveConstructorOverload(const clang::CXXRecordDecl *Class,
                             llvm::ArrayRef<const clang::Expr *> Arguments);
  void lowerWithChildren(NodeKind Kind, const clang::Expr *From, const clang::Expr *First,
                         llvm::ArrayRef<const clang::Expr *> Rest);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  ModelMatcher &Matcher;
  SymbolTable &Symbols;
  llvm::function_ref<void(const clang::ValueDecl *)> Require;
  ClassCompleter Complete;

  clang::FileID File;
  std::vector<Node> Nodes;
  size_t Current = 0;
  bool HasErrors = false;
  llvm::DenseMap<const clang::ValueDecl *, size_t> Locals;
};

} // namespace poolguard
