#include "commands/Command.h"
#include "extract/ProjectFiles.h"
#include "project/ChecksEditor.h"
#include "project/Root.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

/// The file that governs the current directory, if it is in this repository; otherwise a new one.
std::string chooseFile() {
  std::string Here = realPath(".");
  StringRef Top = findDirectoryContaining(".git", Here),
            Nearest = findDirectoryContaining(ConfigurationName, Here);
  Top = Top.empty() ? Here : Top;
  return joinPath(!Nearest.empty() && isWithin(Nearest, Top) ? Nearest : Top, ConfigurationName);
}

/// Returns the text of the .clang-tidy at \p Path, or the text that a new one starts with.
Expected<std::string> readConfigurationText(StringRef Path) {
  if (!sys::fs::exists(Path))
    return findDirectoryContaining(ConfigurationName, sys::path::parent_path(Path)).empty()
               ? ""
               : "InheritParentConfig: true\n";
  Expected<Buffer> File = readFile(Path, ConfigurationLimitInMiB);
  if (!File)
    return File.takeError();
  return (*File)->getBuffer().str();
}

/// Appends to `Checks` the globs that \p GetGlobs returns for its present value, if any.
Error appendGlobs(StringRef Path, function_ref<std::string(StringRef Checks)> GetGlobs) {
  Expected<std::string> Text = readConfigurationText(Path);
  Expected<std::string> Before = Text ? checksIn(*Text, Path) : Text.takeError();
  if (!Before)
    return Before.takeError();
  std::string Globs = GetGlobs(*Before);
  if (Globs.empty())
    return Error::success();
  std::string Edited = withChecksAdded(*Text, Globs);
  std::optional<std::string> After = expectedToOptional(checksIn(Edited, Path));
  if (!After || !namesPoolguard(*After) || !After->starts_with(StringRef(*Before).rtrim(", \r\n")))
    return failure("cannot edit " + displayPath(Path) + " safely; add " + Globs + " to its Checks");
  if (Error Failed = writeFile(Path, Edited))
    return Failed;
  errs() << "poolguard: added " << Globs << " to " << displayPath(Path) << '\n';
  return Error::success();
}

/// Returns the directories below \p Parent that hold a .clang-tidy, each before its descendants.
std::set<std::string> findConfiguredDirectories(StringRef Parent) {
  std::set<std::string> Directories;
  std::error_code Ignored;
  for (sys::fs::recursive_directory_iterator Entry(Parent, Ignored, /*follow_symlinks=*/false), End;
       Entry != End; Entry.increment(Ignored)) {
    if (Entry->type() != sys::fs::file_type::directory_file)
      continue;
    if (isThirdPartyDirectory(Entry->path(), *vfs::getRealFileSystem()))
      Entry.no_push();
    else if (sys::fs::exists(joinPath(Entry->path(), ConfigurationName)))
      Directories.insert(Entry->path());
  }
  return Directories;
}

/// For the plugin and the editor, a nested file that does not name the checks disables them.
Error enableInNestedFiles(StringRef Parent) {
  for (const std::string &Directory : findConfiguredDirectories(Parent)) {
    // A new object reads the files that earlier iterations edited.
    Configurations Current("", std::nullopt, std::nullopt);
    Current.setRoot(Parent.str());
    std::string Path = joinPath(Directory, ConfigurationName), Globs;
    if (Error Failed = Current.getMissingGlobs(Path).moveInto(Globs))
      return Failed;
    if (Error Failed = appendGlobs(Path, [&](StringRef) { return Globs; }))
      return Failed;
  }
  return Error::success();
}

} // namespace

Expected<ExitCode> runInit(CommandLine &Line) {
  cl::opt<std::string> Directory(cl::Positional, cl::sub(Line.Sub), cl::desc("[directory]"));
  if (Error Failed = Line.parse())
    return Failed;
  std::string Path =
      Directory.empty() ? chooseFile() : joinPath(realPath(Directory), ConfigurationName);
  auto GetGlobs = [&](StringRef Checks) -> std::string {
    if (namesPoolguard(Checks)) {
      errs() << "poolguard: " << displayPath(Path) << " already names poolguard\n";
      return "";
    }
    // The last glob wins, so checks that were turned off are turned off again.
    std::vector<StringRef> Globs = poolguardGlobs(Checks);
    Globs.insert(Globs.begin(), "poolguard-*");
    return join(Globs, ",");
  };
  if (Error Failed = appendGlobs(Path, GetGlobs))
    return Failed;
  if (Error Failed = enableInNestedFiles(sys::path::parent_path(Path)))
    return Failed;
  errs()
      << "Next, `poolguard check` shows today's findings and `poolguard baseline` accepts them.\n";
  return NothingFound;
}

} // namespace poolguard
