#pragma once

#include "frontend/Parser.h"

namespace poolguard {

/// Gets a unit's summary, or why there is none.
using SummaryHandler = llvm::function_ref<void(const Unit &, llvm::Expected<Summary>)>;

/// Starts on the few units of \p First at once, and meanwhile asks \p FindRest for the others.
/// Those are parsed in any order, sharing the work on common headers unless the setting is
/// exhaustive. Returns how many units shared any.
unsigned parseUnits(llvm::ArrayRef<const Unit *> First,
                    llvm::function_ref<std::vector<const Unit *>()> FindRest,
                    const ParseSetting &Setting, Workers &Pool, SummaryHandler Done);

} // namespace poolguard
