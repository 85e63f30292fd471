// Text forms of the analyses, for `poolguard check --dump`. They are for reading, not parsing.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

namespace poolguard {

class Program;

enum class DumpKind : uint8_t { None, ControlFlowGraphs, CallGraph, Summaries };

/// Covers the functions and lambdas in the files that \p IsSelected accepts.
void dumpAnalysis(const Program &Linked, DumpKind Kind,
                  llvm::function_ref<bool(llvm::StringRef Path)> IsSelected,
                  llvm::raw_ostream &Output);

} // namespace poolguard
