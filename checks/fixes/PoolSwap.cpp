#include "fixes/PoolSwap.h"
#include "fixes/TaskEffects.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace poolguard {
namespace {

std::string labelOf(const Variable &Pool) {
  return ("\"" + undecorated(Pool.Name->Text) + "\", ").str();
}

bool isNumber(const Program &Linked, const Node *N) {
  return N->is(NodeKind::Integer) || N->is(NodeKind::Operator) ||
         Linked.getSymbol(N).has(SymbolFlag::Number) ||
         (N->is(NodeKind::If) && isNumber(Linked, N->getChild(1)));
}

} // namespace

bool PoolSwap::staysValidInCall(const Node *Use) {
  const Node *Call = Use->getParent();
  StringRef Callee = Context.Linked.getSymbol(Call).getShortName();
  if (Call->getReceiver() != Use) {
    // A cast, or a named executor type, would still spell the old pool.
    const Token *Name = Context.at(Use);
    const Token *After = Name[1].is(".", "->") && Name[3].is("(") ? Name[3].over() : Name + 1;
    return Context.Linked.getSymbol(Call).has(SymbolFlag::Library) && !Call->getReceiver() &&
           Call->getArgument(0) == Use && llvm::is_contained(Kind.Functions, Callee) &&
           After->is(",") && !Context.span(Use).First[-1].is(")");
  }
  const Token *Method = Context.at(Call);
  if (!Context.receiver(Call) || Context.receiver(Call).has("<") || !Method[1].is("("))
    return false;
  if (Submit.empty())
    return Kind.hasMethod(Callee, getWrittenArguments(Call).size());
  if (Callee != "enqueue")
    Edits.replace(Span{Method, Method}, "enqueue");
  return Callee == Submit;
}

bool PoolSwap::staysValid(const Node *Use, Usage &Seen) {
  const Node *User = Use->getParent();
  bool IsPointer = Context.Linked.getSymbol(Use).has(SymbolFlag::Pointer);
  if (Use->is(NodeKind::FieldInit) || (!Context.allows(Use, RuntimeStandard)))
    return false;
  if (isAssigned(Use)) {
    const Node *Value = User->getChild(1);
    if (Value->has(NodeFlag::IsConstructorCall))
      Seen.Constructions.push_back(Value);
    return Value->has(NodeFlag::IsConstructorCall) || Value->is(NodeKind::Integer);
  }
  if (User->is(NodeKind::Call)) {
    if (Context.Linked.hasRole(User, Role::Join) && !Context.Linked.isTimed(User))
      Seen.Joins.push_back(User);
    else if (!Submit.empty() || Context.Linked.hasAnyRole(User, {Role::Submit, Role::Async}))
      Seen.Submits.push_back(User);
    else if (Context.Linked.getSymbol(User).getShortName() != "close")
      Seen.StateDependentCall = User;
    return staysValidInCall(Use);
  }
  // It may be compared with null, but not with a pointer of its old type.
  bool WithOther =
      isComparison(User) && !User->getChild(Use->isFirstChild())->is(NodeKind::Integer);
  bool IsTested = (User->is(NodeKind::Operator) && !WithOther) ||
                  (User->is(NodeKind::If) && User->getChild(0) == Use);
  return User->is(NodeKind::Capture) || (IsPointer && IsTested) || Context.at(Use)[-1].is("delete");
}

