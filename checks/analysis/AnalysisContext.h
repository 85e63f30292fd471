// The general analyses of one linked program. Nothing in analysis/ knows of any check.

#pragma once

#include "analysis/summaries/Summaries.h"

namespace poolguard {

class AnalysisContext {
public:
  explicit AnalysisContext(const Program &Linked)
      : Linked(Linked), Values(Linked, Flow, Stats), Calls(Linked, Values),
        Summaries(Linked, Calls, Flow) {}
  AnalysisContext(const AnalysisContext &) = delete;

  /// The functions that may use the member or global \p Id, themselves or through a callee.
  const FunctionSet &getFunctionsUsing(SymbolId Id) {
    auto [Entry, IsNew] = UsersBySymbol.try_emplace(Id);
    if (IsNew)
      Entry->second = Calls.getFunctionsReaching(Linked.getUses(Id));
    return Entry->second;
  }

  const Program &Linked;
  Statistics Stats;
  ControlFlow Flow;
  ValueResolver Values;
  CallGraph Calls;
  FunctionSummaries Summaries;

private:
  std::map<SymbolId, FunctionSet> UsersBySymbol;
};

/// The base of a class that queries a program, with a short name for each analysis.
class AnalysisClient {
protected:
  explicit AnalysisClient(AnalysisContext &Analyses)
      : Analyses(Analyses), Linked(Analyses.Linked), Flow(Analyses.Flow), Values(Analyses.Values) {}

  /// Counts \p Site as undecided for lack of a definition. Returns true.
  bool recordMissingDefinition(const Node *Site) const {
    return Analyses.Stats.recordUnknown(UnknownReason::MissingDefinition, Site);
  }

  AnalysisContext &Analyses;
  const Program &Linked;
  ControlFlow &Flow;
  ValueResolver &Values;
};

} // namespace poolguard
