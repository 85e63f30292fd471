#include "gate/IndexBuilder.h"
#include <set>

using namespace llvm;

namespace poolguard {

void IndexBuilder::add(const Unit &Source, const Summary &Stored, const UnitFacts &Facts) {
  for (const Input &Each : Stored.Inputs)
    IsConsistent &= Inputs.try_emplace(Each.Path, Seen{Each.Hash}).first->second.Hash == Each.Hash;
  std::vector<size_t> Counts(Facts.Files.size());
  for (const FunctionFacts &Function : Facts.Functions)
    ++Counts[Function.File];
  for (auto [File, Count] : zip(Facts.Files, Counts)) {
    Provider &Best = Providers[File.Path];
    if (!Best.Source || Count > Best.Functions ||
        (Count == Best.Functions && &Source < Best.Source))
      Best = {Count, &Source};
  }
}

std::optional<ProjectIndex> IndexBuilder::build(std::vector<RuleRun> Runs, Collector &Units) {
  if (!IsConsistent)
    return std::nullopt;
  ProjectIndex Index{.ModelsHash = Code.Known->hash(), .Runs = std::move(Runs)};
  auto Paths = to_vector(Inputs.keys());
  sort(Paths);
  for (StringRef Path : Paths) {
    Seen &Entry = Inputs[Path];
    Entry.Position = Index.Inputs.size();
    Index.Inputs.push_back({Code.local(Path), Entry.Hash});
  }

  std::map<const Unit *, std::set<std::string>> Evidence;
  StringMap<std::set<uint32_t>> Offsets;
  auto Note = [&](const Place &At, const FindingRecord &Found) {
    Evidence[Providers.lookup(At.Path).Source].insert(Found.At.Path);
    Offsets[At.Path].insert(At.Offset);
  };
  for (const RuleRun &Run : Index.Runs)
    for (const FindingRecord &Found : Run.Findings) {
      Note(Found.At, Found);
      for (const NoteRecord &Step : Found.Notes)
        Note(Step.At, Found);
    }
  Evidence.erase(nullptr);
  for (const auto &[Source, Files] : Evidence) {
    std::optional<Summary> Stored = Units.recall(*Source);
    std::optional<UnitFacts> Facts = Stored ? Units.factsOf(*Stored) : std::nullopt;
    if (!Facts || !all_of(Stored->Inputs, [&](const Input &I) { return Inputs.contains(I.Path); }))
      continue;
    IndexedUnit &New = Index.Units.emplace_back(
        IndexedUnit{.Path = Source->Path,
                    .Directives = hashOfDirectives(Tree.text(Source->Path)),
                    .Targets = Source->Targets,
                    .EvidenceFor = {Files.begin(), Files.end()},
                    .Facts = serialize(*Facts)});
    for (const Input &Each : Stored->Inputs)
      New.Inputs.push_back(Inputs[Each.Path].Position);
    for (const FunctionFacts &Function : Facts->Functions) {
      const std::set<uint32_t> &InFile = Offsets[Facts->Files[Function.File].Path];
      if (any_of(Function.Nodes, [&](const Node &N) { return InFile.contains(N.Offset); }))
        New.Witnesses.push_back(Function.Nodes.front().Data);
    }
  }
  return Index;
}

} // namespace poolguard
