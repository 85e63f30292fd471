#include "concurrency/Handlers.h"
#include "analysis/summaries/Traversal.h"
#include "concurrency/Executors.h"
#include "concurrency/Tasks.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

ExecutorKind getHandlerKind(const FunctionModel &EntryPoint) {
  return EntryPoint.OnEventLoop ? ExecutorKind::EventHandler : ExecutorKind::RequestHandler;
}

/// The model of the member that \p Store assigns a callback to; otherwise null.
const FunctionModel *getCallbackMemberModel(const Program &Linked, const Node *Store) {
  return Store->is(NodeKind::Assign) && Store->getLHS()->is(NodeKind::Field)
             ? Linked.getSymbolModel(Store->getLHS()->getSymbolId())
             : nullptr;
}

/// The handler that a call or a store registers, if any.
std::optional<Task> findHandlerAt(ConcurrencyModel &Model, ProgramPoint Start) {
  const Program &Linked = Model.Linked;
  Task Handler{ExecutorKind::EventHandler, Start, Start};
  const FunctionModel *Callee = Linked.getModel(Start);
  if (Linked.hasRole(Start, Role::Callback)) {
    Handler.Callables = Model.Values.getCallableArguments(Start);
    Handler.Bodies = Model.Values.resolveTaskBodies(Start);
    ProgramPoint Source = Start.withNode(Linked.getSubject(Start));
    Handler.Pools = resolvePools(Model, Source);
    if (Model.Values.hasTypeKind(Model.Values.resolveAccessPath(Source), TypeKind::Pool))
      Handler.Executor = ExecutorKind::RequestHandler;
    return Handler.Callables.empty() ? std::nullopt : std::optional(std::move(Handler));
  }

  const Node *Callable = nullptr;
  if (const FunctionModel *Member = getCallbackMemberModel(Linked, Start)) {
    Callable = Start->getRHS();
    Handler.Executor = getHandlerKind(*Member);
  } else if (Callee && Callee->Completion) {
    // It follows a task on that task's executor, or a process-wide pool's task on an event loop.
    Callable = Linked.getArgument(Start, Callee->Completion);
    std::optional<Task> Preceding = findTaskAt(Model, Start);
    if (Callee->Global.empty() && !(Preceding && EventLoops(Model).runsOnEventLoop(*Preceding)))
      return std::nullopt;
  }
  if (!Callable || !Callable->has(NodeFlag::Callable))
    return std::nullopt;
  Handler.Callables = {Start.withNode(Callable)};
  Handler.Bodies = Model.Values.resolveCallable({Start.withNode(Callable)}, Start);
  return Handler;
}

/// A function that nothing in the program is seen to register or call.
Task createUnregisteredHandler(ConcurrencyModel &Model, const Node *Body, ExecutorKind Kind) {
  ProgramPoint Entry = Model.Values.getRootContext(Body);
  return {Kind, Entry, Entry, {}, {{Entry.Context}}};
}

/// The coroutines without a known caller that await an event loop's operations, and so run on one.
llvm::SmallVector<const Node *> findUnspawnedCoroutines(ConcurrencyModel &Model) {
  llvm::SmallSetVector<const Node *, 8> Coroutines;
  for (const Node *Operation : Model.Linked.getCalls(Role::Callback))
    if (Model.Values.isAwaited(Operation))
      Coroutines.insert(Operation->getFunctionBody());
  llvm::SmallVector<const Node *> Outermost;
  for (size_t Index = 0; Index < Coroutines.size(); ++Index) {
    const Node *Body = Coroutines[Index];
    auto Sites = Model.Values.getCallSites(Body);
    if (Sites.empty() || Sites.front()->is(NodeKind::Lambda))
      Outermost.push_back(Body);
    for (const Node *Site : Sites)
      if (!Model.Linked.getModel(Site) && !Model.Values.findCoroutineSubmit(Site) &&
          Model.Values.isAwaited(Site))
        Coroutines.insert(Site->getFunctionBody());
  }
  return Outermost;
}

} // namespace

