// Whether a number, a container's size or an execution count stays bounded, whatever the input.

#pragma once

#include "analysis/summaries/Traversal.h"
#include "analysis/values/TripCount.h"

namespace poolguard {

/// What counts as bounded.
struct BoundThreshold {
  int64_t MaxConstant = 0;
  /// The numbers of unknown value that do, such as a pool's thread count.
  PointPredicate IsAccepted;
};

/// Each query is about the value on reaching \p Site, in the same function.
class RangeAnalysis : AnalysisClient {
public:
  RangeAnalysis(AnalysisContext &Analyses, BoundThreshold Threshold)
      : AnalysisClient(Analyses), Threshold(Threshold) {}

  bool isValueBounded(ProgramPoint Number, const Node *Site);
  bool isSizeBounded(ProgramPoint Container, const Node *Site);
  /// Whether a deliberate limit is bounded. One that does not derive from the input is a setting.
  bool isLimitBounded(ProgramPoint Limit, const Node *Site);

private:
  using Query = bool (RangeAnalysis::*)(ProgramPoint, const Node *);

  bool isWithinBudget(ProgramPoint Subject);
  bool isComputationBounded(ProgramPoint Number, const Node *Site);
  bool isMinimumBounded(llvm::ArrayRef<ProgramPoint> Operands, const Node *Site);
  bool isBoundedByGuard(const AccessPath &Quantity, bool IsSize, ProgramPoint Site);
  bool isBoundedAtEveryCaller(ProgramPoint Parameter, Query IsBounded);
  bool isTruncated(const AccessPath &Container, ProgramPoint Site);
  bool isLoopBounded(ProgramPoint Loop);
  bool isBuiltBounded(ProgramPoint Declaration, const Node *Site);

  BoundThreshold Threshold;
  unsigned QueryCount = 0;
};

/// Whether \p Loop can execute \p Site only a bounded number of times.
bool hasBoundedExecutionCount(AnalysisContext &Analyses, ProgramPoint Loop, const TripCount &Trips,
                              const Node *Site, BoundThreshold Threshold);

} // namespace poolguard
