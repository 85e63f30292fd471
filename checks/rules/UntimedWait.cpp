#include "concurrency/Futures.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class UntimedWait : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Node *Wait : Linked.getCalls(Role::Wait))
      if (!Linked.getModel(Wait)->NoTimedForm && !Linked.isTimed(Wait))
        checkFuture(Values.getRootContext(Wait));
    for (const Node *Wait : Linked.getCalls(Role::Idle))
      if (!Linked.isTimed(Wait))
        checkUserDefinedFuture(Values.getRootContext(Wait));
  }

private:
  DiagnosticBuilder report(const Node *Wait) {
    const Node *Subject = Linked.getSubject(Wait);
    return emitDiagnostic(Wait, quote(Wait) + " on " +
                                    (isNamedStorage(Subject) ? quote(Subject) : "a future") +
                                    " has no timeout and can block indefinitely");
  }

  void checkFuture(ProgramPoint Wait) {
    if (isReadyAtEveryCaller(Model, Wait))
      return;
    DiagnosticBuilder Diagnostic = report(Wait);
    if (auto Awaited = findAwaitedTasks(Model, Wait); !Awaited.empty())
      Diagnostic.addNote(getOutermostSite(Awaited.front().Start), "the task is started here");
    Diagnostic.addSuggestion("wait with a timeout, and handle its expiry");
  }

  /// Whether a method copies one of its parameters into a member, as `set_value` does.
  static bool storesResult(const Node *Method, const Node *FlagStore) {
    return anyEvaluatedNode(Method, [&](const Node *Store) {
      return Store != FlagStore && Store->is(NodeKind::Assign, Opcode::None) &&
             Store->getLHS()->is(NodeKind::Field) &&
             Store->getLHS()->getBase()->is(NodeKind::This) && isParameterUse(Store->getRHS());
    });
  }

  /// The store that completes a future, if \p Read is a flag that is set once, with a result.
  const Node *findCompletion(const Node *Read) const {
    if (!Read->is(NodeKind::Field) || !Read->getBase()->is(NodeKind::This) ||
        !Linked.getSymbol(Read).has(SymbolFlag::Boolean))
      return nullptr;
    const Node *Completion = nullptr;
    for (const Node *Store : Values.getStores(Read->getSymbolId())) {
      if (Store->has(NodeFlag::Initializes) ||
          Linked.getEnclosingSymbol(Store).has(SymbolFlag::Constructor))
        continue;
      if (!Store->is(NodeKind::Assign) || !isLiteral(Store->getRHS(), 1))
        return nullptr;
      if (storesResult(Store->getFunctionBody(), Store))
        Completion = Store;
    }
    return Completion;
  }

  /// A class that owns a thread or a queue is a worker, and its waits are idle waits.
  bool isWorker(SymbolId Class) const {
    return llvm::any_of(Model.getThreads(),
                        [&](const Task &Thread) {
                          return Linked.getEnclosingSymbol(Thread.Start).ParentClass == Class;
                        }) ||
           llvm::any_of(Model.getQueues(), [&](const Queue &Known) {
             return Values.getSymbol(Known.Container).ParentClass == Class;
           });
  }

  void checkUserDefinedFuture(ProgramPoint Wait) {
    const Node *Loop = getEnclosingLoop(Wait);
    const Node *Predicate = Linked.getValue(Wait) ? Linked.getValue(Wait)
                            : Loop                ? Loop->getCondition()
                                                  : nullptr;
    if (!Predicate)
      return;
    const Node *Completion = nullptr;
    bool ReadsOtherState = findInBackwardSlice(
        Analyses, Wait.withNode(Predicate), SliceScope::Interprocedural, [&](ProgramPoint Read) {
          return Read->isOneOf(NodeKind::Field, NodeKind::Global) &&
                 !(Completion = findCompletion(Read));
        });
    SymbolId Class = Linked.getEnclosingSymbol(Wait).ParentClass;
    if (ReadsOtherState || !Completion || !Linked.hasAllMethodDefinitions(Class) || isWorker(Class))
      return;
    report(Wait)
        .addNote(Completion, "it waits for the result that is set here")
        .addSuggestion("wait with a timeout, and handle its expiry");
  }
};

} // namespace

void checkUntimedWait(RuleContext &Context) { UntimedWait(Context).run(); }

} // namespace poolguard
