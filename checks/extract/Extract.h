#pragma once

#include "ir/Facts.h"

namespace clang {
class ASTContext;
class Decl;
} // namespace clang

namespace poolguard {

class ProjectFiles;

/// Called with a class or a method before anything is read that depends on whether library code has
/// used it. It is for a parser that has put off instantiating that code.
using ClassCompleter = llvm::function_ref<void(const clang::Decl *)>;

/// Summarises the source files' functions, the project's header functions that deal with threads,
/// and everything that those use, short of the modelled libraries. It starts from the context's
/// traversal scope.
UnitFacts extractFacts(
    clang::ASTContext &Context, ProjectFiles &Files,
    ClassCompleter Complete = [](const clang::Decl *) {});

} // namespace poolguard
