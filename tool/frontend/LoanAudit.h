#pragma once

#include "frontend/Tracer.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace poolguard {

/// A parser may hold standard headers that only other units include, or that this one includes
/// later. This finds out whether the project's code came to rely on one: it forgot an include, or a
/// name took on another meaning.
class LoanAudit : public clang::PPCallbacks {
public:
  LoanAudit(ProjectFiles &Files, Tracer &Preprocessing)
      : Files(Files), Sources(Files.getSourceManager()), Preprocessing(Preprocessing) {}

  /// Takes each declaration as it is parsed or instantiated, so that forks share the work.
  void note(clang::DeclGroupRef Parsed);

  /// \p Included has the unit's files, and \p Known the macros that it finds in them.
  bool reliesOnLoan(llvm::ArrayRef<FileSpan> Included, llvm::ArrayRef<Mention> Known) const;

  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Macro,
                    clang::SourceRange, const clang::MacroArgs *) override;

  /// Some headers are lent, and not just early.
  bool HasLoans = false;

private:
  class Visitor;

  ProjectFiles &Files;
  const clang::SourceManager &Sources;
  Tracer &Preprocessing;
  /// Each with the file that needs it; none for a template's instance, which sees the whole unit.
  llvm::DenseSet<std::pair<const clang::Decl *, clang::FileID>> Named, Defined;
  /// What a name may stand for, where it is not yet known which.
  std::vector<std::pair<std::vector<const clang::Decl *>, clang::FileID>> Overloads;
  /// Where each was defined, by the id of its name.
  llvm::DenseMap<uint64_t, clang::SourceLocation> Expanded;
};

} // namespace poolguard
