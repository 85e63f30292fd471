#include "concurrency/WaitForGraph.h"
#include "concurrency/Admission.h"
#include "concurrency/Blocking.h"
#include "concurrency/Executors.h"
#include "concurrency/Futures.h"
#include "concurrency/Tasks.h"

namespace poolguard {
namespace {

class WaitForGraphBuilder : ConcurrencyClient {
public:
  explicit WaitForGraphBuilder(ConcurrencyModel &Model) : ConcurrencyClient(Model) {}

  std::vector<WaitForEdge> run() {
    llvm::SmallVector<const Node *> Waits;
    for (Role WaitRole : {Role::Wait, Role::Await, Role::Idle, Role::Acquire, Role::SpinEvents,
                          Role::Join, Role::Push})
      llvm::copy_if(Linked.getCalls(WaitRole), std::back_inserter(Waits),
                    [&](const Node *Call) { return mayWaitForPool(Call); });
    FunctionSet Waiters = Analyses.Calls.getFunctionsReaching(Waits);
    llvm::DenseSet<const Node *> IsWait(llvm::from_range, Waits);
    llvm::DenseSet<Task::CodeKey> WithoutEdges;
    for (const Task &Waiting : Model.getTasksAndHandlers()) {
      if (!Waiting.getOnlyPool() || Waits.empty() || WithoutEdges.contains(Waiting.getCodeKey()))
        continue;
      size_t EdgeCount = Edges.size();
      traverseCallees(Analyses, Waiting.getEntries(), CalleeFilter(Waiters).onSameExecutor(),
                      [&](ProgramPoint Call) {
                        if (IsWait.contains(Call))
                          addEdges(Waiting, Call);
                        return enterIf(!Waiting.IsWrapper ||
                                       !runsSuppliedCode(Model, Waiting, Call));
                      });
      if (Edges.size() == EdgeCount)
        WithoutEdges.insert(Waiting.getCodeKey());
    }
    return std::move(Edges);
  }

private:
  bool mayWaitForPool(const Node *Call) const {
    const FunctionModel &Callee = *Linked.getModel(Call);
    if (Callee.CallRole == Role::Push)
      return Model.getQueueOfEnqueue(Call) && blocksWhenFull(Model, Values.getRootContext(Call));
    return !Linked.isTimed(Call) &&
           (!Callee.Helps || (Callee.CallRole == Role::Wait && HasUnhelpedTasks)) &&
           !Callee.Rejects &&
           (Callee.CallRole != Role::Join || Linked.getSubject(Call)->has(NodeFlag::Pool));
  }

  static bool isStartedBy(const Task &Awaited, const Task &Waiting) {
    return llvm::any_of(Waiting.Bodies.Contexts, [&](const CallContext *Entry) -> bool {
      return getSiteIn(Entry, Awaited.Start);
    });
  }

  /// Code that asks which thread it is on may wait only when it is not on a worker.
  bool mayAvoidWait(const Task &Waiting, ProgramPoint Point) const {
    auto Chain = getCallChainWithin(Waiting, Point);
    return dependsOnThreadIdentity(Model, Chain) || releasesPoolThread(Model, Chain);
  }

  /// A wait on the way to ending the process deadlocks nothing that would have continued.
  bool isOnNoReturnPath(const Task &Waiting, ProgramPoint Wait) const {
    return llvm::any_of(getCallChainWithin(Waiting, Wait),
                        [&](ProgramPoint Site) { return Flow.isOnNoReturnPath(Site); });
  }

  llvm::SmallVector<Task, 1> findTasksBehind(ProgramPoint Wait) {
    if (!Linked.hasAnyRole(Wait, {Role::Await, Role::Idle, Role::Acquire}))
      return findAwaitedTasks(Model, Wait);
    AccessPath Latch = Values.resolveSubject(Wait);
    if (UnsharedLocals.contains(Latch.Root))
      return {};
    auto Signallers = findAwaitedTasks(Model, Wait);
    if (Signallers.empty() && Latch.isRootedAtLocal())
      UnsharedLocals.insert(Latch.Root);
    return Signallers;
  }

  void addEdges(const Task &Waiting, ProgramPoint Wait) {
    llvm::SmallVector<WaitForEdge, 1> Candidates;
    if (Linked.hasRole(Wait, Role::Join)) {
      if (auto Joined = resolvePools(Model, Wait.withNode(Linked.getSubject(Wait)));
          Joined.size() == 1 && Joined.front().is(TypeKind::Pool))
        Candidates.push_back({&Waiting, Wait, {}, Joined.front()});
    } else if (Linked.hasRole(Wait, Role::Push)) {
      if (std::optional<Task> Pushed = findTaskAt(Model, Wait);
          Pushed && Pushed->getOnlyPool() && blocksWhenFull(Model, Wait))
        Candidates.push_back({&Waiting, Wait, {}, *Pushed->getOnlyPool()});
    } else {
      // Only what the task itself submits counts: an earlier task has started before it.
      for (const Task &Awaited : findTasksBehind(Wait))
        if (Awaited.getOnlyPool() && Awaited.Start != Waiting.Start &&
            (!Linked.getModel(Wait)->Helps || Linked.getModel(Awaited.Start)->RunsOnlyOnWorkers) &&
            isStartedBy(Awaited, Waiting) && !mayAvoidWait(Waiting, Awaited.Start))
          Candidates.push_back({&Waiting, Wait, Awaited.Start, *Awaited.getOnlyPool()});
    }
    if (Candidates.empty() || mayAvoidWait(Waiting, Wait) || isOnNoReturnPath(Waiting, Wait) ||
        (Linked.hasRole(Wait, Role::Wait) && isReadyOrTimed(Model, Wait)))
      return;
    llvm::append_range(Edges, Candidates);
  }

  std::vector<WaitForEdge> Edges;
  const bool HasUnhelpedTasks =
      llvm::any_of(Linked.getCalls(Role::Submit), [this](const Node *Submit) {
        return Linked.getModel(Submit)->RunsOnlyOnWorkers;
      });
  /// Those that are waited on, but that no task is passed.
  llvm::DenseSet<const Node *> UnsharedLocals;
};

} // namespace

std::vector<WaitForEdge> discoverWaitForEdges(ConcurrencyModel &Model) {
  return WaitForGraphBuilder(Model).run();
}

} // namespace poolguard
