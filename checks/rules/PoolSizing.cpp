#include "analysis/summaries/PathAnalysis.h"
#include "analysis/values/TripCount.h"
#include "concurrency/Admission.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

/// Evaluates the code on the way to one point as it runs on a machine with a given core count.
class CoreCountEvaluation : public PathAnalysis {
public:
  CoreCountEvaluation(AnalysisContext &Analyses, ProgramPoint Target, int64_t CoreCount)
      : PathAnalysis(Analyses), Target(Target), CoreCount(CoreCount) {
    run(getOutermostSite(Target).Context, 0);
  }

  /// Whether the target, an argument, is evaluated and is always 0.
  bool isArgumentZero() const { return IsObserved && IsAlwaysZero && !isIncomplete(); }
  /// Whether the target's loop is reached, and never reaches the target.
  bool skipsTarget(ProgramPoint Loop) const {
    return getStatesAt(Loop) && !getStatesAt(Target) && !isIncomplete();
  }

private:
  std::optional<int64_t> getAssumedResult(ProgramPoint Call) override {
    return Linked.hasRole(Call, Role::CoreCount) ? std::optional(CoreCount) : std::nullopt;
  }
  void observeArgument(ProgramPoint Argument, std::optional<int64_t> Value) override {
    IsObserved |= Argument == Target;
    IsAlwaysZero &= Argument != Target || Value == 0;
  }
  bool shouldEnter(ProgramPoint Call) override {
    return llvm::is_contained(llvm::drop_begin(getCallChain(Target)), Call) ||
           (Linked.getSymbol(Call).has(SymbolFlag::Number) && !Linked.getModel(Call) &&
            !Linked.isPolymorphicCall(Call));
  }

  ProgramPoint Target;
  int64_t CoreCount;
  bool IsObserved = false, IsAlwaysZero = true;
};

class PoolSizing : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Node *Construction : Linked.getPoolConstructions())
      checkLibraryPool(Values.getRootContext(Construction));
    for (const Node *Setter : Linked.getCalls(Role::SetCapacity))
      if (exceedsMaxCapacity(Values.getConstant(Values.getRootContext(Linked.getValue(Setter)))))
        reportCapacity(Setter).addSuggestion(CapacitySuggestion);
    for (const Queue &Consumed : Model.getQueues()) {
      checkWorkerCount(Consumed);
      checkQueueCapacity(Consumed);
    }
  }

