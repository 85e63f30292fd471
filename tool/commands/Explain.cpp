#include "commands/Command.h"
#include "report/Pages.h"

using namespace llvm;

namespace poolguard {

Expected<ExitCode> runExplain(CommandLine &Line) {
  cl::opt<std::string> Name(cl::Positional, cl::sub(Line.Sub), cl::desc("[check]"));
  if (Error Failed = Line.parse())
    return Failed;
  if (Name.empty()) {
    for (const Check &Each : allChecks())
      outs() << Each.Name << "\n    " << summaryOf(Each.Name) << '\n';
    return NothingFound;
  }
  StringRef Page = pageOf(Name);
  if (Page.empty())
    return failure("unknown check '" + Name + "'; `poolguard explain` lists the checks");
  outs() << Page;
  return NothingFound;
}

} // namespace poolguard
