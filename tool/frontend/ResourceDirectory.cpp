#include "frontend/ResourceDirectory.h"
#include "project/Files.h"
#include "clang/Basic/Version.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <dlfcn.h>

using namespace llvm;

namespace poolguard {

static std::string search() {
  auto Beside = [](StringRef File, StringRef Relative) {
    return joinPath(sys::path::parent_path(realPath(File)), Relative);
  };
  std::vector<std::string> LibraryDirectories;
  if (Dl_info Library; dladdr(reinterpret_cast<void *>(&clang::getClangFullVersion), &Library))
    LibraryDirectories.push_back(Beside(Library.dli_fname, "."));
  LibraryDirectories.push_back(Beside(sys::fs::getMainExecutable(nullptr, nullptr), "../lib"));
  LibraryDirectories.emplace_back(POOLGUARD_LLVM_LIBRARY_DIR);
  for (StringRef Name : {"clang-" CLANG_VERSION_MAJOR_STRING, "clang"})
    if (ErrorOr<std::string> Program = sys::findProgramByName(Name))
      LibraryDirectories.push_back(Beside(*Program, "../lib"));

  for (const std::string &Directory : LibraryDirectories)
    if (std::string Found = joinPath(Directory, "clang/" CLANG_VERSION_MAJOR_STRING);
        sys::fs::exists(joinPath(Found, "include/stddef.h")))
      return realPath(Found);
  return "";
}

const std::string &resourceDirectory() {
  static const std::string Found = search();
  return Found;
}

} // namespace poolguard
