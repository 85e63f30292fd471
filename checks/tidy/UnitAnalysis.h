#pragma once

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "index/FindingRecord.h"

namespace poolguard {

/// One analysis, shared by all the checks of a translation unit. It draws on the project's index
/// where there is one.
class UnitAnalysis {
public:
  /// The first call runs every enabled check. It alone reports a bad configuration.
  llvm::Error run(clang::ASTContext &Ast, clang::tidy::ClangTidyContext &Tidy);

  /// All lie in the unit's own files; their notes need not. One that only the index knows has no
  /// FindingRecord::Origin.
  std::vector<FindingRecord> Findings;

private:
  bool Done = false;
  std::optional<Models> Known;
  std::optional<Program> Linked;
  std::vector<Finding> Origins;
};

} // namespace poolguard
