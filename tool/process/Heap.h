#pragma once

namespace poolguard {

/// Asks for huge pages behind the next stretch of the heap. A short parse otherwise spends a fifth
/// of its time on page faults. Where the system has none to give, nothing changes.
void preferHugePages();

} // namespace poolguard
