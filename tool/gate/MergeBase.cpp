#include "gate/MergeBase.h"
#include "gate/BuildChanges.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <cstdlib>

using namespace llvm;

namespace poolguard {
namespace {

constexpr StringLiteral SubmoduleMode = "160000", LinkMode = "120000", FileModePrefix = "100";

Expected<std::string> git(StringRef Repository, ArrayRef<StringRef> Arguments, StringRef In = "") {
  ErrorOr<std::string> Program = sys::findProgramByName("git");
  if (!Program)
    return failure("--since needs git, which is not on the PATH");
  SmallString<128> Streams[3];
  FileRemover Removers[3];
  for (auto [Path, Remover] : zip(Streams, Removers)) {
    if (std::error_code Failed = sys::fs::createTemporaryFile("poolguard-git", "", Path))
      return createFileError("a temporary file", Failed);
    Remover.setFile(Path);
  }
  if (Error Failed = writeFile(Streams[0], In))
    return Failed;
  SmallVector<StringRef> Words{"git", "--no-optional-locks", "-C", Repository};
  append_range(Words, Arguments);
  int Code = sys::ExecuteAndWait(*Program, Words, std::nullopt,
                                 {Streams[0].str(), Streams[1].str(), Streams[2].str()});
  Expected<Buffer> Out = readFile(Streams[Code == 0 ? 1 : 2], 16384);
  if (!Out)
    return Out.takeError();
  if (Code != 0)
    return failure("git " + Arguments.front() + ": " + (*Out)->getBuffer().trim());
  return (*Out)->getBuffer().str();
}

Expected<std::string> findMergeBase(StringRef Repository, StringRef Ref) {
  Expected<std::string> Shallow = git(Repository, {"rev-parse", "--is-shallow-repository"});
  if (!Shallow)
    return failure("--since needs a git repository at " + Repository + ": " +
                   toString(Shallow.takeError()));
  std::optional<std::string> Commit = expectedToOptional(
      git(Repository, {"rev-parse", "--verify", "--end-of-options", (Ref + "^{commit}").str()}));
  std::optional<std::string> Base =
      Commit
          ? expectedToOptional(git(Repository, {"merge-base", StringRef(*Commit).trim(), "HEAD"}))
          : std::nullopt;
  if (Base)
    return StringRef(*Base).trim().str();
  std::string Fault = ("--since: " + (Commit ? "HEAD shares no history with '" + Ref + "'"
                                             : "git knows no commit '" + Ref + "'"))
                          .str();
  if (StringRef(*Shallow).trim() == "true")
    return failure(Fault + " in this shallow clone; run `git fetch --unshallow`, or check out with "
                           "`fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab");
  return failure(Fault + "; check its spelling, or run `git fetch origin` and name it as "
                         "origin/BRANCH");
}

class Rewinder {
public:
  Rewinder(const Project &Code, SourceTree &Tree) : Code(Code), Tree(Tree) {}
  std::vector<std::string> Added, Removed;
  /// Every path that differs from the commit, whether or not git tracks it.
  std::vector<std::string> Changed;

  Error rewind(StringRef Repository, StringRef Commit) {
    Expected<std::string> Changes =
        git(Repository, {"diff-index", "--raw", "-z", "--no-abbrev", "--no-renames",
                         "--ignore-submodules=none", Commit, "--"});
    if (!Changes)
      return Changes.takeError();
    if (Error Failed = hideUntracked(Repository))
      return Failed;

    std::vector<std::string> Paths;
    StringSet<> Links;
    std::string Blobs;
    for (StringRef Rest = *Changes, About, Name; !Rest.empty();) {
      std::tie(About, Rest) = Rest.split('\0');
      std::tie(Name, Rest) = Rest.split('\0');
      SmallVector<StringRef, 5> Fields; // old mode, new mode, old object, new object, status
      About.drop_front().split(Fields, ' ');
      std::string Path = joinPath(Repository, Name);
      Changed.push_back(Path);
      if (Fields[0] == LinkMode)
        Links.insert(Path);
      if (Fields[0].starts_with(FileModePrefix) || Fields[0] == LinkMode) {
        Paths.push_back(Path);
        Blobs += (Fields[2] + "\n").str();
      } else if (Fields[1] == SubmoduleMode) {
        if (Error Failed = rewindSubmodule(Path, Fields[0] == SubmoduleMode ? Fields[2] : ""))
          return Failed;
      } else {
        Tree.replace(Path, std::nullopt);
        if (Fields[1].starts_with(FileModePrefix))
          Added.push_back(Path);
      }
    }
    if (Error Failed = restore(Repository, Paths, Blobs))
      return Failed;
    for (StringRef Link : Links.keys())
      restoreLinkTarget(Link);
    return Error::success();
  }

private:
  /// Replaces the restored text of \p Link, which is the name of its old target, with the old
  /// contents of that target.
  void restoreLinkTarget(StringRef Link) {
    std::string Target = joinPath(sys::path::parent_path(Link), **Tree.replacement(Link));
    SourceTree Disk;
    const std::optional<std::string> *OldContents = Tree.replacement(Target);
    if (OldContents || sys::fs::is_regular_file(Target))
      Tree.replace(Link, OldContents ? *OldContents : Disk.text(Target).str());
    else
      Tree.keepOnDisk(Link);
  }

  Error rewindSubmodule(StringRef Directory, StringRef Commit) {
    if (!sys::fs::exists(joinPath(Directory, ".git")))
      return Error::success();
    Expected<std::string> Base =
        Commit.empty() ? git(Directory, {"hash-object", "-t", "tree", "--stdin"}) : Commit.str();
    if (Error Failed = Base ? rewind(Directory, StringRef(*Base).trim()) : Base.takeError())
      return failure("--since: run `git fetch` in the submodule " + displayPath(Directory) + ": " +
                     toString(std::move(Failed)));
    return Error::success();
  }

