#include "analysis/values/RangeAnalysis.h"
#include "concurrency/Futures.h"
#include "concurrency/Producers.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

/// Looks for evidence that the input decides how long a loop or a container is. A loop up to a
/// number is not such evidence, since that is how a pool starts its threads.
class InputDependence : ConcurrencyClient {
public:
  explicit InputDependence(ConcurrencyModel &Model) : ConcurrencyClient(Model) {}

  bool repeatsWithInput(ProgramPoint Loop, const Node *Site) {
    TripCount Trips = computeTripCount(Analyses, Loop);
    auto IsNotSize = [&](ProgramPoint Number) { return !Linked.hasRole(Number, Role::Size); };
    return (Trips.Kind == BoundKind::None ||
            (Trips.Kind == BoundKind::Input && growsWithInput(Trips.Bound))) &&
           !hasBoundedExecutionCount(Analyses, Loop, Trips, Site, {INT64_MAX, IsNotSize});
  }

  bool growsWithInput(ProgramPoint Container) {
    return llvm::any_of(
        Values.getPointsToSetFromAnyCaller({Container}), [&](const AccessPath &Items) {
          if (Values.hasFixedLength(Items) || !Visited.insert(Items.getLastField()).second)
            return false;
          if (Items.Root->is(NodeKind::Parameter))
            return !Linked.getEnclosingSymbol(Items.Root).has(SymbolFlag::Constructor);
          // The result of an external or a library function is as long as the data is.
          return (Items.is(NodeKind::Call) && !isConstructorCall(Items.Root)) ||
                 llvm::any_of(Values.getElementStores(Items.getLastField()),
                              [&](const Node *Store) {
                                return fillsWithoutLimit(Values.getRootContext(Store), Items);
                              });
        });
  }

private:
  /// Whether a counted loop copies the elements of an array that an external function returns.
  bool copiesExternalArray(ProgramPoint Loop, ProgramPoint Push) const {
    const Node *Item = Linked.getValue(Push);
    return Item && computeTripCount(Analyses, Loop).Kind == BoundKind::Configuration &&
           findInBackwardSlice(
               Analyses, Push.withNode(Item), SliceScope::Local, [&](ProgramPoint Read) {
                 return Read->is(NodeKind::Element) &&
                        referencesSameVariable(Loop->getCondition(), Read->getIndex()) &&
                        Linked.isExternalCall(Values.resolveAccessPath(Read).Root);
               });
  }

  bool fillsWithoutLimit(ProgramPoint Push, const AccessPath &Items) {
    return Linked.hasRole(Push, Role::Push) && isRepeatedPush(Push, Items) &&
           Model.getAdmissionGuards(Push, Items).empty();
  }

  bool isRepeatedPush(ProgramPoint Push, const AccessPath &Items) {
    // To add to an element adds to the whole only if the element is created on demand, as a map's
    // is.
    if (const Node *Subject = Linked.getSubject(Push);
        Subject->is(NodeKind::Element) && Subject->getIndex() &&
        !Subject->getIndex()->has(NodeFlag::String) &&
        Values.resolveSubject(Push).Steps.size() > Items.Steps.size())
      return false;
    if (ProgramPoint Loop = Push.withNode(getEnclosingLoop(Push)))
      return repeatsWithInput(Loop, Push) || copiesExternalArray(Loop, Push);
    // A public function that registers its argument.
    const Symbol &Function = Linked.getEnclosingSymbol(Push);
    return !Items.isRootedAtLocal() && !Function.has(SymbolFlag::Constructor) &&
           !Function.has(SymbolFlag::Internal) && getParameter(Push->getRoot(), 0) &&
           Values.getCallSites(Push->getRoot()).empty();
  }

  llvm::SmallDenseSet<uint64_t> Visited;
};

class SpawnSearch : public ProducerSearch {
public:
  SpawnSearch(ConcurrencyModel &Model, const Task &Thread)
      : ProducerSearch(Model), IsDetached(isDetached(Model, Thread)) {}

private:
  /// How long a thread, or a future that joins one, outlives the statement that starts it.
  enum class Extent : uint8_t { Iteration, Function, Caller, Indefinite };
  struct Lifetime {
    Extent Length = Extent::Iteration;
    /// The container that keeps the handle.
    std::optional<AccessPath> Container;
  };

