#pragma once

#include "frontend/LoweredRanges.h"
#include "frontend/Trace.h"
#include "clang/AST/DeclarationName.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace clang {
class ASTContext;
class DeclContext;
} // namespace clang

namespace poolguard {

class Tracer;

struct NameUse {
  /// Indexes Trace::Files.
  uint32_t File = 0;
  /// Valid only in a system header. A project file's uses in one scope are recorded once.
  clang::SourceLocation SystemLocation;
  /// The namespace that lookup starts in, or null for a qualified name.
  const clang::DeclContext *Scope = nullptr;
  /// The name follows `std::`.
  bool IsInStd = false;

  bool operator==(const NameUse &) const = default;
};

/// Where the validated code uses each identifier and operator, other than as a member.
using Spellings = llvm::DenseMap<clang::DeclarationName, llvm::SmallVector<NameUse, 2>>;

/// Returns true if a name or an operator may have been bound differently because the headers were
/// read in the order that \p Actual traced. That takes a file that changed places with a competing
/// declaration or with a using-directive. \p StandaloneFiles is the order of the unit read alone.
/// In a system header, only the functions in \p Lowered are examined.
bool orderMayRebindNames(const clang::ASTContext &Ast, Tracer &Actual,
                         llvm::ArrayRef<FileSpan> StandaloneFiles, const LoweredRanges &Lowered);

} // namespace poolguard
