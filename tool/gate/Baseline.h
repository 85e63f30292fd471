// The file of accepted findings. Users keep it, so every later release has to read this format.

#pragma once

#include "gate/KnownFindings.h"

namespace poolguard {

constexpr uint64_t BaselineLimitInMiB = 256;

/// Paths in the file are relative to its directory; here they are absolute.
llvm::Expected<std::vector<KnownFinding>> readBaseline(llvm::StringRef Path);
llvm::Error writeBaseline(llvm::StringRef Path, llvm::ArrayRef<KnownFinding> Entries);

} // namespace poolguard
