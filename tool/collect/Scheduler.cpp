#include "collect/Scheduler.h"
#include "collect/Family.h"
#include "collect/SharingPlan.h"
#include "frontend/Scanner.h"
#include "support/Bytes.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include <ranges>
#include <span>

using namespace llvm;

namespace poolguard {
namespace {

constexpr size_t LargestScan = 200;
/// Keeps the include stack within Clang's limit.
constexpr unsigned MostSteps = 64;

template <typename T> std::optional<T> decoded(Expected<std::string> Reply) {
  return decode<T>(expectedToOptional(std::move(Reply)).value_or(""));
}

struct PlannedFamily : Family {
  PlannedFamily(Family Members, SharingPlan::Caution Keeps, unsigned Jobs)
      : Family(std::move(Members)), Keeps(Keeps), Plan(Traces, Keeps, Jobs) {}
  SharingPlan::Caution Keeps;
  SharingPlan Plan;
};

/// A paused parser, and the units that will go on from it. Without a parser, they start afresh.
struct Branch {
  std::shared_ptr<PlannedFamily> Of;
  SharingPlan::Group Waiting;
  Workers::Handle Parser;
  unsigned Steps = 0;
  /// The unit whose command-line macros the parser has.
  unsigned Acting = 0;
  /// No more headers are to be shared.
  bool IsFinal = false;
};

class Scheduler {
public:
  Scheduler(const ParseSetting &Setting, Workers &Pool, SummaryHandler Done)
      : Setting(Setting), Pool(Pool), Done(Done) {}

  unsigned run(ArrayRef<const Unit *> First, function_ref<std::vector<const Unit *>()> FindRest) {
    for (const Unit *Each : First)
      startAlone(*Each);
    std::vector<const Unit *> Units = FindRest();
    // Work is taken from the back. Longest first leaves no job running by itself at the end.
    std::ranges::sort(Units, {}, [](const Unit *Each) { return std::pair(sizeOf(*Each), Each); });
    // With a job for each unit, sharing would save work but not time.
    if (Setting.Depth == Thoroughness::Exhaustive || Units.size() <= Pool.limit())
      Alone = Units;
    else
      share(Units);
    while (!Branches.empty() || !Alone.empty() || !Disordered.empty() || !Pool.isIdle()) {
      if (Branches.empty() && !Pool.isFull())
        plan(std::exchange(Disordered, {}), /*KeepsOrder=*/true);
      if (Pool.isFull() || (Branches.empty() && Alone.empty())) {
        Pool.wait();
      } else if (!Branches.empty() && (Alone.empty() || Branches.back().Parser == nullptr)) {
        advance();
      } else {
        const Unit *Next = Alone.back();
        Alone.pop_back();
        startAlone(*Next);
      }
    }
    return Shared;
  }

private:
  static uint64_t sizeOf(const Unit &Source) {
    uint64_t Bytes = 0;
    std::ignore = sys::fs::file_size(Source.Path, Bytes);
    return Bytes;
  }

  void share(ArrayRef<const Unit *> Units) {
    std::map<std::string, std::vector<const Unit *>> ByFlags;
    for (const Unit *Each : Units)
      ByFlags[fixedFlagsOf(*Each)].push_back(Each);
    std::vector<const Unit *> Scanned;
    for (const std::vector<const Unit *> &Alike : make_second_range(ByFlags))
      append_range(Alike.size() > 1 ? Scanned : Alone, Alike);
    plan(scan(Scanned), /*KeepsOrder=*/false);
  }

  /// The second time round, the project's headers keep their order. That shares less, but seldom
  /// changes a meaning.
  void plan(std::vector<TracedUnit> Units, bool KeepsOrder) {
    for (Family &Members : Family::gather(std::move(Units))) {
      auto New = std::make_shared<PlannedFamily>(
          std::move(Members),
          SharingPlan::Caution{.ReplacedFiles = Setting.Depth == Thoroughness::Verifying,
                               .ProjectFiles = KeepsOrder},
          Pool.limit());
      Branches.push_back({New, New->Plan.everything()});
    }
  }

