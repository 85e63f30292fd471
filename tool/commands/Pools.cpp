#include "commands/Command.h"
#include "pools/Views.h"
#include "report/Formats.h"

using namespace llvm;

namespace poolguard {

Expected<ExitCode> runPools(CommandLine &Line) {
  GateFlags Flags(Line);
  FormatFlag<const Overview> Format(Line, {{"table", writePoolTable},
                                           {"json", writePoolJson},
                                           {"dot", writePoolGraph},
                                           {"html", writePoolPage}});
  cl::opt<std::string> Output("o", cl::sub(Line.Sub), cl::value_desc("file"),
                              cl::desc("Write here, and not to standard output"));
  if (Error Failed = Line.parse())
    return Failed;
  auto Write = Format.writer();
  if (!Write)
    return Write.takeError();
  Expected<GateOptions> Asked = Flags.options();
  if (!Asked)
    return Asked.takeError();
  Asked->NeedProgram = true;
  Expected<Verdict> Result = runGate(*Asked);
  if (!Result)
    return Result.takeError();

  const Project &Code = *Result->Code;
  Overview Shown{*Result, buildInventory(*Result->Found.Linked,
                                         Code.Units.front().Configured->Settings.Values,
                                         [&](StringRef Path) { return !Code.excludes(Path); })};
  if (Output.empty())
    (*Write)(Shown, outs());
  else if (Error Failed = writeOutput(Output, [&](raw_ostream &Out) { (*Write)(Shown, Out); }))
    return Failed;
  outs().flush();

  size_t Threads = count_if(Shown.Runners, std::mem_fn(&ExecutorInfo::isThread));
  writeProblems(Result->Found.Collected.Problems, errs());
  errs() << "poolguard: " << counted(Shown.Runners.size() - Threads, "pool") << " and "
         << counted(Threads, "other thread") << " in " << counted(Code.Units.size(), "file")
         << (Result->isComplete() ? "" : "; the analysis is incomplete") << '\n';
  return Result->isComplete() ? NothingFound : Incomplete;
}

} // namespace poolguard
