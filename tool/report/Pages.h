// The pages of docs/checks, built into the program.

#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace poolguard {

/// Markdown; empty if there is no such page. The name may lack its prefix.
llvm::StringRef pageOf(llvm::StringRef Check);
/// The first sentence of the page, on one line.
std::string summaryOf(llvm::StringRef Check);

} // namespace poolguard
