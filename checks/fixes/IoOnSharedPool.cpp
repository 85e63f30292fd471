#include "fixes/Adapters.h"

using llvm::StringRef;

namespace poolguard {
namespace {

/// How to make one submit go to another pool.
struct Redirection {
  const Adapter *Kind = nullptr;
  /// What the call becomes a call of, if it becomes a method of the pool.
  StringRef Method;
};

/// The library class whose interface a submit uses.
StringRef classOf(FixContext &Context, const Pool &Host, const Node *Submit) {
  StringRef Callee = Context.Linked.getSymbol(Submit).Name;
  if (Callee.contains("asio::"))
    return Callee.starts_with("boost::") ? "boost::asio::thread_pool" : "asio::thread_pool";
  if (Host.Global.empty())
    return Context.Linked.getSymbol(Context.Values.getClass(*Host.Object)).Name;
  return Callee.starts_with("folly::") ? "folly::CPUThreadPoolExecutor" : Callee.rsplit("::").first;
}

Redirection redirectionOf(FixContext &Context, const Task &T, const Node *Submit) {
  StringRef Callee = Context.Linked.getSymbol(Submit).Name,
            Short = Context.Linked.getSymbol(Submit).getShortName();
  size_t Arguments = getWrittenArguments(Submit).size();
  const Pool &Host = T.Pools.front();
  if (Host.UserDefinedQueue) {
    // Only a std::future can be kept, and no other argument can be given a meaning.
    bool GivesFuture =
        Context.Linked.getSymbol(Context.Linked.getSymbol(Submit).Class).Name == "std::future";
    const Node *Runs = Host.UserDefinedQueue->getOnlyInvocation();
    if (Arguments != 1 || !Submit->getReceiver() || !Runs || !Runs->is(NodeKind::IndirectCall) ||
        Runs->getArgument(0) ||
        Context.Linked.getSymbol(Submit->getArgument(0)).has(SymbolFlag::Pointer) ||
        !(GivesFuture || isDiscarded(Submit)))
      return {};
    return GivesFuture ? Redirection{&enqueuePool(), "enqueue"}
                       : Redirection{&nativePool(), "post"};
  }
  if (Callee == "QtConcurrent::run")
    return {Arguments == 1U + Submit->getArgument(0)->has(NodeFlag::Pool)
                ? adapterFor("QThreadPool")
                : nullptr,
            "run"};
  if (Callee.starts_with("tbb::") && Short == "enqueue")
    return {&getTbbArenaAdapter(), "enqueue"};

  const Adapter *Kind = adapterFor(classOf(Context, Host, Submit));
  if (!Kind || (Submit->getReceiver() ? !Kind->hasMethod(Short, Arguments) || Short == "execute"
                                      : !llvm::is_contained(Kind->Functions, Short)))
    return {};
  return {Kind, Submit->getReceiver() ? Short : ""};
}

void redirect(FixContext &Context, FixBuilder &Edits, const Node *Submit, Redirection How,
              StringRef Pool) {
  const Token *Opening = Context.parentheses(Submit).First, *First = Context.span(Submit).First;
  bool IsGivenPool = Submit->getArgument(0)->has(NodeFlag::Pool);
  if (How.Method.empty() && IsGivenPool) {
    Edits.replace(Context.firstArgument(Submit), (How.Kind->ByAddress ? "&" : "") + Pool);
  } else if (How.Method.empty()) {
    // A handler may be bound to an executor of its own.
    Edits.require(getWrittenArguments(Submit).size() == 1 &&
                  !Context.parentheses(Submit).has("bind_executor"));
    Edits.after(Opening, Pool + ", ");
  } else if (IsGivenPool) {
    const Token *Kept = Context.firstArgument(Submit).Last + 2;
    Edits.require(Kept->exists());
    Edits.edit(First, First->Offset, Kept->Offset - First->Offset, Pool + "." + How.Method + "(");
  } else {
    Edits.replace(Span{First, Opening}, Pool + "." + How.Method + "(");
  }
}

/// A wrapper's other callers must stay where they are, so this one gets a copy that takes a pool.
void redirectThroughCopy(FixContext &Context, FixBuilder &Edits, const Node *Call,
                         const Node *Submit, Redirection How, StringRef Pool) {
  const Node *Wrapper = Submit->getRoot();
  const Token *Name = Context.at(Wrapper), *Callee = Context.parentheses(Call).First - 1;
  Span Definition{specifiersOf(Name).First, Context.openingBrace(Wrapper)->partner()};
  while (Definition && Definition.First->In->hasDirectiveIn(Definition.First->Offset, Name->Offset))
    ++Definition.First;
  if (!Definition || !Name[1].is("(") || Name[-1].is("::") || Callee->Text != Name->Text ||
      Submit->getFunctionBody() != Wrapper || Call->has(NodeFlag::Virtual) ||
      Call->has(NodeFlag::IsConstructorCall) || Span{Name, Definition.Last}.has("static") ||
      Definition.has("virtual") || Definition.has("override") ||
      !Context.allows(Wrapper, RuntimeStandard) ||
      !(Name->In->isHeader() || (Callee->In == Name->In && Callee > Definition.Last)))
    return Edits.require(false);

  bool IsCamelCase = llvm::any_of(Name->Text, [](char C) { return C >= 'A' && C <= 'Z'; });
  std::string Copy = (Name->Text + (IsCamelCase ? "On" : "_on")).str();
  Edits.replace(Span{Callee, Callee + 1}, Copy + "(" + Pool + ", ");
  std::string Signature = Copy + "(" + How.Kind->Type.str();
  if (Name->In->spells(Copy)) {
    // An earlier fix has made the copy, perhaps formatted since; or the name is taken.
    auto All = Name->In->tokens();
    return Edits.require(llvm::any_of(All, [&](const Token &T) {
      return T.Text == Copy && Span{&T + 2, &T + 4}.text() == How.Kind->Type;
    }));
  }
  StringRef Parameter = Definition.has("pool") ? "dedicated_pool" : "pool";
  FixBuilder Inner;
  Inner.replace(Span{Name, Name + 1}, Signature + " &" + Parameter + ", ");
  redirect(Context, Inner, Submit, How, Parameter);
  std::string Text = Inner.appliedTo(Definition);
  Edits.require(!Text.empty());
  // As a replacement it collides with the same edit from another file, where an insertion would
  // be made twice.
  Edits.replace(Span{Definition.Last, Definition.Last},
                "}\n\n" + Name->In->indentAt(Definition.First->Offset) + Text);
  Edits.includeRuntime(Definition.First, How.Kind->Header, Fix::Dependency::Runtime);
}

/// Whether some code waits for all of the shared pool's tasks, which would no longer cover this
/// one.
bool isJoined(FixContext &Context, const Pool &Host) {
  if (Host.UserDefinedQueue) {
    SymbolId Class = Context.Values.getSymbol(*Host.Object).ParentClass;
    return llvm::any_of(Context.Linked.functions(), [&](const std::unique_ptr<Function> &Method) {
      return Context.Linked.getSymbol(Method->getBody()).ParentClass == Class &&
             llvm::any_of(Context.Linked.getCallers(Method->getBody()), [&](const Node *Call) {
               return Context.Linked.getEnclosingSymbol(Call).ParentClass != Class &&
                      Context.tasksThrough(Call).empty() &&
                      findReachable(Context.Model, Context.Values.getRootContext(Call),
                                    {Role::Join, Role::Idle}, [&](ProgramPoint N) {
                                      return Context.Linked.hasAnyRole(N, {Role::Join, Role::Idle});
                                    });
             });
    });
  }
  return llvm::any_of(Context.Linked.getCalls(Role::Join), [&](const Node *Join) {
    return Context.Linked.getSubject(Join) && !Context.Linked.getModel(Join)->Helps &&
           llvm::any_of(resolvePools(Context.Model, Context.Values.getRootContext(
                                                        Context.Linked.getSubject(Join))),
                        [&](const Pool &Other) { return Other.isSameAs(Host); });
  });
}

} // namespace

void fixIoOnSharedPool(FixContext &Context, Finding &Found) {
  auto Through = Context.tasksThrough(Found.Site);
  const auto *Match = llvm::find_if(Through, [&](const Task *T) {
    return T->SubmissionSite == Found.Site && T->Pools.size() == 1;
  });
  if (Match == Through.end())
    return;
  const Task &T = **Match;
  const Pool &Host = T.Pools.front();
  auto Chain = getCallChain(T.Start);
  // A home-made pool's own methods are part of the pool, and no wrappers.
  size_t Level = 0;
  while (Host.UserDefinedQueue && Level + 1 < Chain.size() &&
         Context.Linked.getEnclosingSymbol(Chain[Level]).ParentClass ==
             Context.Linked.getEnclosingSymbol(T.Start).ParentClass)
    ++Level;
  const Node *Submit = Chain[Level];
  Redirection How = Submit->is(NodeKind::Call) ? redirectionOf(Context, T, Submit) : Redirection();
  bool IsAwaited = Submit->has(NodeFlag::Future) && !isDiscarded(Submit);
  if (!How.Kind || T.IsSynchronous || Chain.size() > Level + 2 ||
      classifyThreadCount(Context, Host) == ThreadCount::One ||
      (!IsAwaited && isJoined(Context, Host)))
    return;

  FixBuilder Edits;
  CallerRunsHazards Hazards =
      findCallerRunsHazards(Context, {.Submits = Found.Site, .Threads = ThreadCount::AtLeastTwo});
  Hazards.ForbidsCallerRuns |= How.Kind->OfToolkit;
  Edits.addRisk("more of these tasks can run at once");
  std::string Pool = declarePool(Context, Edits, Found.Site, *How.Kind, "io", Hazards);
  if (Submit == Found.Site)
    redirect(Context, Edits, Submit, How, Pool);
  else
    redirectThroughCopy(Context, Edits, Found.Site, Submit, How, Pool);

  Edits.offer(Found,
              "run the task on a pool of its own that " + boundsWords(Context.Settings, Hazards));
}

} // namespace poolguard
