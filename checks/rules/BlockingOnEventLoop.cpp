#include "concurrency/Blocking.h"
#include "concurrency/Executors.h"
#include "concurrency/Futures.h"
#include "concurrency/Handlers.h"
#include "concurrency/Handles.h"
#include "concurrency/Tasks.h"
#include "concurrency/Waits.h"
#include "rules/Rule.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

class BlockingOnEventLoop : public Rule {
public:
  using Rule::Rule;

  void run() {
    EventLoops Loops(Model);
    llvm::DenseSet<Task::CodeKey> Visited;
    EffectSet Effects =
        getWaitEffects() | EffectSet{Role::Io, Role::Open, Role::Push, Role::Submit};
    for (const Task &Handler : Model.getTasksAndHandlers())
      if (Loops.runsOnEventLoop(Handler) && Visited.insert(Handler.getCodeKey()).second)
        findBlockingCall(Model, Handler, Effects, [&](ProgramPoint Call) {
          checkCall(Handler, Call);
          return false;
        });
    // A path through calls with several possible targets may be infeasible. The most direct one is
    // reported, if no certain path leads to the same call.
    for (auto &[Call, Best] : MostDirectPaths)
      if (Best.AmbiguousCallCount > 0)
        addPath(std::move(Best));
    for (const auto &[Site, Paths] : PathsBySite) {
      llvm::SmallDenseSet<const Node *> Causes;
      for (const Path &Shown : Paths)
        if (Causes.insert(Shown.Chain.front()).second)
          report(Site, Shown, Paths);
    }
  }

private:
  /// The calls from a handler down to a blocking call, innermost first.
  struct Path {
    const Task *Handler = nullptr;
    llvm::SmallVector<ProgramPoint, 4> Chain;
    size_t AmbiguousCallCount = 0;

    auto getRank() const { return std::pair(AmbiguousCallCount, Chain.size()); }
  };
  /// The limit that the models give to the calls which make a handle ready or non-blocking.
  static constexpr llvm::StringRef Readiness = "readiness";
  static constexpr size_t MaxAmbiguousCallCount = 2;

  /// Whether a call acts on an object that the handler has created.
  bool actsOnOwnLocal(const Task &Handler, ProgramPoint Call) const {
    AccessPath Subject = Values.resolveSubject(Call);
    return Subject.isRootedAtLocal() && isInHandler(Handler, Subject.Root) &&
           isOwnedThroughout(Values, Subject);
  }

  static bool isInHandler(const Task &Handler, ProgramPoint Point) {
    return llvm::any_of(Handler.Bodies.Contexts,
                        [&](const CallContext *Entry) -> bool { return getSiteIn(Entry, Point); });
  }

  /// The descriptors of an event loop's own connections are ready or non-blocking.
  bool usesBlockingHandle(const Task &Handler, ProgramPoint Io) const {
    const FunctionModel &Callee = *Linked.getModel(Io);
    if (Callee.NoTimedForm)
      return lacksLimit(Model, Io,
                        Callee.Limits.empty() ? Readiness : llvm::StringRef(Callee.Limits.front()));
    if (!Callee.IsPollable || !lacksLimit(Model, Io, Readiness))
      return !Callee.IsPollable;
    const FunctionModel *Registration = getRegistrationModel(Linked, Handler);
    return !Registration || !Registration->IsPollable ||
           isInHandler(Handler, findOpenCall(Model, Io));
  }

  bool blocksLoop(const Task &Handler, ProgramPoint Call) const {
    const FunctionModel *Callee = Linked.getModel(Call);
    if (!Callee)
      return false;
    if (Linked.isTimed(Call) &&
        Values.getConstant(Call.withNode(Linked.getArgument(Call, Callee->Timeout))) == 0)
      return false;
    switch (Callee->CallRole) {
    case Role::Io:
    case Role::Open:
    case Role::Sleep:
      return !Callee->IsDiskIo && blocksOnIoOrSleep(Model, Call) &&
             usesBlockingHandle(Handler, Call);
    case Role::Wait:
      return !isReadyOrTimed(Model, Call);
    case Role::Poll:
      return Linked.isTimed(Call);
    case Role::Idle:
    case Role::Await:
      return true;
    case Role::Acquire:
    case Role::Pop:
      return Callee->Blocks;
    case Role::Push:
      return Callee->Blocks && mayHaveCapacity(Model, Values.resolveSubject(Call));
    case Role::Join:
      // A long-lived thread is joined when its component shuts down, after it has been told to end.
      return actsOnOwnLocal(Handler, Call);
    case Role::Submit:
      // The caller of a process-wide pool's parallel algorithm computes too.
      return Callee->Synchronous && !Callee->MayRunInline && Callee->Global.empty() &&
             getExecutorArgument(Linked, Call);
    default:
      return false;
    }
  }

