#include "analysis/Dump.h"
#include "commands/Command.h"
#include "report/Formats.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace poolguard {

Expected<ExitCode> runCheck(CommandLine &Line) {
  GateFlags Flags(Line);
  FormatFlag<Verdict> Format(Line, {{"text", writeText},
                                    {"json", writeJson},
                                    {"sarif", writeSarif},
                                    {"github", writeGitHub},
                                    {"gitlab", writeGitLab}});
  cl::opt<std::string> Output("o", cl::sub(Line.Sub), cl::value_desc("file"),
                              cl::desc("Write the report here, and text to standard output"));
  cl::opt<cl::boolOrDefault> UseColor("use-color", cl::sub(Line.Sub),
                                      cl::desc("Colour the text (default: on a terminal)"));
  cl::opt<bool> ReportUnused("unused-suppressions", cl::sub(Line.Sub),
                             cl::desc("Also report each NOLINT(poolguard-...) that is not needed"));
  cl::opt<bool> PrintsStatistics("stats", cl::sub(Line.Sub),
                                 cl::desc("Count what was analysed, and what was left undecided"));
  cl::opt<DumpKind> Dump(
      "dump", cl::sub(Line.Sub), cl::desc("Print an analysis instead of the findings"),
      cl::values(
          clEnumValN(DumpKind::ControlFlowGraphs, "cfg", "Each function's control-flow graph"),
          clEnumValN(DumpKind::CallGraph, "call-graph", "Each function's callees"),
          clEnumValN(DumpKind::Summaries, "summaries", "Each function's effects")));
  if (Error Failed = Line.parse())
    return Failed;
  auto Write = Format.writer();
  if (!Write)
    return Write.takeError();
  Expected<GateOptions> Asked = Flags.options();
  if (!Asked)
    return Asked.takeError();
  if (ReportUnused && !Asked->Code.Sources.empty())
    return failure("--unused-suppressions needs the whole project; name no source files");
  Asked->Suppression.ReportUnused = ReportUnused;
  Asked->NeedProgram = Dump != DumpKind::None;

  Expected<Verdict> Result = runGate(*Asked);
  if (!Result)
    return Result.takeError();
  outs().enable_colors(UseColor == cl::BOU_UNSET
                           ? outs().has_colors() && !sys::Process::GetEnv("NO_COLOR")
                           : UseColor == cl::BOU_TRUE);
  if (Dump == DumpKind::None)
    (Output.empty() ? *Write : writeText)(*Result, outs());
  else
    dumpAnalysis(
        *Result->Found.Linked, Dump, [&](StringRef Path) { return !Result->Code->excludes(Path); },
        outs());
  outs().flush();
  if (PrintsStatistics)
    writeStatistics(Result->Found.Statistics, errs());
  writeSummary(*Result, errs());
  if (!Output.empty())
    if (Error Failed = writeOutput(Output, [&](raw_ostream &Out) { (*Write)(*Result, Out); }))
      return Failed;
  return Result->exitCode();
}

} // namespace poolguard