  Lifetime getHandleLifetime(ProgramPoint Handle) const {
    const Node *User = Handle->getParent();
    if (User->is(NodeKind::VarDecl)) {
      Lifetime Longest;
      for (const Node *Use : Values.getUses(User))
        if (!Use->getParent()->is(NodeKind::VarDecl))
          Longest = std::ranges::max(Longest, getHandleLifetime(Handle.withNode(Use)), {},
                                     &Lifetime::Length);
      return Longest;
    }
    if (User->is(NodeKind::Return))
      return {Extent::Caller};
    // A slot whose index is computed is reused, which ends the thread that it held.
    const Node *Slot = User->is(NodeKind::Assign) ? User->getLHS() : User;
    if (Slot->is(NodeKind::Element) && Slot->getIndex() && Slot->getIndex()->is(NodeKind::Operator))
      return {};
    bool IsStored = Linked.hasRole(User, Role::Push) ||
                    (User->is(NodeKind::Assign) && Slot->is(NodeKind::Element));
    if (!IsStored || Handle->isFirstChild())
      return {};
    return {Extent::Indefinite, Values.resolveAccessPath(Handle.withNode(User->getFirstOperand()))};
  }

  /// Whether the function around \p Site goes on to join a thread, if only in a destructor.
  bool joinsBeforeReturning(ProgramPoint Site) const {
    return findReachable(Analyses, Site.Context->getEntry(), {Role::Join}, [&](ProgramPoint Join) {
      const Node *Step =
          Linked.hasRole(Join, Role::Join) ? getSiteIn(Site.Context, Join).Node : nullptr;
      return Step && (Step->is(NodeKind::VarDecl) || Flow.precedesInIteration(Site, Step));
    });
  }

  /// As the outermost function of \p Start sees it.
  Lifetime getLifetime(ProgramPoint Start) const {
    Lifetime Current{IsDetached ? Extent::Indefinite : Extent::Caller};
    for (ProgramPoint Site : getCallChain(Start)) {
      if (Current.Length == Extent::Caller)
        Current = getHandleLifetime(Site);
      else if (Current.Length == Extent::Indefinite && !IsDetached && joinsBeforeReturning(Site))
        Current.Length = Extent::Function;
      if (Current.Container && Current.Container->isRootedAtLocal() &&
          Current.Container->Root.Context == Site.Context)
        Current.Length = Extent::Function;
    }
    return Current;
  }

  /// A start that the clock decides on happens once an interval.
  bool isRateLimited(ProgramPoint Site) const {
    return findInControllingConditions(
        Analyses, Site, [&](ProgramPoint Input) { return Linked.hasRole(Input, Role::Clock); });
  }

  bool isHarmless(const UnboundedProducer &Path) override {
    return !Path.RepetitionSource && (getLifetime(Path.Site).Length == Extent::Iteration ||
                                      isRateLimited(getOutermostSite(Path.Site)));
  }

  bool isRepeatingLoop(ProgramPoint Site, ProgramPoint Loop) override {
    ProgramPoint Call = getOutermostSite(Site);
    std::optional<AccessPath> Container = getLifetime(Site).Container;
    // To destroy a stored thread or future joins it.
    auto DestroysHandles = [&](const Node *Removal) {
      return Container && Container->isRootedAtLocal() &&
             Linked.hasAnyRole(Removal, {Role::Clear, Role::Pop}) &&
             Container->hasPrefix(Values.resolveSubject(Call.withNode(Removal)));
    };
    return Loop == getEnclosingLoop(Call) && InputDependence(Model).repeatsWithInput(Loop, Call) &&
           !anyEvaluatedNode(Loop, DestroysHandles);
  }

  bool isRepeatingAlgorithm(ProgramPoint, const Node *Algorithm) override {
    return InputDependence(Model).growsWithInput(
        Values.getRootContext(Algorithm->getArgument(0)->getBase()));
  }

