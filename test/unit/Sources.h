// Parses snippets for the unit tests.

#pragma once

#include "ir/Facts.h"
#include "ir/Program.h"
#include "models/Models.h"

namespace clang {
class ASTUnit;
} // namespace clang

namespace poolguard {

constexpr llvm::StringLiteral SnippetPath = "/project/main.cpp";

const Models &getBuiltInModels();
/// Fails the test if \p Code does not compile.
std::unique_ptr<clang::ASTUnit> parseSnippet(llvm::StringRef Code,
                                             llvm::StringRef Path = SnippetPath,
                                             std::vector<std::string> Flags = {"-std=c++20"});
UnitFacts extractUnitFacts(clang::ASTUnit &Unit, const Models &LibraryModels = getBuiltInModels());
UnitFacts parseFacts(llvm::StringRef Code, llvm::StringRef Path = SnippetPath,
                     const Models &LibraryModels = getBuiltInModels());

/// Links \p Units, and returns "path:line" for each finding of \p Check, named without its prefix.
std::vector<std::string> runCheck(Program &Units, llvm::StringRef Check);

} // namespace poolguard
