#pragma once

#include "clang/Tooling/Core/Replacement.h"

namespace poolguard {

/// What the .clang-format that governs \p Path would do to the lines of \p Text that \p Changes
/// made. Nothing if there is no such file, or it cannot be read.
llvm::Expected<clang::tooling::Replacements>
formatChanges(llvm::StringRef Path, llvm::StringRef Text,
              const clang::tooling::Replacements &Changes);

} // namespace poolguard