  std::vector<TracedUnit> scan(ArrayRef<const Unit *> Units) {
    std::vector<TracedUnit> Traced(Units.size());
    for (auto [Each, Source] : zip(Traced, Units))
      Each.Source = Source;
    // The units are in order of size, so each batch is dealt some of every size.
    size_t Batches = std::max<size_t>(std::min<size_t>(Pool.limit(), Units.size()),
                                      divideCeil(Units.size(), LargestScan));
    size_t Awaited = 0;
    for (size_t Next = 0; Next < Batches || Awaited;) {
      if (Next >= Batches || Pool.isFull()) {
        Pool.wait();
        continue;
      }
      std::vector<const Unit *> Batch(std::from_range,
                                      std::span(Units).subspan(Next) | std::views::stride(Batches));
      ++Awaited;
      Pool.start(
          [&](Worker &Self) { Self.finish(encode(scanUnits(Batch, Setting.Code, Setting.Tree))); },
          [&, Next](Expected<std::string> Reply, const Workers::Handle &) {
            --Awaited;
            // Units without a trace are parsed alone, which shows whose fault it was.
            if (auto Scanned = decoded<std::vector<Trace>>(std::move(Reply)))
              for (auto [Index, Result] : enumerate(*Scanned))
                Traced[Next + Index * Batches].Read = std::move(Result);
          });
      ++Next;
    }
    return Traced;
  }

  /// Works on the newest branch, so that few paused parsers are alive at a time.
  void advance() {
    Branch &From = Branches.back();
    std::optional<SharingPlan::Step> Next;
    if (!From.IsFinal && From.Steps < MostSteps)
      Next = From.Of->Plan.split(From.Waiting);
    From.IsFinal = !Next;
    Branch Origin{.Of = From.Of, .Parser = From.Parser, .Steps = From.Steps, .Acting = From.Acting};
    unsigned Index = 0;
    if (Next) {
      Origin.Waiting = {Next->Result.Units, From.Waiting.Read};
    } else {
      Index = From.Waiting.Units.back();
      From.Waiting.Units.pop_back();
    }
    if (From.Waiting.Units.empty())
      Branches.pop_back();

    if (Next)
      startHeaders(std::move(Origin), std::move(*Next));
    else if (Origin.Parser)
      startSource(Origin, Index);
    else
      startAlone(*Origin.Of->Units[Index]);
  }

  void startHeaders(Branch Origin, SharingPlan::Step Next) {
    unsigned Acting = Origin.Parser ? Origin.Acting : Next.Headers.front().For;
    ParseRequest Request{.Lends = Next.Lends};
    Unit Like;
    if (!Origin.Parser) {
      Like = Origin.Of->widened(Acting);
      for (unsigned Each : Next.Result.Units)
        Request.Bytes = std::max(Request.Bytes, Origin.Of->Traces[Each].bytes());
    }
    for (auto [Header, For] : Next.Headers)
      Request.Headers.push_back(Origin.Of->macrosBetween(std::exchange(Acting, For), For) +
                                "#include " + Origin.Of->Plan.operand(Header) + "\n");
    Workers::Handle Parser = Origin.Parser;

    auto Continue = [this, Acting, Origin = std::move(Origin), Next = std::move(Next)](
                        Expected<std::string> Reply, Workers::Handle Job) mutable {
      std::optional<HeadersReply> Result = decoded<HeadersReply>(std::move(Reply));
      if (Result && Result->IsPaused)
        return Branches.push_back(
            {Origin.Of, std::move(Next.Result), std::move(Job), Origin.Steps + 1, Acting});
      if (!Result)
        Origin.IsFinal = true;
      else
        Origin.Of->Plan.ban(Next.Headers[Result->Parsed].Header);
      Branches.push_back(std::move(Origin));
    };
    if (Parser)
      Pool.resume(Parser, encode(Request), std::move(Continue));
    else
      Pool.start([&](Worker &Self) { parseInSteps(Like, Request, Setting, Self); },
                 std::move(Continue));
  }

