#include "concurrency/Locks.h"
#include "analysis/summaries/PathAnalysis.h"

namespace poolguard {
namespace {

bool mayLock(const Program &Linked, const Node *Call) {
  return Linked.hasRole(Call, Role::Lock) ||
         (Call->is(NodeKind::Call) &&
          Linked.getModels().suggests(Linked.getSymbol(Call).getShortName(), Hint::Lock));
}

/// The state is whether the lock that one call takes is held.
class LockState : public PathAnalysis {
public:
  static constexpr State Released = 0, Held = 1;

  /// With \p IsMayAnalysis, only a direct unlock is trusted to release it.
  LockState(AnalysisContext &Analyses, ProgramPoint Lock, bool IsMayAnalysis)
      : PathAnalysis(Analyses), Lock(Lock), IsMayAnalysis(IsMayAnalysis) {
    AssumesCountedLoopsIterate = false;
    AccessPath Subject = Values.resolveSubject(Lock);
    if (Lock->getParent()->is(NodeKind::VarDecl) && Linked.getSymbol(Lock->getParent()).Class)
      Guard = Lock->getParent();
    else if (Subject.is(NodeKind::VarDecl) && Values.hasTypeKind(Subject, TypeKind::LockGuard))
      Guard = Subject.Root;
    run(Lock.Context, Released);
  }

private:
  State transfer(ProgramPoint Operation, State Current) override {
    // A guard that is not stored is destroyed at once.
    if (Operation == Lock)
      return Guard || !isConstructorCall(Lock) ? Held : Released;
    if (Current == Released || !Operation->is(NodeKind::Call))
      return Current;
    bool Unlocks = IsMayAnalysis ? Linked.hasRole(Operation, Role::Unlock)
                                 : !!findReachableCall(Analyses, Operation, {Role::Unlock});
    return Unlocks ? Released : Held;
  }
  State transferCleanup(ProgramPoint Variable, State Current, const Node *) override {
    return Variable == Guard ? Released : Current;
  }

  ProgramPoint Lock;
  const Node *Guard = nullptr;
  bool IsMayAnalysis;
};

/// Whether a helper returns a guard, or takes a lock and releases none.
bool returnsWithLockHeld(AnalysisContext &Analyses, ProgramPoint Call) {
  const Program &Linked = Analyses.Linked;
  if (Linked.getModel(Call) || Linked.callsLibrary(Call))
    return false;
  if (Analyses.Values.hasTypeKind({Call}, TypeKind::LockGuard))
    return true;
  auto OutlivesCall = [&](ProgramPoint Lock) {
    if (!Linked.hasRole(Lock, Role::Lock))
      return false;
    AccessPath Subject = Analyses.Values.resolveSubject(Lock);
    bool IsTemporaryGuard = isConstructorCall(Subject.Root) && Subject.Root != Call;
    return !IsTemporaryGuard &&
           (!Subject.isRootedAtLocal() || getSiteIn(Subject.Root.Context, Call));
  };
  auto Callees = Analyses.Values.resolveCallTargets(Call).getEntries();
  auto FindLock = [&](ProgramPoint Operation) {
    // An object that a callee creates for itself takes no lock that outlives the call.
    bool IsLocalConstruction =
        isConstructorCall(Operation) && Operation->getParent()->is(NodeKind::VarDecl);
    return OutlivesCall(Operation)
               ? TraversalAction::Stop
               : enterIf(!IsLocalConstruction && !Linked.isPolymorphicCall(Operation));
  };
  return traverseCallees(Analyses, Callees, {Role::Lock}, FindLock) &&
         !findReachableCall(Analyses, Callees, {Role::Unlock});
}

} // namespace

const Node *findHeldLock(AnalysisContext &Analyses, ProgramPoint Point) {
  for (const Node *Call : Point->getFunctionBody()->getEvaluatedNodes()) {
    ProgramPoint Lock = Point.withNode(Call);
    bool Locks = Analyses.Linked.hasRole(Call, Role::Lock) ||
                 (isConstructorCall(Call) && Call->getParent()->is(NodeKind::VarDecl) &&
                  Analyses.Flow.dominates(Call, Point) && returnsWithLockHeld(Analyses, Lock));
    if (Locks && LockState(Analyses, Lock, /*IsMayAnalysis=*/false).getStatesAt(Point) ==
                     PathAnalysis::toSet(LockState::Held))
      return Call;
  }
  return nullptr;
}

bool mayHoldLock(AnalysisContext &Analyses, const Node *Site) {
  const Program &Linked = Analyses.Linked;
  ProgramPoint Point = Analyses.Values.getRootContext(Site);
  // A lambda may be run under a lock by the function that it is passed to.
  auto LocksOutsideLambda = [&](ProgramPoint Call) {
    return !Site->contains(Call) && mayLock(Linked, Call);
  };
  if (Site->is(NodeKind::Lambda) && Site->getParent()->is(NodeKind::Call) &&
      findReachable(Analyses, Point.withNode(Site->getParent()), {Role::Lock}, LocksOutsideLambda))
    return true;
  return anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Call) {
    ProgramPoint Lock = Point.withNode(Call);
    return Call->is(NodeKind::Call) && Analyses.Flow.mayPrecede(Call, Site) &&
           (mayLock(Linked, Call) || returnsWithLockHeld(Analyses, Lock)) &&
           (LockState(Analyses, Lock, /*IsMayAnalysis=*/true).getStatesAt(Point) &
            PathAnalysis::toSet(LockState::Held));
  });
}

} // namespace poolguard
