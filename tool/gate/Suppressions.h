// NOLINT comments. clang-tidy's own code decides what they suppress.

#pragma once

#include "gate/Survey.h"

namespace poolguard {

struct SuppressionOptions {
  /// A comment with no reason after it suppresses nothing.
  bool RequireReasons = false;
  /// Report comments that name a poolguard check and suppress nothing.
  bool ReportUnused = false;
};

constexpr llvm::StringLiteral UnusedSuppressionCheck = "poolguard-unused-suppression";

/// Removes the suppressed findings from \p Found, and returns how many they were. An unmatched
/// NOLINTBEGIN or NOLINTEND in a file with findings becomes a problem.
unsigned applySuppressions(Survey &Found, SourceTree &Tree, const SuppressionOptions &Asked);

} // namespace poolguard