void discoverHandlers(ConcurrencyModel &Model, std::deque<Task> &Handlers) {
  const Program &Linked = Model.Linked;
  llvm::SmallVector<const Node *> Registrations(Linked.getCalls(Role::Callback));
  llvm::copy_if(Linked.getCalls(Role::Submit), std::back_inserter(Registrations),
                [&](const Node *Submit) { return !!Linked.getModel(Submit)->Completion; });
  for (SymbolId EntryPoint : Linked.getEntryPoints()) {
    llvm::append_range(Registrations, Model.Values.getStores(EntryPoint));
    ExecutorKind Kind = getHandlerKind(*Linked.getSymbolModel(EntryPoint));
    for (SymbolId Override : Linked.getAllOverrides(EntryPoint))
      for (const Function *Definition : Linked.getAllDefinitions(Override))
        Handlers.push_back(createUnregisteredHandler(Model, Definition->getBody(), Kind));
  }
  for (const Node *Body : findUnspawnedCoroutines(Model))
    Handlers.push_back(createUnregisteredHandler(Model, Body, ExecutorKind::EventHandler));

  std::vector<Task> Registered;
  for (const Node *Registration : Registrations)
    if (std::optional<Task> Handler =
            findHandlerAt(Model, Model.Values.getRootContext(Registration)))
      Registered.push_back(std::move(*Handler));
  collectTasks(Model, std::move(Registered), findHandlerAt, Handlers);
}

const FunctionModel *getRegistrationModel(const Program &Linked, const Task &Handler) {
  const FunctionModel *Callee = Linked.getModel(Handler.Start);
  return Callee ? Callee : getCallbackMemberModel(Linked, Handler.Start);
}

bool EventLoops::runsOnEventLoop(const Task &Started) {
  auto IsWorkerPool = [&](const Pool &Executor) {
    return Executor.is(TypeKind::EventLoop) && !isEventLoop(Executor);
  };
  if (Started.Executor != ExecutorKind::Pool)
    return Started.Executor == ExecutorKind::EventHandler &&
           llvm::none_of(Started.Pools, IsWorkerPool);
  auto IsKnown = [](const Pool &Executor) {
    return !Executor.Global.empty() || Executor.UserDefinedQueue ||
           (Executor.Model && !Executor.is(TypeKind::Executor));
  };
  if (llvm::any_of(Started.Pools, IsKnown))
    return llvm::all_of(Started.Pools, [&](const Pool &Executor) {
      return !IsKnown(Executor) || isEventLoop(Executor);
    });
  // Whichever executor a coroutine has, it is an event loop if the coroutine awaits IO on it.
  return Linked.getModel(Started.Start)->StartsCoroutine &&
         findReachable(Analyses, Started.getEntries(), {Role::Callback}, [&](ProgramPoint Call) {
           return Linked.hasRole(Call, Role::Callback) && Values.isAwaited(Call);
         });
}

bool EventLoops::isEventLoop(const Pool &Executor) {
  if ((Executor.Model && Executor.Model->OnEventLoop) ||
      (Executor.GlobalModel && Executor.GlobalModel->OnEventLoop))
    return true;
  if (!Executor.is(TypeKind::EventLoop) || !Executor.Object)
    return false;
  auto [Entry, IsNew] = Results.try_emplace(Executor.Object->getContextFreeKey());
  if (IsNew)
    Entry->second = !isRunOnlyByThreads(*Executor.Object) || hasSockets(*Executor.Object);
  return Entry->second;
}

bool EventLoops::hasSockets(const AccessPath &Loop) {
  if (!SocketExecutors) {
    SocketExecutors.emplace();
    for (const Node *Construction : Linked.getCalls(Role::Adapter))
      if (const TypeModel *Type = Linked.getTypeModel(Linked.getSymbol(Construction).ParentClass);
          Type && Type->OnEventLoop)
        for (const Pool &Executor :
             resolvePools(Model, Values.getRootContext(Linked.getArgument(
                                     Construction, Linked.getModel(Construction)->Executor))))
          if (Executor.Object)
            SocketExecutors->push_back(*Executor.Object);
  }
  return llvm::any_of(*SocketExecutors,
                      [&](const AccessPath &Other) { return Values.isSameField(Other, Loop); });
}

bool EventLoops::isRunOnlyByThreads(const AccessPath &Loop) const {
  auto Runs = Model.getCallsOn(Loop, Role::RunLoop);
  // An owner that is not seen to run its loop binds `run` to a thread, or calls it in another file.
  if (Runs.empty())
    return !Values.getConstructions(Loop).empty();
  return llvm::all_of(Runs, [&](const Node *Run) {
    FunctionSet Callers = Analyses.Calls.getFunctionsReaching(Run);
    return llvm::any_of(Model.getThreads(), [&](const Task &Thread) {
      return llvm::any_of(Thread.Bodies.Contexts, [&](const CallContext *Entry) {
        return Callers.contains(Analyses.Calls.getNode(Entry->Body)->Index);
      });
    });
  });
}

} // namespace poolguard
