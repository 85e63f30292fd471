#include "process/Failures.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace poolguard {
namespace {

pid_t MainProcess = 0;
int FailureExitCode = 0;

/// A worker prints nothing: the main process reports its failure with the name of its file.
[[noreturn]] void exitOnFatalError(void *, const char *Reason, bool) {
  if (getpid() == MainProcess)
    errs() << "poolguard: error: " << Reason << '\n';
  _exit(FailureExitCode);
}

void exitOnCrash(void *) {
  if (getpid() != MainProcess)
    return;
  errs() << "poolguard: error: poolguard itself crashed, which is a bug; nothing is checked\n";
  sys::PrintStackTrace(errs());
  _exit(FailureExitCode);
}

} // namespace

void installFailureHandlers(int ExitCode) {
  MainProcess = getpid();
  FailureExitCode = ExitCode;
  // Otherwise the first file that is opened would take the place of a closed standard stream.
  std::ignore = sys::Process::FixupStandardFileDescriptors();
  install_fatal_error_handler(exitOnFatalError);
  install_bad_alloc_error_handler(exitOnFatalError);
  install_out_of_memory_new_handler();
  sys::AddSignalHandler(exitOnCrash, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If the parent ignores it, the exit status of git cannot be read.
  std::signal(SIGCHLD, SIG_DFL);
}

} // namespace poolguard
