#pragma once

#include "extract/ModelMatcher.h"
#include "clang/Sema/Sema.h"

namespace poolguard {

/// The names that templates spell. Only by these can one find something through its arguments.
class Vocabulary {
public:
  using Names = llvm::DenseSet<const clang::IdentifierInfo *>;

  void noteToken(const clang::Token &Next, const clang::Sema &Analysis, ModelMatcher &Known) {
    namespace tok = clang::tok;
    tok::TokenKind Before = std::exchange(Previous, Next.getKind());
    const clang::IdentifierInfo *Called = std::exchange(Callee, nullptr);
    if (Called && Next.isOneOf(tok::l_paren, tok::less) && !LibraryFunctions.contains(Called) &&
        isInTemplate(Analysis)) {
      bool IsInLibrary = Known.isModelledLibraryDecl(Analysis.CurContext, Next.getLocation());
      if (IsInLibrary)
        LibraryFunctions.insert(Called);
      if (IsInLibrary || !Analysis.CurContext->isFileContext())
        Functions.insert(Called);
    }
    if (Next.isNot(tok::identifier) || Before == tok::identifier)
      return;
    const clang::IdentifierInfo *Name = Next.getIdentifierInfo();
    if (!llvm::is_contained({tok::period, tok::arrow, tok::coloncolon, tok::kw_template}, Before)) {
      Callee = Name;
    } else if (isInTemplate(Analysis)) {
      Members.insert(Name);
      if (!Known.isModelledLibraryDecl(Analysis.CurContext, Next.getLocation()))
        OwnMembers.insert(Name->getName());
    }
  }

  /// Operators, constructors and destructors are used without being named.
  static bool has(const Names &Among, const clang::NamedDecl &D) {
    return !D.getIdentifier() || Among.contains(D.getIdentifier());
  }

  /// Called with no qualifier.
  Names Functions;
  /// The same, inside the modelled libraries.
  Names LibraryFunctions;
  /// Written after `.`, `->`, `::` or `template`.
  Names Members;
  /// The same, outside the modelled libraries.
  llvm::StringSet<> OwnMembers;

private:
  /// A member template's tokens go by before the parser enters it, but within its parameters'
  /// scope.
  static bool isInTemplate(const clang::Sema &Analysis) {
    const clang::Scope *Parsing = Analysis.getCurScope();
    return Analysis.CurContext->isDependentContext() ||
           (Parsing && Parsing->getTemplateParamParent());
  }
  clang::tok::TokenKind Previous = clang::tok::unknown;
  /// The previous token, if a `(` would make it a call.
  const clang::IdentifierInfo *Callee = nullptr;
};

} // namespace poolguard
