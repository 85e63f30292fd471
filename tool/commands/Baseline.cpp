#include "gate/Baseline.h"
#include "commands/Command.h"
#include "report/Formats.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace poolguard {

Expected<ExitCode> runBaseline(CommandLine &Line) {
  FindingFlags Flags(Line);
  cl::opt<bool> Prune("prune", cl::sub(Line.Sub),
                      cl::desc("Only remove stale entries; accept no new finding"));
  if (Error Failed = Line.parse())
    return Failed;
  GateOptions Asked = Flags.options();
  Asked.IgnoreBaseline = true;
  // A file's findings can depend on any other file, so naming files only limits what is updated.
  std::vector<std::string> Named;
  for (const std::string &Path : std::exchange(Asked.Code.Sources, {})) {
    if (!sys::fs::exists(Path))
      return failure(Path + ": no such file or directory");
    Named.push_back(realPath(Path));
  }
  auto IsNamed = [&](StringRef Path) {
    return Named.empty() || any_of(Named, [&](StringRef Each) { return isWithin(Path, Each); });
  };

  Expected<Verdict> Result = runGate(Asked);
  if (!Result)
    return Result.takeError();
  writeProblems(Result->Found.Collected.Problems, errs());
  if (!Result->isComplete())
    return failure("the analysis is incomplete, so the baseline is left as it was");
  std::vector<KnownFinding> Old, New;
  if (Prune || sys::fs::exists(Result->BaselineFile))
    if (Error Failed = readBaseline(Result->BaselineFile).moveInto(Old))
      return Failed;

  auto IsReplaceable = [&](const KnownFinding &Entry) {
    return IsNamed(Entry.Path) && Result->wouldShow(Entry);
  };
  Recognition Matched =
      recognize(Result->Found.Findings, Result->Found.Superseded, Old, IsReplaceable);
  unsigned Added = 0, Removed = 0;
  auto Accept = [&](ArrayRef<FindingRecord> Findings, const BitVector &IsOld) {
    for (auto [Index, Found] : enumerate(Findings)) {
      bool IsAdded = !IsOld[Index] && !Prune && IsNamed(Found.At.Path);
      Added += IsAdded;
      if (IsAdded || IsOld[Index])
        New.push_back(KnownFinding::of(Found));
    }
  };
  Accept(Result->Found.Findings, Matched.IsOld);
  Accept(Result->Found.Superseded, Matched.IsSupersededOld);
  for (auto [Index, Entry] : enumerate(Old)) {
    if (Matched.IsStillThere[Index])
      continue;
    if (IsReplaceable(Entry))
      ++Removed;
    else
      New.push_back(Entry);
  }
  if (Error Failed = writeBaseline(Result->BaselineFile, New))
    return Failed;
  errs() << "poolguard: " << displayPath(Result->BaselineFile) << " holds "
         << counted(New.size(), "finding") << ": " << Added << " added, " << Removed
         << " removed\n";
  return NothingFound;
}

} // namespace poolguard
