// Interprocedural traversals: down into callees, up into callers, and back along data dependences.
// None has a depth limit. Each stops at a limit on its total work, and records that it did.

#pragma once

#include "analysis/AnalysisContext.h"

namespace poolguard {

enum class TraversalAction : uint8_t { Enter, Skip, Stop };

inline TraversalAction enterIf(bool Condition) {
  return Condition ? TraversalAction::Enter : TraversalAction::Skip;
}

/// Which callees a traversal enters: those with one of Effects, and those among Functions.
struct CalleeFilter {
  CalleeFilter() = default;
  CalleeFilter(EffectSet Effects, const FunctionSet *Functions = nullptr)
      : Effects(Effects), Functions(Functions) {}
  CalleeFilter(std::initializer_list<Role> Roles) : Effects(Roles) {}
  CalleeFilter(const FunctionSet &Functions) : Functions(&Functions) {}
  /// For a traversal whose visitor decides.
  static CalleeFilter acceptAll() {
    CalleeFilter Filter;
    Filter.AcceptsAll = true;
    return Filter;
  }

  /// The same filter, for a traversal that leaves a coroutine where it may change executor.
  CalleeFilter onSameExecutor() const {
    CalleeFilter Filter = *this;
    Filter.StopsAtExecutorChange = true;
    return Filter;
  }

  /// Whether some code that \p Call may run is accepted.
  bool acceptsCall(AnalysisContext &Analyses, const Node *Call) const;
  bool acceptsCallee(AnalysisContext &Analyses, const Node *Call, const Node *BodyOrCall) const;

  EffectSet Effects;
  const FunctionSet *Functions = nullptr;
  bool AcceptsAll = false, StopsAtExecutorChange = false;
};

/// Whether the coroutine can be suspended at \p Await, itself or in a coroutine that it awaits.
bool maySuspend(AnalysisContext &Analyses, const Node *Await);

using PointPredicate = llvm::function_ref<bool(ProgramPoint)>;
using PointVisitor = llvm::function_ref<TraversalAction(ProgramPoint)>;

/// Visits each node that \p Entries can evaluate on their own thread, nearer contexts first. Code
/// that constant arguments make unreachable is left out. Returns the point at which \p Visit
/// stopped, if any.
ProgramPoint traverseCallees(AnalysisContext &Analyses, llvm::ArrayRef<ProgramPoint> Entries,
                             const CalleeFilter &Filter, PointVisitor Visit);

/// The nearest such node that \p Matches.
inline ProgramPoint findReachable(AnalysisContext &Analyses, llvm::ArrayRef<ProgramPoint> Entries,
                                  const CalleeFilter &Filter, PointPredicate Matches) {
  return traverseCallees(Analyses, Entries, Filter, [&](ProgramPoint Point) {
    return Matches(Point) ? TraversalAction::Stop : TraversalAction::Enter;
  });
}

/// The same without entering polymorphic calls, for a match that counts as evidence in favour of
/// the code: what one of many overrides does is none.
inline ProgramPoint findDirectlyReachable(AnalysisContext &Analyses,
                                          llvm::ArrayRef<ProgramPoint> Entries,
                                          const CalleeFilter &Filter, PointPredicate Matches) {
  return traverseCallees(Analyses, Entries, Filter, [&](ProgramPoint Point) {
    return Matches(Point) ? TraversalAction::Stop
                          : enterIf(!Analyses.Linked.isPolymorphicCall(Point));
  });
}

/// The nearest reachable call with one of \p Roles.
inline ProgramPoint findReachableCall(AnalysisContext &Analyses,
                                      llvm::ArrayRef<ProgramPoint> Entries,
                                      std::initializer_list<Role> Roles) {
  return findReachable(Analyses, Entries, Roles,
                       [&](ProgramPoint Call) { return Analyses.Linked.hasAnyRole(Call, Roles); });
}

/// Visits \p Inner, and then, wherever \p Visit says Enter, \p Inner as instantiated at each call
/// site of its outermost function. Returns the point at which \p Visit stopped, if any.
ProgramPoint traverseCallers(AnalysisContext &Analyses, ProgramPoint Inner, PointVisitor Visit);

/// Whether every call chain that leads to \p Body passes through a function that \p IsAccepted.
bool isOnlyCalledFrom(AnalysisContext &Analyses, const Node *Body,
                      llvm::function_ref<bool(const Symbol &)> IsAccepted);

enum class SliceScope : uint8_t {
  /// The expression, the definitions of its locals, bound arguments, and the bodies of its lambdas.
  Local,
  /// Also what its calls return, and the conditions that choose among those results.
  Interprocedural,
};

/// The nearest node that \p Matches among those that an expression's value depends on.
ProgramPoint findInBackwardSlice(AnalysisContext &Analyses, ProgramPoint Expression,
                                 SliceScope Scope, PointPredicate Matches);

/// Whether a value depends on a call with the role \p Source, such as a reading of the clock.
inline bool dependsOnCall(AnalysisContext &Analyses, ProgramPoint Expression, Role Source) {
  return findInBackwardSlice(
      Analyses, Expression, SliceScope::Interprocedural,
      [&](ProgramPoint Input) { return Analyses.Linked.hasRole(Input, Source); });
}

/// The nearest node that \p Matches in the slice of any condition that controls \p Site.
ProgramPoint findInControllingConditions(AnalysisContext &Analyses, ProgramPoint Site,
                                         PointPredicate Matches);

/// Whether \p First can run before \p Second in the innermost context that their call chains share.
bool mayPrecede(AnalysisContext &Analyses, ProgramPoint First, ProgramPoint Second);

} // namespace poolguard
