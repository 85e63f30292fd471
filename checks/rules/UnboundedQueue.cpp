#include "concurrency/QueueInstances.h"
#include "concurrency/QueueProducers.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class UnboundedQueue : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Queue &Candidate : Model.getQueues())
      if (!Candidate.IsTimerQueue && !mayHaveCapacity(Model, Candidate.Container))
        checkQueue(Candidate);
    llvm::DenseSet<const Node *> Visited;
    for (const Task &Submitted : Model.getTasks()) {
      auto IsUnbounded = [&](const Pool &Executor) { return accumulatesOn(Submitted, Executor); };
      if (!Submitted.IsSynchronous && !Linked.getModel(Submitted.Start)->Rejects &&
          llvm::any_of(Submitted.Pools, IsUnbounded) && Visited.insert(Submitted.Start).second)
        checkLibraryPools(Submitted.Start);
    }
    for (const Task &Handler : Model.getHandlers())
      if (Handler.Executor == ExecutorKind::RequestHandler)
        for (const Pool &Server : Handler.Pools)
          checkServer(Handler, Server);
  }

private:
  /// An event loop finishes each ordinary task before it takes more input, but not a coroutine that
  /// suspends.
  bool accumulatesOn(const Task &Submitted, const Pool &Executor) const {
    return isUnboundedPool(Model, Executor) ||
           (Linked.getModel(Submitted.Start)->StartsCoroutine &&
            isOwnedWithoutCapacity(Model, Executor) &&
            llvm::any_of(Submitted.Bodies.Contexts, [&](const CallContext *Entry) {
              return Analyses.Summaries.getMayEffects(*Analyses.Calls.getNode(Entry->Body))
                  .intersects(CodeEffect::Suspension);
            }));
  }

  /// A server enqueues each connection on its pool in the library's own code.
  void checkServer(const Task &Handler, const Pool &Server) {
    if (!isUnboundedPool(Model, Server))
      return;
    const AccessPath &Object = *Server.Object;
    auto Declarations = getDeclarations(Linked, Object);
    if (Declarations.empty() ||
        (!Object.Steps.empty() &&
         !Linked.hasAllMethodDefinitions(Values.getSymbol(Object).ParentClass)))
      return;
    DiagnosticBuilder Diagnostic = report(Declarations.back());
    for (const AccessPath &Queue : findFactoryQueues(Model, Object))
      Diagnostic.addNote(Queue.Root, "its queue is created here, without a capacity");
    Diagnostic
        .addNote(Handler.SubmissionSite,
                 "each request waits in that queue for a handler such as this one")
        .addSuggestion("give the server a task queue with a capacity");
  }

  DiagnosticBuilder report(const Declaration &Instance) {
    return emitDiagnostic(
        Instance, quote(Instance.Name) +
                      " has an unbounded queue; under overload it grows until memory is exhausted");
  }

  static void addProducerNotes(DiagnosticBuilder &Diagnostic, const UnboundedProducer &Path) {
    if (Path.DisabledLimit)
      Diagnostic.addNote(Path.DisablingConstant, "the limit is disabled here");
    Diagnostic
        .addNote(Path.RepetitionSource, Path.RepetitionSource->is(NodeKind::Loop)
                                            ? "enqueued in this loop, which has no iteration bound"
                                            : "this can be called any number of times")
        .addTrace(getCallChain(Path.Site), "enqueued here without a capacity check");
  }

  void checkQueue(const Queue &Consumed) {
    QueueInstances Owners(Model, Consumed);
    llvm::ArrayRef<Declaration> Own = Owners.getOwnDeclarations();
    std::optional<UnboundedProducer> WithoutInstance;
    bool HasInstance = false;
    for (const Node *Push : Consumed.Enqueues) {
      // A push that can block or fail has a capacity, unless all the code that could set one is
      // known.
      const FunctionModel &Callee = *Linked.getModel(Push);
      const TypeModel *Type = Values.getTypeModel(Consumed.Container);
      bool IsCapacityOptional =
          Type && llvm::any_of(Type->Methods, [](const FunctionModel &Method) {
            return Method.CallRole == Role::SetCapacity;
          });
      if ((Callee.Rejects && !IsCapacityOptional) ||
          ((Callee.Blocks || Callee.Rejects) && !Consumed.Container.Steps.empty() &&
           !Linked.hasAllMethodDefinitions(Values.getSymbol(Consumed.Container).ParentClass)))
        continue;
      for (const UnboundedProducer &Path :
           findUnboundedProducers(Model, Push, &Consumed, Settings.FixedTaskLimit).Paths) {
        auto Instances = Owners.findInstances(Path.Site);
        for (const Declaration &Instance : Instances)
          reportQueue(Consumed, Path, Instance, Own);
        HasInstance |= !Instances.empty();
        if (Instances.empty() && !WithoutInstance)
          WithoutInstance = Path;
      }
    }
    if (WithoutInstance && !HasInstance && !Own.empty())
      reportQueue(Consumed, *WithoutInstance, Own.front(), Own);
  }

  void reportQueue(const Queue &Consumed, const UnboundedProducer &Path,
                   const Declaration &Instance, llvm::ArrayRef<Declaration> Own) {
    DiagnosticBuilder Diagnostic = report(Instance);
    if (!Own.empty() && Own.front().Location != Instance.Location) {
      Diagnostic.getFinding().ClassMember = getLocation(Own.front());
      if (Own.size() > 1)
        Diagnostic.addNote(Own.front().Location, "its queue is " + quote(Own.front().Name));
    }
    if (!Own.empty() && Own.back().Location != Instance.Location)
      Diagnostic.addNote(Own.back().Location, "the items are stored in " + quote(Own.back().Name));
    addProducerNotes(Diagnostic, Path);
    Diagnostic.addNote(Consumed.Dequeue, "the consumer dequeues here")
        .addSuggestion("set a capacity and a rejection policy");
  }

  void checkLibraryPools(const Node *Submit) {
    for (const UnboundedProducer &Path :
         findUnboundedProducers(Model, Submit, nullptr, Settings.FixedTaskLimit).Paths) {
      std::optional<Task> Submitted = findTaskAt(Model, Path.Site);
      for (const Pool &Executor : Submitted->Pools) {
        if (!accumulatesOn(*Submitted, Executor))
          continue;
        auto Declarations = getDeclarations(Linked, *Executor.Object);
        if (Declarations.empty())
          continue;
        DiagnosticBuilder Diagnostic = report(Declarations.back());
        if (Declarations.size() > 1 && isOwnedThroughout(Values, *Executor.Object))
          Diagnostic.addNote(Declarations.front().Location, "instance " +
                                                                quote(Declarations.front().Name) +
                                                                " has an unbounded producer");
        addProducerNotes(Diagnostic, Path);
        Diagnostic.addSuggestion("use a pool with a capacity, or limit the tasks in flight");
      }
    }
  }
};

} // namespace

void checkUnboundedQueue(RuleContext &Context) { UnboundedQueue(Context).run(); }

} // namespace poolguard