private:
  static constexpr llvm::StringLiteral CapacitySuggestion =
      "compute the capacity from the throughput and the latency that callers tolerate";
  /// The machines that arithmetic on the core count is evaluated for.
  static constexpr int64_t SmallCoreCounts[] = {1, 2};

  bool exceedsMaxCapacity(std::optional<int64_t> Capacity) const {
    return Capacity && (*Capacity < 0 || *Capacity >= Settings.LargestCapacity);
  }

  DiagnosticBuilder reportCapacity(const Node *Site) {
    return emitDiagnostic(
        Site, "the capacity is too large to be a bound; memory is exhausted, and callers "
              "time out, long before it is reached");
  }

  DiagnosticBuilder reportNoThreads(const Node *Site, int64_t CoreCount = 0) {
    std::string Machine = CoreCount == 0   ? ""
                          : CoreCount == 1 ? " on a machine with 1 core"
                                           : " on a machine with 2 cores";
    return emitDiagnostic(Site, "the pool has no threads" + Machine + ", so its tasks never run");
  }

  /// A constructor's constant argument, unless a condition before it may have excluded that value.
  std::optional<int64_t> getSetting(ProgramPoint Construction, const Argument &Selector) const {
    const Node *Setting = Linked.getArgument(Construction, Selector);
    auto TestsSetting = [&](BranchCondition Guard) {
      return anyEvaluatedNode(Guard.Condition, [&](const Node *Operand) {
        return isStructurallyEqual(Operand, Setting);
      });
    };
    if (!Setting || (!Setting->is(NodeKind::Integer) &&
                     llvm::any_of(Flow.getDominatingConditions(Construction), TestsSetting)))
      return std::nullopt;
    return Values.getConstant(Construction.withNode(Setting));
  }

  /// Some pools can be given their threads later.
  bool mayAddThreads(ProgramPoint Construction) const {
    AccessPath Object = Values.resolveAccessPath(Construction);
    return !Model.getCallsOn(Object, Role::SetThreads).empty() ||
           !Model.getCallsOn(Object, Role::RunLoop).empty() ||
           (!Object.Steps.empty() &&
            !Linked.hasAllMethodDefinitions(Values.getSymbol(Object).ParentClass));
  }

  void checkComputedThreadCount(ProgramPoint Count) {
    traverseCallers(Analyses, Count, [&](ProgramPoint Argument) {
      if (!dependsOnCall(Analyses, Argument, Role::CoreCount))
        return enterIf(
            findInBackwardSlice(Analyses, Argument, SliceScope::Local, [](ProgramPoint Input) {
              return isParameterUse(Input) && !Input.Context->CallSite;
            }));
      for (int64_t CoreCount : SmallCoreCounts) {
        if (CoreCountEvaluation(Analyses, Argument, CoreCount).isArgumentZero()) {
          reportNoThreads(getOutermostSite(Argument.withNode(Argument->getParent())), CoreCount)
              .addSuggestion("use at least one thread");
          break;
        }
      }
      return TraversalAction::Skip;
    });
  }

  void checkLibraryPool(ProgramPoint Construction) {
    const TypeModel *Type = Values.getTypeModel({Construction});
    if (!Type || !Linked.getSymbol(Construction).has(SymbolFlag::Modelled))
      return;
    std::optional<int64_t> Threads = getSetting(Construction, Type->Threads),
                           MaxThreads = getSetting(Construction, Type->MaxThreads);
    const Node *ThreadCount = Linked.getArgument(Construction, Type->Threads);
    if (Type->NeedsThreads && ThreadCount && Threads.value_or(0) == 0 &&
        !mayAddThreads(Construction)) {
      if (Threads)
        return reportNoThreads(Construction).addSuggestion("use at least one thread");
      checkComputedThreadCount(Construction.withNode(ThreadCount));
    }
    if (Threads && MaxThreads > 0 && MaxThreads < Threads)
      return emitDiagnostic(Construction, "the pool's maximum of " + llvm::Twine(*MaxThreads) +
                                              " threads is below its minimum of " +
                                              llvm::Twine(*Threads))
          .addSuggestion("raise the maximum, or lower the minimum");
    if (!exceedsMaxCapacity(getSetting(Construction, Type->Capacity)))
      return;
    auto IsSelected = [&](const ArgumentTest &Test) {
      return Linked.satisfies(Construction, Test);
    };
    if (Threads && MaxThreads > Threads && llvm::any_of(Type->GrowsLast, IsSelected))
      emitDiagnostic(Construction,
                     "the pool adds threads only when its queue is full, and the queue is too "
                     "large to fill; the maximum thread count is never reached")
          .addSuggestion(CapacitySuggestion);
    else
      reportCapacity(Construction).addSuggestion(CapacitySuggestion);
  }

  /// With no threads, some pools run their tasks on the submitter, and some are started later.
  bool needsWorkersFromConstructor(const Queue &Tasks) const {
    auto RunsInline = [](const Node *Push) {
      return anyEvaluatedNode(Push->getFunctionBody(),
                              [](const Node *Call) { return Call->is(NodeKind::IndirectCall); });
    };
    auto HasSameContainer = [&](const Queue &Other) {
      return Other.Container.getLastField() == Tasks.Container.getLastField();
    };
    return Tasks.holdsTasks() && llvm::none_of(Tasks.Enqueues, RunsInline) &&
           llvm::count_if(Model.getQueues(), HasSameContainer) == 1 &&
           isOnlyCalledFrom(
               Analyses, Tasks.Worker->SubmissionSite->getFunctionBody(),
               [](const Symbol &Function) { return Function.has(SymbolFlag::Constructor); });
  }

  /// Follows a worker's start out to the constructions that make its loop run 0 iterations.
  void checkWorkerCount(const Queue &Tasks) {
    if (!Tasks.Worker || !findEnclosingLoop(Tasks.Worker->Start) ||
        !needsWorkersFromConstructor(Tasks))
      return;
    traverseCallers(Analyses, Tasks.Worker->Start, [&](ProgramPoint Start) {
      ProgramPoint Loop = findEnclosingLoop(Start), Site = getOutermostSite(Start);
      TripCount Trips = computeTripCount(Analyses, Loop);
      auto IsConstant = [&](const Node *Argument) {
        return Values.resolveAccessPath(Site.withNode(Argument)).is(NodeKind::Integer);
      };
      auto Report = [&](int64_t CoreCount) {
        reportNoThreads(Site, CoreCount)
            .addNote(Loop, "this loop runs 0 iterations and starts no thread")
            .addSuggestion("use at least one thread");
        return TraversalAction::Skip;
      };
      if (Site != Start && isConstructorCall(Site) && Trips.isZero() &&
          llvm::any_of(getWrittenArguments(Site), IsConstant))
        return Report(0);
      if (Trips.Kind != BoundKind::CoreCount)
        return enterIf(Trips.Kind != BoundKind::Constant || Trips.isZero() || Site == Start ||
                       !isConstructorCall(Site));
      for (int64_t CoreCount : SmallCoreCounts)
        if (CoreCountEvaluation(Analyses, Start, CoreCount).skipsTarget(Loop))
          return Report(CoreCount);
      return TraversalAction::Skip;
    });
  }

  /// As against a limit in bytes, which is rightly a large number.
  bool limitsItemCount(ProgramPoint Limit) const {
    return Linked.hasRole(getOtherOperand(Limit), Role::Size);
  }

  void checkQueueCapacity(const Queue &Consumed) {
    if (const TypeModel *Type = Values.getTypeModel(Consumed.Container))
      for (ProgramPoint Capacity :
           getConstructorArguments(Model, Consumed.Container, Type->Capacity))
        if (exceedsMaxCapacity(Values.getConstant(Capacity)))
          reportCapacity(Capacity->getParent()).addSuggestion(CapacitySuggestion);
    for (const Node *Push : Consumed.Enqueues) {
      for (const AdmissionGuard &Guard :
           Model.getAdmissionGuards(Values.getRootContext(Push), Consumed.Container)) {
        if (!Guard.Limit || !limitsItemCount(Guard.Limit))
          continue;
        // The type's maximum means "no limit", which unbounded-queue reports.
        for (const AccessPath &Limit : Values.getPointsToSetFromAnyCaller({Guard.Limit}))
          if (Limit.is(NodeKind::Integer) && !meansNoLimit(Limit.Root->getInteger()) &&
              exceedsMaxCapacity(Limit.Root->getInteger()))
            reportCapacity(Limit.Root)
                .addNote(Guard.Limit, "it limits the queue here")
                .addSuggestion(CapacitySuggestion);
      }
    }
  }
};

} // namespace

void checkPoolSizing(RuleContext &Context) { PoolSizing(Context).run(); }

} // namespace poolguard
