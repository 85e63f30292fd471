#include "inventory/Inventory.h"
#include "concurrency/Blocking.h"
#include "concurrency/Queues.h"
#include "inventory/Setup.h"
#include <numeric>

namespace poolguard {
namespace {

auto getSortKey(const Position &At) {
  return std::pair(At.File ? llvm::StringRef(At.File->Path) : "", At.Offset);
}
auto getSortKey(const FunctionSite &Entry) {
  return std::pair(llvm::StringRef(Entry.Function), getSortKey(Entry.At));
}
auto getSortKey(const ExecutorInfo::Wait &Entry) {
  return std::pair(Entry.On, getSortKey(Entry.Where));
}
/// Entry instance of a template has its own copy of a pool or a thread, and all read the same.
auto getSortKey(const ExecutorInfo &Entry) {
  return std::tuple(Entry.isThread(), getSortKey(Entry.At), llvm::StringRef(Entry.Label),
                    llvm::StringRef(Entry.Type));
}

template <typename Item> void sortUnique(std::vector<Item> &Items) {
  auto Order = [](const Item &Entry) { return getSortKey(Entry); };
  std::ranges::sort(Items, {}, Order);
  Items.erase(std::ranges::unique(Items, {}, Order).begin(), Items.end());
}

void mergeInstance(ExecutorInfo &Into, const ExecutorInfo &Copy) {
  if (Into.Threads != Copy.Threads)
    Into.Threads = {SizeEstimate::SizeSource::RunTime};
  if (Into.Backlog > Copy.Backlog) {
    Into.Backlog = Copy.Backlog;
    Into.Capacity = Copy.Capacity;
    Into.WhenFull = Copy.WhenFull;
  } else if (Into.Backlog == Copy.Backlog && Into.Capacity != Copy.Capacity) {
    Into.Capacity = {SizeEstimate::SizeSource::RunTime};
  }
  llvm::append_range(Into.Submitters, Copy.Submitters);
  llvm::append_range(Into.BlocksOn, Copy.BlocksOn);
  llvm::append_range(Into.WaitsOn, Copy.WaitsOn);
}

class InventoryBuilder {
public:
  InventoryBuilder(const Program &Linked, const Options &Settings)
      : Linked(Linked), Model(Linked), Pools(Model) {
    markUnboundedInstances(Model, Pools, Settings);
  }

  /// In no order. The pools come first, as PoolInstances numbers them.
  std::vector<ExecutorInfo> run() {
    std::vector<ExecutorInfo> Instances;
    llvm::DenseSet<const Task *> Workers;
    for (const PoolInstance &Entry : Pools.Instances) {
      Instances.push_back(describe(Entry));
      for (const Queue *Consumed : Entry.Consumed)
        Workers.insert(Consumed->Worker);
    }
    for (const WaitForEdge &Edge : Model.getWaitForEdges())
      for (size_t From : Pools.findInstances(Edge.WaitingTask->Pools[0]))
        // Code that all instances share waits on whichever one it runs on.
        for (size_t To : Edge.TargetPool.isSameAs(Edge.WaitingTask->Pools[0])
                             ? llvm::ArrayRef(From)
                             : Pools.findInstances(Edge.TargetPool))
          Instances[From].WaitsOn.push_back({To, getFunctionSite(Edge.Wait)});
    for (const Task *Thread : getOutermostTasks(Model.getThreads())) {
      const Task *Level = Thread;
      while (Level && !Workers.contains(Level))
        Level = Level->Wrapped;
      if (!Level)
        Instances.push_back(describe(*Thread));
    }
    return Instances;
  }

private:
  FunctionSite getFunctionSite(ProgramPoint Code) const {
    return {Linked.getEnclosingSymbol(Code).Name, Linked.getPosition(Code)};
  }

  void addBlockingCall(const Task &Submitted, ExecutorInfo &Result) {
    if (ProgramPoint Call = findBlockingCall(Model, Submitted))
      Result.BlocksOn.push_back({Linked.getSymbol(Call).Name, Linked.getPosition(Call)});
  }

  static ExecutorInfo::Category classifyInstance(const PoolInstance &Instance) {
    if (!Instance.Consumed.empty()) {
      auto Any = [&](auto Holds) { return llvm::any_of(Instance.Consumed, Holds); };
      return Any([](const Queue *Entry) { return Entry->IsTimerQueue; })
                 ? ExecutorInfo::Category::Timer
             : Any([](const Queue *Entry) { return Entry->holdsTasks(); })
                 ? ExecutorInfo::Category::Pool
                 : ExecutorInfo::Category::WorkQueue;
    }
    if (!Instance.Executor.Global.empty())
      return ExecutorInfo::Category::SharedPool;
    TypeKind Kind = Instance.Executor.Model ? Instance.Executor.Model->Kind : TypeKind::Executor;
    return Kind == TypeKind::Pool        ? ExecutorInfo::Category::Pool
           : Kind == TypeKind::EventLoop ? ExecutorInfo::Category::EventLoop
                                         : ExecutorInfo::Category::Executor;
  }

