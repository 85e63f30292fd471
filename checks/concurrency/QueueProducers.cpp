#include "concurrency/QueueProducers.h"
#include "analysis/values/RangeAnalysis.h"
#include "concurrency/Executors.h"
#include "concurrency/QueueInstances.h"
#include "concurrency/Queues.h"
#include "concurrency/Tasks.h"

namespace poolguard {
namespace {

class QueueProducerSearch : public ProducerSearch {
public:
  QueueProducerSearch(ConcurrencyModel &Model, const Queue *TargetQueue, int64_t MaxTripCount)
      : ProducerSearch(Model), TargetQueue(TargetQueue), MaxTripCount(MaxTripCount) {}

private:
  std::optional<AccessPath> getTarget(ProgramPoint Site) override {
    if (!Linked.hasRole(Site, Role::Push)) {
      std::optional<Task> Submitted = findTaskAt(Model, Site);
      return Submitted && Submitted->getOnlyPool() ? Submitted->getOnlyPool()->Object
                                                   : std::nullopt;
    }
    for (const AccessPath &Container :
         Values.getPointsToSet(Site.withNode(Linked.getSubject(Site))))
      if (!TargetQueue || (Values.mayAlias(Container, TargetQueue->Container) &&
                           !haveDistinctOwners(Values, Container, TargetQueue->Container)))
        return Container;
    return std::nullopt;
  }

  /// One producer for each instance is enough.
  bool feedsKnownInstances(const UnboundedProducer &Path) {
    if (!TargetQueue || getProducersSoFar().empty())
      return false;
    QueueInstances Owners(Model, *TargetQueue);
    for (const UnboundedProducer &Known : getProducersSoFar().drop_front(ExaminedCount))
      for (const Declaration &Instance : Owners.findInstances(Known.Site))
        FedInstances.push_back(Instance.Location);
    ExaminedCount = getProducersSoFar().size();
    auto Instances = Owners.findInstances(Path.Site);
    return !Instances.empty() && llvm::all_of(Instances, [&](const Declaration &Instance) {
      // A caller may yet tell whose pimpl it is.
      return llvm::is_contained(FedInstances, Instance.Location) &&
             !isImplementationPointer(Linked, Linked.getSymbol(Instance.Variable));
    });
  }

  bool isHarmless(const UnboundedProducer &Path) override {
    if (isShutdownSentinel(Model, Path.Site) || feedsKnownInstances(Path))
      return true;
    // A consumer that requeues its own items adds none.
    return TargetQueue &&
           (!getTarget(Path.Site) || TargetQueue->Consumer->contains(getOutermostSite(Path.Site)));
  }

  bool isRepeatingLoop(ProgramPoint Site, ProgramPoint Loop) override {
    std::optional<AccessPath> Target = getTarget(Site);
    if ((Target && isCreatedIn(*Target, Loop)) || firesTimers(Loop))
      return false;
    auto IsThreadCount = [&](ProgramPoint Number) { return isThreadCount(Number, Target); };
    TripCount Trips = computeTripCount(Analyses, Loop);
    // Without a worker of its own, a queue that a finite batch fills is that batch's list of
    // results.
    if (TargetQueue && !TargetQueue->Worker && Trips.Kind != BoundKind::None)
      return false;
    return exceedsThreshold(Trips, Target) && !isForkJoinStep(Loop, Trips, Target) &&
           !hasBoundedExecutionCount(Analyses, Loop, Trips, getOutermostSite(Site),
                                     {MaxTripCount, IsThreadCount});
  }

  bool isRepeatingAlgorithm(ProgramPoint Site, const Node *Algorithm) override {
    std::optional<AccessPath> Target = getTarget(Site);
    auto IsThreadCount = [&](ProgramPoint Number) { return isThreadCount(Number, Target); };
    return !RangeAnalysis(Analyses, {MaxTripCount, IsThreadCount})
                .isSizeBounded(Values.getRootContext(Algorithm->getArgument(0)->getBase()),
                               Algorithm);
  }

  bool accumulatesAcrossCalls(ProgramPoint Site) override {
    std::optional<AccessPath> Target = getTarget(Site);
    ProgramPoint Call = getOutermostSite(Site);
    return !Target || !(isCreatedIn(*Target, Call.Context->Body) || isJoinedAfter(Call, *Target));
  }

