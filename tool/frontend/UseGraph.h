// What instantiating a template can get at. A library's has only its arguments to go by: their
// bases and members, and what argument-dependent lookup finds beside them. It may also use the
// project's extensions of the library, such as an overload in the library's namespace. Any other
// template also has what its own text names.

#pragma once

#include "frontend/Vocabulary.h"

namespace poolguard {

/// A graph of the canonical declarations of a unit that has been parsed to its end.
class UseGraph {
public:
  UseGraph(const clang::ASTContext &Ast, ModelMatcher &Known, const Vocabulary &Spelled);

  /// Asks, of one declaration after another, whether it can get at a target.
  class Search {
  public:
    using Test = std::function<bool(const clang::Decl *)>;
    Search(UseGraph &Graph, Test IsTarget, Test IsDeadEnd = nullptr)
        : Graph(Graph), IsTarget(std::move(IsTarget)), IsDeadEnd(std::move(IsDeadEnd)) {}
    bool from(const clang::Decl *Start);

  private:
    UseGraph &Graph;
    Test IsTarget, IsDeadEnd;
    llvm::DenseMap<const clang::Decl *, bool> Verdicts;
  };

private:
  using Steps = llvm::SmallVector<const clang::Decl *, 4>;

  void survey(const clang::DeclContext &Scope);
  void surveyFunction(const clang::NamedDecl &Named);
  void surveySpecialization(const clang::ClassTemplateSpecializationDecl &Class);
  bool isVisibleToLibraries(const clang::NamedDecl &Function) const;
  Steps projectTypesIn(Steps Types);

  const Steps &stepsFrom(const clang::Decl *D);
  void addContents(const clang::Decl *D, Steps &Out);
  void addMembers(const clang::CXXRecordDecl &Class, Steps &Out);
  void addParts(clang::QualType Member, Steps &Out);
  void addCode(const clang::Stmt *Code, Steps &Out);
  void addUse(const clang::NamedDecl *Named, Steps &Out);
  void add(llvm::ArrayRef<clang::TemplateArgument> Arguments, Steps &Out);
  void add(clang::QualType Type, Steps &Out);

  ModelMatcher &Known;
  const Vocabulary &Spelled;
  /// What is declared apart from a namespace or a type, but is found through it.
  llvm::DenseMap<const clang::Decl *, Steps> Attached;
  /// What a library function can use without an argument of one of the project's types.
  Steps LibraryExtensions;
  /// The location of the last system declaration at global scope.
  clang::SourceLocation LastSystemDeclaration;
  llvm::DenseMap<const clang::Decl *, Steps> Cache;
};

} // namespace poolguard
