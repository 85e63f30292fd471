#pragma once

#include <string>

namespace poolguard {

/// The directory with Clang's own headers, such as stddef.h; empty if it cannot be found.
const std::string &resourceDirectory();

} // namespace poolguard
