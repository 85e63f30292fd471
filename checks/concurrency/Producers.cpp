#include "concurrency/Producers.h"
#include "analysis/values/TripCount.h"
#include "concurrency/Tasks.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

/// Whether a callable is passed only to code that calls it at once, and not in a loop.
bool isInvokedSynchronously(ConcurrencyModel &Model, const Node *Callable) {
  llvm::SmallSetVector<const Node *, 8> Uses;
  Uses.insert(Callable);
  for (size_t Index = 0; Index < Uses.size(); ++Index) {
    const Node *Use = Uses[Index], *User = Use->getParent();
    if (Index > 0 && getEnclosingLoop(Use))
      return false;
    if (Use->isFirstChild() && User->isOneOf(NodeKind::IndirectCall, NodeKind::If))
      continue;
    auto Parameters = Model.Linked.getReceivingParameters(Use);
    if (Parameters.empty() || llvm::is_contained(Parameters, nullptr))
      return false;
    for (const Node *Parameter : Parameters)
      for (const Node *Inner : Model.Values.getUses(Parameter)) {
        if (Inner->getFunctionBody() != Parameter->getFunctionBody())
          return false;
        Uses.insert(Inner);
      }
  }
  return true;
}

/// A coroutine for each connection holds a descriptor, so the process's limit on those bounds them.
bool acceptsConnection(const Program &Linked, const Node *Call) {
  return Linked.getModel(Call) && Linked.getModel(Call)->Accepts;
}

/// Whether a one-shot handler starts its own operation again, itself or through other handlers.
bool reregistersHandler(ConcurrencyModel &Model, const Node *Operation) {
  llvm::SmallSetVector<const Node *, 8> Operations;
  Operations.insert(Operation);
  for (size_t Index = 0; Index < Operations.size(); ++Index) {
    CallTargets Handlers =
        Model.Values.resolveTaskBodies(Model.Values.getRootContext(Operations[Index]));
    if (findReachable(Model, Handlers.getEntries(), {Role::Callback}, [&](ProgramPoint Call) {
          if (Model.Linked.hasRole(Call, Role::Callback))
            Operations.insert(Call);
          return Call == Operation;
        }))
      return true;
  }
  return false;
}

/// The modelled calls that receive the function object which \p Callable is wrapped in, if those
/// are all its uses.
llvm::SmallVector<const Node *, 1> findWrapperRegistrations(ConcurrencyModel &Model,
                                                            const Node *Callable) {
  const Node *Wrapper = Callable->getParent();
  if (!isConstructorCall(Wrapper) || !Wrapper->has(NodeFlag::Callable))
    return {};
  llvm::SmallVector<const Node *, 1> Registrations;
  bool IsNamed = Wrapper->getParent()->is(NodeKind::VarDecl);
  for (const Node *Use :
       IsNamed ? Model.Values.getUses(Wrapper->getParent()) : llvm::ArrayRef(Wrapper)) {
    if (!Model.Linked.hasRole(Use->getParent(), Role::Callback))
      return {};
    Registrations.push_back(Use->getParent());
  }
  return Registrations;
}

} // namespace

bool isRepeatedCallback(ConcurrencyModel &Model, const Node *Site) {
  if (const FunctionModel *Callee = Model.Linked.getModel(Site))
    return (Callee->CallRole == Role::Callback &&
            (!Callee->OneShot || reregistersHandler(Model, Site))) ||
           Callee->Synchronous;
  if (!Site->isOneOf(NodeKind::Lambda, NodeKind::Bind) || Site == Site->getParent()->getDeleter() ||
      isInvokedSynchronously(Model, Site))
    return false;
  if (auto Registrations = findWrapperRegistrations(Model, Site); !Registrations.empty())
    return llvm::any_of(Registrations,
                        [&](const Node *Call) { return isRepeatedCallback(Model, Call); });
  // Through a wrapper or not, a thread or a task runs its function once.
  for (const Node *Call = Site; !Call->is(NodeKind::Body); Call = Call->getParent())
    if (Model.isSubmissionSite(Call))
      return false;
  return true;
}

