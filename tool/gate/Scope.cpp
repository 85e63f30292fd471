#include "gate/Scope.h"
#include <set>

using namespace llvm;

namespace poolguard {

void Scope::add(const Unit &Source, StringRef File) {
  if (File == Source.Path || (Code.isCheckedOut(File) && isSourceFile(File)))
    MainFiles.insert(File);
  // A unity build's source file has its own configuration, and a header those of all of them.
  ArrayRef<UnityMember> Members = Source.UnityMembers;
  if (const auto *Member = std::ranges::find(Members, File, &UnityMember::Path);
      Member != Members.end())
    Members = *Member;
  if (Members.empty())
    Viewers[File].insert(Source.Configured);
  for (const UnityMember &Member : Members)
    Viewers[File].insert(Member.Configured);
}

bool Scope::shows(const Configuration &Own, StringRef Path) const {
  return MainFiles.contains(Path) || (Viewers.contains(Path) && Own.showsHeader(Path));
}

std::vector<CoveredFile> Scope::coverage() const {
  std::vector<CoveredFile> Files;
  for (const auto &[Path, Configs] : Viewers) {
    if (Code.excludes(Path))
      continue;
    std::set<StringRef> Checks;
    for (const Configuration *Own : Configs)
      if (shows(*Own, Path))
        Checks.insert(Own->Checks.begin(), Own->Checks.end());
    Files.push_back({Path.str(), {Checks.begin(), Checks.end()}});
  }
  sort(Files, [](const CoveredFile &A, const CoveredFile &B) { return A.Path < B.Path; });
  return Files;
}

Scope::Visibility Scope::getVisibility(const FindingRecord &Record,
                                       const ConfigurationSet &Candidates) const {
  Visibility Result = Visibility::Disabled;
  for (const Configuration *Own : Viewers.lookup(Record.At.Path)) {
    if (!Candidates.contains(Own) || !Own->enables(Record.Check))
      continue;
    // clang-tidy's header filter lets a warning through if one of its notes passes.
    bool Passes = shows(*Own, Record.At.Path) ||
                  any_of(Record.Notes, [&](const NoteRecord &N) { return shows(*Own, N.At.Path); });
    if (Passes && !Code.excludes(Record.At.Path))
      return Visibility::Shown;
    Result = Visibility::Filtered;
  }
  return Result;
}

std::vector<Finding> Scope::extractSuperseded(std::vector<Finding> &Findings,
                                              const ConfigurationSet &Candidates) const {
  std::set<std::tuple<StringRef, StringRef, uint32_t>> ShownSites;
  for (const Finding &Found : Findings)
    if (getVisibility(FindingRecord::of(Found), Candidates) == Visibility::Shown)
      ShownSites.emplace(Found.Check, Found.At.File->Path, Found.At.Offset);
  std::vector<Finding> Superseded;
  for (Finding &Found : std::exchange(Findings, {})) {
    bool IsSuperseded = any_of(Found.SupersededBy, [&](const auto &Site) {
      return ShownSites.contains({Site.first, Site.second.File->Path, Site.second.Offset});
    });
    (IsSuperseded ? Superseded : Findings).push_back(std::move(Found));
  }
  return Superseded;
}

std::vector<RuleRun> Scope::check(const Program &Linked, Survey &Result) const {
  std::map<StringRef, ConfigurationSet> BySettings;
  for (const auto &File : Viewers)
    for (const Configuration *Own : File.second)
      BySettings[Own->Settings.Text].insert(Own);

  std::map<FindingKey, FindingRecord> Shown, Superseded;
  std::set<FindingKey> Hidden;
  auto GetKey = [](const FindingRecord &Record) {
    return FindingKey{Record.At, Record.Check, Record.Message};
  };
  std::vector<RuleRun> Runs;
  for (const auto &[Text, Alike] : BySettings) {
    RuleRun &Run = Runs.emplace_back(RuleRun{.Options = Text.str()});
    for (const Check &Each : allChecks())
      if (any_of(Alike, [&](const Configuration *Own) { return Own->enables(Each.Name); }))
        Run.Checks.push_back(Each.Name.str());
    std::vector<Finding> &Findings = Result.Origins.emplace_back(runChecks(
        Linked, Alike.front()->Settings.Values,
        [&](StringRef Name) { return is_contained(Run.Checks, Name); },
        /*IncludeSuperseded=*/true, &Result.Statistics));
    for (const Finding &Found : extractSuperseded(Findings, Alike)) {
      FindingRecord Record = FindingRecord::of(Found);
      Record.Origin = nullptr;
      if (getVisibility(Record, Alike) == Visibility::Shown)
        Superseded.try_emplace(GetKey(Record), Record);
    }
    for (const Finding &Found : Findings) {
      const FindingRecord &Record = Run.Findings.emplace_back(FindingRecord::of(Found));
      Visibility Kind = getVisibility(Record, Alike);
      if (Kind == Visibility::Shown)
        Shown.try_emplace(GetKey(Record), Record);
      else if (Kind == Visibility::Filtered)
        Hidden.insert(GetKey(Record));
    }
  }
  Result.Filtered = count_if(Hidden, [&](const FindingKey &Key) { return !Shown.contains(Key); });
  for (auto &[Key, Record] : Superseded)
    if (!Shown.contains(Key))
      Result.Superseded.push_back(std::move(Record));
  for (FindingRecord &Record : make_second_range(Shown))
    Result.Findings.push_back(std::move(Record));
  Result.Covered = coverage();
  return Runs;
}

} // namespace poolguard
