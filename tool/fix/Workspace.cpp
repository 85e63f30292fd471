#include "fix/Workspace.h"
#include "fix/Formatting.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using clang::tooling::Replacements;

namespace poolguard {
namespace {

bool isOnDisk(StringRef Path, StringRef Contents) {
  Expected<Buffer> Now = readFile(Path, SourceTree::FileLimitInMiB);
  return Now ? (*Now)->getBuffer() == Contents : !errorToBool(Now.takeError());
}

} // namespace

SourceTree Workspace::tree() const {
  SourceTree Tree;
  for (const auto &[Path, Edited] : Files)
    Tree.replace(Path, Edited.Current);
  return Tree;
}

Error Workspace::apply(ArrayRef<Edit> Edits, SourceTree &Before) {
  for (File &Edited : make_second_range(Files))
    Edited.LastSteps.clear();
  std::map<std::string, Replacements> ByFile;
  for (const Edit &Next : Edits)
    if (Error Failed = ByFile[Next.Path].add({Next.Path, Next.Offset, Next.Length, Next.Text}))
      return Failed;

  for (const auto &[Path, Changes] : ByFile) {
    std::string Text = Before.text(Path).str();
    File &Edited = Files.try_emplace(Path, File{Text}).first->second;
    if (Error Failed = applyAllReplacements(Text, Changes).moveInto(Edited.Current))
      return Failed;
    Expected<Replacements> Layout = formatChanges(Path, Edited.Current, Changes);
    if (!Layout)
      return Layout.takeError();
    if (Error Failed = applyAllReplacements(Edited.Current, *Layout).moveInto(Text))
      return Failed;
    Edited.Current = std::move(Text);
    Edited.LastSteps = {Changes, std::move(*Layout)};
  }
  return Error::success();
}

uint32_t Workspace::shifted(StringRef Path, uint32_t Offset) const {
  if (auto Found = Files.find(Path); Found != Files.end())
    for (const Replacements &Step : Found->second.LastSteps)
      Offset = Step.getShiftedCodePosition(Offset);
  return Offset;
}

void Workspace::tie(ArrayRef<Edit> Edits) {
  std::set<std::string> Group;
  for (const Edit &Next : Edits)
    Group.insert(Next.Path);
  // The groups stay disjoint, so a new one swallows those that it meets.
  llvm::erase_if(Ties, [&](const std::set<std::string> &Other) {
    bool Meets = any_of(Edits, [&](const Edit &Next) { return Other.contains(Next.Path); });
    if (Meets)
      Group.insert(Other.begin(), Other.end());
    return Meets;
  });
  Ties.push_back(std::move(Group));
}

Error Workspace::writeDiff(StringRef Root) const {
  ErrorOr<std::string> Program = sys::findProgramByName("diff");
  if (!Program)
    return failure("--diff needs the `diff` program");
  SmallString<128> Old, New;
  for (SmallString<128> *Path : {&Old, &New})
    if (std::error_code Code = sys::fs::createTemporaryFile("poolguard", "", *Path))
      return failure("cannot make a temporary file: " + Code.message());
  FileRemover RemoveOld(Old), RemoveNew(New);

  outs().flush();
  for (const auto &[Path, Edited] : Files) {
    if (Error Failed = joinErrors(writeFile(Old, Edited.Original), writeFile(New, Edited.Current)))
      return Failed;
    // The tab tells `patch` where a name with spaces ends.
    std::string Name = relativePath(Path, Root) + (StringRef(Path).contains(' ') ? "\t" : "");
    int Code = sys::ExecuteAndWait(
        *Program, {"diff", "-a", "-u", "-L", "a/" + Name, "-L", "b/" + Name, Old, New});
    if (Code != 0 && Code != 1)
      return failure("`diff` failed on " + displayPath(Path));
  }
  return Error::success();
}

Error Workspace::save() const {
  Error Failures = Error::success();
  auto Note = [&](Error Failed) { Failures = joinErrors(std::move(Failures), std::move(Failed)); };
  for (const std::set<std::string> &Group : Ties) {
    auto Changed = find_if(
        Group, [&](const std::string &Path) { return !isOnDisk(Path, Files.at(Path).Original); });
    if (Changed != Group.end()) {
      Note(failure(displayPath(*Changed) + " has changed since it was read, so it is left alone" +
                   (Group.size() > 1 ? ", with the files that share its fixes" : "")));
      continue;
    }
    for (auto Next = Group.begin(); Next != Group.end(); ++Next) {
      if (Error Failed = writeFile(*Next, Files.at(*Next).Current)) {
        Note(std::move(Failed));
        for (const std::string &Written : make_range(Group.begin(), Next))
          Note(writeFile(Written, Files.at(Written).Original));
        break;
      }
    }
  }
  return Failures;
}

} // namespace poolguard