  /// Whether \p Site is in a destructor, or on a path that stops an event loop or a pool.
  bool isPartOfShutdown(ProgramPoint Site) const {
    auto Stops = [&](const Node *Call) { return Linked.hasRole(Call, Role::Stop); };
    return Linked.getSymbol(Site->getFunctionBody()).has(SymbolFlag::Destructor) ||
           anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Call) {
             return Stops(Call) && (Flow.dominates(Call, Site) || Flow.alwaysReaches(Site, Stops));
           });
  }

  /// Whether a constant argument or member keeps control from \p Site, as a capacity of 0 does.
  bool isDisabled(ProgramPoint Site) const {
    return llvm::any_of(Flow.getDominatingConditions(Site), [&](BranchCondition Guard) {
      return Values.evaluateCondition(Site.withNode(Guard.Condition), /*ReadsMembers=*/true) ==
             !Guard.Holds;
    });
  }

  /// The index in \p Chain of the call in the handler's code, which includes the methods of its own
  /// class and the coroutines that it awaits.
  size_t getReportIndex(llvm::ArrayRef<ProgramPoint> Chain) const {
    size_t Index = Chain.size() - 1;
    for (size_t Inner = Index; Inner-- > 0;) {
      const Node *Callee = Chain[Inner]->getFunctionBody();
      SymbolId Class = Linked.getEnclosingSymbol(Callee).ParentClass;
      bool IsOwnMethod = Index == Inner + 1 && Class &&
                         Class == Linked.getEnclosingSymbol(Chain[Index]).ParentClass;
      if (Linked.getFunction(Chain[Index]).File->System ||
          ((IsOwnMethod || Callee->has(NodeFlag::Coroutine)) &&
           !Linked.getFunction(Callee).File->System))
        Index = Inner;
    }
    return Index;
  }

  void checkCall(const Task &Handler, ProgramPoint Call) {
    if (!blocksLoop(Handler, Call))
      return;
    auto Chain = getCallChainWithin(Handler, Call);
    if (llvm::any_of(Chain,
                     [&](ProgramPoint Site) { return isPartOfShutdown(Site) || isDisabled(Site); }))
      return;
    size_t AmbiguousCallCount = llvm::count_if(llvm::drop_begin(Chain), [&](ProgramPoint Site) {
      return (Site->has(NodeFlag::Virtual) || Site->is(NodeKind::IndirectCall)) &&
             Values.resolveCallTargets(Site).Contexts.size() > 1;
    });
    if (AmbiguousCallCount > MaxAmbiguousCallCount)
      return;
    Path Candidate{&Handler, std::move(Chain), AmbiguousCallCount};
    if (Path &Best = MostDirectPaths[Call]; !Best.Handler || Candidate.getRank() < Best.getRank())
      Best = Candidate;
    if (AmbiguousCallCount == 0)
      addPath(std::move(Candidate));
  }

  void addPath(Path Added) {
    llvm::SmallVector<Path, 1> &Known = PathsBySite[Added.Chain[getReportIndex(Added.Chain)]];
    if (llvm::none_of(Known, [&](const Path &Other) {
          return Other.Chain.back().Node == Added.Chain.back().Node &&
                 Other.Chain.front().Node == Added.Chain.front().Node;
        }))
      Known.push_back(std::move(Added));
  }

  /// Each blocking call is a cause of its own, which another check's finding may supersede.
  void report(const Node *Site, const Path &Shown, llvm::ArrayRef<Path> All) {
    constexpr size_t MaxOtherHandlerCount = 8;
    const Node *Call = Shown.Chain.front(), *Registration = Shown.Handler->SubmissionSite;
    std::string Subject =
        Site == Call ? quote(Call) + " blocks" : "this call blocks in " + quote(Call);
    DiagnosticBuilder Diagnostic = emitDiagnostic(
        Site, Subject + " on an event loop, which handles no other event meanwhile", Call);
    Diagnostic
        .addNote(Registration, Registration->is(NodeKind::Body)
                                   ? "this function runs on the event loop"
                                   : "the code is passed to the event loop here")
        .addTrace(Shown.Chain, quote(Call) + " blocks here");
    llvm::SmallSetVector<const Node *, 8> OtherCalls;
    for (const Path &Other : All)
      if (Other.Chain.back().Node != Shown.Chain.back().Node && Other.Chain.back() != Site)
        OtherCalls.insert(Other.Chain.back());
    for (const Node *Other : OtherCalls.getArrayRef().take_front(MaxOtherHandlerCount))
      Diagnostic.addNote(Other, "this call on the event loop also leads there");
    Diagnostic.addSuggestion(
        "await the operation's asynchronous form, or run the call on a bounded pool");
  }

  llvm::MapVector<const Node *, llvm::SmallVector<Path, 1>> PathsBySite;
  /// By blocking call.
  llvm::MapVector<const Node *, Path> MostDirectPaths;
};

} // namespace

void checkBlockingOnEventLoop(RuleContext &Context) { BlockingOnEventLoop(Context).run(); }

} // namespace poolguard
