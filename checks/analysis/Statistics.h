// The limits of the analysis, and the count of what it left undecided.
//
// A question is proved, refuted, or unknown. Rules report only what is proved, so every unknown
// that can hide a finding is recorded here with its reason.

#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringRef.h"
#include <array>
#include <utility>

namespace poolguard {

struct Node;

// docs/architecture.md describes each limit.
constexpr unsigned MaxCallStackDepth = 200;
constexpr unsigned MaxCalleeContexts = 20'000;
constexpr unsigned MaxPreciseContexts = 200;
constexpr unsigned MaxContextsPerFunction = 8;
constexpr unsigned MaxCallerContexts = 500;
constexpr unsigned MaxPathSteps = 200'000;
constexpr unsigned MaxSliceSize = 500;
constexpr unsigned MaxPointsToSteps = 5'000;
constexpr unsigned MaxPointsToSetSize = 64;
constexpr unsigned MaxAccessPathLength = 8;

enum class UnknownReason : uint8_t {
  MissingDefinition,
  CallStackDepth,
  CalleeContexts,
  ContextsPerFunction,
  CallerContexts,
  PathSteps,
  SliceSize,
  PointsToSteps,
  PointsToSetSize,
  AccessPathLength,
  OverrideCount,
};
constexpr size_t UnknownReasonCount = std::to_underlying(UnknownReason::OverrideCount) + 1;

llvm::StringRef getReasonName(UnknownReason Reason);

/// Plain data, which outlives the program.
struct StatisticsReport {
  /// By UnknownReason: the number of distinct sites.
  std::array<uint64_t, UnknownReasonCount> UnknownCounts{};
  uint64_t FunctionCount = 0, ControlFlowGraphCount = 0, TaskCount = 0, QueueCount = 0;

  uint64_t getMissingDefinitionCount() const { return UnknownCounts.front(); }
  uint64_t getLimitCount() const;
  StatisticsReport &operator+=(const StatisticsReport &Other);
  void fields(this auto &Self, auto &Visit) {
    for (auto &Count : Self.UnknownCounts)
      Visit(Count);
    Visit(Self.FunctionCount, Self.ControlFlowGraphCount, Self.TaskCount, Self.QueueCount);
  }
};

class Statistics {
public:
  /// Returns true, so that it can end a chain of conditions. A null \p Site is not counted.
  bool recordUnknown(UnknownReason Reason, const Node *Site) {
    if (Site)
      Sites[std::to_underlying(Reason)].insert(Site);
    return true;
  }
  StatisticsReport getReport() const;

private:
  std::array<llvm::DenseSet<const Node *>, UnknownReasonCount> Sites;
};

} // namespace poolguard
