// A path-sensitive, interprocedural analysis of one small state machine.
//
// A subclass says how operations and the outcomes of tests change its state. Paths are kept apart
// only while their states differ, and each carries the constants that its locals and call results
// are known to have. So a result that is stored, returned or tested later still selects the state
// that produced it: "true implies ready". A callee is analysed once for each context and entry
// state, and its outcomes are its summary there.

#pragma once

#include "analysis/summaries/Traversal.h"

namespace poolguard {

class PathAnalysis : protected AnalysisClient {
public:
  /// Below 8.
  using State = uint8_t;
  /// Bit N stands for state N. Empty where code is unreachable.
  using StateSet = uint8_t;
  static constexpr StateSet toSet(State Member) { return 1U << Member; }

  virtual ~PathAnalysis() = default;

  /// Analyses the function of \p Context. Returns the states in which it returns or throws.
  StateSet run(const CallContext *Context, State Initial);
  /// Just before an operation takes effect. At a wait with a predicate, where the predicate fails.
  StateSet getStatesAt(ProgramPoint Point) const {
    return States.lookup({Point.Node, Point.Context});
  }
  /// Whether a limit was reached, so that some states are missing.
  bool isIncomplete() const { return IsIncomplete; }

protected:
  struct BranchStates {
    State OnSuccess, OnFailure;
  };
  using AnalysisClient::AnalysisClient;

  /// The state after an operation. An If or a Loop is passed where it ends.
  virtual State transfer(ProgramPoint /*Operation*/, State Current) { return Current; }
  /// The states in which a call succeeded or failed, or another expression was true or false.
  virtual std::optional<BranchStates> transferBranch(ProgramPoint /*Test*/, State) { return {}; }
  /// The state after a loop has run all its iterations.
  virtual State transferLoopExit(ProgramPoint /*Loop*/, State Current) { return Current; }
  /// The state after a variable is destroyed. \p Jump is the statement or the call by which its
  /// scope is left, or null at its end.
  virtual State transferCleanup(ProgramPoint /*Variable*/, State Current, const Node * /*Jump*/) {
    return Current;
  }
  virtual bool shouldEnter(ProgramPoint /*Call*/) { return false; }
  /// For a call that is not entered. By default, any call in a try block may.
  virtual bool mayThrow(ProgramPoint Call, State) { return getEnclosingTry(Call); }
  /// The value that a modelled call is assumed to return.
  virtual std::optional<int64_t> getAssumedResult(ProgramPoint /*Call*/) { return {}; }
  /// Is passed the known value of each argument of each call.
  virtual void observeArgument(ProgramPoint /*Argument*/, std::optional<int64_t> /*Value*/) {}

  /// A loop over a range or up to a bound is assumed to run at least once, unless it is known not
  /// to.
  bool AssumesCountedLoopsIterate = true;

private:
  class FunctionRun;
  /// A value that is equal to, or else different from, a constant.
  struct KnownValue {
    int64_t Constant = 0;
    bool IsEqual = true;

    bool operator==(const KnownValue &) const = default;
  };
  struct Outcome {
    State Final = 0;
    std::optional<KnownValue> Result;
    bool IsException = false;

    bool operator==(const Outcome &) const = default;
  };
  using Outcomes = llvm::SmallVector<Outcome, 2>;
  using Arguments = llvm::SmallVector<std::optional<KnownValue>, 2>;
  struct CalleeSummary {
    State Initial = 0;
    Arguments Passed;
    Outcomes Results;
  };

  Outcomes analyzeFunction(const CallContext *Context, State Initial, const Arguments &Passed);

  llvm::DenseMap<std::pair<const Node *, const CallContext *>, StateSet> States;
  llvm::DenseMap<const CallContext *, llvm::SmallVector<CalleeSummary, 1>> CalleeSummaries;
  const Node *RootBody = nullptr;
  unsigned StepCount = 0, CallDepth = 0;
  bool IsIncomplete = false;
};

} // namespace poolguard
