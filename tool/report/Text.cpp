#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace poolguard {
namespace {

/// Generated code can be one enormous line.
constexpr size_t LongestExcerpt = 400;
/// A new submodule can bring hundreds of files that are not built.
constexpr size_t MostUnlisted = 10;

std::string withoutTabs(StringRef Text) { return join(split(asPrintable(Text), '\t'), "    "); }

void writeExcerpt(SourceTree &Tree, const Place &At, raw_ostream &Out) {
  auto [Line, Before] = lineAt(Tree, At);
  if (Line.empty() || Line.size() > LongestExcerpt)
    return;
  int Indent = sys::unicode::columnWidthUTF8(withoutTabs(Line.take_front(Before)));
  Out << format_decimal(At.Line, 5) << " | " << withoutTabs(Line) << '\n';
  Out.indent(std::max<size_t>(utostr(At.Line).size(), 5)) << " | ";
  Out.indent(Indent < 0 ? Before : Indent).changeColor(raw_ostream::GREEN, true) << '^';
  Out.resetColor() << '\n';
}

void writeHeading(const Place &At, StringRef Level, raw_ostream::Colors Color, raw_ostream &Out) {
  if (!At.Path.empty())
    Out.changeColor(raw_ostream::SAVEDCOLOR, true)
        << asPrintable(displayPath(At.Path)) << ':' << At.Line << ':' << At.Column << ": ";
  Out.changeColor(Color, true) << Level << ": ";
  Out.resetColor();
}

void writeUndecidedCounts(const StatisticsReport &Statistics, raw_ostream &Out) {
  SmallVector<std::string, 2> Parts;
  if (uint64_t Count = Statistics.getMissingDefinitionCount())
    Parts.push_back(counted(Count, "site") + " for a missing definition");
  if (uint64_t Count = Statistics.getLimitCount())
    Parts.push_back(counted(Count, "site") + " at an analysis limit");
  if (!Parts.empty())
    Out << "poolguard: note: left undecided: " << join(Parts, ", ") << "; see `check --stats`\n";
}

} // namespace

void writeStatistics(const StatisticsReport &Statistics, raw_ostream &Out) {
  auto WriteCount = [&](uint64_t Count, const Twine &Label) {
    Out << format_decimal(static_cast<int64_t>(Count), 8) << ' ' << Label << '\n';
  };
  WriteCount(Statistics.FunctionCount, "functions");
  WriteCount(Statistics.ControlFlowGraphCount, "control-flow graphs");
  WriteCount(Statistics.TaskCount, "tasks and threads");
  WriteCount(Statistics.QueueCount, "queues");
  for (auto [Reason, Count] : enumerate(Statistics.UnknownCounts))
    WriteCount(Count, "undecided: " + getReasonName(static_cast<UnknownReason>(Reason)));
}

void writeText(Verdict &Result, raw_ostream &Out) {
  for (const FindingRecord &Found : Result.Found.Findings) {
    writeHeading(Found.At, "warning", raw_ostream::MAGENTA, Out);
    Out.changeColor(raw_ostream::SAVEDCOLOR, true)
        << asPrintable(Found.Message) << " [" << Found.Check << ']';
    Out.resetColor() << '\n';
    writeExcerpt(Result.Tree, Found.At, Out);
    const Place *Previous = &Found.At;
    for (const NoteRecord &Step : Found.Notes) {
      writeHeading(Step.At, "note", raw_ostream::CYAN, Out);
      Out << asPrintable(Step.Message) << '\n';
      // The last note is the suggestion, at the position of the warning.
      if (Step.At != *std::exchange(Previous, &Step.At) && Step.At != Found.At)
        writeExcerpt(Result.Tree, Step.At, Out);
    }
  }
}

void writeProblems(ArrayRef<Problem> Problems, raw_ostream &Out) {
  for (const Problem &Each : Problems) {
    Out << "poolguard: error: cannot check " << asPrintable(displayPath(Each.Path)) << ": ";
    interleave(
        split(Each.Message, '\n'), Out, [&](StringRef Line) { Out << asPrintable(Line); }, "\n  ");
    Out << '\n';
  }
}

void writeSummary(const Verdict &Result, raw_ostream &Out) {
  const CollectOutcome &Units = Result.Found.Collected;
  writeProblems(Units.Problems, Out);
  for (const KnownFinding &Entry : Result.Stale)
    Out << "poolguard: stale baseline entry: " << asPrintable(displayPath(Entry.Path)) << ": "
        << asPrintable(Entry.Scope) << " [" << asPrintable(Entry.Check) << "]\n";
  if (!Result.Stale.empty())
    Out << "poolguard: `poolguard baseline --prune` removes stale entries\n";
  for (const std::string &Path : ArrayRef(Result.Unlisted).take_front(MostUnlisted))
    Out << "poolguard: note: the new file " << asPrintable(displayPath(Path))
        << " is not in the compilation database, so it is not checked\n";
  if (Result.Unlisted.size() > MostUnlisted)
    Out << "poolguard: note: the same holds for " << Result.Unlisted.size() - MostUnlisted
        << " more\n";
  if (Result.HasVersion1Entries)
    Out << "poolguard: note: the baseline accepts every instance of a pool class; "
           "`poolguard baseline --prune` lists the instances\n";
  writeUndecidedCounts(Result.Found.Statistics, Out);
  if (!Result.Found.Findings.empty())
    Out << "poolguard: `poolguard fix --unsafe --diff` shows any fixes for these, and `poolguard "
           "explain CHECK` describes a check\n";

  auto WriteIfAny = [&](uint64_t Count, StringRef What) {
    if (Count)
      Out << ", " << Count << ' ' << What;
  };
  Out << "poolguard: " << (Result.isComplete() ? "" : "INCOMPLETE: ")
      << counted(Result.Found.Findings.size(), "finding");
  WriteIfAny(Result.Baselined, "in the baseline");
  WriteIfAny(Result.Preexisting, "already at the merge base");
  WriteIfAny(Result.Suppressed, "suppressed by NOLINT");
  WriteIfAny(Result.Found.Filtered, "hidden by path filters");
  if (uint64_t Count = Result.Found.SystemHeaderCount)
    Out << ", " << counted(Count, "third-party header") << " hidden";
  Out << "; " << counted(Result.Code->Units.size() + Result.Code->Skipped, "file") << ": "
      << Units.Parsed << " parsed";
  if (Units.SharedHeaders)
    Out << " (" << Units.SharedHeaders << " on shared headers)";
  Out << ", " << Units.Cached << " cached, " << Result.Code->Skipped << " skipped";
  WriteIfAny(Units.FromShards, "from shards");
  WriteIfAny(Result.Code->Units.size() - Units.Parsed - Units.Cached - Units.FromShards, "failed");
  Out << '\n';
}

} // namespace poolguard
