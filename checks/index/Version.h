// Digests of poolguard's own source, which tell whether stored results came from the same code.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace poolguard {

/// Changes with the code that turns source into facts. A change of rules leaves facts valid.
llvm::StringRef factsVersion();
/// Changes with any code that bears on findings.
llvm::StringRef findingsVersion();

} // namespace poolguard
