// The headers of the C and C++ libraries and of the compiler. The language standards and POSIX
// require them to have the same effect in any order of inclusion.

#pragma once

#include "clang/Lex/HeaderSearchOptions.h"

namespace poolguard {

/// \p Path is that of a system header, as the include path spells it.
bool isCxxLibraryHeader(llvm::StringRef Path);
/// Also returns true for a header of the C library, of the kernel or of the compiler.
bool isToolchainHeader(llvm::StringRef Path, const clang::HeaderSearchOptions &Options);

} // namespace poolguard
