#pragma once

#include "frontend/Compiler.h"

namespace poolguard {

/// Preprocesses \p Source with the build's predefined macros and with Clang's. Returns true if the
/// results differ, and Clang's lacks no identifier outside system headers that a model describes.
/// Adds the files that it reads to \p Inputs.
bool canSubstituteClangMacros(const Unit &Source, const Project &Code, Snapshot &Disk,
                              std::map<std::string, uint64_t> &Inputs);

} // namespace poolguard
