#include "concurrency/Queues.h"
#include "analysis/values/TripCount.h"
#include "concurrency/ConsumerEffects.h"
#include "concurrency/Waits.h"

using llvm::SmallVector;

namespace poolguard {
namespace {

class QueueFinder : ConcurrencyClient {
public:
  explicit QueueFinder(ConcurrencyModel &Model) : ConcurrencyClient(Model) {}

  std::deque<Queue> run() {
    for (const Task &Worker : Model.getThreads())
      for (ProgramPoint Loop : findServiceLoops(Worker))
        addQueuesOfLoop(Loop, &Worker);
    for (const Node *Pop : Linked.getCalls(Role::Pop))
      if (Linked.getModel(Pop)->IsFifo || isBlockingCall(Linked, Pop))
        if (!Values.resolveSubject(Values.getRootContext(Pop)).is(NodeKind::VarDecl))
          addQueuesOfDequeue(Values.getRootContext(Pop));
    addEnqueues();
    llvm::erase_if(Queues, [&](const Queue &Candidate) {
      return !Candidate.Worker && !hasSeparateProducer(Candidate);
    });
    return std::move(Queues);
  }

private:
  /// The outermost unbounded loops of a thread that can dequeue.
  SmallVector<ProgramPoint, 2> findServiceLoops(const Task &Worker) {
    SmallVector<ProgramPoint, 2> Loops;
    CalleeFilter Dequeues = getDequeueEffects();
    traverseCallees(Analyses, Worker.getEntries(), Dequeues, [&](ProgramPoint Point) {
      if (getEnclosingLoop(Point))
        return TraversalAction::Skip;
      if (isUnboundedLoop(Analyses, Point))
        Loops.push_back(Point);
      // An interface to an object that the thread has created is its work, not its entry function.
      return enterIf(
          !Linked.isPolymorphicCall(Point) ||
          !isPrivateToConsumer(Values.resolveAccessPath(Point.getReceiver()), Point, &Worker));
    });
    return Loops;
  }

  /// Whether \p Container is created by the consumer's own calls, so that no other thread sees it.
  static bool isPrivateToConsumer(const AccessPath &Container, ProgramPoint Dequeue,
                                  const Task *Worker) {
    return Container.isRootedAtLocal() && getSiteIn(Container.Root.Context, Dequeue) && Worker &&
           !getSiteIn(Container.Root.Context, Worker->Start);
  }

  void addQueue(const ConsumerEffects &Effects, ProgramPoint Consumer, ProgramPoint Dequeue,
                const Task *Worker) {
    for (const AccessPath &Container : Values.getPointsToSet(Effects.getContainer(Dequeue))) {
      auto &SameField = QueuesByField[Container.getLastField()];
      bool IsKnown = llvm::any_of(SameField, [&](const Queue *Other) {
        // A queue that has a worker needs no other consumer. Only globals are known to differ.
        if (!Worker && Other->Worker)
          return Other->Container == Container || !Container.Root->is(NodeKind::Global);
        return Other->Container == Container && Other->Worker == Worker &&
               (!Worker || Other->Consumer == Consumer);
      });
      const TypeModel *Type = Values.getTypeModel(Container);
      if (IsKnown || (Type && Type->UniqueKeys) || isPrivateToConsumer(Container, Dequeue, Worker))
        continue;
      SameField.push_back(
          &Queues.emplace_back(Queue{.Container = Container,
                                     .Dequeue = Dequeue,
                                     .Consumer = Consumer,
                                     .Worker = Worker,
                                     .TaskInvocations = Effects.findTaskInvocations(Dequeue),
                                     .IsTimerQueue = Effects.waitsUntilDue(Dequeue)}));
    }
  }

  /// Without a \p Worker or the main thread, a loop must sleep on a container to be its consumer.
  void addQueuesOfLoop(ProgramPoint Loop, const Task *Worker) {
    ConsumerEffects Effects(Model, Loop);
    if (Effects.isReaper())
      return;
    auto Kinds = llvm::to_vector(llvm::map_range(Effects.getDequeues(), [&](ProgramPoint Dequeue) {
      return Effects.classifyConsumer(Dequeue);
    }));
    // A loop that sleeps on one queue only passes other containers in the course of its work.
    auto IsMain = [](const Symbol &Function) { return Function.Name == "main"; };
    bool HasThread = Worker || (!getEnclosingLoop(Loop) &&
                                isOnlyCalledFrom(Analyses, Loop->getFunctionBody(), IsMain));
    ConsumerKind Required = !HasThread || llvm::is_contained(Kinds, ConsumerKind::Sleeps)
                                ? ConsumerKind::Sleeps
                                : ConsumerKind::Polls;
    for (auto [Dequeue, Kind] : llvm::zip_equal(Effects.getDequeues(), Kinds))
      if (Kind == Required)
        addQueue(Effects, Loop, Dequeue, Worker);
  }

