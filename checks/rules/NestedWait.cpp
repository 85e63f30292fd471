#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class NestedWait : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const WaitForEdge &Edge : Model.getWaitForEdges()) {
      const Pool &Own = *Edge.WaitingTask->getOnlyPool();
      if (Own.isSummaryObject(Linked) || Edge.TargetPool.isSummaryObject(Linked))
        continue;
      if (Own.isSameAs(Edge.TargetPool))
        report(Edge, nullptr);
      else if (const WaitForEdge *CycleEdge = findCycleEdge(Edge.TargetPool, Own))
        report(Edge, CycleEdge);
    }
  }

private:
  /// The edge by which \p Source in turn waits for \p Target, perhaps through other pools.
  const WaitForEdge *findCycleEdge(const Pool &Source, const Pool &Target) const {
    llvm::SmallVector<const Pool *, 4> Reached{&Source};
    for (size_t Index = 0; Index < Reached.size(); ++Index) {
      for (const WaitForEdge &Edge : Model.getWaitForEdges()) {
        if (!Edge.WaitingTask->getOnlyPool()->isSameAs(*Reached[Index]))
          continue;
        if (Edge.TargetPool.isSameAs(Target))
          return &Edge;
        if (llvm::none_of(Reached,
                          [&](const Pool *Visited) { return Visited->isSameAs(Edge.TargetPool); }))
          Reached.push_back(&Edge.TargetPool);
      }
    }
    return nullptr;
  }

  /// The wait itself, unless it is in a wrapper that waits for whatever task its caller passes.
  const Node *getReportLocation(const WaitForEdge &Edge) const {
    ProgramPoint Site = Edge.Wait;
    const Node *Start = Edge.AwaitedTask ? Edge.AwaitedTask : Edge.Wait;
    for (const Task &Awaited : Model.getTasks())
      if (Awaited.Start == Start && Awaited.Wrapped)
        for (ProgramPoint Caller : getCallChainWithin(*Edge.WaitingTask, Edge.Wait))
          if (Caller.Node == Awaited.SubmissionSite &&
              llvm::is_contained(getCallChain(Site), Caller))
            Site = Caller;
    return Site;
  }

  void report(const WaitForEdge &Edge, const WaitForEdge *CycleEdge) {
    const char *Subject = Linked.hasRole(Edge.Wait, Role::Push) ? "free capacity in "
                          : Edge.AwaitedTask                    ? "a task of "
                                                                : "all the tasks of ";
    DiagnosticBuilder Diagnostic = emitDiagnostic(
        getReportLocation(Edge),
        "a task on " + quote(*Edge.WaitingTask->getOnlyPool()) + " waits for " + Subject +
            (CycleEdge ? quote(Edge.TargetPool) + ", whose tasks wait for it in turn"
                       : "the same pool") +
            "; the pool deadlocks when every thread is waiting",
        Edge.Wait);
    Diagnostic.addNote(Edge.WaitingTask->SubmissionSite, "the waiting task is submitted here")
        .addTrace(getCallChainWithin(*Edge.WaitingTask, Edge.Wait), "it waits here");
    if (Edge.AwaitedTask)
      Diagnostic.addNote(Edge.AwaitedTask, "the task that it waits for is submitted here");
    if (CycleEdge)
      Diagnostic.addNote(CycleEdge->Wait, "the wait in the other direction is here");
    Diagnostic.addSuggestion(
        "run the inner task inline, or on a pool that never waits for this one");
  }
};

} // namespace

void checkNestedWait(RuleContext &Context) { NestedWait(Context).run(); }

} // namespace poolguard
