#include "gate/Gate.h"
#include "gate/Baseline.h"
#include "gate/MergeBase.h"
#include "project/Root.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

/// Removes the suppressed findings, superseded ones included, and fingerprints the others. Returns
/// the number of suppressed findings that would have been reported.
unsigned prepareFindings(Survey &Found, SourceTree &Tree, const SuppressionOptions &Options) {
  Survey Unreported{.Findings = std::move(Found.Superseded)};
  applySuppressions(Unreported, Tree, {.RequireReasons = Options.RequireReasons});
  Found.Superseded = std::move(Unreported.Findings);
  unsigned SuppressedCount = applySuppressions(Found, Tree, Options);
  fingerprint(Found.Superseded, Tree);
  fingerprint(Found.Findings, Tree);
  return SuppressedCount;
}

/// A new source file that no unit reads is a problem if a build script has listed it since the
/// database was written. Otherwise it may be for another platform.
void reportUnlistedSources(const MergeBase &Base, Verdict &Result) {
  const Project &Code = *Result.Code;
  auto IsUnchecked = [&](StringRef Path) {
    return isSourceFile(Path) && !Code.excludes(Path) && !Result.Found.coverageOf(Path);
  };
  for (const auto &[Path, Script] : Base.SourcesNewerThanDatabase)
    if (IsUnchecked(Path))
      Result.Found.Collected.Problems.push_back(
          {Path, displayPath(Script) + " lists it, but the compilation database is older; "
                                       "configure the build again"});
  copy_if(Base.Added, std::back_inserter(Result.Unlisted), [&](const std::string &Path) {
    return IsUnchecked(Path) && !Base.SourcesNewerThanDatabase.contains(Path);
  });
}

/// A file of the base that no longer parses hides its findings, which then count as new. That can
/// fail the gate but never pass it.
Expected<std::vector<KnownFinding>> findingsAt(MergeBase &Base, const Project &Code,
                                               const GateOptions &Asked) {
  CollectOptions Collection = Asked.Collection;
  Collection.Shards.clear();
  Expected<Survey> Old = surveyProject(Code, Base.Units, Base.Tree, Collection, false);
  if (!Old)
    return Old.takeError();
  for (const Problem &Each : Old->Collected.Problems)
    errs() << "poolguard: note: " << displayPath(Each.Path) << " as it was at the merge base "
           << "cannot be analysed with today's flags, so its old findings count as new\n";
  prepareFindings(*Old, Base.Tree, Asked.Suppression);
  std::vector<KnownFinding> Known;
  transform(concat<FindingRecord>(Old->Findings, Old->Superseded), std::back_inserter(Known),
            KnownFinding::of);
  return Known;
}

std::string locateBaseline(StringRef Given, const Project &Code) {
  if (Given.empty())
    return joinPath(Code.Root, BaselineName);
  // The file itself may be a link. Its entries are relative to where the link is.
  StringRef Directory = sys::path::parent_path(Given);
  return joinPath(realPath(Directory.empty() ? "." : Directory), sys::path::filename(Given));
}

} // namespace

bool Verdict::wouldShow(const KnownFinding &Entry) const {
  return Found.covers(Entry.Path, Entry.Check) ||
         (Code->isCheckedOut(Entry.Path) && !sys::fs::exists(Entry.Path));
}

Expected<Verdict> runGate(const GateOptions &Asked) {
  Verdict Result;
  if (Error Failed = Project::load(Asked.Code).moveInto(Result.Code))
    return Failed;
  const Project &Code = *Result.Code;

  // Whatever can be refused is read before the slow part.
  Result.BaselineFile = locateBaseline(Asked.BaselineFile, Code);
  std::vector<KnownFinding> Accepted, Earlier;
  if (!Asked.IgnoreBaseline &&
      (!Asked.BaselineFile.empty() || sys::fs::exists(Result.BaselineFile)))
    if (Error Failed = readBaseline(Result.BaselineFile).moveInto(Accepted))
      return Failed;
  std::optional<MergeBase> Base;
  if (!Asked.Since.empty())
    if (Error Failed = MergeBase::load(*Result.Code, Asked.Since).moveInto(Base))
      return Failed;

  if (Error Failed =
          surveyProject(Code, Code.Units, Result.Tree, Asked.Collection, Asked.NeedProgram)
              .moveInto(Result.Found))
    return Failed;
  // In a part of the project, a finding can be missing for want of evidence.
  bool SeesAll = Code.IsWhole && Result.isComplete();
  SuppressionOptions Suppression = Asked.Suppression;
  Suppression.ReportUnused &= SeesAll;
  Result.Suppressed = prepareFindings(Result.Found, Result.Tree, Suppression);
  std::vector<FindingRecord> &Findings = Result.Found.Findings;

  Recognition InBaseline =
      recognize(Findings, Result.Found.Superseded, Accepted,
                [&](const KnownFinding &Each) { return Result.wouldShow(Each); });
  Result.HasVersion1Entries = InBaseline.HasAcceptedInstances;
  for (auto [Index, Entry] : enumerate(Accepted))
    if (SeesAll && !InBaseline.IsStillThere[Index] && Result.wouldShow(Entry))
      Result.Stale.push_back(Entry);
  if (Base && SeesAll)
    reportUnlistedSources(*Base, Result);
  if (Base && !InBaseline.IsOld.all())
    if (Error Failed = findingsAt(*Base, Code, Asked).moveInto(Earlier))
      return Failed;
  Recognition InBase = recognize(Findings, Result.Found.Superseded, Earlier,
                                 [](const KnownFinding &) { return true; });

  std::vector<FindingRecord> All = std::exchange(Findings, {});
  for (auto [Index, Found] : enumerate(All)) {
    if (InBaseline.IsOld[Index])
      ++Result.Baselined;
    else if (InBase.IsOld[Index])
      ++Result.Preexisting;
    else
      Findings.push_back(std::move(Found));
  }
  return Result;
}

} // namespace poolguard