  /// An entry point with no parameter brings no new work: it starts something.
  bool bringsNewWork(ProgramPoint Site, bool IsCallback) override {
    const Node *Body = getOutermostSite(Site).Context->Body;
    return getParameter(Body, 0) || (IsCallback && !Values.getCallSites(Body).empty());
  }

  /// The loops of a timer queue's consumer are driven by the clock, and not by the input.
  bool firesTimers(const Node *Loop) const {
    return llvm::any_of(Model.getQueues(), [&](const Queue &Timers) {
      return Timers.IsTimerQueue && isOnCallStack(Loop->getFunctionBody(), Timers.Dequeue);
    });
  }

  /// Whether each execution of \p Code has a new \p Target.
  bool isCreatedIn(const AccessPath &Target, const Node *Code) const {
    return (Target.isRootedAtLocal() || isConstructorCall(Target.Root)) &&
           Code->contains(Target.Root) && Code->getFunctionBody() == Target.Root->getFunctionBody();
  }

  /// A function that waits for the whole pool leaves no backlog, however often it is called.
  bool isJoinedAfter(ProgramPoint Call, const AccessPath &Target) const {
    return findDirectlyReachable(
        Analyses, Call.Context->getEntry(), {Role::Join}, [&](ProgramPoint Join) {
          return Linked.hasRole(Join, Role::Join) && !Linked.isTimed(Join) &&
                 mayPrecede(Analyses, Call, Join) &&
                 llvm::any_of(resolvePools(Model, Join.withNode(Linked.getSubject(Join))),
                              [&](const Pool &Joined) { return Joined.Object == Target; });
        });
  }

  /// Whether a function hands the elements of a container to a pool of its own, and then waits
  /// until the queue is empty. The backlog is no larger than the data that it already holds.
  bool isForkJoinStep(ProgramPoint Loop, const TripCount &Trips,
                      const std::optional<AccessPath> &Target) const {
    if (Trips.Kind != BoundKind::Input || !Target || !isCreatedIn(*Target, Loop->getFunctionBody()))
      return false;
    return findDirectlyReachable(
        Analyses, Loop.Context->getEntry(), {Role::Empty}, [&](ProgramPoint Query) {
          ProgramPoint Step = getSiteIn(Loop.Context, Query);
          return Linked.hasRole(Query, Role::Empty) && isCall(Step) && !Loop->contains(Step) &&
                 Flow.dominates(Loop, Step) && Values.resolveSubject(Query) == *Target;
        });
  }

  GuardStatus classifyLimit(UnboundedProducer &Path, ProgramPoint Limit) override {
    std::optional<AccessPath> Target = getTarget(Path.Site);
    AccessPath Setting = Values.resolveAccessPath(Limit);
    AccessPaths Candidates = Values.getPointsToSetFromAnyCaller(getOnInstance(Setting, Target));
    size_t DisabledCount = 0;
    for (const AccessPath &Candidate : Candidates) {
      if (disablesLimit(Candidate)) {
        ++DisabledCount;
        Path.DisabledLimit = Limit;
        Path.DisablingConstant = Candidate.Root;
      }
    }
    if (DisabledCount == 0)
      return GuardStatus::Guarded;
    return DisabledCount == Candidates.size() && areAllStoresKnown(Setting, Target)
               ? GuardStatus::Unguarded
               : GuardStatus::DependsOnInstance;
  }

  /// The consumer may know which instance a queue is where the push does not.
  AccessPath getOnInstance(const AccessPath &Setting,
                           const std::optional<AccessPath> &Target) const {
    if (!TargetQueue || !Target || Target->Steps.empty() ||
        TargetQueue->Container.Steps.size() <= Target->Steps.size() ||
        !Setting.hasPrefix(Target->dropBack()))
      return Setting;
    return TargetQueue->Container.dropBack().append(
        llvm::ArrayRef(Setting.Steps).drop_front(Target->Steps.size() - 1));
  }

