#include "fixes/CallerRuns.h"
#include "fixes/Unwinding.h"
#include "fixes/Workers.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using llvm::StringRef;

namespace poolguard {
namespace {

constexpr llvm::StringLiteral Now = "std::chrono::steady_clock::now()";

class HandlerFix {
public:
  HandlerFix(FixContext &Context, Finding &Found, const RejectionPath &Rejection)
      : Context(Context), Found(Found), Rejection(Rejection) {}

  void forRetry() {
    const Node *Loop = Rejection.RetryLoop, *Condition = Loop->getCondition(),
               *Body = Loop->getBody();
    Statement Whole = Context.statementOf(Loop);
    const Token *Keyword = Context.span(Loop).First;
    if (!Whole || Whole.First != Keyword ||
        (Loop->has(NodeFlag::IsRotated) && !Context.openingBrace(Body)->exists()))
      return;

    FixBuilder Inline;
    Inline.require(Keyword->is("while") && !Loop->has(NodeFlag::IsRotated) &&
                   Condition->contains(Rejection.Condition) &&
                   Condition->is(NodeKind::Operator, Opcode::Not) &&
                   Condition->getOperand() == Rejection.Condition &&
                   llvm::all_of(Body->children(),
                                [&](const Node &Step) { return isPause(Context.Linked, &Step); }));
    Inline.replace(Whole, {("if " + Span{Keyword + 1, Keyword[1].partner()}.text()).str(),
                           "  " + runTask(Inline, Rejection.Condition)});

    FixBuilder Timed;
    const Token *Brace = Context.openingBrace(Body), *Opening = Keyword + 1;
    if (Keyword->is("while")) {
      Timed.require(!Condition->is(NodeKind::VarDecl));
      Timed.replace(Span{Keyword, Opening}, "for (" + deadline() + " ");
      Timed.before(Opening->partner(), ";");
    } else if (Keyword->is("for") && Opening[1].is(";")) {
      Timed.replace(Span{Opening + 1, Opening + 1}, deadline());
    } else {
      Timed.before(Whole.First, "{ " + deadline() + " ");
      Timed.after(Whole.Last, " }");
    }
    if (Brace->exists())
      Timed.atStart(Brace, giveUp());
    else if (Body->getChild(0))
      Timed.before(Context.statementOf(Body->getChild(0)), giveUp());
    else
      Timed.replace(Statement{Context.span(Body)}, giveUp());
    offer(Inline, Timed, Loop);
  }

  void forBlockingCall(const Node *Call) {
    Statement Whole = Context.wholeStatement(Call);
    Span Queue = Context.receiver(Call);
    if (!Whole || !isPlainName(Queue))
      return;
    FixBuilder Inline, Timed;
    std::string Run = runTask(Inline, Call), Refused = refusedText(Call, Queue);
    if (Refused.empty()) {
      // The project's own queue has no known way to try, and its parameter may have no other use.
      Timed.require(false);
      Inline.require(getWrittenArguments(Call).size() == 1);
      std::vector<std::string> New{Run};
      if (Call->getReceiver()->is(NodeKind::Variable) &&
          Context.Values.getUses(Call->getReceiver()->getDeclaration()).size() == 1)
        New.insert(New.begin(), ("static_cast<void>(" + Queue.text() + ");").str());
      Inline.replace(Whole, New);
    } else {
      Inline.replace(Whole, {"if (" + Refused + ")", "  " + Run});
      Timed.require(Call->getArgument(0)->is(NodeKind::Variable));
      Timed.replace(Whole, {"for (" + deadline() + " " + Refused + ";) {", "  " + giveUp()[0],
                            "  " + giveUp()[1],
                            "  std::this_thread::sleep_for(std::chrono::milliseconds(1));", "}"});
      Timed.include(Whole.First, "thread");
    }
    offer(Inline, Timed, Call);
  }

private:
  std::string deadline() const {
    return formatv("const auto give_up_at = {0} + {1};", Now,
                   durationText(Context.Settings.WaitForRoomInMs));
  }

  static std::vector<std::string> giveUp() {
    return {formatv("if ({0} >= give_up_at)", Now),
            "  throw std::runtime_error(\"the task queue stayed full\");"};
  }

  /// A test that tries the push of \p Call, and is true if that failed and left the item alone.
  std::string refusedText(const Node *Call, Span Queue) {
    static const std::tuple<StringRef, StringRef, const char *> Attempts[] = {
        {"tbb::", "push", "!{0}try_push{1}"},
        {"folly::MPMCQueue", "blockingWrite", "!{0}write{1}"},
        {"boost::concurrent::", "push_back", "{0}try_push_back{1} == boost::queue_op_status::full"},
    };
    const Symbol &Callee = Context.Linked.getSymbol(Call);
    for (auto [Library, Method, Pattern] : Attempts)
      if (StringRef(Callee.Name).starts_with(Library) && Callee.getShortName() == Method)
        return formatv(Pattern, Span{Queue.First, Queue.Last + 1}.text(),
                       Context.parentheses(Call).text());
    return "";
  }

