#include "project/Project.h"
#include "project/Checkout.h"
#include "project/Root.h"
#include "project/SourceTree.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr char RootMark = '\1', BuildMark = '\2';

void replaceDirectory(std::string &Text, StringRef Directory, char Mark) {
  size_t At = Directory == "/" ? std::string::npos : Text.find(Directory);
  // Only where a path starts: at the front, or after a flag such as -I or -DDATA=.
  if (At != std::string::npos && Text.find('/') == At &&
      isWithin(StringRef(Text).substr(At), Directory))
    Text.replace(At, Directory.size(), 1, Mark);
}

} // namespace

Expected<std::unique_ptr<Project>> Project::load(const ProjectOptions &Asked) {
  std::unique_ptr<Project> Loaded(new Project(Asked));
  if (Error Failed = findDatabase(Asked.Build).moveInto(Loaded->DatabaseFile))
    return Failed;
  Expected<Buffer> Database = readFile(Loaded->DatabaseFile, DatabaseLimitInMiB);
  if (!Database)
    return Database.takeError();
  if (Error Failed = parseDatabase((*Database)->getBuffer(), Loaded->DatabaseFile, Loaded->Skipped)
                         .moveInto(Loaded->Units))
    return Failed;
  Loaded->BuildDirectory = sys::path::parent_path(Loaded->DatabaseFile);
  Loaded->HasExtraFlags = !Asked.ArgumentsBefore.empty() || !Asked.ArgumentsAfter.empty();
  Loaded->BuildsOutOfSource = holdsOnlyBuildOutput(Loaded->BuildDirectory);
  Loaded->Root = findRoot(Loaded->Units, Loaded->BuildDirectory);
  if (Error Failed = verifyCheckout(Loaded->Units, Loaded->Root, Loaded->BuildDirectory))
    return Failed;
  Loaded->Configs.setRoot(Loaded->Root);
  if (Error Failed = Loaded->configure(Asked))
    return Failed;
  if (Error Failed = Loaded->select(Asked))
    return Failed;
  return Loaded;
}

/// A generated file includes the project's code, so where the build directory is must not matter.
std::string Project::placeOfConfiguration(const Unit &Source) const {
  SmallString<256> Spelling(Source.Spelling);
  sys::path::remove_dots(Spelling, /*remove_dot_dot=*/true);
  if (BuildsOutOfSource && isWithin(Source.Path, BuildDirectory) &&
      findDirectoryContaining(ConfigurationName, sys::path::parent_path(Spelling)).empty())
    return joinPath(Root, sys::path::filename(Spelling));
  return std::string(Spelling);
}

/// Covers the units that were not asked for as well, so that every shard uses the same models.
Error Project::configure(const ProjectOptions &Asked) {
  for (const std::string &Pattern : Asked.Excluded)
    if (std::string Cause; !Exclusions.emplace_back(Pattern).isValid(Cause))
      return failure("--exclude '" + Twine(Pattern) + "': " + Cause);
  Skipped += std::erase_if(Units, [&](const Unit &Each) { return excludes(Each.Path); });
  if (Units.empty())
    return failure("--exclude leaves no file to check");

  for (Unit &Source : Units)
    if (Error Failed = configureUnit(Source))
      return Failed;
  return Models::load(Configs.getModelFiles()).moveInto(Known);
}

Error Project::configureUnit(Unit &Source) {
  if (Error Failed = Configs.of(placeOfConfiguration(Source)).moveInto(Source.Configured))
    return Failed;
  const Configuration &Own = *Source.Configured;
  std::vector<std::string> &Arguments = Source.Arguments;
  erase_if(Arguments, [&](StringRef Flag) { return is_contained(Own.ArgumentsRemoved, Flag); });
  for (ArrayRef<std::string> Flags : {ArrayRef(ArgumentsBefore), ArrayRef(Own.ArgumentsBefore)})
    Arguments.insert(Arguments.begin() + !Arguments.empty(), Flags.begin(), Flags.end());
  append_range(Arguments, ArgumentsAfter);
  append_range(Arguments, Own.ArgumentsAfter);
  return isCheckedOut(Source.Path) ? Error::success() : findUnityMembers(Source);
}

Error Project::findUnityMembers(Unit &Source) {
  SourceTree Disk;
  for (StringRef Line : split(Disk.text(Source.Path), '\n')) {
    if (!Line.consume_front("#include"))
      continue;
    Line = Line.trim(" \t\r\"<>");
    if (!isSourceFile(Line))
      continue;
    UnityMember Member{realPath(joinPath(sys::path::parent_path(Source.Spelling), Line))};
    if (!isCheckedOut(Member.Path) || !sys::fs::exists(Member.Path))
      continue;
    if (Error Failed = Configs.of(Member.Path).moveInto(Member.Configured))
      return Failed;
    Source.UnityMembers.push_back(std::move(Member));
  }
  return Error::success();
}

Error Project::select(const ProjectOptions &Asked) {
  if (!Configs.enablesAnyCheck())
    return failure("no poolguard check is enabled; see --checks and .clang-tidy");
  std::vector<std::string> Wanted;
  for (const std::string &Source : Asked.Sources) {
    StringRef Path = Wanted.emplace_back(realPath(Source));
    if (!excludes(Path) && none_of(Units, [&](const Unit &U) { return isWithin(U.Path, Path); }))
      return failure(Source + " is not in " + displayPath(DatabaseFile) +
                     "; a header is checked through the source files that include it");
  }
  size_t All = Units.size();
  if (!Wanted.empty())
    erase_if(Units, [&](const Unit &Each) {
      return none_of(Wanted, [&](StringRef Path) { return isWithin(Each.Path, Path); });
    });
  IsWhole = Units.size() == All;
  return Units.empty() ? failure("--exclude leaves no file to check") : Error::success();
}

bool Project::excludes(StringRef Path) const {
  // Relative, so that the name of the checkout's own directory cannot match.
  return !Exclusions.empty() && any_of(Exclusions, [Name = relativePath(Path, Root)](
                                                       const Regex &R) { return R.match(Name); });
}

std::string Project::portable(StringRef Text) const {
  std::string Result = Text.str();
  if (BuildDirectory.size() > Root.size())
    replaceDirectory(Result, BuildDirectory, BuildMark);
  replaceDirectory(Result, Root, RootMark);
  replaceDirectory(Result, BuildDirectory, BuildMark);
  return Result;
}

std::string Project::local(StringRef Portable) const {
  if (Portable.starts_with({&RootMark, 1}))
    return (Root + Portable.drop_front()).str();
  if (Portable.starts_with({&BuildMark, 1}))
    return (BuildDirectory + Portable.drop_front()).str();
  return Portable.str();
}

} // namespace poolguard
