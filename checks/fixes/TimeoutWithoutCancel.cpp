#include "fixes/Adapters.h"

namespace poolguard {
namespace {

/// Which child of its `if` runs when a timed wait expires; 0 if the code has another shape.
unsigned timeoutBranch(const Program &Linked, const Node *Poll) {
  const Node *Test = Poll->getParent(), *If = Test->getParent();
  if (!isComparison(Test) || !If->is(NodeKind::If) || If->getCondition() != Test ||
      !isDiscarded(If))
    return 0;
  const Node *Status = Test->getChild(Test->getChild(0) == Poll);
  bool IsReady = Status->getInteger() == Linked.getModel(Poll)->Success;
  if (!Status->is(NodeKind::Integer) ||
      (!IsReady && Status->getInteger() != Linked.getModel(Poll)->Failure))
    return 0;
  return (Test->Operation == Opcode::Equal) == IsReady ? 2 : 1;
}

/// Whether a local future is only used in ways that the runtime's future allows too.
bool mayChangeType(FixContext &Context, const Node *Declared) {
  return specifiersOf(Context.at(Declared)).has("auto") &&
         !specifiersOf(Context.at(Declared)).has("const") &&
         llvm::all_of(Context.Values.getUses(Declared), [&](const Node *Use) {
           return Use->getParent()->is(NodeKind::Call) && Use->getParent()->getReceiver() == Use &&
                  Context.at(Use)[2].is("get", "wait_for", "wait_until", "valid");
         });
}

} // namespace

void fixTimeoutWithoutCancel(FixContext &Context, Finding &Found) {
  if (!Context.Linked.hasRole(Found.Site, Role::Poll))
    return;
  const Node *Poll = Found.Site, *Future = Context.Linked.getSubject(Poll);
  unsigned Which = timeoutBranch(Context.Linked, Poll);
  auto Awaited = findAwaitedTasks(Context.Model, Context.Values.getRootContext(Poll));
  if (!Which || Awaited.size() != 1 || !Future->is(NodeKind::Variable) ||
      !isPlainName(Context.receiver(Poll)))
    return;

  FixBuilder Edits;
  const Task &Late = Awaited.front();
  bool Moves = Late.Executor == ExecutorKind::Async;
  if (Moves) {
    Edits.require(Late.Start->getParent() == Future->getDeclaration() &&
                  mayChangeType(Context, Future->getDeclaration()));
    moveAsyncToPool(Context, Edits, Late, nativePool(), "submit");
  } else {
    const TypeModel *Type = Context.Linked.getTypeModel(Context.Linked.getSymbol(Future).Class);
    Edits.require(Type && llvm::any_of(Type->Methods, [](const FunctionModel &Method) {
                    return Method.CallRole == Role::Cancel;
                  }));
  }

  const Node *If = Poll->getParent()->getParent(), *Branch = If->getChild(Which);
  std::string Cancel =
      (Span{Context.receiver(Poll).First, Context.at(Poll) - 1}.text() + "cancel();").str();
  if (Which == 2 && Branch->BeginOffset == If->BeginOffset)
    Edits.after(Context.statementOf(If), {"else", "  " + Cancel});
  else if (Context.openingBrace(Branch)->exists())
    Edits.atStart(Context.openingBrace(Branch), Cancel);
  else
    Edits.before(Branch->getChild(0) ? Context.statementOf(Branch->getChild(0)) : Statement(),
                 Cancel);
  // An `else` would go to an `if` that is the bare body of this one.
  Edits.require(Which == 1 || Context.openingBrace(If->getThen())->exists() ||
                (!Context.span(If->getThen()).has("if") && Context.statementOf(If).Braced));
  Edits.addRisk("the program may rely on the effects of a late task");
  Edits.offer(Found,
              llvm::Twine(Moves ? "run the task on a pool, and cancel it" : "cancel the task") +
                  " when the wait times out");
}

} // namespace poolguard
