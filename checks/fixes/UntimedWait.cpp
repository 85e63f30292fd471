#include "fixes/Adapters.h"
#include "fixes/CallStacks.h"
#include "fixes/Unwinding.h"

using llvm::StringRef;

namespace poolguard {
namespace {

/// Rewrites the wait itself.
void addDeadline(FixContext &Context, FixBuilder &Edits, const Node *Wait, int64_t Milliseconds) {
  StringRef Callee = Context.Linked.getSymbol(Wait).Name,
            Method = Context.Linked.getSymbol(Wait).getShortName();
  Span Future = Context.receiver(Wait), List = Context.parentheses(Wait);
  Edits.require(Future && List && Context.allows(Wait, 2011));
  if (Callee.starts_with("Poco::"))
    return Edits.after(List.First, llvm::Twine(Milliseconds));
  if (Callee.starts_with("folly::")) {
    Edits.require(Method == "get" || Method == "getTry");
    return Edits.after(List.First, durationText(Milliseconds));
  }
  bool IsBoost = Callee.starts_with("boost::");
  Edits.require(IsBoost || Callee.starts_with("std::") || Callee.starts_with("poolguard::"));
  Edits.addRiskUnless(!IsBoost, "the build must link Boost.Chrono");
  Edits.before(Future.First,
               "poolguard::" + Method + "_within(" + (Future.Last[1].is("->") ? "*" : ""));
  Edits.edit(Future.Last, Future.Last->end(),
             Future && List ? List.Last->Offset - Future.Last->end() : 0,
             ", " + durationText(Milliseconds, IsBoost ? "boost" : "std"));
  Edits.includeRuntime(Future.First, "timed_wait.hpp", Fix::Dependency::Headers);
}

/// The calls of std::async whose futures may reach a wait.
llvm::SmallVector<Task, 1> asyncOrigins(FixContext &Context, const Node *Wait, bool &AllKnown) {
  llvm::SmallVector<Task, 1> Found;
  AccessPaths Origins = Context.Values.getPointsToSetFromAnyCaller(
      {Context.Values.getRootContext(Context.Linked.getSubject(Wait))});
  AllKnown = !Origins.empty();
  for (const AccessPath &Origin : Origins) {
    AllKnown &= Origin.is(NodeKind::Integer) ||
                (Origin.is(NodeKind::Call) && Context.Linked.getModel(Origin.Root));
    if (!Origin.is(NodeKind::Call))
      continue;
    if (std::optional<Task> T =
            findTaskAt(Context.Model, Context.Values.getRootContext(Origin.Root));
        T && T->Executor == ExecutorKind::Async)
      Found.push_back(std::move(*T));
  }
  return Found;
}

/// Whether the future comes from a local promise that other code can still refer to after a
/// timeout.
bool isPromiseBorrowed(FixContext &Context, const Node *Wait) {
  ProgramPoint Future = Context.Values.getRootContext(Context.Linked.getSubject(Wait));
  return llvm::any_of(Context.Values.getPointsToSetFromAnyCaller({Future}),
                      [&](const AccessPath &Origin) {
                        if (!Context.Linked.hasRole(Origin.Root, Role::GetFuture))
                          return false;
                        const Node *Promise = Context.Values.resolveSubject(Origin.Root).Root;
                        return Promise->is(NodeKind::VarDecl) && isAddressTaken(Context, Promise);
                      });
}

} // namespace

void fixUntimedWait(FixContext &Context, Finding &Found) {
  const Node *Wait = Found.Site;
  // In another instance of a template, the same call may be on something else.
  if (!Context.Linked.hasRole(Wait, Role::Wait))
    return;
  int64_t Milliseconds =
      Context.Settings.WaitTimeoutInMs ? Context.Settings.WaitTimeoutInMs : GuessedTimeoutInMs;
  FixBuilder Edits;
  addDeadline(Context, Edits, Wait, Milliseconds);

  bool AllKnown = false;
  auto Async = asyncOrigins(Context, Wait, AllKnown);
  for (const Task &T : Async)
    moveAsyncToPool(Context, Edits, T, enqueuePool(), "enqueue");
  // A future from std::async would wait in its destructor, whatever the deadline.
  Edits.require(AllKnown || llvm::none_of(Wait->getRoot()->subtree(), [&](const Node &N) {
                  return Context.Linked.hasRole(&N, Role::Async);
                }));

  UnwindingHazard Unwinding = findUnwindingHazard(Context, Wait);
  auto Awaited = findAwaitedTasks(Context.Model, Context.Values.getRootContext(Wait));
  bool HoldsReferences = llvm::any_of(Awaited, [&](const Task &T) {
    return llvm::any_of(getCallChain(T.Start), [&](ProgramPoint Call) {
      return llvm::any_of(Context.tasksThrough(Call), [&](const Task *Outer) {
        return Call == getCallChain(T.Start).back() && !Outer->IsWrapper &&
               mayHoldReferences(Context, *Outer);
      });
    });
  });
  // A worker's untimed wait runs the task itself, which a timed wait does not.
  if (Context.Linked.getModel(Wait)->Helps)
    Edits.require(findCallStacks(Context, Wait).Tasks.empty());
  Edits.require(!Unwinding.IsCertain && !isPromiseBorrowed(Context, Wait));
  Edits.addRiskUnless(AllKnown && !Awaited.empty() && !HoldsReferences,
                      "whatever the task refers to must outlive the exception");
  Edits.addRisk(Unwinding.Risk);
  Edits.addRiskUnless(Context.Settings.WaitTimeoutInMs, "the timeout is a default, not configured");
  Edits.offer(Found, llvm::Twine(Async.empty() ? "" : "run the task on a pool, and ") +
                         "throw after " + durationWords(Milliseconds));
}

} // namespace poolguard