  bool isSubmitWrapper(const Node *Call) const {
    return Call->is(NodeKind::Call) &&
           llvm::any_of(Linked.getCallees(Call), [&](const Node *Callee) {
             return Analyses.Summaries.mustHaveEffect(Callee, {Role::Submit});
           });
  }

  /// Whether \p Site registers its function to be called later, by a library or as a pool task.
  bool defersCall(const Node *Site) const {
    if (Site->isOneOf(NodeKind::Lambda, NodeKind::Bind))
      return Linked.isExternalCall(Site->getParent()) || isSubmitWrapper(Site->getParent()) ||
             (Linked.callsLibrary(Site->getParent()) &&
              !Linked.callsArgumentSynchronously(Site->getParent()));
    return Linked.hasAnyRole(Site, {Role::Submit, Role::Callback});
  }

  /// Looks for a consumer above a dequeue that no thread's loop reaches.
  void addQueuesOfDequeue(ProgramPoint Pop) {
    llvm::DenseSet<const Node *> VisitedSites;
    traverseCallers(Analyses, Pop, [&](ProgramPoint Dequeue) {
      ProgramPoint Site = getOutermostSite(Dequeue);
      if (!isCall(Site) || (Site != Dequeue && Linked.getModel(Site)) ||
          !VisitedSites.insert(Site).second)
        return TraversalAction::Skip;
      for (const Node *Loop = getEnclosingLoop(Site); Loop; Loop = getEnclosingLoop(Loop))
        if (isUnboundedLoop(Analyses, Site.withNode(Loop)) && VisitedLoops.insert(Loop).second &&
            mayWait(Site.withNode(Loop)))
          addQueuesOfLoop(Site.withNode(Loop), nullptr);
      for (const Node *Registration : Values.getCallSites(Site.Context->Body)) {
        if (!defersCall(Registration))
          continue;
        ConsumerEffects Effects(Model, Site.Context->getEntry());
        if (Effects.queriesSize(Effects.getContainer(Dequeue))) {
          Registrations[Site.Context->Body] = Registration;
          addQueue(Effects, Site.Context->getEntry(), Dequeue, nullptr);
        }
      }
      // Above the object that owns the container, each caller is only another user of it.
      AccessPath Container = Values.resolveSubject(Dequeue);
      return enterIf((Container.isRootedAtThisOrGlobal() ||
                      Container.Root->is(NodeKind::Parameter) ||
                      Linked.getSymbol(Container.Root).has(SymbolFlag::Owning)) &&
                     !Linked.isPolymorphicCall(Site));
    });
  }

  bool mayWait(ProgramPoint Loop) const {
    CalleeFilter Waits{Role::Idle, Role::Await, Role::Acquire};
    return anyEvaluatedNode(Loop, [&](const Node *Call) {
      return waitsForWork(Linked, Call) || (isCall(Call) && Waits.acceptsCall(Analyses, Call));
    });
  }

  /// A push on `this` is in a subclass of the container, whose callers know the object.
  AccessPaths getPushedContainers(const Node *Push) const {
    AccessPaths Containers;
    traverseCallers(Analyses, Values.getRootContext(Push), [&](ProgramPoint Point) {
      AccessPath Subject = Values.resolveSubject(Point);
      if (!Subject.is(NodeKind::This))
        Containers.append(Values.getPointsToSetFromAnyCaller(Subject));
      return enterIf(Subject.is(NodeKind::This));
    });
    return Containers;
  }

