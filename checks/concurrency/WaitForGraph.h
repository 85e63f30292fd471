// Which pools' tasks wait for which pools.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

std::vector<WaitForEdge> discoverWaitForEdges(ConcurrencyModel &Model);

} // namespace poolguard
