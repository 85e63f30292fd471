#include "analysis/Statistics.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace poolguard {

llvm::StringRef getReasonName(UnknownReason Reason) {
  constexpr std::array<llvm::StringRef, UnknownReasonCount> Names{
      "missing definition",          "limit on call stack depth",
      "limit on callee contexts",    "limit on contexts per function",
      "limit on caller contexts",    "limit on path steps",
      "limit on slice size",         "limit on points-to steps",
      "limit on points-to set size", "limit on access path length",
      "limit on overrides"};
  return Names[std::to_underlying(Reason)];
}

uint64_t StatisticsReport::getLimitCount() const {
  return std::reduce(UnknownCounts.begin(), UnknownCounts.end()) - getMissingDefinitionCount();
}

StatisticsReport &StatisticsReport::operator+=(const StatisticsReport &Other) {
  for (auto [Count, Addend] : llvm::zip_equal(UnknownCounts, Other.UnknownCounts))
    Count += Addend;
  FunctionCount = std::max(FunctionCount, Other.FunctionCount);
  ControlFlowGraphCount += Other.ControlFlowGraphCount;
  TaskCount = std::max(TaskCount, Other.TaskCount);
  QueueCount = std::max(QueueCount, Other.QueueCount);
  return *this;
}

StatisticsReport Statistics::getReport() const {
  StatisticsReport Report;
  for (auto [Count, ReasonSites] : llvm::zip_equal(Report.UnknownCounts, Sites))
    Count = ReasonSites.size();
  return Report;
}

} // namespace poolguard