  /// A loop with a bound starts a pool's workers. A thread or a task starts its own threads once.
  bool accumulatesAcrossCalls(ProgramPoint Site) override {
    ProgramPoint Call = getOutermostSite(Site);
    bool IsDirectCall = Call == Site || (isCall(Call) && !Linked.getModel(Call));
    return IsDirectCall && !getEnclosingLoop(Call) && getLifetime(Site).Length > Extent::Function;
  }

  static bool endsProcess(const Node *Body) {
    return anyEvaluatedNode(Body, [&](const Node *Call) {
      return Call->has(NodeFlag::NoReturn) && Call->getParent()->getParent() == Body;
    });
  }

  /// A thread that runs an infinite loop is a service, and one that ends the process a watchdog.
  bool isServiceThread(ProgramPoint Start, bool IsCallback) const {
    std::optional<Task> Thread = findTaskAt(Model, Start);
    auto Entries = Thread->getEntries();
    // A request's thread may pass through loops too, but only under conditions on its data.
    auto IsMainLoop = [&](ProgramPoint Loop) {
      return !IsCallback || llvm::all_of(getCallChainWithin(*Thread, Loop), [&](ProgramPoint Site) {
        return llvm::all_of(Flow.getControllingConditions(Site),
                            [&](const Node *Condition) { return Site->contains(Condition); });
      });
    };
    return llvm::any_of(Entries, endsProcess) || endsProcess(Start->getFunctionBody()) ||
           findReachable(Analyses, Entries, EffectSet{Role::RunLoop} | CodeEffect::UncountedLoop,
                         [&](ProgramPoint Point) {
                           return (Linked.hasRole(Point, Role::RunLoop) ||
                                   isUnboundedLoop(Analyses, Point)) &&
                                  IsMainLoop(Point);
                         });
  }

  bool bringsNewWork(ProgramPoint Site, bool IsCallback) override {
    if (getLifetime(Site).Length != Extent::Indefinite)
      return false;
    const Node *Body = getOutermostSite(Site).Context->Body;
    if (llvm::any_of(Values.getCallSites(Body),
                     [&](const Node *Call) { return Linked.hasRole(Call, Role::Callback); }))
      return true;
    // Outside a callback, an object that is passed by reference is more likely a service to run.
    auto IsData = [&](const Node &Use) {
      const Symbol &Parameter = Linked.getSymbol(&Use);
      bool IsShared = Parameter.has(SymbolFlag::Pointer) ||
                      (Parameter.has(SymbolFlag::Reference) && !Parameter.has(SymbolFlag::Const));
      return isParameterUse(&Use) && Use.getDeclaration()->getParent() == Body &&
             !Parameter.has(SymbolFlag::Callable) && (IsCallback || !IsShared);
    };
    auto PassesParameter = [](ProgramPoint Call) {
      return llvm::any_of(Call->subtree(), [](const Node &Use) { return isParameterUse(&Use); });
    };
    return llvm::any_of(getOutermostSite(Site)->subtree(), IsData) &&
           llvm::all_of(getCallChain(Site), PassesParameter) && !isServiceThread(Site, IsCallback);
  }

  bool IsDetached;
};

class UnboundedThreads : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Thread : Model.getThreads())
      if (!Thread.Wrapped && !Values.mayBeDeferred(Thread.Start))
        if (auto Paths = SpawnSearch(Model, Thread).run(Thread.Start); !Paths.empty())
          report(Paths.front());
  }

private:
  void report(const UnboundedProducer &Path) {
    emitDiagnostic(Path.Site,
                   "a thread is started for each item or request, with no limit; a burst "
                   "exhausts the process's threads")
        .addNote(Path.RepetitionSource, Path.RepetitionSource->is(NodeKind::Loop)
                                            ? "the iteration count depends on the input size"
                                            : "this can be called any number of times")
        .addCallChain(getCallChain(Path.Site))
        .addSuggestion(
            "submit the work to a bounded pool, or start a fixed number of threads that share it");
  }
};

} // namespace

void checkUnboundedThreads(RuleContext &Context) { UnboundedThreads(Context).run(); }

} // namespace poolguard
