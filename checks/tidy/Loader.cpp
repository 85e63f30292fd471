// The file that clang-tidy loads. clang-tidy carries on, and passes, when a plugin does not link
// against it; so this one needs nothing but the host's version, and loads the checks itself.

#include "clang/Basic/Version.inc"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <string>

namespace clang {
// Declared here because clang/Basic/Version.h brings in code that only this release has.
std::string getClangFullVersion();
} // namespace clang

namespace {

[[noreturn]] void fail(const std::string &Reason) {
  std::fprintf(stderr, "error: the poolguard plugin %s\n", Reason.c_str());
  std::_Exit(2);
}

[[gnu::constructor]] void loadChecks() {
  std::string Host = clang::getClangFullVersion();
  if (!Host.contains("version " CLANG_VERSION_MAJOR_STRING "."))
    fail("needs clang-tidy " CLANG_VERSION_MAJOR_STRING ", but was loaded into " + Host);

  Dl_info Self{};
  dladdr(reinterpret_cast<void *>(&loadChecks), &Self);
  std::filesystem::path Checks = std::filesystem::canonical(Self.dli_fname);
  if (!dlopen(Checks.replace_filename("poolguard-checks.so").c_str(), RTLD_NOW))
    fail(std::string("cannot load its checks: ") + dlerror());
}

} // namespace
