// clangd with poolguard's checks linked in, because clangd loads no plugins.

#include "frontend/ResourceDirectory.h"
#include "rules/Checks.h"
#include "llvm/Support/Process.h"
#include <cstdio>

using namespace llvm;

// clangd's libraries are installed without their headers.
namespace clang::clangd {
int clangdMain(int Count, char *Words[]);
} // namespace clang::clangd

namespace poolguard {

// By default clangd runs only the checks on its own list of fast ones. The linker sends that
// look-up here, so a project needs no FastCheckFilter, and other checks keep their rating.
std::optional<bool> isFastInClangd(StringRef Name) asm("__real_" POOLGUARD_IS_FAST_SYMBOL);
std::optional<bool> isFast(StringRef Name) asm("__wrap_" POOLGUARD_IS_FAST_SYMBOL);

std::optional<bool> isFast(StringRef Name) {
  if (any_of(allChecks(), [&](const Check &Each) { return Each.Name == Name; }))
    return true;
  return isFastInClangd(Name);
}

} // namespace poolguard

int main(int Count, char **Words) {
  // clangd prints its own version and exits. Editors read that first line, so ours comes after.
  if (Count == 2 && StringRef(Words[1]) == "--version")
    std::atexit([] { std::puts("With poolguard " POOLGUARD_VERSION); });

  // clangd looks for Clang's own headers only beside itself. Of repeated options the last wins,
  // and those in CLANGD_FLAGS come first.
  std::string Resources = "--resource-dir=" + poolguard::resourceDirectory();
  std::vector<char *> Arguments(Words, Words + Count + 1);
  if (!poolguard::resourceDirectory().empty() &&
      !StringRef(sys::Process::GetEnv("CLANGD_FLAGS").value_or("")).contains("-resource-dir"))
    Arguments.insert(Arguments.begin() + 1, Resources.data());
  return clang::clangd::clangdMain(static_cast<int>(Arguments.size() - 1), Arguments.data());
}