  const Queue *queue() {
    const Node *Subject = Rejection.RejectingCall->is(NodeKind::Call)
                              ? Context.Linked.getSubject(Rejection.RejectingCall)
                              : nullptr;
    for (const Queue &Drained : Context.Model.getQueues())
      if (Subject && Drained.Worker &&
          Drained.Container.getLastField() ==
              Context.Values.resolveAccessPath(Context.Values.getRootContext(Subject))
                  .getLastField())
        return &Drained;
    return nullptr;
  }

  /// The statement that runs what \p Call offers to the queue.
  std::string runTask(FixBuilder &Edits, const Node *Call) {
    const Node *Task = Call->is(NodeKind::Call) && getWrittenArguments(Call).size() == 1
                           ? Call->getArgument(0)
                           : nullptr;
    const Queue *Drained = queue();
    // The workers must do no more than call it.
    bool IsPlain = Drained
                       ? Drained->getOnlyInvocation() &&
                             Drained->getOnlyInvocation()->is(NodeKind::IndirectCall) &&
                             !Drained->getOnlyInvocation()->getArgument(0) &&
                             Drained->TaskInvocations.front().Steps.empty()
                       : Rejection.RejectsTask && Task &&
                             !Context.Values.getTypeModel({Context.Values.getRootContext(Task)});
    if (!Task || !Task->is(NodeKind::Variable) || !Task->has(NodeFlag::Callable) || !IsPlain ||
        Context.Linked.getSymbol(Task).has(SymbolFlag::Pointer)) {
      Edits.require(false);
      return "";
    }
    return Context.Linked.getSymbol(Task).Name + "();";
  }

  void offer(FixBuilder &Inline, FixBuilder &Timed, const Node *Site) {
    const Queue *Drained = queue();
    CallerRunsHazards Hazards = findCallerRunsHazards(
        Context, {.Submits = Drained ? llvm::ArrayRef(Drained->Enqueues)
                                     : llvm::ArrayRef(Rejection.RejectingCall),
                  .Threads = Drained ? classifyThreadCount(Context, getPoolOf(*Drained))
                                     : ThreadCount::Unknown,
                  .DelayedSites = {Site, Rejection.Condition}});
    Inline.require(!Hazards.IsUnderLockOrEventLoop);
    Inline.addRisk(Hazards.Risk);
    Inline.addRiskUnless(Drained &&
                             !findExtraBehavior(Context, *Drained, Drained->Worker->getEntries()),
                         "the workers may do more than call a task");

    Timed.require(Context.allows(Site, 2011) && !findUnwindingHazard(Context, Site).IsCertain);
    Timed.addRisk("the caller receives a new exception");
    Timed.include(Context.span(Site).First, "chrono");
    Timed.include(Context.span(Site).First, "stdexcept");

    auto OfferInline = [&] { Inline.offer(Found, "run a rejected task on its submitter"); };
    if (!Hazards.ForbidsCallerRuns)
      OfferInline();
    Timed.offer(Found,
                "try for " + durationWords(Context.Settings.WaitForRoomInMs) + ", and then throw");
    if (Hazards.ForbidsCallerRuns)
      OfferInline();
  }

  FixContext &Context;
  Finding &Found;
  const RejectionPath &Rejection;
};

} // namespace

void fixBlockingRejectHandler(FixContext &Context, Finding &Found) {
  const Node *Site = Found.Site;
  bool IsRetry = Site->is(NodeKind::Loop) || isPause(Context.Linked, Site);
  FunctionSet Callers = Context.Model.Calls.getFunctionsReaching(Site);
  for (const RejectionPath &Rejection : Context.Model.getRejectionPaths()) {
    if (!Context.isEvidence(Found, Rejection.RejectingCall))
      continue;
    if (IsRetry && Rejection.RetryLoop && Rejection.RetryLoop->contains(Site))
      return HandlerFix(Context, Found, Rejection).forRetry();
    // The refusal is traced through several callers; the one that matters leads to the site.
    auto Region =
        Rejection.getHandlerIn(Context.Values.getRootContext(Rejection.Condition).Context);
    if (!IsRetry && Site->is(NodeKind::Call) && Site->Data != Site->getFunctionBody()->Data &&
        findReachable(Context.Model, Region, Callers, [&](ProgramPoint N) { return N == Site; }))
      return HandlerFix(Context, Found, Rejection).forBlockingCall(Site);
  }
}

} // namespace poolguard
