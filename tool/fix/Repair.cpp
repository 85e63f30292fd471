#include "fix/Repair.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace poolguard {
namespace {

/// Keeps a fix that moves its finding, and does not settle it, from being applied for ever.
constexpr unsigned PassesWithNewFindings = 3;

} // namespace

Repair::Repair(Verdict &Gate, Verifier &Compiles, const GateOptions &Asked, bool Unsafe)
    : Gate(Gate), Compiles(Compiles), Asked(Asked), Unsafe(Unsafe) {
  for (const FindingRecord &Found : Gate.Found.Findings)
    Cases.push_back({Found, Found.At.Offset});
  for (const std::vector<Finding> &All : Gate.Found.Origins)
    for (const Finding &Found : All)
      Seen.emplace(Found.At.File->Path, Found.At.Offset, Found.Check);
}

void Repair::adoptNewFindings(const Survey &Found) {
  for (const FindingRecord &Record : Found.Findings)
    if (Seen.emplace(Record.At.Path, Record.At.Offset, Record.Check).second)
      Cases.push_back({Record, Record.At.Offset});
}

Expected<std::vector<Repair::Candidate>> Repair::choose(const Survey &Found, SourceTree &Tree) {
  Project &Code = *Gate.Code;
  std::map<std::tuple<StringRef, uint32_t, StringRef>, const Finding *> Current;
  for (const FindingRecord &Record : Found.Findings)
    Current[{Record.At.Path, Record.At.Offset, Record.Check}] = Record.Origin;

  MapVector<Case *, Finding> Open;
  for (Case &Each : Cases) {
    auto Still = Current.find({Each.Reported.At.Path, Each.Offset, Each.Reported.Check});
    Each.IsGone = Still == Current.end();
    if (!Each.IsGone && Each.Applied.empty())
      Open[&Each] = *Still->second;
  }
  MapVector<const Configuration *, std::vector<Finding *>> BySettings;
  for (auto &[Each, Unfixed] : Open) {
    Expected<const Configuration *> Own = Code.Configs.of(Each->Reported.At.Path);
    if (!Own)
      return Own.takeError();
    BySettings[*Own].push_back(&Unfixed);
  }
  auto Read = [&](const SourceFile &File) {
    bool IsBuilt = isWithin(File.Path, Code.BuildDirectory) && !Code.isCheckedOut(File.Path);
    return IsBuilt || Code.excludes(File.Path) ? "" : Tree.text(File.Path);
  };
  for (const auto &[Own, Alike] : BySettings)
    attachFixes(*Found.Linked, Own->Settings.Values, Read, Alike);

  std::vector<Candidate> Chosen;
  EditSet Taken;
  for (auto &[Each, Unfixed] : Open) {
    auto Best =
        find_if(Unfixed.Fixes, [&](const Fix &F) { return !Each->Rejected.contains(F.Title); });
    Each->Withheld = Best != Unfixed.Fixes.end() && !Best->Safe && !Unsafe ? Best->Title : "";
    if (Best != Unfixed.Fixes.end() && Each->Withheld.empty() && Taken.admits(*Best)) {
      Taken.add(*Best);
      Chosen.push_back({Each, std::move(*Best)});
    }
  }
  return Chosen;
}

/// Tries all at once, and halves a set that fails, so that few bad fixes cost few parses.
Error Repair::keepCompiling(ArrayRef<Candidate> Untried, SourceTree &Tree,
                            std::vector<Candidate> &Kept) {
  EditSet Together;
  std::vector<const Fix *> New;
  for (const Candidate &Next : Kept)
    Together.add(Next.Chosen);
  for (const Candidate &Next : Untried)
    Together.add(*New.emplace_back(&Next.Chosen));
  Workspace Trial = Edited;
  if (Error Failed = Trial.apply(Together.edits(), Tree))
    return Failed;
  SourceTree Result = Trial.tree();
  Expected<std::string> Problem = Compiles.errorIn(Result, New);
  if (!Problem)
    return Problem.takeError();

  if (Problem->empty()) {
    for (const Candidate &Next : Untried)
      Compiles.accept(Kept.emplace_back(Next).Chosen);
  } else if (Untried.size() == 1) {
    Untried.front().For->Rejected[Untried.front().Chosen.Title] = *Problem;
  } else {
    for (auto Half :
         {Untried.take_front(Untried.size() / 2), Untried.drop_front(Untried.size() / 2)})
      if (Error Failed = keepCompiling(Half, Tree, Kept))
        return Failed;
  }
  return Error::success();
}

Error Repair::run() {
  Survey Found = std::move(Gate.Found);
  Gate.Found.Collected = Found.Collected;
  SourceTree Tree = std::move(Gate.Tree);
  std::vector<Unit> Units;
  // Each pass applies or rejects at least one fix, and a finding is fixed only once.
  for (unsigned Pass = 0;; ++Pass) {
    Expected<std::vector<Candidate>> Chosen = choose(Found, Tree);
    if (!Chosen || Chosen->empty())
      return Chosen.takeError();
    std::vector<Candidate> Kept;
    if (Error Failed = keepCompiling(*Chosen, Tree, Kept))
      return Failed;
    if (Kept.empty())
      continue;

    EditSet Together;
    for (const Candidate &Next : Kept) {
      Together.add(Next.Chosen);
      Edited.tie(Next.Chosen.Edits);
      Next.For->Applied = Next.Chosen.Title;
    }
    if (Error Failed = Edited.apply(Together.edits(), Tree))
      return Failed;
    for (Case &Each : Cases)
      Each.Offset = Edited.shifted(Each.Reported.At.Path, Each.Offset);
    for (const auto &[Path, Offset, Check] : std::exchange(Seen, {}))
      Seen.emplace(Path, Edited.shifted(Path, Offset), Check);
    Tree = Edited.tree();
    Units = Compiles.withRuntime(Gate.Code->Units);
    if (Error Failed =
            surveyProject(*Gate.Code, Units, Tree, Asked.Collection, /*NeedProgram=*/true)
                .moveInto(Found))
      return Failed;
    applySuppressions(Found, Tree, Asked.Suppression);
    if (Pass < PassesWithNewFindings)
      adoptNewFindings(Found);
  }
}

} // namespace poolguard
