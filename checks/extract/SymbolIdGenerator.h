// Ids that agree between translation units and between checkouts.

#pragma once

#include "extract/ProjectFiles.h"
#include "ir/Node.h"
#include "clang/AST/ASTContext.h"

namespace poolguard {

uint64_t combineHashes(uint64_t A, uint64_t B);
uint64_t combineHashes(uint64_t A, llvm::StringRef Text);

/// An id is a hash of the qualified name and signature. Where a name is not unique in a project, as
/// with a class that two executables both define, the contents of the defining file are mixed in.
class SymbolIdGenerator {
public:
  explicit SymbolIdGenerator(ProjectFiles &Files)
      : Files(Files), Sources(Files.getSourceManager()) {}

  SymbolId of(const clang::NamedDecl *D);
  uint64_t hashContents(clang::FileID File);

private:
  uint64_t hashSignature(const clang::Decl *D);
  uint64_t hashSignature(clang::QualType Type);
  uint64_t hashSignature(llvm::ArrayRef<clang::TemplateArgument> Arguments);
  uint64_t fileOf(const clang::Decl *D);

  ProjectFiles &Files;
  const clang::SourceManager &Sources;
  llvm::DenseMap<const void *, uint64_t> Spellings;
  llvm::DenseMap<clang::FileID, uint64_t> Contents;
};

} // namespace poolguard