  Error hideUntracked(StringRef Repository) {
    Expected<std::string> Names =
        git(Repository, {"ls-files", "-z", "--others", "--exclude-standard"});
    if (!Names)
      return Names.takeError();
    for (StringRef Name : split(*Names, '\0'))
      if (std::string Path = joinPath(Repository, Name);
          Code.isCheckedOut(Path) && !sys::fs::is_directory(Path))
        Tree.replace(Changed.emplace_back(Path), std::nullopt);
    return Error::success();
  }

  Error restore(StringRef Repository, ArrayRef<std::string> Paths, StringRef Blobs) {
    Expected<std::string> Out = git(Repository, {"cat-file", "--batch=%(objectsize)"}, Blobs);
    if (!Out)
      return Out.takeError();
    StringRef Rest = *Out, Heading;
    for (const std::string &Path : Paths) {
      std::tie(Heading, Rest) = Rest.split('\n');
      size_t Size = 0;
      if (Heading.getAsInteger(10, Size))
        return failure("--since: git lacks the old " + displayPath(Path) + "; run `git fetch`");
      Tree.replace(Path, Rest.take_front(Size).str());
      Rest = Rest.substr(Size + 1);
      if (!sys::fs::exists(Path))
        Removed.push_back(Path);
    }
    return Error::success();
  }

  const Project &Code;
  SourceTree &Tree;
};

/// The database no longer lists a removed file. If it was renamed, the new file's flags are right;
/// otherwise its nearest neighbour's are the best guess.
Unit guessUnit(const std::string &Path, ArrayRef<Unit> Units, SourceTree &Old) {
  auto Likeness = [&](const Unit &Other) {
    bool IsAdded = Old.hash(Other.Path) == Input::Absent;
    return std::tuple(IsAdded && sys::path::filename(Other.Path) == sys::path::filename(Path),
                      sys::path::extension(Other.Path) == sys::path::extension(Path), IsAdded,
                      std::ranges::mismatch(Path, Other.Path).in1 - Path.begin());
  };
  Unit Guess = *std::ranges::max_element(Units, {}, Likeness);
  Guess.Path = Guess.Spelling = Path;
  return Guess;
}

/// Returns the units of the old compilation database, if git tracks it, it has changed, and it
/// lists this checkout's files.
std::optional<std::vector<Unit>> readOldUnits(Project &Code, SourceTree &OldTree) {
  const std::optional<std::string> *Text = OldTree.replacement(Code.DatabaseFile);
  size_t SkippedCount = 0;
  std::optional<std::vector<Unit>> Units =
      Text && *Text ? expectedToOptional(parseDatabase(**Text, Code.DatabaseFile, SkippedCount))
                    : std::nullopt;
  if (!Units ||
      none_of(*Units, [&](const Unit &Source) { return isWithin(Source.Path, Code.Root); }))
    return std::nullopt;
  erase_if(*Units, [&](Unit &Source) {
    return Code.excludes(Source.Path) || errorToBool(Code.configureUnit(Source));
  });
  return Units;
}

/// Derives the old units from today's.
std::vector<Unit> inferOldUnits(const Project &Code, SourceTree &OldTree,
                                const BuildChanges &Changes, ArrayRef<std::string> RemovedFiles) {
  // A file that several targets compile may have been in one of them before.
  StringMap<size_t> TargetCounts;
  for (const Unit &Source : Code.Units)
    TargetCounts[Source.Path] += Source.Targets.size();
  std::vector<Unit> Units;
  for (const Unit &Source : Code.Units)
    if (OldTree.hash(Source.Path) != Input::Absent &&
        !(TargetCounts[Source.Path] == 1 && Changes.addsToBuild(Source.Path)))
      Units.push_back(Source);
  for (const std::string &Path : RemovedFiles)
    if (isSourceFile(Path) && !Code.excludes(Path))
      Units.push_back(guessUnit(Path, Code.Units, OldTree));
  for (Unit &Source : Units)
    Changes.revertDefinitions(Source);
  return Units;
}

bool isNewerThan(StringRef Path, StringRef OtherPath) {
  sys::fs::file_status Status, OtherStatus;
  return !sys::fs::status(Path, Status) && !sys::fs::status(OtherPath, OtherStatus) &&
         Status.getLastModificationTime() > OtherStatus.getLastModificationTime();
}

} // namespace

Expected<MergeBase> MergeBase::load(Project &Code, StringRef Ref) {
  // A git hook gets these, and they would send a submodule's commands to the outer repository.
  if (sys::fs::exists(joinPath(Code.Root, ".git")))
    for (const char *Variable : {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"})
      unsetenv(Variable); // NOLINT(concurrency-mt-unsafe): there is one thread
  Expected<std::string> Commit = findMergeBase(Code.Root, Ref);
  if (!Commit)
    return Commit.takeError();
  MergeBase Base;
  Rewinder History(Code, Base.Tree);
  if (Error Failed = History.rewind(Code.Root, *Commit))
    return Failed;
  Base.Added = std::move(History.Added);
  BuildChanges Changes(History.Changed, Base.Tree);
  if (std::optional<std::vector<Unit>> Units = readOldUnits(Code, Base.Tree))
    Base.Units = std::move(*Units);
  else
    Base.Units = inferOldUnits(Code, Base.Tree, Changes, History.Removed);
  for (const std::string &Path : History.Changed)
    if (StringRef Script = Changes.findScriptAdding(Path);
        !Script.empty() && sys::fs::exists(Path) && isNewerThan(Script, Code.DatabaseFile))
      Base.SourcesNewerThanDatabase[Path] = Script;
  return Base;
}

} // namespace poolguard
