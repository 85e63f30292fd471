#include "concurrency/Blocking.h"
#include "concurrency/Handlers.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class IoOnSharedPool : public Rule {
public:
  using Rule::Rule;

  void run() {
    // With a choice of pools, the caller that picks the shared one may not be the one with the IO.
    llvm::SmallVector<const Task *> Candidates;
    for (const Task &Submitted : Model.getTasks()) {
      const Pool *Executor = Submitted.getOnlyPool();
      if (!Executor || Executor->isSummaryObject(Linked) || isDeclaredForIo(*Executor))
        continue;
      Candidates.push_back(&Submitted);
      if (Executor->Global.empty())
        TasksByPool[Executor->Object->getContextFreeKey()].push_back(&Submitted);
    }
    for (const Task *Submitted : Candidates)
      checkTask(*Submitted, *Submitted->getOnlyPool());
  }

private:
  bool isDeclaredForIo(const Pool &Executor) const {
    auto IsListed = [&](const Declaration &Step) {
      const Symbol &Variable =
          Step.Local ? Linked.getSymbol(Step.Local) : Linked.getSymbol(Step.Variable);
      return llvm::is_contained(Settings.IoPools, Variable.Name) ||
             llvm::is_contained(Settings.IoPools, Linked.getSymbol(Variable.Class).Name);
    };
    return Executor.isForIo() ||
           (Executor.Object && llvm::any_of(getDeclarations(Linked, *Executor.Object), IsListed));
  }

  /// A task that only dispatches to a stored callback runs whatever the rest of the program
  /// registers.
  bool runsStoredCallback(const Task &Submitted) const {
    return !findBlockingCall(Model, Submitted) &&
           findReachable(Analyses, Submitted.getEntries(), {}, [&](ProgramPoint Call) {
             return Call->is(NodeKind::IndirectCall) && Call->getCallee()->is(NodeKind::Field) &&
                    Call->getRoot() == Submitted.SubmissionSite->getRoot();
           });
  }

  /// The class that holds a borrowed pointer to its pool, and submits through it; otherwise 0.
  SymbolId getBorrowingClass(const Task &Submitted) const {
    auto IsBorrowedMember = [&](const Node &Use) {
      if (!Use.is(NodeKind::Field) || !Use.getBase()->is(NodeKind::This) ||
          !isBorrowed(Values, Values.resolveAccessPath(Submitted.SubmissionSite.withNode(&Use))))
        return false;
      return llvm::any_of(
          Values.getPointsToSetFromAnyCaller({Submitted.SubmissionSite.withNode(&Use)}),
          [&](const AccessPath &Object) {
            const AccessPath &Own = *Submitted.getOnlyPool()->Object;
            return !isBorrowed(Values, Object) &&
                   Object.getRootKey().first == Own.getRootKey().first;
          });
    };
    return llvm::any_of(Submitted.SubmissionSite->children(), IsBorrowedMember)
               ? Linked.getEnclosingSymbol(Submitted.SubmissionSite).ParentClass
               : 0;
  }

  /// A task without IO that shares a global pool with \p Submitted, or that another class submits
  /// to the same injected pool.
  const Task *findCpuBoundTask(const Task &Submitted, const Pool &Executor) {
    bool IsGlobal = Executor.Object->Root->is(NodeKind::Global);
    SymbolId OwnClass = IsGlobal ? 0 : getBorrowingClass(Submitted);
    if (!IsGlobal && !OwnClass)
      return nullptr;
    for (const Task *Other : TasksByPool[Executor.Object->getContextFreeKey()]) {
      if (!IsGlobal && Linked.getEnclosingSymbol(Other->SubmissionSite).ParentClass == OwnClass)
        continue;
      auto [Entry, IsNew] = CpuBoundTasks.try_emplace(Other);
      if (IsNew)
        Entry->second = isCpuBound(Model, *Other) || runsStoredCallback(*Other);
      if (Entry->second)
        return Other;
    }
    return nullptr;
  }

  void checkTask(const Task &Submitted, const Pool &Executor) {
    if (Executor.Global.empty() && !Executor.Object->Root->is(NodeKind::Global) &&
        !getBorrowingClass(Submitted))
      return;
    // A wrapper's own IO is reported once, in the wrapper.
    if (Submitted.Wrapped && BlockingTasks.contains(Submitted.Wrapped)) {
      BlockingTasks.insert(&Submitted);
      return;
    }
    ProgramPoint Io = findBlockingCall(Model, Submitted);
    if (!Io)
      return;
    const Task *CpuBound =
        Executor.Global.empty() ? findCpuBoundTask(Submitted, Executor) : nullptr;
    if (Executor.Global.empty() && !CpuBound)
      return;
    BlockingTasks.insert(&Submitted);
    DiagnosticBuilder Diagnostic =
        emitDiagnostic(Submitted.SubmissionSite,
                       "the task blocks in " + quote(Io) + " on a thread of " + quote(Executor) +
                           ", which is shared; a slow dependency starves unrelated tasks",
                       Loops.runsOnEventLoop(Submitted) ? Io.Node : nullptr);
    if (Submitted.Wrapped)
      Diagnostic.addNote(Submitted.Start, "it is submitted here");
    Diagnostic.addTrace(getCallChainWithin(Submitted, Io), quote(Io) + " blocks here");
    if (CpuBound)
      Diagnostic.addNote(CpuBound->SubmissionSite, "this task does no IO, and is queued behind it");
    Diagnostic.addSuggestion("run it on a separate bounded pool");
  }

  EventLoops Loops{Model};
  std::map<AccessPath::ContextFreeKey, llvm::SmallVector<const Task *, 2>> TasksByPool;
  llvm::DenseMap<const Task *, bool> CpuBoundTasks;
  llvm::DenseSet<const Task *> BlockingTasks;
};

} // namespace

void checkIoOnSharedPool(RuleContext &Context) { IoOnSharedPool(Context).run(); }

} // namespace poolguard