  void startSource(const Branch &Origin, unsigned Index) {
    const Trace &Expected = Origin.Of->Traces[Index];
    ParseRequest Request{.Macros = Origin.Of->macrosBetween(Origin.Acting, Index),
                         .Source = Origin.Of->Units[Index]->Spelling,
                         .Watched = Expected.Mentions,
                         .Lookups = Expected.Lookups,
                         .Meaning = Expected.meaning(Expected.Mentions),
                         .IncludeNodes = Expected.IncludeNodes,
                         .NonToolchainFiles = {std::from_range, Expected.getNonToolchainFiles()}};
    for (const TracedFile &Each : Expected.Files)
      Request.Files.push_back({Each.Id, Each.Entered, Each.Left});
    Pool.resume(
        Origin.Parser, encode(Request),
        [this, Of = Origin.Of, Index](llvm::Expected<std::string> Reply, const Workers::Handle &) {
          const Unit &Source = *Of->Units[Index];
          if (!Reply || !Reply->empty())
            Shared += accept(Source, std::move(Reply));
          else if (Of->Keeps.ProjectFiles)
            Alone.push_back(&Source);
          else
            Disordered.push_back({&Source, Of->Traces[Index]});
        });
  }

  void startAlone(const Unit &Source) {
    if (Setting.Depth == Thoroughness::Exhaustive)
      return startExhaustive(Source);
    Pool.start([&](Worker &Self) { parseAlone(Source, Setting, Self); },
               [this, &Source](Expected<std::string> Reply, const Workers::Handle &) {
                 accept(Source, std::move(Reply));
               });
  }

  /// Only a parse with no shortcut can show that the file is at fault.
  bool accept(const Unit &Source, Expected<std::string> Reply) {
    std::optional<Summary> Result = decoded<Summary>(std::move(Reply));
    bool IsSound = Result && Result->Errors.empty();
    if (IsSound)
      Done(Source, std::move(*Result));
    else
      startExhaustive(Source);
    return IsSound;
  }

  void startExhaustive(const Unit &Source) {
    Pool.start(
        [&](Worker &Self) {
          parseAlone(Source, {Setting.Code, Setting.Tree, Thoroughness::Exhaustive}, Self);
        },
        [this, &Source](Expected<std::string> Reply, const Workers::Handle &) {
          if (!Reply)
            return Done(Source, Reply.takeError());
          Summary Result = *decode<Summary>(*Reply);
          if (Result.Errors.empty())
            Done(Source, std::move(Result));
          else
            startWithClangMacros(Source, std::move(Result.Errors));
        });
  }

  /// A branch for the build's compiler may use an extension that Clang lacks. \p BuildErrors are
  /// reported unless Clang's branches can be parsed in its place.
  void startWithClangMacros(const Unit &Source, std::string BuildErrors) {
    Pool.start(
        [&](Worker &Self) {
          parseWithClangMacros(Source, {Setting.Code, Setting.Tree, Thoroughness::Exhaustive},
                               Self);
        },
        [this, &Source, BuildErrors = std::move(BuildErrors)](Expected<std::string> Reply,
                                                              const Workers::Handle &) {
          std::optional<Summary> Result = decoded<Summary>(std::move(Reply));
          if (Result && Result->Errors.empty())
            Done(Source, std::move(*Result));
          else
            Done(Source, failure("it does not compile\n" + BuildErrors));
        });
  }

  const ParseSetting &Setting;
  Workers &Pool;
  SummaryHandler Done;
  std::vector<Branch> Branches;
  std::vector<const Unit *> Alone;
  /// Those that may have changed their meaning when they shared headers.
  std::vector<TracedUnit> Disordered;
  unsigned Shared = 0;
};

} // namespace

unsigned parseUnits(ArrayRef<const Unit *> First,
                    function_ref<std::vector<const Unit *>()> FindRest, const ParseSetting &Setting,
                    Workers &Pool, SummaryHandler Done) {
  return Scheduler(Setting, Pool, Done).run(First, FindRest);
}

} // namespace poolguard