CallerRunsHazards PoolSwap::findHazards(const Variable &Pool, const Usage &Seen) {
  ThreadCount Threads = Seen.Constructions.empty() ? ThreadCount::Unknown : ThreadCount::AtLeastTwo;
  for (const Node *Construction : Seen.Constructions) {
    const Node *Count = Construction->getArgument(0);
    bool IsLibraryDefault = !Count || (Count->has(NodeFlag::IsDefaultArgument) && Submit.empty());
    Threads =
        std::min(Threads, IsLibraryDefault
                              ? ThreadCount::CoreCount
                              : classifyThreadCount(Context, Context.Values.getRootContext(Count)));
  }
  // A join that every run reaches is a statement of the pool's scope, or of a destructor.
  bool IsJoined = llvm::any_of(Seen.Joins, [&](const Node *Join) {
    const Node *Scope = Join->getParent();
    bool IsInOwner =
        Pool.Local
            ? Scope == Pool.Local->getParent()
            : Scope->getParent() == Join->getFunctionBody() &&
                  (Context.Linked.getSymbol(Join->getFunctionBody()).has(SymbolFlag::Destructor) ||
                   Context.Linked.isMain(Join->getFunctionBody()));
    return IsInOwner && !anyEvaluatedNode(Scope, [&](const Node *Exit) {
             ControlFlow &Flow = Context.Model.Flow;
             return leavesLoop(Exit, nullptr) && !Flow.dominates(Join, Exit) &&
                    (!Pool.Local || Flow.dominates(Pool.Local, Exit));
           });
  });
  bool RunsEveryTask = IsJoined || Kind.DrainsOnDestruction;
  CallerRunsHazards Hazards = findCallerRunsHazards(
      Context, {.Submits = Seen.Submits,
                .Threads = Threads,
                .Owner = Pool.Local && RunsEveryTask ? Pool.Local->getFunctionBody() : nullptr,
                .StoresExceptions = llvm::all_of(
                    Seen.Submits, [](const Node *Call) { return Call->has(NodeFlag::Future); })});
  Edits.addRisk(Hazards.Risk);
  Edits.addRiskUnless(Pool.AllUsesSeen, "another source file may use the pool");
  Edits.addRiskUnless(RunsEveryTask, "tasks that the pool's destructor used to drop may now run");
  if (Seen.StateDependentCall)
    Edits.addRisk("the bound changes the effect of " +
                  describeOperation(Context.Linked, Seen.StateDependentCall));
  return Hazards;
}

bool PoolSwap::replaceType(Span Within, const Token *Name) {
  StringRef Old = Context.Linked.getSymbol(Class).getShortName();
  for (const Token &T : llvm::reverse(Within.tokens())) {
    const Token *Last = &T;
    if (T.Text != Old || Last == Name || Last[1].is("::"))
      continue;
    // An empty list of template arguments may end in the `>>` of an outer one.
    bool IsTemplate = Last[1].is("<");
    Edits.require(!IsTemplate || Last[2].is(">", ">>"));
    const Token *First = qualified(Last).First;
    Edits.edit(First, First->Offset,
               (IsTemplate ? Last[2].Offset + 1 : Last->end()) - First->Offset, Kind.Type);
    Edits.includeRuntime(First, Kind.Header, Fix::Dependency::Runtime);
    return true;
  }
  return false;
}

std::string PoolSwap::defaultOptions(const Node *Construction, const Variable &Pool,
                                     StringRef Bounds) {
  std::string Threads = Kind.DefaultThreads.str();
  if (const Node *Default =
          Construction && Threads.empty() ? Construction->getArgument(0) : nullptr) {
    if (Default->is(NodeKind::Integer) && Default->getInteger() > 0)
      Threads = std::to_string(Default->getInteger());
    else if (Context.Linked.hasRole(Default, Role::CoreCount))
      Threads = "std::thread::hardware_concurrency()";
  }
  Edits.require(!Threads.empty());
  return ("{" + labelOf(Pool) + Threads + ", " + Bounds + "}").str();
}

void PoolSwap::construct(const Node *Construction, const Variable &Pool, StringRef Bounds) {
  Span List = Context.parentheses(Construction);
  const Token *First = Context.span(Construction).First;
  auto Arguments = getWrittenArguments(Construction);
  // A pool is named by its options, so a factory that only names threads has no more to do.
  if (Arguments.size() == 2 &&
      Context.Linked.getSymbol(Arguments[1]).getShortName() == "NamedThreadFactory")
    Arguments.pop_back();
  Edits.require(Context.Linked.getSymbol(Construction).ParentClass == Class &&
                Context.allows(Construction, RuntimeStandard) && Arguments.size() <= 1 &&
                First->exists());

  bool NamesType =
      replaceType({First, List ? List.First : Context.span(Construction).Last}, Pool.Name);
  bool IsForwarded = List.First[-1].is(">", ">>", "emplace");
  Edits.require(NamesType || !Construction->has(NodeFlag::OnHeap));
  StringRef Prefix = IsForwarded && (Construction->has(NodeFlag::OnHeap) || !NamesType)
                         ? "poolguard::pool_options"
                         : "";
  if (Arguments.empty()) {
    std::string Options = Prefix.str() + defaultOptions(Construction, Pool, Bounds);
    Edits.include(List || NamesType ? First : Pool.Name, "thread");
    if (List)
      Edits.after(List.First, Options);
    else if (NamesType)
      Edits.after(Context.span(Construction).Last, "(" + Options + ")");
    else if (Pool.Name[1].is(";"))
      Edits.after(Pool.Name, "{" + Options + "}");
    else
      Edits.require(false);
    return;
  }

  Span Count = Context.firstArgument(Construction);
  std::optional<int64_t> Known =
      Context.Values.getConstant(Context.Values.getRootContext(Arguments[0]));
  Edits.require(Count && isNumber(Context.Linked, Arguments[0]) &&
                Known.value_or(1) >= !Kind.ZeroMeansDefault);
  std::string IfZero;
  if (Kind.ZeroMeansDefault && Known.value_or(0) == 0 &&
      !Context.Linked.hasRole(Arguments[0], Role::CoreCount)) {
    Edits.require(isPlainName(Count));
    Edits.include(First, "thread");
    IfZero = (" ? static_cast<std::size_t>(" + Count.text() + ") : " + Kind.DefaultThreads).str();
  }
  Edits.before(Count.First, Prefix + "{" + labelOf(Pool));
  Edits.edit(Count.Last, Count.Last->end(), Count ? List.Last[-1].end() - Count.Last->end() : 0,
             IfZero + ", " + Bounds + "}");
}