  void addEnqueues() {
    llvm::DenseSet<SymbolId> ContainerClasses;
    for (const Queue &Known : Queues)
      ContainerClasses.insert(Values.getClass(Known.Container));
    for (const Node *Push :
         Queues.empty() ? llvm::ArrayRef<const Node *>() : Linked.getCalls(Role::Push)) {
      AccessPath Subject = Values.resolveSubject(Values.getRootContext(Push));
      if (!ContainerClasses.contains(Values.getClass(Subject)))
        continue;
      for (const AccessPath &Container : getPushedContainers(Push))
        for (Queue *Target : QueuesByField.lookup(Container.getLastField()))
          if (!Target->Consumer->contains(Push) &&
              Values.isSameField(Container, Target->Container) &&
              !llvm::is_contained(Target->Enqueues, Push)) {
            Target->Enqueues.push_back(Push);
            Target->IsPrefilled |=
                !Target->holdsTasks() && getEnclosingLoop(Push) &&
                Linked.getSymbol(Push->getFunctionBody()).has(SymbolFlag::Constructor);
          }
    }
  }

  /// Without a thread of its own, a consumer is a separate execution context only if the producer
  /// schedules it, or runs on a thread.
  bool hasSeparateProducer(const Queue &Candidate) const {
    FunctionSet Producers = Analyses.Calls.getFunctionsReaching(Candidate.Enqueues);
    auto IsProducer = [&](const Node *Body) {
      return Producers.contains(Analyses.Calls.getNode(Body)->Index);
    };
    if (const Node *Registration = Registrations.lookup(Candidate.Consumer)) {
      FunctionSet Schedulers = Analyses.Calls.getFunctionsReaching(Registration);
      auto IsInScheduler = [&](const Node *Code) {
        return Schedulers.contains(Analyses.Calls.getNode(Code->getFunctionBody())->Index);
      };
      // The push may be wrapped in a method of the queue's owner.
      if (llvm::any_of(Candidate.Enqueues, [&](const Node *Push) {
            return IsInScheduler(Push) ||
                   llvm::any_of(Linked.getCallers(Push->getFunctionBody()), IsInScheduler);
          }))
        return true;
    }
    return llvm::any_of(Model.getThreads(), [&](const Task &Thread) {
      return llvm::any_of(Thread.Bodies.Contexts,
                          [&](const CallContext *Entry) { return IsProducer(Entry->Body); });
    });
  }

  std::deque<Queue> Queues;
  llvm::DenseMap<uint64_t, SmallVector<Queue *, 1>> QueuesByField;
  llvm::DenseSet<const Node *> VisitedLoops;
  /// By the Body of a callback that consumes a queue.
  llvm::DenseMap<const Node *, const Node *> Registrations;
};

} // namespace

std::deque<Queue> discoverQueues(ConcurrencyModel &Model) { return QueueFinder(Model).run(); }

bool enqueuesWork(ConcurrencyModel &Model, const Node *Call) {
  const Program &Linked = Model.Linked;
  return Linked.hasRole(Call, Role::Submit) ||
         (Linked.hasRole(Call, Role::Push) &&
          (Model.getQueueOfEnqueue(Call) ||
           Linked.getSymbol(Linked.getSubject(Call)).has(SymbolFlag::HoldsTasks)));
}

bool isShutdownSentinel(ConcurrencyModel &Model, ProgramPoint Push) {
  const Program &Linked = Model.Linked;
  if (const Node *Item = Linked.hasRole(Push, Role::Push) ? Linked.getValue(Push) : nullptr)
    if (AccessPath Value = Model.Values.resolveAccessPath(Push.withNode(Item));
        Value.is(NodeKind::Integer) && Value.Root->getInteger() <= 0)
      return true;
  auto IsInDestructor = [&](const Node *Code) {
    return Linked.getEnclosingSymbol(Code).has(SymbolFlag::Destructor);
  };
  return llvm::any_of(getCallChain(Push), [&](ProgramPoint Site) {
    const Node *Body = Site->getFunctionBody();
    if (isLambdaBody(Body))
      return false;
    // A method that goes on to join its own threads is shutting them down.
    bool JoinsOwnThreads = anyEvaluatedNode(Body, [&](const Node *Join) {
      return Linked.hasRole(Join, Role::Join) && !Linked.getSubject(Join)->has(NodeFlag::Pool) &&
             Model.Values.resolveSubject(Site.withNode(Join)).Root->is(NodeKind::This) &&
             Model.Flow.precedesInIteration(Site, Join);
    });
    auto Callers = getParameter(Body, 0) ? SmallVector<const Node *, 4>() : Linked.getCallers(Body);
    return JoinsOwnThreads || IsInDestructor(Site) ||
           (!Callers.empty() && llvm::all_of(Callers, IsInDestructor));
  });
}

} // namespace poolguard
