// Fills a unit's symbols and files.

#pragma once

#include "extract/Extract.h"
#include "extract/ModelMatcher.h"
#include "extract/SymbolIdGenerator.h"

namespace poolguard {

class SymbolTable {
public:
  SymbolTable(const clang::SourceManager &Sources, ModelMatcher &Matcher, UnitFacts &Unit,
              ClassCompleter Complete);

  SymbolId addFunction(const clang::FunctionDecl *Function, llvm::StringRef ModelledAs = {});
  /// A local, a global or a member.
  SymbolId addVariable(const clang::ValueDecl *Variable);
  /// The function made up to hold the initialiser of a global or a member.
  SymbolId addInitializer(const clang::ValueDecl *Variable);
  /// Of a class that a container or a factory may be alone in instantiating. Null if there is none.
  const clang::CXXRecordDecl *getDefinition(clang::QualType Type);
  /// The class that \p Type is or holds, or 0.
  SymbolId addClassOf(clang::QualType Type);
  SymbolId addClass(const clang::RecordDecl *Class);
  SymbolId addString(llvm::StringRef Text);
  /// A directive or an entry point, which only the models name.
  SymbolId addModelledName(llvm::StringRef Name);
  /// An index into UnitFacts::Files.
  uint32_t addFile(clang::FileID File);

private:
  SymbolId add(Symbol New);
  void describeType(Symbol &Variable, clang::QualType Type);

  const clang::SourceManager &Sources;
  ModelMatcher &Matcher;
  UnitFacts &Unit;
  ClassCompleter Complete;
  SymbolIdGenerator Ids;
  llvm::DenseSet<SymbolId> Added;
  llvm::DenseMap<std::pair<const clang::Decl *, const char *>, SymbolId> ByDecl;
  llvm::DenseMap<clang::FileID, uint32_t> Files;
};

} // namespace poolguard
