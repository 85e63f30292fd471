// Finds the top of a project.

#pragma once

#include "project/Database.h"

namespace poolguard {

constexpr llvm::StringLiteral ConfigurationName = ".clang-tidy";
constexpr llvm::StringLiteral BaselineName = ".poolguard-baseline";

/// The nearest directory at or above \p Directory that holds \p Name; empty if there is none.
llvm::StringRef findDirectoryContaining(llvm::StringRef Name, llvm::StringRef Directory);
/// The database can also lie among the sources, so this takes a build system's word.
bool holdsOnlyBuildOutput(llvm::StringRef Directory);
/// The top of the repository, or failing that, of the sources.
std::string findRoot(llvm::ArrayRef<Unit> Units, llvm::StringRef BuildDirectory);

} // namespace poolguard
