// Text as people save it, made fit for LLVM's parsers; and fields made fit for other formats.

#pragma once

#include "project/Files.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace poolguard {

/// The contents of the file at \p Path without a byte-order mark. Rejects UTF-16.
llvm::Expected<llvm::StringRef> asUtf8(llvm::StringRef Contents, llvm::StringRef Path);
/// Turns each line ending that is only a carriage return into a line feed. No offset changes.
std::string withLineFeeds(llvm::StringRef Text);
/// LLVM's JSON and YAML parsers recurse without a limit.
bool nestsTooDeeply(llvm::StringRef Text);

/// Writes each character that \p IsSpecial as `%XX`.
std::string percentEncoded(llvm::StringRef Text, llvm::function_ref<bool(unsigned char)> IsSpecial);

} // namespace poolguard
