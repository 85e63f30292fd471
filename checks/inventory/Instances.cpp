#include "inventory/Instances.h"
#include "concurrency/Tasks.h"

namespace poolguard {

/// A worker that takes its own handle off a pool's list of threads has no queue.
static bool isListed(ConcurrencyModel &Model, const Queue &Consumed) {
  return !Consumed.Enqueues.empty() && !Model.Values.holdsThreads(Consumed.Container);
}

std::vector<const Task *> getOutermostTasks(const std::deque<Task> &Tasks) {
  llvm::DenseSet<const Task *> Wrapped;
  for (const Task &Submitted : Tasks)
    Wrapped.insert(Submitted.Wrapped);
  std::vector<const Task *> Outermost;
  for (const Task &Submitted : Tasks)
    if (!Wrapped.contains(&Submitted))
      Outermost.push_back(&Submitted);
  return Outermost;
}

PoolInstances::PoolInstances(ConcurrencyModel &Model) : Model(Model) {
  std::vector<Pool> Visited;
  std::vector<ProgramPoint> DataPushes;
  llvm::DenseSet<const Node *> VisitedPushes;
  for (const Queue &Consumed : Model.getQueues()) {
    if (!isListed(Model, Consumed))
      continue;
    Visited.push_back(getPoolOf(Consumed));
    for (const Node *Push : Consumed.Enqueues)
      if (!Model.getQueueOfEnqueue(Push)->holdsTasks() && VisitedPushes.insert(Push).second)
        addDataPushes(Model.Values.getRootContext(Push),
                      Model.Values.getSymbol(Consumed.Container).ParentClass, DataPushes);
  }
  for (const Node *Construction : Model.Linked.getPoolConstructions())
    if (const TypeModel *Type =
            Model.Values.getTypeModel({Model.Values.getRootContext(Construction)});
        Type && Type->Kind == TypeKind::Pool && Type->Global.empty() &&
        !Construction->getReceiver())
      Visited.push_back(
          {"", Model.Values.resolveAccessPath(Model.Values.getRootContext(Construction)), Type});
  std::vector<const Task *> Outermost = getOutermostTasks(Model.getTasks());
  for (const Task *Submitted : Outermost)
    llvm::append_range(Visited, Submitted->Pools);
  for (ProgramPoint Push : DataPushes)
    llvm::append_range(Visited, getEnqueuedPools(Push));
  addInstances(Visited);

  for (const Queue &Consumed : Model.getQueues())
    for (size_t Index : findInstances(getPoolOf(Consumed)))
      Instances[Index].Consumed.push_back(&Consumed);
  for (PoolInstance &Entry : Instances)
    if (Entry.Consumed.empty() && Entry.Executor.UserDefinedQueue)
      Entry.Consumed.push_back(Entry.Executor.UserDefinedQueue);
  for (const Task *Submitted : Outermost) {
    for (const Pool &Executor : Submitted->Pools) {
      for (size_t Index : findInstances(Executor)) {
        Instances[Index].Tasks.push_back(Submitted);
        Instances[Index].EnqueueSites.push_back(Submitted->Start);
      }
    }
  }
  for (ProgramPoint Push : DataPushes)
    for (const Pool &Executor : getEnqueuedPools(Push))
      for (size_t Index : findInstances(Executor))
        Instances[Index].EnqueueSites.push_back(Push);
}

/// A push in a method of the queue's own class says nothing of who uses the queue; its callers do.
void PoolInstances::addDataPushes(ProgramPoint Push, SymbolId Class,
                                  std::vector<ProgramPoint> &Pushes) const {
  traverseCallers(Model, Push, [&](ProgramPoint Point) {
    const Node *Body = getOutermostSite(Point).Context->Body;
    if (Class && Model.Linked.getSymbol(Body).ParentClass == Class &&
        !Model.Linked.getCallers(Body).empty())
      return TraversalAction::Enter;
    Pushes.push_back(Point);
    return TraversalAction::Skip;
  });
}

void PoolInstances::addInstances(llvm::ArrayRef<Pool> Visited) {
  std::map<Key, PoolInstance> Owned, Borrowed;
  for (const Pool &Executor : Visited) {
    DeclarationPath Route = getDeclarationPath(Executor);
    (Route.IsBorrowed ? Borrowed : Owned)
        .try_emplace(Route.Steps, PoolInstance{Executor, Route.Path});
  }
  for (auto Entry = Owned.begin(); Entry != Owned.end(); ++Entry) {
    auto [Global, Steps] = Entry->first;
    auto Next = std::next(Entry);
    if (Next != Owned.end() && Next->first.first == Global &&
        llvm::ArrayRef(Next->first.second).take_front(Steps.size()) == llvm::ArrayRef(Steps))
      continue;
    for (; Steps.size() > 1; Steps.pop_back())
      ByKey[{Global, Steps}].push_back(Instances.size());
    ByKey[{Global, Steps}].push_back(Instances.size());
    Instances.push_back(Entry->second);
  }
  for (const auto &[Steps, Entry] : Borrowed) {
    Key Pointee = Steps;
    Pointee.second.pop_back();
    if (auto Fitting = ByKey.find(Pointee);
        Fitting != ByKey.end() &&
        Instances[Fitting->second[0]].Path.size() == Pointee.second.size()) {
      ByKey.insert({Steps, Fitting->second});
    } else if (ByKey.insert({Steps, {Instances.size()}}).second) {
      Instances.push_back(Entry);
    }
  }
}

PoolInstances::DeclarationPath PoolInstances::getDeclarationPath(const Pool &Executor) const {
  if (!Executor.Global.empty())
    return {{Executor.Global, {}}};
  DeclarationPath Route{.Path = getDeclarations(Model.Linked, *Executor.Object)};
  for (AccessPath Holder = *Executor.Object;; Holder = Holder.dropBack()) {
    if (size_t Outer = getDeclarations(Model.Linked, Holder).size();
        Outer && isBorrowed(Model.Values, Holder)) {
      Route.Path.erase(Route.Path.begin(), Route.Path.begin() + (Outer - 1));
      Route.IsBorrowed = true;
    }
    if (Route.IsBorrowed || Holder.Steps.empty())
      break;
  }
  // A parameter that no caller binds is such a pointer too, where it is the pool itself.
  if (const Node *Root = Executor.Object->Root;
      !Route.IsBorrowed && Root->is(NodeKind::Parameter) && Executor.UserDefinedQueue &&
      Route.Path.size() == 1) {
    Route.Path.insert(Route.Path.begin(),
                      {Model.Linked.getPosition(Root), Model.Linked.getSymbol(Root).Name, Root});
    Route.IsBorrowed = true;
  }
  std::vector<uint64_t> &Steps = Route.Steps.second;
  for (const Declaration &Step : llvm::reverse(Route.Path))
    Steps.push_back(Step.Local ? reinterpret_cast<uintptr_t>(Step.Local) : Step.Variable);
  if (Steps.empty())
    Steps.push_back(reinterpret_cast<uintptr_t>(Executor.Object->Root.Node));
  return Route;
}

llvm::ArrayRef<size_t> PoolInstances::findInstances(const Pool &Executor) const {
  Key Expected = getDeclarationPath(Executor).Steps;
  auto Match = ByKey.find(Expected);
  // Visited from further out, a path may go on past the instance that it means.
  while (Match == ByKey.end() && Expected.second.size() > 1) {
    Expected.second.pop_back();
    if (Match = ByKey.find(Expected); Match != ByKey.end() && Match->second.size() > 1)
      return {};
  }
  return Match == ByKey.end() ? llvm::ArrayRef<size_t>() : Match->second;
}

llvm::SmallVector<Pool, 1> PoolInstances::getEnqueuedPools(ProgramPoint Push) const {
  if (std::optional<Task> Submitted = findTaskAt(Model, Push))
    return Submitted->Pools;
  llvm::SmallVector<Pool, 1> Pools;
  for (const AccessPath &Container :
       Model.Values.getPointsToSetFromAnyCaller({Push.withNode(Model.Linked.getSubject(Push))})) {
    // Of a queue class's instances, only those that a worker drains count.
    auto Consumed = llvm::find_if(Model.getQueues(), [&](const Queue &Entry) {
      return Model.Values.isSameField(Entry.Container, Container);
    });
    if (Consumed != Model.getQueues().end())
      Pools.push_back({"", Container, nullptr, &*Consumed});
  }
  return Pools;
}

} // namespace poolguard
