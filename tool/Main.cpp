#include "commands/Command.h"
#include "process/Failures.h"
#include "process/Heap.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace poolguard;

namespace {

struct Subcommand {
  StringRef Name, Purpose;
  Expected<ExitCode> (*Run)(CommandLine &);
};

const Subcommand Subcommands[] = {
    {"check", "Report misused thread pools", runCheck},
    {"fix", "Apply the fixes that findings carry", runFix},
    {"init", "Add poolguard to .clang-tidy", runInit},
    {"baseline", "Accept today's findings, so that only new ones fail", runBaseline},
    {"explain", "Print a check's page, or list the checks", runExplain},
    {"pools", "List every pool and thread, and how they are connected", runPools},
    {"collect", "Write the facts of some files, for `check --facts` to link", runCollect},
};

void writeUsage(raw_ostream &Out) {
  Out << "usage: poolguard COMMAND [OPTIONS]\n\n";
  for (const Subcommand &Each : Subcommands)
    Out << "  " << left_justify(Each.Name, 10) << Each.Purpose << '\n';
  Out << "\n`poolguard COMMAND --help` lists a command's options.\n"
         "Exit code: 0 nothing found, 1 findings, 2 an incomplete analysis or a wrong call.\n";
}

void writeVersion(raw_ostream &Out) {
  Out << "poolguard " POOLGUARD_VERSION ", built for LLVM " LLVM_VERSION_STRING "\n";
}

Expected<ExitCode> dispatch(ArrayRef<const char *> Words) {
  StringRef Name = Words.size() > 1 ? Words[1] : "";
  if (Name == "--version" || Name == "--help" || Name == "-h" || Name == "help") {
    (Name == "--version" ? writeVersion : writeUsage)(outs());
    return NothingFound;
  }
  cl::SetVersionPrinter(writeVersion);
  for (const Subcommand &Each : Subcommands)
    if (Each.Name == Name) {
      CommandLine Line(Each.Name, Each.Purpose, Words);
      return Each.Run(Line);
    }
  writeUsage(errs());
  return failure(Name.empty() ? "no command given" : "unknown command '" + Name + "'");
}

} // namespace

int main(int Count, const char **Words) {
  installFailureHandlers(Incomplete);
  preferHugePages();
  Expected<ExitCode> Code = dispatch({Words, static_cast<size_t>(Count)});
  outs().flush();
  std::error_code Unwritten = outs().error();
  outs().clear_error();
  if (Code && Unwritten)
    Code = failure("cannot write the output: " + Unwritten.message());
  if (!Code)
    errs() << "poolguard: error: " << toString(Code.takeError()) << '\n';
  // A summary that cannot be written does not change the result.
  errs().clear_error();
  return Code ? *Code : Incomplete;
}
