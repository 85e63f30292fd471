#include "collect/Collector.h"
#include "collect/Scheduler.h"
#include "collect/Shard.h"
#include "frontend/CompilerEnvironment.h"
#include "frontend/ResourceDirectory.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include <poolguard/sizing.hpp>

using namespace llvm;

namespace poolguard {
namespace {

/// One line on a terminal, rewritten in place and gone at the end.
class Progress {
public:
  ~Progress() {
    if (IsShown)
      errs() << "\r\033[K";
  }
  void expect(size_t Files) {
    Total = Files;
    IsShown = Total && errs().is_displayed() && errs().has_colors();
    show();
  }
  void advance() {
    ++Done;
    show();
  }

private:
  void show() const {
    if (IsShown)
      errs() << "\r\033[Kpoolguard: parsed " << Done << " of " << Total << " files";
  }

  size_t Total = 0, Done = 0;
  bool IsShown = false;
};

} // namespace

uint64_t Collector::keyOf(const Unit &Source) const {
  ByteWriter Key;
  Key(factsVersion(), Code.Known->hash(), Code.portable(Source.Spelling),
      Code.portable(Source.Directory));
  for (const std::string &Word : Source.Arguments)
    Key(Code.portable(Word));
  for (StringRef Variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH",
                             "OBJCPLUS_INCLUDE_PATH"})
    Key(Code.portable(sys::Process::GetEnv(Variable).value_or("")));
  return xxh3_64bits(Key.Bytes);
}

uint64_t Collector::cacheKeyOf(const Unit &Source) {
  return hashOf(keyOf(Source), hashCompilerEnvironment(Source), Tree.hash(Source.Spelling));
}

bool Collector::isCurrent(const Summary &Stored, bool ProjectOnly) {
  if (!Stored.Errors.empty() ||
      any_of(Stored.OwnFiles, [&](uint32_t Index) { return Index >= Stored.Inputs.size(); }))
    return false;
  return all_of(Stored.Inputs, [&](const Input &Each) {
    if (ProjectOnly && (Each.Hash == Input::Directory || !Code.isCheckedOut(Code.local(Each.Path))))
      return true;
    auto [Entry, IsNew] = Hashes.try_emplace(Each.Path);
    if (IsNew)
      Entry->second = Tree.hash(Code.local(Each.Path));
    return Entry->second == Each.Hash;
  });
}

std::optional<Summary> Collector::recall(const Unit &Source) {
  std::optional<Summary> Found;
  // The machine that links shards needs the sources, but not the libraries or generated files.
  auto Accept = [&](StringRef Bytes) {
    Found = decode<Summary>(Bytes);
    return Found && isCurrent(*Found, /*ProjectOnly=*/!Asked.Shards.empty());
  };
  bool Hit =
      Asked.Shards.empty() && Store.isEnabled()
          ? Store.find(cacheKeyOf(Source), Accept)
          : any_of(make_second_range(make_range(InMemory.equal_range(keyOf(Source)))), Accept);
  return Hit ? std::move(Found) : std::nullopt;
}

std::optional<UnitFacts> Collector::factsOf(const Summary &Stored) {
  std::optional<UnitFacts> Facts = expectedToOptional(deserialize(Stored.Facts));
  if (Facts)
    for (SourceFile &File : Facts->Files)
      if (!File.Path.empty())
        File.Path = Tree.resolve(Code.local(File.Path));
  return Facts;
}

Error Collector::loadShards() {
  std::vector<std::string> Paths;
  for (const std::string &Given : Asked.Shards) {
    if (!sys::fs::is_directory(Given)) {
      Paths.push_back(Given);
      continue;
    }
    std::error_code Failed;
    for (sys::fs::recursive_directory_iterator At(Given, Failed), End; At != End && !Failed;
         At.increment(Failed))
      if (StringRef(At->path()).ends_with(ShardExtension))
        Paths.push_back(At->path());
    if (Failed)
      return createFileError(Given, Failed);
  }
  for (const std::string &Path : Paths) {
    if (Error Failed = readFile(Path, ShardLimitInMiB).moveInto(Buffers.emplace_back()))
      return Failed;
    auto Entries = deserializeShard(Buffers.back()->getBuffer());
    if (!Entries)
      return failure(Path + ": damaged, or not written by this build of `poolguard collect`");
    for (const ShardEntry &Entry : *Entries)
      InMemory.emplace(Entry.Key, Entry.Summary);
  }
  return Error::success();
}

