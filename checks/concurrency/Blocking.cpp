#include "concurrency/Blocking.h"
#include "analysis/values/RangeAnalysis.h"
#include "concurrency/Futures.h"
#include "concurrency/Tasks.h"

namespace poolguard {
namespace {

constexpr int64_t MaxBriefQueryCount = 16;

/// One query of a file's status is brief, but one for each element of a container is not.
bool queriesEachFile(ConcurrencyModel &Model, const Task &Root, ProgramPoint Call) {
  return Model.Linked.hasRole(Call, Role::FileStatus) &&
         llvm::any_of(getCallChainWithin(Root, Call), [&](ProgramPoint Site) {
           ProgramPoint Loop = Site.withNode(getEnclosingLoop(Site));
           TripCount Trips = Loop ? computeTripCount(Model, Loop) : TripCount();
           return Trips.Kind == BoundKind::Input &&
                  !RangeAnalysis(Model, {MaxBriefQueryCount, [](ProgramPoint) { return false; }})
                       .isSizeBounded(Trips.Bound, Loop);
         });
}

/// Whether a task waits on a member semaphore for a reply that only other code can signal. A
/// semaphore that the waiting function also releases is a lock or a limit.
bool waitsForReply(ConcurrencyModel &Model, const Task &Root, ProgramPoint Call) {
  const Program &Linked = Model.Linked;
  if (!Linked.hasRole(Call, Role::Acquire) || !Linked.getModel(Call)->Blocks)
    return false;
  AccessPath Semaphore = Model.Values.resolveSubject(Call);
  if (Semaphore.Steps.empty())
    return false;
  auto Releases = llvm::to_vector_of<const Node *>(Model.getCallsOn(Semaphore, Role::Release));
  FunctionSet Releasers = Model.Calls.getFunctionsReachingDirectly(Releases);
  auto IsReleaser = [&](const Node *Code) {
    return Releasers.contains(Model.Calls.getNode(Code->getFunctionBody())->Index);
  };
  return !Releases.empty() && llvm::none_of(getCallChainWithin(Root, Call), IsReleaser) &&
         findAwaitedTasks(Model, Call).empty();
}

bool isLoggingCall(const Program &Linked, const Node *Call) {
  return Call->is(NodeKind::Call) &&
         Linked.getModels().isLogging(
             llvm::StringRef(Linked.getSymbol(Call).Name).split("::").first);
}

} // namespace

bool blocksOnIoOrSleep(ConcurrencyModel &Model, ProgramPoint Call) {
  const Program &Linked = Model.Linked;
  const FunctionModel *Callee = Model.Values.selectModel(Call);
  if (!Callee)
    return false;
  if (Callee->CallRole == Role::Sleep)
    return Call->getArgument(1) || Model.Values.getConstant(Call.getArgument(0)) != 0;
  if (Callee->CallRole != Role::Io)
    return Callee->CallRole == Role::Open && Callee->Blocks;
  auto IsInMemoryHandle = [&](const Node &Argument) {
    return llvm::any_of(
        Model.Values.getPointsToSet(Call.withNode(&Argument)),
        [&](const AccessPath &Handle) { return Linked.hasRole(Handle.Root, Role::InMemory); });
  };
  return Linked.getCalls(Role::InMemory).empty() ||
         llvm::none_of(Call->arguments(), IsInMemoryHandle);
}

bool releasesPoolThread(ConcurrencyModel &Model, llvm::ArrayRef<ProgramPoint> Chain) {
  return !Model.Linked.getCalls(Role::StandAside).empty() &&
         llvm::any_of(Chain, [&](ProgramPoint Site) -> bool {
           return findReachable(Model, Site.Context->getEntry(), {Role::StandAside},
                                [&](ProgramPoint Call) {
                                  return Model.Linked.hasRole(Call, Role::StandAside) &&
                                         mayPrecede(Model, Call, Site);
                                });
         });
}

ProgramPoint findBlockingCall(ConcurrencyModel &Model, const Task &Root) {
  return findBlockingCall(
      Model, Root, {Role::Io, Role::Sleep, Role::Open, Role::FileStatus, Role::Acquire},
      [&](ProgramPoint Call) {
        return (blocksOnIoOrSleep(Model, Call) || queriesEachFile(Model, Root, Call) ||
                waitsForReply(Model, Root, Call)) &&
               !releasesPoolThread(Model, getCallChainWithin(Root, Call));
      });
}

ProgramPoint findBlockingCall(ConcurrencyModel &Model, const Task &Root, EffectSet Effects,
                              PointPredicate IsBlocking) {
  const Program &Linked = Model.Linked;
  // The task object itself may come from the caller, so that its overrides are not this site's.
  bool IsSuppliedObject =
      Root.IsWrapper && llvm::any_of(Root.Bodies.Contexts, [&](const CallContext *Entry) {
        return Entry->Receiver &&
               Model.Values.resolveAccessPath(*Entry->Receiver).is(NodeKind::Parameter) &&
               !Linked.getSymbol(Entry->Body).Bases.empty();
      });
  if (IsSuppliedObject)
    return {};
  CalleeFilter Blocks = CalleeFilter(Effects).onSameExecutor();
  return traverseCallees(Model, Root.getEntries(), Blocks, [&](ProgramPoint Call) {
    if (!isCall(Call))
      return TraversalAction::Enter;
    bool IsCandidate = getLocalEffects(Linked, Call).intersects(Effects);
    if ((!IsCandidate && !Blocks.acceptsCall(Model, Call)) || runsOnce(Linked, Call) ||
        (Call->findEnclosing(NodeKind::If) && Model.Flow.isOnNoReturnPath(Call)))
      return TraversalAction::Skip;
    if (IsCandidate && IsBlocking(Call))
      return TraversalAction::Stop;
    return enterIf(!isLoggingCall(Linked, Call) &&
                   !(Root.IsWrapper && runsSuppliedCode(Model, Root, Call)));
  });
}

bool isCpuBound(ConcurrencyModel &Model, const Task &Root) {
  const Program &Linked = Model.Linked;
  auto MayPerformIo = [&](ProgramPoint Operation) {
    const Symbol &Named = Linked.getSymbol(Operation);
    const Symbol &Used = Operation->is(NodeKind::Call) ? Named : Linked.getSymbol(Named.Class);
    return Linked.hasAnyRole(Operation, {Role::NameThread, Role::FileStatus}) ||
           (Used.has(SymbolFlag::Library) && Linked.getModels().suggests(Used.Name, Hint::Io)) ||
           (Linked.isExternalCall(Operation) &&
            Model.Stats.recordUnknown(UnknownReason::MissingDefinition, Root.Start));
  };
  // An empty task only marks a position in the queue.
  auto IsEmpty = [](const CallContext *Entry) { return Entry->Body->SubtreeSize == 2; };
  // A coroutine that is awaited goes on to run its caller's code when it ends.
  if (passesContinuation(Root.SubmissionSite) &&
      Root.SubmissionSite.Context->Body->has(NodeFlag::StartsSuspended))
    return false;
  return !Root.IsWrapper && Root.Bodies.Unresolved.empty() && !Root.Bodies.Contexts.empty() &&
         llvm::none_of(Model.Values.resolveCallbacks(Root.SubmissionSite).Contexts, IsEmpty) &&
         !findBlockingCall(Model, Root) &&
         !findReachable(Model, Root.getEntries(),
                        EffectSet{Role::NameThread, Role::FileStatus, Role::Throws} |
                            CodeEffect::ExternalCall | CodeEffect::UnmodelledCall,
                        MayPerformIo);
}

} // namespace poolguard
