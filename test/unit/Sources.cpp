#include "Sources.h"
#include "extract/Extract.h"
#include "extract/ProjectFiles.h"
#include "rules/Checks.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include <gtest/gtest.h>

namespace poolguard {

const Models &getBuiltInModels() {
  static const Models BuiltInModels = llvm::cantFail(Models::load({}));
  return BuiltInModels;
}

std::unique_ptr<clang::ASTUnit> parseSnippet(llvm::StringRef Code, llvm::StringRef Path,
                                             std::vector<std::string> Flags) {
  Flags.emplace_back("-w");
  auto Unit = clang::tooling::buildASTFromCodeWithArgs(Code, Flags, Path, POOLGUARD_CLANG);
  EXPECT_FALSE(Unit->getDiagnostics().hasErrorOccurred()) << Code.str();
  return Unit;
}

UnitFacts extractUnitFacts(clang::ASTUnit &Unit, const Models &LibraryModels) {
  ProjectFiles Files(Unit.getSourceManager(), LibraryModels, /*Root=*/"");
  return extractFacts(Unit.getASTContext(), Files);
}

UnitFacts parseFacts(llvm::StringRef Code, llvm::StringRef Path, const Models &LibraryModels) {
  return extractUnitFacts(*parseSnippet(Code, Path), LibraryModels);
}

std::vector<std::string> runCheck(Program &Units, llvm::StringRef Check) {
  Units.link();
  std::vector<std::string> Locations;
  for (const Finding &Found :
       runChecks(Units, {}, [&](llvm::StringRef Name) { return Name.ends_with(Check); }))
    Locations.push_back(Found.At.File->Path + ":" + std::to_string(Found.At.Line));
  return Locations;
}

} // namespace poolguard
