#pragma once

#include "project/Database.h"

namespace poolguard {

/// Fails if the database in \p BuildDirectory, whose \p Units lie under \p Root, was written for
/// another checkout than the one that the command is run in. The gate would check the wrong files.
llvm::Error verifyCheckout(llvm::ArrayRef<Unit> Units, llvm::StringRef Root,
                           llvm::StringRef BuildDirectory);

} // namespace poolguard
