// Which call opens the handle that an IO call uses, and which limits are set on that handle.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// The call that opens or resets the handle of \p Io, if it is always the same one.
ProgramPoint findOpenCall(ConcurrencyModel &Model, ProgramPoint Io);
/// Whether the handle of \p Io is proved to lack \p Limit, one of the models' `limits`.
bool lacksLimit(ConcurrencyModel &Model, ProgramPoint Io, llvm::StringRef Limit);

} // namespace poolguard