void PoolSwap::add(const std::optional<Variable> &Pool) {
  if (!Pool || !Pool->declaration() || Pool->Type->Class != Class ||
      Pool->Type->has(SymbolFlag::Reference))
    return Edits.require(false);
  std::string Name = ("'" + Pool->Name->Text + "'").str();
  Usage Seen;
  if (const Node *Initial = Pool->Local ? Pool->Local->getChild(0) : nullptr) {
    Edits.require(Initial->has(NodeFlag::IsConstructorCall) || Initial->is(NodeKind::Integer));
    if (Initial->has(NodeFlag::IsConstructorCall))
      Seen.Constructions.push_back(Initial);
  }
  for (const Node *Use : Pool->Uses)
    Edits.require(staysValid(Use, Seen));

  CallerRunsHazards Hazards = findHazards(*Pool, Seen);
  if (!llvm::is_contained(Names, Name))
    Names.push_back(Name);
  if (Hazards.ForbidsCallerRuns)
    Worst = Hazards;

  Span Specifiers = specifiersOf(Pool->Name);
  Edits.require(!Specifiers.has("extern") && !Specifiers.has("thread_local"));
  if (!replaceType(Specifiers, nullptr) && !Specifiers.has("auto")) {
    // An alias stays as it is for the other code that uses it.
    Edits.require(!Pool->Type->has(SymbolFlag::HasReferenceSemantics));
    Edits.replace(qualified(Specifiers.Last), Kind.Type);
    Edits.includeRuntime(Pool->Name, Kind.Header, Fix::Dependency::Runtime);
  }
  std::string Bounds = boundsText(Context.Settings, Hazards);
  // A static member is defined apart from its declaration, with its type spelled again.
  Variable Defined = *Pool;
  for (const Node *Use : Pool->Uses) {
    if (Use->is(NodeKind::Global) && Use->getParent()->has(NodeFlag::Initializes) &&
        isAssigned(Use) && Context.at(Use) != Pool->Name) {
      Defined.Name = Context.at(Use);
      Edits.require(replaceType(specifiersOf(Defined.Name), nullptr));
    }
  }
  for (const Node *Construction : Seen.Constructions)
    construct(Construction, Defined, Bounds);
  // A constructor that the compiler writes, and that nothing in view calls, leaves no facts.
  if (Seen.Constructions.empty()) {
    Edits.require(Pool->Name[1].is(";") && !Pool->Type->has(SymbolFlag::HasReferenceSemantics) &&
                  !Specifiers.has("static") && !Seen.Submits.empty());
    Edits.after(Pool->Name, "{" + defaultOptions(nullptr, *Pool, Bounds) + "}");
    Edits.include(Pool->Name, "thread");
  }
}

void PoolSwap::offer(Finding &Found) {
  Edits.offer(Found, "make " + llvm::join(Names, " and ") + " a named " + Kind.Type + " that " +
                         boundsWords(Context.Settings, Worst));
}

void offerLibrarySwap(FixContext &Context, Finding &Found, const std::optional<Variable> &Pool) {
  const Adapter *Kind =
      Pool ? adapterFor(Context.Linked.getSymbol(Pool->Type->Class).Name) : nullptr;
  if (!Kind || Kind->OfToolkit || Kind->Type == Context.Linked.getSymbol(Pool->Type->Class).Name)
    return;
  PoolSwap Swap(Context, Pool->Type->Class, *Kind);
  Swap.add(Pool);
  Swap.offer(Found);
}

} // namespace poolguard
