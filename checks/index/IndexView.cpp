#include "index/IndexView.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace poolguard {
namespace {

/// A hash of each function's body, by its file and its id.
using Bodies = std::map<std::pair<StringRef, SymbolId>, uint64_t>;

Bodies bodiesOf(const UnitFacts &Unit) {
  Bodies All;
  for (const FunctionFacts &Each : Unit.Functions)
    All[{Unit.Files[Each.File].Path, Each.Nodes.front().Data}] = hashOfContents(
        {reinterpret_cast<const char *>(Each.Nodes.data()), Each.Nodes.size() * sizeof(Node)});
  return All;
}

bool disagree(const Bodies &Fresh, const Bodies &Recorded) {
  return any_of(Recorded, [&](const auto &Entry) {
    auto Found = Fresh.find(Entry.first);
    return Found != Fresh.end() && Found->second != Entry.second;
  });
}

uint64_t hashAt(StringRef Path, vfs::FileSystem &Files) {
  if (Path.consume_back(Input::ListingSuffix))
    return hashDirectoryListing(Path, Files);
  ErrorOr<vfs::Status> Found = Files.status(Path);
  if (!Found || !Found->isRegularFile())
    return Found && Found->isDirectory() ? Input::Directory : Input::Absent;
  ErrorOr<std::unique_ptr<MemoryBuffer>> Contents = Files.getBufferForFile(Path);
  return Contents ? hashOfContents((*Contents)->getBuffer()) : Input::Absent;
}

size_t countInMainFile(const UnitFacts &Unit) {
  return count_if(Unit.Functions, [](const FunctionFacts &Each) { return Each.File == 0; });
}

} // namespace

std::optional<IndexView> IndexView::open(StringRef Path, vfs::FileSystem &Files,
                                         const Models &Known, const UnitFacts &Own,
                                         StringRef Source) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Bytes = Files.getBufferForFile(Path);
  std::optional<ProjectIndex> Index =
      Bytes ? ProjectIndex::deserialize((*Bytes)->getBuffer()) : std::nullopt;
  if (!Index || Index->ModelsHash != Known.hash())
    return std::nullopt;
  IndexView View(std::move(*Index), Files);
  if (!all_of(View.Index.Settings, [&](const Input &Each) { return View.isCurrent(Each); }))
    return std::nullopt;
  for (const SourceFile &File : Own.Files) {
    View.OwnFiles[File.Path] = File.Hash;
    View.Diverges |= !File.System && !View.isCurrent({File.Path, File.Hash});
  }
  // A file that the project does not build has no part in its findings.
  View.Diverges |= none_of(View.Index.Inputs,
                           [&](const Input &Each) { return Each.Hash == Own.Files.front().Hash; });
  View.select(Own, Source);
  return View;
}

bool IndexView::isCurrent(const Input &Recorded) {
  auto [Entry, IsNew] = Hashes.try_emplace(Recorded.Path);
  if (IsNew)
    Entry->second = hashAt(Recorded.Path, *Files);
  return Entry->second == Recorded.Hash;
}

void IndexView::select(const UnitFacts &Own, StringRef Source) {
  const SourceFile &Main = Own.Files.front();
  DenseSet<SymbolId> Mentioned;
  for (const Symbol &Each : Own.Symbols)
    Mentioned.insert(Each.Id);
  Bodies Fresh = bodiesOf(Own);

  for (const IndexedUnit &Unit : Index.Units) {
    if (none_of(Unit.EvidenceFor, [&](StringRef File) { return OwnFiles.contains(File); }) &&
        none_of(Unit.Witnesses, [&](SymbolId Id) { return Mentioned.contains(Id); }))
      continue;
    std::optional<UnitFacts> Facts = expectedToOptional(deserialize(Unit.Facts));
    if (!Facts)
      continue;
    // The unit's own record supplies its headers' functions, whose bodies an editor skips.
    bool IsOwn = Unit.Path == Main.Path;
    uint64_t OldSource = Facts->Files.front().Hash;
    bool IsUsable = all_of(Unit.Inputs, [&](uint32_t At) {
      return (IsOwn && Index.Inputs[At].Hash == OldSource) || isCurrent(Index.Inputs[At]);
    });
    if (IsOwn) {
      OwnTargets = Unit.Targets;
      Diverges |=
          countInMainFile(*Facts) != countInMainFile(Own) || disagree(Fresh, bodiesOf(*Facts));
      IsUsable &= Unit.Directives == hashOfDirectives(Source);
      erase_if(Facts->Functions, [](const FunctionFacts &Each) { return Each.File == 0; });
      erase_if(Facts->Symbols, [](const Symbol &Each) { return Each.Line && Each.File == 0; });
    }
    // Two versions of one file would contradict each other.
    IsUsable &= all_of(drop_begin(Facts->Files), [&](const SourceFile &File) {
      return !OwnFiles.contains(File.Path) || OwnFiles[File.Path] == File.Hash;
    });
    if (disagree(Fresh, bodiesOf(*Facts)))
      Diverges = true;
    else if (IsUsable)
      Evidence.emplace_back(std::move(*Facts), Unit.Targets);
  }
}

void IndexView::addTo(Program &Linked, UnitFacts Own) {
  Evidence.emplace_back(std::move(Own), OwnTargets);
  for (const auto &[Facts, Targets] : std::exchange(Evidence, {}))
    for (const std::string &Target : Targets)
      Linked.add(Facts, Target);
}

std::optional<RuleRun> IndexView::findings(StringRef Options) {
  auto Run = find_if(Index.Runs, [&](const RuleRun &Each) { return Each.Options == Options; });
  if (Diverges || Run == Index.Runs.end())
    return std::nullopt;
  RuleRun Here = *Run;
  erase_if(Here.Findings,
           [&](const FindingRecord &Each) { return !OwnFiles.contains(Each.At.Path); });
  if (!all_of(Index.Inputs, [&](const Input &Each) { return isCurrent(Each); }))
    return std::nullopt;
  return Here;
}

} // namespace poolguard
