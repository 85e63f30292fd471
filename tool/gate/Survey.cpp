#include "gate/Survey.h"
#include "gate/IndexBuilder.h"
#include "gate/Scope.h"
#include "index/Version.h"
#include "support/Bytes.h"
#include <set>

using namespace llvm;

namespace poolguard {
namespace {

/// A complete survey in the cache. Its index lists what it depends on.
struct StoredSurvey {
  ProjectIndex Index;
  std::vector<FindingRecord> Findings, Superseded;
  std::vector<CoveredFile> Covered;
  uint64_t Filtered = 0, SystemHeaderCount = 0;
  /// The project's files that were opened through a symbolic link, and hashOf() their real paths.
  std::vector<Input> Links;
  StatisticsReport Statistics;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Index, Self.Findings, Self.Superseded, Self.Covered, Self.Filtered,
          Self.SystemHeaderCount, Self.Links, Self.Statistics);
  }
};

uint64_t keyOf(const Project &Code, ArrayRef<Unit> Units, Collector &Facts) {
  ByteWriter Key;
  Key(findingsVersion(), Code.Root, Code.BuildDirectory, Code.ExclusionPatterns, Code.IsWhole,
      Code.isCheckedOut(Code.BuildDirectory));
  for (const Unit &Each : Units) {
    Key(Facts.cacheKeyOf(Each), Each.Path, Each.Targets, Each.Defect, Each.Configured->Hash);
    for (const UnityMember &Member : Each.UnityMembers)
      Key(Member.Configured->Hash);
  }
  return xxh3_64bits(Key.Bytes);
}

std::optional<StoredSurvey> recall(const Cache &Store, uint64_t Key, SourceTree &Tree) {
  std::optional<StoredSurvey> Found;
  bool Hit = Store.find(Key, [&](StringRef Entry) {
    Found = decode<StoredSurvey>(Entry);
    return Found &&
           all_of(Found->Index.Inputs,
                  [&](const Input &Each) { return Tree.hash(Each.Path) == Each.Hash; }) &&
           all_of(Found->Links,
                  [&](const Input &Link) { return hashOf(Tree.resolve(Link.Path)) == Link.Hash; });
  });
  return Hit ? std::move(Found) : std::nullopt;
}

/// The index is a convenience, so a build directory that cannot be written to is no error.
void publish(ProjectIndex Index, const Project &Code, SourceTree &Tree) {
  if (!Code.IsWhole || Code.HasExtraFlags || !Tree.isDisk())
    return;
  Index.Settings.push_back({Code.DatabaseFile, Tree.hash(Code.DatabaseFile)});
  for (const std::string &Path : Code.Configs.candidateFiles())
    Index.Settings.push_back({Path, Tree.hash(Path)});
  std::string Path = joinPath(Code.BuildDirectory, ProjectIndex::FileName),
              Bytes = Index.serialize();
  if (Tree.hash(Path) != hashOfContents(Bytes))
    consumeError(writeFile(Path, Bytes));
}

} // namespace

const CoveredFile *Survey::coverageOf(StringRef Path) const {
  auto Found = partition_point(Covered, [&](const CoveredFile &File) { return File.Path < Path; });
  return Found != Covered.end() && Found->Path == Path ? &*Found : nullptr;
}

bool Survey::covers(StringRef Path, StringRef Check) const {
  const CoveredFile *File = coverageOf(Path);
  return File && is_contained(File->Checks, Check);
}

Expected<Survey> surveyProject(const Project &Code, ArrayRef<Unit> Units, SourceTree &Tree,
                               const CollectOptions &Asked, bool NeedProgram) {
  Survey Result;
  Collector Facts(Code, Tree, Asked);
  uint64_t Key = keyOf(Code, Units, Facts);
  bool UsesShards = !Asked.Shards.empty();
  if (!NeedProgram && !UsesShards)
    if (std::optional<StoredSurvey> Known = recall(Facts.cache(), Key, Tree)) {
      Result.Findings = std::move(Known->Findings);
      Result.Superseded = std::move(Known->Superseded);
      Result.SystemHeaderCount = Known->SystemHeaderCount;
      Result.Covered = std::move(Known->Covered);
      Result.Filtered = Known->Filtered;
      Result.Statistics = Known->Statistics;
      Result.Collected.Cached = Units.size();
      publish(std::move(Known->Index), Code, Tree);
      return Result;
    }

  Result.Linked = std::make_unique<Program>(*Code.Known, Program::Coverage::Whole);
  Scope Shown(Code);
  IndexBuilder Indexer(Code, Tree);
  std::set<Input> Links;
  StringSet<> SystemHeaders;
  auto Take = [&](const Unit &Source, const Summary &Stored, UnitFacts Read) {
    for (uint32_t Own : Stored.OwnFiles) {
      std::string Path = Code.local(Stored.Inputs[Own].Path);
      Shown.add(Source, Tree.resolve(Path));
      if (Tree.resolve(Path) != Path)
        Links.insert({Path, hashOf(Tree.resolve(Path))});
    }
    for (const std::string &Path : Stored.CheckedOutSystemHeaders)
      SystemHeaders.insert(Tree.resolve(Code.local(Path)));
    for (const SourceFile &File : Read.Files)
      if (!File.System)
        Shown.add(Source, File.Path);
    Indexer.add(Source, Stored, Read);
    for (const std::string &Target : drop_begin(Source.Targets))
      Result.Linked->add(Read, Target);
    Result.Linked->add(std::move(Read), Source.Targets.front());
  };
  if (Error Failed = Facts.run(Units, Take).moveInto(Result.Collected))
    return Failed;
  bool IsComplete = Result.Collected.Problems.empty();
  if (!IsComplete || !Code.IsWhole)
    Result.Linked->markPartial();
  Result.Linked->link();
  std::vector<RuleRun> Runs = Shown.check(*Result.Linked, Result);
  Result.SystemHeaderCount = count_if(SystemHeaders.keys(), [&](StringRef Path) {
    return !Result.coverageOf(Path) && !Code.excludes(Path);
  });

  if (std::optional<ProjectIndex> Index =
          IsComplete ? Indexer.build(std::move(Runs), Facts) : std::nullopt) {
    StoredSurvey Stored{std::move(*Index),
                        Result.Findings,
                        Result.Superseded,
                        Result.Covered,
                        Result.Filtered,
                        Result.SystemHeaderCount,
                        {Links.begin(), Links.end()},
                        Result.Statistics};
    Facts.cache().store(Key, encode(Stored));
    publish(std::move(Stored.Index), Code, Tree);
  }
  Facts.cache().prune();
  return Result;
}

} // namespace poolguard