std::string Collector::obstacleTo(const Unit &Source) {
  if (!Source.Defect.empty())
    return Source.Defect;
  if (!Asked.Shards.empty())
    return InMemory.contains(keyOf(Source))
               ? "it or a header has changed since it was collected"
               : "no shard has its facts; collect it, with the same flags and models";
  if (Tree.hash(Source.Spelling) == Input::Absent)
    return "it cannot be read; if the build generates it, build it first, and otherwise configure "
           "again";
  return "";
}

std::vector<const Unit *> Collector::fewEditedAmong(ArrayRef<Unit> Units, unsigned Jobs) {
  std::vector<const Unit *> Edited;
  for (const Unit &Source : Units) {
    if (Store.isEnabled() && obstacleTo(Source).empty() && !Store.mayHold(cacheKeyOf(Source)))
      Edited.push_back(&Source);
    // More would do better to share their headers.
    if (Edited.size() >= Jobs)
      return {};
  }
  return Edited;
}

Expected<CollectOutcome> Collector::run(ArrayRef<Unit> Units, Receiver Take) {
  if (Error Failed = loadShards())
    return Failed;
  bool UsesShards = !Asked.Shards.empty();
  if (!UsesShards && resourceDirectory().empty())
    return failure("cannot find Clang's own headers; install clang-" + Twine(LLVM_VERSION_MAJOR));
  CollectOutcome Outcome;
  auto Deliver = [&](const Unit &Source, const Summary &Stored) {
    std::optional<UnitFacts> Facts = factsOf(Stored);
    if (Facts)
      Take(Source, Stored, std::move(*Facts));
    return Facts.has_value();
  };

  Workers Pool(Asked.Jobs ? Asked.Jobs : available_cores(), Asked.TimeoutInSeconds);
  std::vector<const Unit *> Edited = fewEditedAmong(Units, Pool.limit());
  Progress Shown;
  auto RecallRest = [&] {
    std::vector<const Unit *> Unknown;
    for (const Unit &Source : Units) {
      if (is_contained(Edited, &Source))
        continue;
      std::optional<Summary> Known =
          Asked.Verifies || !Source.Defect.empty() ? std::nullopt : recall(Source);
      if (Known && Deliver(Source, *Known))
        ++(UsesShards ? Outcome.FromShards : Outcome.Cached);
      else if (std::string Obstacle = obstacleTo(Source); !Obstacle.empty())
        Outcome.Problems.push_back({Source.Path, Obstacle});
      else
        Unknown.push_back(&Source);
    }
    Shown.expect(Edited.size() + Unknown.size());
    return Unknown;
  };
  auto Parsed = [&](const Unit &Source, Expected<Summary> Result) {
    Shown.advance();
    if (!Result)
      return Outcome.Problems.push_back({Source.Path, toString(Result.takeError())});
    if (!Deliver(Source, *Result))
      return Outcome.Problems.push_back({Source.Path, "its facts are malformed: a poolguard bug"});
    ++Outcome.Parsed;
    std::string Bytes = encode(*Result);
    if (Store.isEnabled())
      return Store.store(cacheKeyOf(Source), Bytes);
    InMemory.emplace(keyOf(Source),
                     Buffers.emplace_back(MemoryBuffer::getMemBufferCopy(Bytes))->getBuffer());
  };
  Thoroughness Depth = Asked.Exhaustive ? Thoroughness::Exhaustive
                       : Asked.Verifies ? Thoroughness::Verifying
                                        : Thoroughness::Quick;
  Outcome.SharedHeaders = parseUnits(Edited, RecallRest, {Code, Tree, Depth}, Pool, Parsed);
  sort(Outcome.Problems);
  return Outcome;
}

} // namespace poolguard