llvm::SmallVector<UnboundedProducer, 1> ProducerSearch::run(ProgramPoint Innermost) {
  // Each direct caller of the site's wrappers may be another instance, so the limit grows with
  // them.
  size_t RemainingCount = MaxCallerContexts + Values.getCallSites(Innermost.Context->Body).size();
  for (Worklist.push_back({Innermost}); !Worklist.empty() && RemainingCount; --RemainingCount) {
    UnboundedProducer Path = Worklist.front();
    Worklist.pop_front();
    followPath(Path);
  }
  if (!Worklist.empty())
    IsIncomplete = Analyses.Stats.recordUnknown(UnknownReason::CallerContexts, Innermost);
  return std::move(Producers);
}

void ProducerSearch::trackCoroutine(UnboundedProducer &Path) const {
  ProgramPoint Call = getOutermostSite(Path.Site);
  bool IsSubmit = Call == Path.Site && !Linked.hasRole(Call, Role::Push);
  Path.IsAwaited = !Path.RepetitionSource &&
                   (Path.IsAwaited || IsSubmit || passesContinuation(Call)) &&
                   Values.isAwaited(Call);
  bool IsSpawn = IsSubmit && Linked.getModel(Call)->StartsCoroutine;
  Path.IsOnePerCoroutine |= Path.IsAwaited || IsSpawn;
  auto IsServiceLoop = [&](ProgramPoint Loop) {
    return isUnboundedLoop(Analyses, Loop) &&
           anyEvaluatedNode(Loop, [](const Node *Step) { return Step->is(NodeKind::Await); });
  };
  if (IsSpawn)
    Path.IsInService = findDirectlyReachable(Analyses, findTaskAt(Model, Call)->getEntries(),
                                             EffectSet(CodeEffect::Suspension), IsServiceLoop);
  for (const Node *Loop = getEnclosingLoop(Call); Loop && Path.IsAwaited;
       Loop = getEnclosingLoop(Loop))
    Path.IsInService |= IsServiceLoop(Call.withNode(Loop));
}

void ProducerSearch::findRepeatingLoop(UnboundedProducer &Path) {
  ProgramPoint Call = getOutermostSite(Path.Site);
  auto AcceptsConnection = [&](const Node *Operation) {
    return acceptsConnection(Linked, Operation);
  };
  for (const Node *Loop = getEnclosingLoop(Call); Loop && !Path.RepetitionSource;
       Loop = getEnclosingLoop(Loop)) {
    if (Path.IsOnePerCoroutine && anyEvaluatedNode(Loop, AcceptsConnection))
      continue;
    if (isRepeatingLoop(Path.Site, Call.withNode(Loop))) {
      Path.RepetitionSource = Loop;
      Path.IsEndless = isUnboundedLoop(Analyses, Call.withNode(Loop));
    }
  }
}

ProducerSearch::GuardStatus ProducerSearch::checkGuards(UnboundedProducer &Path,
                                                        const Node *EndlessLoop) {
  // The inner calls were examined on the way here. Only a limit among them can have changed.
  llvm::SmallVector<ProgramPoint, 4> Calls = getCallChain(Path.Site);
  ProgramPoint Outermost = Calls.back();
  if (!Path.DisabledLimit)
    Calls = {Outermost};
  Path.DisabledLimit = Path.DisablingConstant = nullptr;
  std::optional<AccessPath> Target = getTarget(Path.Site);
  GuardStatus Status = GuardStatus::Unguarded;
  for (ProgramPoint Call : Calls) {
    // A guard outside an endless repetition runs once, however many items follow.
    if (Path.IsEndless && !EndlessLoop && Call == Outermost)
      continue;
    for (const AdmissionGuard &Guard : Model.getAdmissionGuards(Call, Target)) {
      if (EndlessLoop && Call == Outermost && !EndlessLoop->contains(Guard.Check))
        continue;
      Status =
          std::max(Status, Guard.Limit ? classifyLimit(Path, Guard.Limit) : GuardStatus::Guarded);
      if (Status == GuardStatus::Guarded)
        return Status;
    }
  }
  return Status;
}

