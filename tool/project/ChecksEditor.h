#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace poolguard {

/// Appends \p Globs to `Checks` in a valid .clang-tidy. The edit is made to the text, so that its
/// comments, order and style survive.
std::string withChecksAdded(llvm::StringRef Text, llvm::StringRef Globs);

} // namespace poolguard
