// What bounds the number of iterations of a loop.

#pragma once

#include "analysis/AnalysisContext.h"

namespace poolguard {

/// The most restrictive first.
enum class BoundKind : uint8_t {
  Constant,
  CoreCount,
  /// A number that is not known here: a setting, a parameter or a result.
  Configuration,
  /// The size of a container or of an array.
  Input,
  /// The loop runs until something stops it.
  None,
};

struct TripCount {
  BoundKind Kind = BoundKind::None;
  /// For Constant, the greatest value.
  int64_t Count = 0;
  /// The container for Input; the number for Configuration, if it has an expression.
  ProgramPoint Bound;

  bool isZero() const { return Kind == BoundKind::Constant && Count == 0; }
};

TripCount computeTripCount(AnalysisContext &Analyses, ProgramPoint Loop);

inline bool isUnboundedLoop(AnalysisContext &Analyses, ProgramPoint Statement) {
  return Statement->is(NodeKind::Loop) &&
         computeTripCount(Analyses, Statement).Kind == BoundKind::None;
}

/// The innermost loop around \p Inner or around a call that leads to it, up to the context \p
/// Limit.
ProgramPoint findEnclosingLoop(ProgramPoint Inner, const CallContext *Limit = nullptr);

} // namespace poolguard
