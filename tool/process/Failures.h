#pragma once

namespace poolguard {

/// Makes a crash, a fatal error inside LLVM and an allocation failure exit with \p ExitCode. Makes
/// a write to a closed pipe, or past the file size limit, return an error instead of a signal.
void installFailureHandlers(int ExitCode);

} // namespace poolguard