  void identify(const PoolInstance &Instance, ExecutorInfo &Result) {
    if (Result.Kind == ExecutorInfo::Category::SharedPool) {
      Result.Label = Instance.Executor.Global;
      return;
    }
    const AccessPath &Object = *Instance.Executor.Object;
    llvm::ArrayRef<Declaration> Path = Instance.Path;
    bool IsUserDefined = !Instance.Consumed.empty();
    Result.Type = Linked
                      .getSymbol(IsUserDefined ? Model.Values.getSymbol(Object).ParentClass
                                               : Model.Values.getClass(Object))
                      .Name;
    for (const Declaration &Step : Path)
      Result.Parts.push_back(Step.Location);
    // The container is the least telling part of a user-defined pool's name.
    Path = Path.drop_back(IsUserDefined && Path.size() > 1);
    const Node *Local = Path.empty() ? Object.Root : Path.front().Local;
    Result.At = Local ? Linked.getPosition(Local) : Path.front().Location;
    Result.Label = Local ? Linked.getSymbol(Local).getShortName()
                         : Linked.getSymbol(Path.front().Variable).Name;
    for (const Declaration &Step : Path.drop_front(!Path.empty()))
      Result.Label += "." + Step.Name.str();
    if (Local)
      Result.Label = (Result.Label.empty() ? "a pool" : Result.Label) + " in " +
                     Linked.getEnclosingSymbol(Local).Name;
  }

  ExecutorInfo describe(const PoolInstance &Instance) {
    ExecutorInfo Result{classifyInstance(Instance)};
    identify(Instance, Result);
    describeSetup(Model, Instance, Result);
    for (ProgramPoint Push : Instance.EnqueueSites)
      if (!Model.Linked.hasRole(Push, Role::Push) || !isShutdownSentinel(Model, Push))
        Result.Submitters.push_back(getFunctionSite(getCallChain(Push).back()));
    for (const Task *Submitted : Instance.Tasks)
      addBlockingCall(*Submitted, Result);
    for (const Queue *Consumed : Instance.Consumed) {
      if (!Consumed->Worker)
        continue;
      Result.Parts.push_back(Linked.getPosition(Consumed->Worker->Start));
      if (!Consumed->holdsTasks())
        addBlockingCall(*Consumed->Worker, Result);
    }
    if (Instance.Executor.Object && Instance.Consumed.empty())
      for (ProgramPoint Construction : Model.Values.getConstructions(*Instance.Executor.Object))
        Result.Parts.push_back(Linked.getPosition(Construction));
    return Result;
  }

  ExecutorInfo describe(const Task &Thread) {
    ExecutorInfo Result{Thread.Executor == ExecutorKind::Async ? ExecutorInfo::Category::Async
                                                               : ExecutorInfo::Category::Thread};
    FunctionSite Start = getFunctionSite(Thread.SubmissionSite);
    const Node *Body =
        Thread.Bodies.Contexts.size() == 1 ? Thread.Bodies.Contexts[0]->Body : nullptr;
    Result.Label = Body && !isLambdaBody(Body)
                       ? Linked.getSymbol(Body).Name
                       : (Body ? "a lambda in " : "a thread in ") + Start.Function;
    Result.At = Start.At;
    Result.Submitters = {Start};
    describeSetup(Model, Thread, Result);
    addBlockingCall(Thread, Result);
    return Result;
  }

  const Program &Linked;
  ConcurrencyModel Model;
  PoolInstances Pools;
};

} // namespace

std::vector<ExecutorInfo> buildInventory(const Program &Linked, const Options &Settings,
                                         llvm::function_ref<bool(llvm::StringRef)> IsSelected) {
  std::vector<ExecutorInfo> Match = InventoryBuilder(Linked, Settings).run(), Listed;
  auto IsHidden = [&](const Position &At) {
    return At.File && (At.File->System || !IsSelected(At.File->Path));
  };
  std::vector<size_t> Order(Match.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](size_t At) { return std::pair(getSortKey(Match[At]), At); });

  llvm::DenseMap<size_t, size_t> ListedAs;
  for (size_t Index : Order) {
    ExecutorInfo &Next = Match[Index];
    if (IsHidden(Next.At))
      continue;
    if (Listed.empty() || getSortKey(Listed.back()) != getSortKey(Next))
      Listed.push_back(std::move(Next));
    else
      mergeInstance(Listed.back(), Next);
    ListedAs[Index] = Listed.size() - 1;
  }
  for (ExecutorInfo &Entry : Listed) {
    std::erase_if(Entry.WaitsOn,
                  [&](const ExecutorInfo::Wait &W) { return !ListedAs.contains(W.On); });
    for (ExecutorInfo::Wait &Wait : Entry.WaitsOn)
      Wait.On = ListedAs[Wait.On];
    sortUnique(Entry.Submitters);
    sortUnique(Entry.BlocksOn);
    sortUnique(Entry.WaitsOn);
  }
  return Listed;
}

} // namespace poolguard
