#include "collect/Shard.h"
#include "commands/Command.h"
#include "report/Formats.h"

using namespace llvm;

namespace poolguard {

/// Neighbours share the most headers, so a shard is a run of them. They are ordered by portable
/// path, which is the same on every machine.
static Expected<std::vector<Unit>> unitsOfShard(const Project &Code, const Collector &Facts,
                                                StringRef Shard) {
  auto [Left, Right] = Shard.split('/');
  unsigned Number = 0, Count = 0;
  if (Left.getAsInteger(10, Number) || Right.getAsInteger(10, Count) || Number < 1 ||
      Number > Count)
    return failure("--shard '" + Shard + "': expected I/N, from 1/N to N/N");
  std::vector<Unit> Units = Code.Units;
  std::ranges::sort(Units, {}, [&](const Unit &Each) {
    return std::pair(Code.portable(Each.Path), Facts.keyOf(Each));
  });
  auto Boundary = [&](size_t Shards) {
    return Units.begin() + static_cast<ptrdiff_t>(Units.size() * Shards / Count);
  };
  return std::vector(Boundary(Number - 1), Boundary(Number));
}

Expected<ExitCode> runCollect(CommandLine &Line) {
  ProjectFlags Flags(Line);
  cl::opt<std::string> Shard("shard", cl::sub(Line.Sub), cl::value_desc("I/N"), cl::init("1/1"),
                             cl::desc("Collect part I of N, counted from 1"));
  cl::opt<std::string> Output("o", cl::sub(Line.Sub), cl::value_desc("file"), cl::Required,
                              cl::desc("The file to write, best named *.facts"));
  if (Error Failed = Line.parse())
    return Failed;
  GateOptions Asked = Flags.options();
  Expected<std::unique_ptr<Project>> Code = Project::load(Asked.Code);
  if (!Code)
    return Code.takeError();
  SourceTree Tree;
  Collector Facts(**Code, Tree, Asked.Collection);
  Expected<std::vector<Unit>> Units = unitsOfShard(**Code, Facts, Shard);
  if (!Units)
    return Units.takeError();

  std::map<uint64_t, std::string> Summaries;
  Expected<CollectOutcome> Outcome =
      Facts.run(*Units, [&](const Unit &Source, const Summary &Stored, const UnitFacts &) {
        Summaries[Facts.keyOf(Source)] = encode(Stored);
      });
  if (!Outcome)
    return Outcome.takeError();
  Facts.cache().prune();
  writeProblems(Outcome->Problems, errs());

  std::vector<ShardEntry> Entries;
  Entries.reserve(Summaries.size());
  for (const auto &[Key, Bytes] : Summaries)
    Entries.push_back({Key, Bytes});
  if (Error Failed = writeOutput(Output, [&](raw_ostream &Out) { Out << serializeShard(Entries); }))
    return Failed;
  errs() << "poolguard: " << Output << " holds the facts of " << Entries.size() << " of "
         << counted(Units->size(), "file") << '\n';
  return Outcome->Problems.empty() ? NothingFound : Incomplete;
}

} // namespace poolguard
