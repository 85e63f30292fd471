#include "rules/Rule.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using llvm::StringRef;

namespace poolguard {
namespace {

const Check CheckRegistry[] = {
    {"poolguard-blocking-on-event-loop", checkBlockingOnEventLoop},
    {"poolguard-blocking-reject-handler", checkBlockingRejectHandler},
    {"poolguard-caller-runs-hazard", checkCallerRunsHazard},
    {"poolguard-dangling-task-capture", checkDanglingTaskCapture},
    {"poolguard-immediate-wait", checkImmediateWait},
    {"poolguard-io-on-shared-pool", checkIoOnSharedPool},
    {"poolguard-io-without-deadline", checkIoWithoutDeadline},
    {"poolguard-lost-task-error", checkLostTaskError},
    {"poolguard-nested-wait", checkNestedWait},
    {"poolguard-pool-sizing", checkPoolSizing},
    {"poolguard-thread-local-context", checkThreadLocalContext},
    {"poolguard-timeout-without-cancel", checkTimeoutWithoutCancel},
    {"poolguard-unbounded-queue", checkUnboundedQueue},
    {"poolguard-unbounded-threads", checkUnboundedThreads},
    {"poolguard-unnamed-thread", checkUnnamedThread},
    {"poolguard-unsafe-shutdown", checkUnsafeShutdown},
    {"poolguard-untimed-wait", checkUntimedWait},
};

/// Where two checks report one cause, the first one's fix also resolves the second.
const std::pair<StringRef, StringRef> Supersedes[] = {
    {"poolguard-nested-wait", "poolguard-untimed-wait"},
    {"poolguard-nested-wait", "poolguard-immediate-wait"},
    {"poolguard-nested-wait", "poolguard-unsafe-shutdown"},
    {"poolguard-nested-wait", "poolguard-blocking-on-event-loop"},
    {"poolguard-blocking-reject-handler", "poolguard-blocking-on-event-loop"},
    {"poolguard-blocking-on-event-loop", "poolguard-immediate-wait"},
    {"poolguard-blocking-on-event-loop", "poolguard-io-on-shared-pool"},
    {"poolguard-blocking-on-event-loop", "poolguard-io-without-deadline"},
    {"poolguard-blocking-on-event-loop", "poolguard-untimed-wait"},
    {"poolguard-immediate-wait", "poolguard-untimed-wait"},
    {"poolguard-immediate-wait", "poolguard-lost-task-error"},
    {"poolguard-blocking-reject-handler", "poolguard-untimed-wait"},
    {"poolguard-blocking-reject-handler", "poolguard-nested-wait"},
    {"poolguard-dangling-task-capture", "poolguard-timeout-without-cancel"},
};

} // namespace

llvm::ArrayRef<Check> allChecks() { return CheckRegistry; }

llvm::Expected<Options>
Options::read(llvm::function_ref<std::optional<std::string>(StringRef Key)> Lookup) {
  Options Read;
  for (auto [Key, List] : {std::pair{"poolguard.Models", &Read.ModelFiles},
                           {"poolguard-io-on-shared-pool.IoPools", &Read.IoPools}}) {
    std::string Text = Lookup(Key).value_or("");
    for (StringRef Item : llvm::split(Text, ';'))
      if (!Item.trim().empty())
        List->push_back(Item.trim().str());
  }
  for (auto [Key, Number] :
       {std::pair{"poolguard-unbounded-queue.FixedTaskLimit", &Read.FixedTaskLimit},
        {"poolguard-pool-sizing.LargestCapacity", &Read.LargestCapacity},
        {"poolguard-unbounded-queue.Capacity", &Read.Capacity},
        {"poolguard-unbounded-queue.WaitForRoomMs", &Read.WaitForRoomInMs},
        {"poolguard-untimed-wait.TimeoutMs", &Read.WaitTimeoutInMs},
        {"poolguard-io-without-deadline.TimeoutMs", &Read.IoTimeoutInMs}})
    if (std::optional<std::string> Text = Lookup(Key);
        Text && (StringRef(*Text).trim().getAsInteger(10, *Number) || *Number <= 0))
      return llvm::createStringError(llvm::Twine("option ") + Key +
                                     " must be a positive number, not '" + *Text + "'");
  // A fix must not write what the runtime rejects, or what pool-sizing reports.
  constexpr int64_t MaxRuntimeCapacity = 1'000'000'000, DayInMs = 86'400'000;
  if (Lookup("poolguard-unbounded-queue.Capacity") &&
      Read.Capacity >= std::min(Read.LargestCapacity, MaxRuntimeCapacity))
    return llvm::createStringError("option poolguard-unbounded-queue.Capacity must be below " +
                                   llvm::Twine(std::min(Read.LargestCapacity, MaxRuntimeCapacity)));
  Read.Capacity = std::min(Read.Capacity, Read.LargestCapacity - 1);
  if (Read.WaitForRoomInMs > DayInMs)
    return llvm::createStringError(
        "option poolguard-unbounded-queue.WaitForRoomMs must be at most a day");
  return Read;
}

std::vector<Finding> runChecks(const Program &Linked, const Options &Settings,
                               llvm::function_ref<bool(StringRef Check)> IsEnabled,
                               bool IncludeSuperseded, StatisticsReport *Statistics) {
  ConcurrencyModel Model(Linked);
  RuleContext Context{Model, Settings};
  std::map<std::tuple<StringRef, const SourceFile *, uint32_t>, std::vector<Position>> SitesByCause;
  for (const Check &Entry : CheckRegistry) {
    if (!IsEnabled(Entry.Name))
      continue;
    size_t First = Context.Diagnostics.size();
    Entry.Run(Context);
    for (RuleContext::Diagnostic &Added : llvm::drop_begin(Context.Diagnostics, First)) {
      Added.Result.Check = Entry.Name;
      if (Added.Cause.File && !Added.Result.At.File->System)
        SitesByCause[{Entry.Name, Added.Cause.File, Added.Cause.Offset}].push_back(Added.Result.At);
    }
  }

  if (Statistics)
    *Statistics += Model.getStatistics();

  // A template, or a wrapper, gives one site many times; the first stands for all.
  std::map<std::tuple<StringRef, uint32_t, StringRef>, Finding *> BySite;
  for (auto &[Candidate, Cause] : Context.Diagnostics) {
    for (auto [Preferred, Superseded] : Supersedes)
      if (Superseded == Candidate.Check)
        for (Position Site : SitesByCause[{Preferred, Cause.File, Cause.Offset}])
          Candidate.SupersededBy.emplace_back(Preferred, Site);
    if (Candidate.At.File->System || (!IncludeSuperseded && !Candidate.SupersededBy.empty()))
      continue;
    Finding *&Selected = BySite[{Candidate.At.File->Path, Candidate.At.Offset, Candidate.Check}];
    if (!Selected || (!Selected->SupersededBy.empty() && Candidate.SupersededBy.empty()))
      Selected = &Candidate;
  }

  std::vector<Finding> Findings;
  for (Finding *Selected : llvm::make_second_range(BySite))
    Findings.push_back(std::move(*Selected));
  return Findings;
}

} // namespace poolguard
