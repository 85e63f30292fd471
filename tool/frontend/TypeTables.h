#pragma once

#include <cstdint>

namespace clang {
class Sema;
} // namespace clang

namespace poolguard {

/// Makes Clang's tables of types big enough for so much source. Growing one rewrites every type in
/// it, so a forked parser would have to copy most of the memory that it shares.
void reserveTypeTables(clang::Sema &Analysis, uint64_t Bytes);

} // namespace poolguard