void ProducerSearch::followPath(UnboundedProducer Path) {
  if (isHarmless(Path))
    return;
  bool WasRepeated = Path.RepetitionSource;
  trackCoroutine(Path);
  if (!Path.IsAwaited)
    findRepeatingLoop(Path);
  const Node *EndlessLoop = !WasRepeated && Path.IsEndless ? Path.RepetitionSource : nullptr;

  const Node *Body = getOutermostSite(Path.Site).Context->Body;
  const Symbol &Function = Linked.getSymbol(Body);
  bool IsCalledOnce = Function.has(SymbolFlag::Initializer) ||
                      Function.has(SymbolFlag::Destructor) || Linked.isMain(Body) ||
                      !accumulatesAcrossCalls(Path.Site);
  auto CallSites = IsCalledOnce ? llvm::ArrayRef<const Node *>() : Values.getCallSites(Body);
  // A handler that starts its own operation again is no caller further out.
  // A task that the path itself submits is different, since each run replaces the last.
  auto IsRecursive = [&](const Node *Site) {
    return isOnCallStack(Site->getFunctionBody(), Path.Site) &&
           llvm::none_of(getCallChain(Path.Site),
                         [&](const Node *Call) { return Call->contains(Site); });
  };
  if (!CallSites.empty() && !(Path.RepetitionSource && llvm::all_of(CallSites, IsRecursive))) {
    if (checkGuards(Path, EndlessLoop) != GuardStatus::Guarded)
      addCallers(Path, CallSites);
    return;
  }
  // A function that has no caller is an entry point, unless nothing outside can name it.
  bool IsOverride = !Function.Bases.empty();
  bool IsEntryPoint =
      !IsCalledOnce && !Function.has(SymbolFlag::Constructor) &&
      (!Function.has(SymbolFlag::Internal) || IsOverride || !Linked.getUses(Function.Id).empty());
  bool IsAwaitedByCaller =
      Path.IsAwaited && (Body->has(NodeFlag::StartsSuspended) || !Body->has(NodeFlag::Coroutine));
  if (!Path.RepetitionSource && IsEntryPoint && !IsAwaitedByCaller && !Path.IsInService &&
      bringsNewWork(Path.Site, IsOverride || !Linked.getUses(Function.Id).empty()))
    Path.RepetitionSource = Body;
  if (Path.RepetitionSource && checkGuards(Path, EndlessLoop) == GuardStatus::Unguarded)
    Producers.push_back(Path);
}

void ProducerSearch::addCallers(const UnboundedProducer &Path,
                                llvm::ArrayRef<const Node *> CallSites) {
  for (const Node *CallSite : CallSites) {
    const FunctionModel *Callee = Linked.getModel(CallSite);
    if (!Path.RepetitionSource && Callee &&
        (Callee->Once || (Path.IsOnePerCoroutine && Callee->Accepts)))
      continue;
    UnboundedProducer Outer = Path;
    Outer.Site = Values.instantiateAtCallSite(Path.Site, CallSite);
    if (!Outer.Site)
      continue;
    if (Outer.RepetitionSource) {
      // Callers further out only tell which instance it is, so each is followed once for each.
      std::optional<AccessPath> Target = getTarget(Outer.Site);
      uint64_t Instance =
          Target ? llvm::hash_combine(Target->getRootKey().first, llvm::ArrayRef(Target->Steps))
                 : llvm::hash_code(0);
      if (!RepeatedSites.insert({CallSite, Instance}).second)
        continue;
    } else if (Linked.hasRole(CallSite, Role::Call)
                   ? CallSite->getArgument(0)->is(NodeKind::Element) &&
                         isRepeatingAlgorithm(Outer.Site, CallSite)
                   : !Path.IsInService && isRepeatedCallback(Model, CallSite) &&
                         bringsNewWork(Path.Site, /*IsCallback=*/true)) {
      Outer.RepetitionSource = CallSite;
    }
    // Nearer callers come first, but a path that repeats, or soon may, is followed to its end.
    if (Outer.RepetitionSource || getEnclosingLoop(CallSite))
      Worklist.push_front(Outer);
    else
      Worklist.push_back(Outer);
  }
}

} // namespace poolguard
