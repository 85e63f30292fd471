#pragma once

#include "frontend/Trace.h"
#include "project/Project.h"
#include "project/SourceTree.h"

namespace poolguard {

/// Traces each unit from its preprocessor directives alone, which is far quicker than parsing.
std::vector<Trace> scanUnits(llvm::ArrayRef<const Unit *> Units, const Project &Code,
                             SourceTree &Tree);

} // namespace poolguard
