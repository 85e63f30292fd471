// What Clang's driver takes from the machine, other than the files that it reads.

#pragma once

#include "project/Database.h"

namespace poolguard {

/// Returns the path of the compiler of \p Source, with the symbolic links in its directory
/// resolved. Clang looks for the standard library beside it, and takes its mode from the name.
std::string locateCompiler(const Unit &Source);
/// Hashes the location of the compiler and of Clang's headers, the environment variables that
/// select a toolchain, and the processor if a flag of \p Source targets it.
uint64_t hashCompilerEnvironment(const Unit &Source);

} // namespace poolguard