  /// A member's default proves nothing while another file may construct the object or change it.
  bool areAllStoresKnown(const AccessPath &Setting, const std::optional<AccessPath> &Target) const {
    if (Setting.Steps.empty())
      return Linked.isWhole() || !Setting.is(NodeKind::Global);
    AccessPath Owner = getOnInstance(Setting, Target).dropBack();
    bool IsOnlyInitialized =
        llvm::all_of(Values.getStores(Setting.getLastField()),
                     [](const Node *Store) { return Store->has(NodeFlag::Initializes); });
    return !Values.getConstructions(Owner).empty() &&
           Linked.hasAllMethodDefinitions(Values.getSymbol(Setting).ParentClass) &&
           (Owner.Steps.empty() || IsOnlyInitialized ||
            Linked.hasAllMethodDefinitions(Values.getSymbol(Owner).ParentClass));
  }

  bool exceedsThreshold(const TripCount &Trips, const std::optional<AccessPath> &Target) const {
    switch (Trips.Kind) {
    case BoundKind::Constant:
      return Trips.Count > MaxTripCount;
    case BoundKind::CoreCount:
      return false;
    case BoundKind::Configuration:
      return Trips.Bound && !isThreadCount(Trips.Bound, Target);
    case BoundKind::Input:
      return !hasFixedSize(Values.resolveAccessPath(Trips.Bound));
    case BoundKind::None:
      return true;
    }
    llvm_unreachable("every kind is handled");
  }

  bool hasFixedSize(const AccessPath &Container) const {
    // The project may wrap its threads in a class of its own.
    SymbolId ElementClass = Values.getClass(Container.append(AnyElement));
    auto IsStartedByElement = [&](const Task &Thread) {
      return Linked.getEnclosingSymbol(Thread.Start).ParentClass == ElementClass;
    };
    if (Values.holdsThreads(Container) || Values.hasFixedLength(Container) ||
        (ElementClass && llvm::any_of(Model.getThreads(), IsStartedByElement)))
      return true;
    auto Constructions = Values.getConstructions(Container);
    if (Constructions.size() != 1 || !Values.getElementStores(Container.getLastField()).empty())
      return false;
    const Node *List = Constructions.front();
    return List->is(NodeKind::Aggregate) ||
           (List->getArgument(0) && List->getArgument(0)->is(NodeKind::Aggregate));
  }

  /// One task for each of the pool's threads is no backlog.
  bool isThreadCount(ProgramPoint Bound, const std::optional<AccessPath> &Target) const {
    auto QueriesPool = [&](ProgramPoint Call) {
      return Call->getReceiver() &&
             ((Linked.callsLibrary(Call) && Call->getReceiver()->has(NodeFlag::Pool) &&
               !Linked.getModel(Call)) ||
              (Linked.hasRole(Call, Role::Size) &&
               Values.holdsThreads(Values.resolveSubject(Call))));
    };
    if (findInBackwardSlice(Analyses, Bound, SliceScope::Interprocedural, QueriesPool))
      return true;
    auto IsConstructedWithBound = [&](ProgramPoint Construction) {
      ProgramPoint Count =
          Construction->is(NodeKind::Call) ? Construction.getArgument(0) : ProgramPoint();
      return Count && (isStructurallyEqual(Count, Bound) ||
                       Values.resolveAccessPath(Count).getLastField() ==
                           Values.resolveAccessPath(Bound).getLastField());
    };
    for (size_t StepCount = 0; Target && StepCount <= Target->Steps.size(); ++StepCount)
      if (llvm::any_of(Values.getConstructions(Target->dropBack(StepCount)),
                       IsConstructedWithBound))
        return true;
    return false;
  }

  const Queue *TargetQueue;
  int64_t MaxTripCount;
  /// Of the first ExaminedCount producers.
  llvm::SmallVector<Position> FedInstances;
  size_t ExaminedCount = 0;
};

} // namespace

QueueProducers findUnboundedProducers(ConcurrencyModel &Model, const Node *Enqueue,
                                      const Queue *TargetQueue, int64_t MaxTripCount) {
  if (TargetQueue && TargetQueue->IsPrefilled)
    return {};
  QueueProducerSearch Search(Model, TargetQueue, MaxTripCount);
  auto Paths = Search.run(Model.Values.getRootContext(Enqueue));
  return {std::move(Paths), Search.isIncomplete()};
}

} // namespace poolguard
