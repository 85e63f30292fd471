#include "fixes/Adapters.h"
#include "fixes/Reachability.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using llvm::formatv;
using llvm::StringRef;

namespace poolguard {
namespace {

/// Tasks that block use little of their thread, so their pool may grow to 8 threads a core.
constexpr llvm::StringLiteral MostBlockingThreads = "poolguard::threads_for(7)";

Adapter asio(StringRef Replaces, StringRef Type, StringRef Header) {
  return {Replaces,
          Type,
          Header,
          {"join", "wait", "stop", "execute"},
          {},
          {"post", "defer", "dispatch"},
          "2 * std::thread::hardware_concurrency()"};
}

Adapter bs(StringRef Replaces) {
  return {Replaces,
          "poolguard::bs_thread_pool",
          "adapters/bs.hpp",
          {"detach_task", "submit_task", "wait", "wait_for", "wait_for_tasks",
           "wait_for_tasks_duration", "get_tasks_queued", "get_tasks_running", "get_tasks_total"},
          {"push_task", "submit"},
          {},
          "std::thread::hardware_concurrency()",
          /*ZeroMeansDefault=*/true,
          /*ByAddress=*/false,
          /*OfToolkit=*/false,
          /*DrainsOnDestruction=*/true};
}

/// What std::async moves into its function, a pool passes as an lvalue.
bool takesLvalues(FixContext &Context, const Task &Async, llvm::ArrayRef<const Node *> Bound) {
  for (const Node *Argument : Bound)
    if (Argument->has(NodeFlag::Moved) || Argument->has(NodeFlag::OnHeap) ||
        Argument->has(NodeFlag::Future) ||
        (Argument->is(NodeKind::Call) && !Argument->has(NodeFlag::String) &&
         !Context.Linked.getSymbol(Argument).has(SymbolFlag::Number)))
      return false;
  return llvm::none_of(Async.Bodies.Contexts, [&](const CallContext *Entry) {
    return llvm::any_of(Entry->Body->children(), [&](const Node &Parameter) {
      return Parameter.is(NodeKind::Parameter) && Context.span(&Parameter).has("&&");
    });
  });
}

} // namespace

const Adapter *adapterFor(StringRef Class) {
  static const Adapter All[] = {
      asio("boost::asio::thread_pool", "poolguard::boost_asio_thread_pool",
           "adapters/boost_asio.hpp"),
      asio("asio::thread_pool", "poolguard::asio_thread_pool", "adapters/asio.hpp"),
      bs("BS::thread_pool"),
      bs("BS::thread_pool_light"),
      {"boost::executors::basic_thread_pool",
       "poolguard::boost_thread_pool",
       "adapters/boost_thread.hpp",
       {"submit", "close", "closed", "join", "try_executing_one", "reschedule_until"},
       {},
       {"async"},
       "std::thread::hardware_concurrency() + 1"},
      {"folly::CPUThreadPoolExecutor",
       "poolguard::folly_executor",
       "adapters/folly.hpp",
       {"add", "join", "stop", "numThreads", "numActiveThreads", "getPendingTaskCount",
        "getTaskQueueSize"},
       {"addWithPriority"},
       {"via"},
       "",
       /*ZeroMeansDefault=*/false,
       /*ByAddress=*/true},
      {.Replaces = "QThreadPool",
       .Type = "poolguard::qt_thread_pool",
       .Header = "adapters/qt.hpp",
       .Methods = {"start"},
       .OfToolkit = true},
  };
  for (const Adapter &Each : All)
    if (Each.Replaces == Class || Each.Type == Class)
      return &Each;
  return Class == nativePool().Type    ? &nativePool()
         : Class == enqueuePool().Type ? &enqueuePool()
                                       : nullptr;
}

const Adapter &nativePool() {
  static const Adapter Native{
      "", "poolguard::thread_pool", "thread_pool.hpp", {}, {"post", "submit"}};
  return Native;
}

const Adapter &getTbbArenaAdapter() {
  static const Adapter Arena{
      .Type = "poolguard::tbb_arena", .Header = "adapters/tbb.hpp", .Methods = {"enqueue"}};
  return Arena;
}

const Adapter &enqueuePool() {
  static const Adapter Classic{.Type = "poolguard::enqueue_pool",
                               .Header = "adapters/enqueue.hpp",
                               .VariadicMethods = {"enqueue"},
                               .DrainsOnDestruction = true};
  return Classic;
}

std::string boundsText(const Options &Settings, const CallerRunsHazards &Hazards) {
  return formatv("{0}, poolguard::when_full::{1}", Settings.Capacity,
                 Hazards.ForbidsCallerRuns ? "wait(" + durationText(Settings.WaitForRoomInMs) + ")"
                                           : "caller_runs()");
}

std::string boundsWords(const Options &Settings, const CallerRunsHazards &Hazards) {
  return formatv("holds {0} tasks; when it is full, a submitter {1}", Settings.Capacity,
                 Hazards.ForbidsCallerRuns
                     ? "waits " + durationWords(Settings.WaitForRoomInMs) + " and then throws"
                     : "runs its task itself");
}

std::string declarePool(FixContext &Context, FixBuilder &Edits, const Node *SubmissionSite,
                        const Adapter &Kind, StringRef Purpose, const CallerRunsHazards &Hazards) {
  const Token *Near = Context.span(SubmissionSite).First;
  Edits.require(Near->exists() && Context.allows(SubmissionSite, RuntimeStandard));
  StringRef Function =
      undecorated(Context.Linked.getEnclosingSymbol(SubmissionSite).getShortName());
  std::string Label = Function.empty() || Function.starts_with("operator")
                          ? Purpose.str()
                          : (Function + "_" + Purpose).str();

  // The fixes of one function are made together, and none may take another's name.
  std::set<uint32_t> Supplies;
  for (const Node &N : SubmissionSite->getRoot()->subtree())
    if (!Context.tasksThrough(&N).empty())
      Supplies.insert(N.Offset);
  size_t Number = 1 + std::distance(Supplies.begin(), Supplies.find(SubmissionSite->Offset));
  auto Numbered = [&] { return Number == 1 ? Label : Label + std::to_string(Number); };
  while (Context.span(SubmissionSite->getRoot()).has(Numbered() + "_pool"))
    Number += std::max<size_t>(Supplies.size(), 1);

  Edits.before(Context.statementOf(SubmissionSite),
               {formatv("static {0} {1}_pool(", Kind.Type, Numbered()).str(),
                formatv("    {{\"{0}\", 1, {1}, {2}});", Numbered(),
                        boundsText(Context.Settings, Hazards), MostBlockingThreads)
                    .str()});
  Edits.includeRuntime(Near, Kind.Header, Fix::Dependency::Runtime);
  Edits.includeRuntime(Near, "sizing.hpp", Fix::Dependency::Runtime);
  return Numbered() + "_pool";
}

void moveAsyncToPool(FixContext &Context, FixBuilder &Edits, const Task &Async, const Adapter &Kind,
                     StringRef Method) {
  const Node *Call = Async.Start;
  auto Arguments = getWrittenArguments(Call);
  bool HasPolicy = Arguments.front()->is(NodeKind::Integer);
  llvm::ArrayRef<const Node *> Given = llvm::ArrayRef(Arguments).drop_front(HasPolicy);
  Edits.require(Context.Linked.getSymbol(Call).Name == "std::async" && !Given.empty() &&
                Given.front()->has(NodeFlag::Callable) &&
                takesLvalues(Context, Async, Given.drop_front()) &&
                (Given.size() == 1 || Method == "enqueue") &&
                findReferenceCaptures(Context.Model, Async).empty());
  // On a pool these would be faults of their own; tasks that wait for each other would starve it.
  Edits.require(!reaches(Context, Async, [&](ProgramPoint N) {
    return N == Call || Context.Linked.hasRole(N, Role::Wait) ||
           waitsForSignal(Context.Linked, N) ||
           Context.Linked.getSymbol(N).has(SymbolFlag::ThreadLocal) ||
           (Context.Linked.hasRole(N, Role::Io) && !Context.Linked.getModel(N)->Limits.empty() &&
            !reaches(Context, Async, [&](ProgramPoint Other) {
              return Context.Linked.hasRole(Other, Role::SetTimeout) &&
                     llvm::is_contained(Context.Linked.getModel(Other)->Limits,
                                        Context.Linked.getModel(N)->Limits.front());
            }));
  }));
  Edits.addRisk("each task no longer has a thread of its own");
  // A task that ran on its submitter would escape the deadline.
  std::string Pool = declarePool(Context, Edits, Call, Kind, "tasks", {.ForbidsCallerRuns = true});
  const Token *Kept =
      HasPolicy ? Context.firstArgument(Call).Last + 2 : Context.parentheses(Call).First + 1;
  const Token *First = Context.span(Call).First;
  Edits.require(Kept->exists() && First->exists());
  Edits.edit(First, First->Offset, Kept->Offset - First->Offset, Pool + "." + Method + "(");
}

} // namespace poolguard
