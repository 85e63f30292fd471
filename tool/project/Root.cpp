#include "project/Root.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace poolguard {
namespace {

/// The source directory that CMake was given, if the build is CMake's.
std::optional<std::string> cmakeSourceDirectory(StringRef BuildDirectory) {
  constexpr uint64_t LimitInMiB = 256;
  std::optional<Buffer> Cache =
      expectedToOptional(readFile(joinPath(BuildDirectory, "CMakeCache.txt"), LimitInMiB));
  StringRef Rest =
      Cache ? (*Cache)->getBuffer().split("\nCMAKE_HOME_DIRECTORY:INTERNAL=").second : "";
  StringRef Directory = Rest.split('\n').first;
  return sys::fs::is_directory(Directory) ? std::optional(realPath(Directory)) : std::nullopt;
}

bool holdsBuildScript(StringRef Directory) {
  return any_of(std::array{"CMakeLists.txt", "meson.build", "Makefile", "configure"},
                [&](StringRef Name) { return sys::fs::exists(joinPath(Directory, Name)); });
}

/// Returns the root of a project that no file marks, from the layout of its directories.
StringRef inferRoot(const std::set<StringRef> &SourceDirectories, StringRef BuildDirectory) {
  StringRef Common = *SourceDirectories.begin();
  for (StringRef Directory : SourceDirectories)
    while (!isWithin(Directory, Common))
      Common = sys::path::parent_path(Common);
  if (isWithin(Common, BuildDirectory))
    return BuildDirectory;
  // A build directory is beside either the project's `src` or the project itself.
  StringRef Parent = sys::path::parent_path(BuildDirectory), Sibling = Common;
  if (Common == Parent || !isWithin(Common, Parent))
    return Common;
  while (sys::path::parent_path(Sibling) != Parent)
    Sibling = sys::path::parent_path(Sibling);
  bool IsSubdirectory = holdsBuildScript(Parent) || realPath(".") == Parent ||
                        is_contained<StringRef>({"src", "source"}, sys::path::filename(Sibling));
  if (holdsBuildScript(Sibling) && !holdsBuildScript(Parent))
    return Sibling;
  return IsSubdirectory ? Parent : Common;
}

} // namespace

StringRef findDirectoryContaining(StringRef Name, StringRef Directory) {
  while (!Directory.empty() && !sys::fs::exists(joinPath(Directory, Name)))
    Directory = sys::path::parent_path(Directory);
  return Directory;
}

bool holdsOnlyBuildOutput(StringRef Directory) {
  auto Has = [&](StringRef Name) { return sys::fs::exists(joinPath(Directory, Name)); };
  return (Has("CMakeCache.txt") && !Has("CMakeLists.txt")) || Has("meson-info");
}

std::string findRoot(ArrayRef<Unit> Units, StringRef BuildDirectory) {
  std::optional<std::string> Configured = cmakeSourceDirectory(BuildDirectory);
  std::set<StringRef> Directories;
  for (bool SkipGenerated : {holdsOnlyBuildOutput(BuildDirectory), false}) {
    for (const Unit &Each : Units)
      if (!SkipGenerated || !isWithin(Each.Path, BuildDirectory))
        Directories.insert(sys::path::parent_path(Each.Path));
    // A unity build lists only generated files.
    if (Directories.empty() && Configured)
      Directories.insert(*Configured);
    if (!Directories.empty())
      break;
  }

  // The database may list a dependency that has a repository of its own, and more files than the
  // project. Were that the root, --since would find the project unchanged.
  std::string Home = Configured.value_or(realPath("."));
  auto Claim = [&](StringRef Directory) {
    return std::pair(
        isWithin(Home, Directory) || isWithin(BuildDirectory, Directory),
        count_if(Units, [&](const Unit &Each) { return isWithin(Each.Path, Directory); }));
  };
  StringRef Inferred = inferRoot(Directories, BuildDirectory);
  for (StringRef Marker : {StringLiteral(".git"), BaselineName, ConfigurationName}) {
    std::set<StringRef> Marked;
    for (StringRef Directory : Directories)
      if (StringRef Found = findDirectoryContaining(Marker, Directory); !Found.empty())
        Marked.insert(Found);
    if (Marked.empty())
      continue;
    StringRef Best = *std::ranges::max_element(Marked, {}, Claim);
    // A .clang-tidy above neither the current directory nor the build may mark a subdirectory.
    if (Marker != ConfigurationName || Claim(Best).first || isWithin(Inferred, Best))
      return Best.str();
  }
  return Configured && isWithin(Inferred, *Configured) ? *Configured : Inferred.str();
}

} // namespace poolguard
