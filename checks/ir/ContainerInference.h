// Models for a project's own containers: growing arrays, ring buffers and linked lists.
//
// A class is a container if one method stores its parameter in the class's array or list, and
// another takes an element out of it. Calls of those methods then have the roles of a library's.

#pragma once

#include "ir/Program.h"

namespace poolguard {

struct InferredContainer {
  TypeModel Type;
  SymbolId ElementClass = 0;
  llvm::SmallVector<std::pair<SymbolId, FunctionModel>, 4> Methods;
};

/// None if \p Class is no container. Needs the definitions of \p Linked, but no call's model.
std::optional<InferredContainer> inferContainer(const Program &Linked, SymbolId Class);

} // namespace poolguard
