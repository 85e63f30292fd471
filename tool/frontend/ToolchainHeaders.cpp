#include "frontend/ToolchainHeaders.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace poolguard {

bool isCxxLibraryHeader(llvm::StringRef Path) {
  // The directory is include/c++ or include/TARGET/c++.
  auto [Parent, RelativePath] = Path.rsplit("/c++/");
  return !RelativePath.empty() &&
         (Parent.ends_with("/include") || Parent.rsplit('/').first.ends_with("/include"));
}

/// The C library shares its directory with other packages, so its headers are identified by name.
static bool isCLibraryHeader(llvm::StringRef RelativePath) {
  static const llvm::StringSet<> Stems(
      llvm::from_range,
      llvm::split("aio alloca arpa asm asm-generic assert bits byteswap complex ctype dirent dlfcn "
                  "endian errno fcntl features features-time64 fenv fnmatch getopt glob gnu grp "
                  "iconv ifaddrs inttypes langinfo libgen libintl limits linux locale malloc math "
                  "memory net netdb netinet nl_types poll pthread pwd regex rpc sched semaphore "
                  "setjmp signal spawn stdc-predef stdint stdio stdlib string strings sys syscall "
                  "syslog termios tgmath threads time uchar ucontext unistd utime wchar wctype",
                  ' '));
  llvm::StringRef Stem = RelativePath.split('/').first;
  Stem.consume_back(".h");
  return Stems.contains(Stem);
}

bool isToolchainHeader(llvm::StringRef Path, const clang::HeaderSearchOptions &Options) {
  return isCxxLibraryHeader(Path) || Path.starts_with(Options.ResourceDir + "/") ||
         llvm::any_of(Options.UserEntries, [&](const clang::HeaderSearchOptions::Entry &Directory) {
           llvm::StringRef RelativePath = Path;
           return Directory.Group == clang::frontend::ExternCSystem &&
                  RelativePath.consume_front(Directory.Path) && RelativePath.consume_front("/") &&
                  isCLibraryHeader(RelativePath);
         });
}

} // namespace poolguard
