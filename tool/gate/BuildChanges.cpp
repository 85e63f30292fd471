#include "gate/BuildChanges.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

bool isBuildScript(StringRef Path) {
  return is_contained<StringRef>({"CMakeLists.txt", "meson.build", "BUILD", "Makefile"},
                                 sys::path::filename(Path)) ||
         is_contained<StringRef>({".cmake", ".bazel", ".bzl", ".mk", ".am", ".pro", ".pri"},
                                 sys::path::extension(Path));
}

/// Leaves out comments, and the `-D` before a definition.
SmallVector<StringRef> splitScriptWords(StringRef Script) {
  SmallVector<StringRef> Words;
  for (StringRef Line : split(withoutByteOrderMark(Script), '\n'))
    SplitString(Line.split('#').first, Words, " \t\r\"'()[]<>,;:\\");
  for (StringRef &Word : Words)
    Word.consume_front("-D");
  return Words;
}

} // namespace

BuildChanges::BuildChanges(ArrayRef<std::string> ChangedFiles, SourceTree &OldTree) {
  SourceTree Disk;
  for (const std::string &Script : make_filter_range(ChangedFiles, isBuildScript)) {
    for (StringRef Word : splitScriptWords(OldTree.text(Script))) {
      OldWords.insert(Word);
      OldFileNames.insert(sys::path::filename(Word));
      HadWildcard |= Word.contains('*') && isSourceFile(Word);
    }
    for (StringRef Word : splitScriptWords(Disk.text(Script))) {
      NewWords.insert(Word);
      // A leading variable is assumed to hold the script's directory.
      if (StringRef Name = Word.starts_with('$') ? Word.split('/').second : Word;
          isSourceFile(Name))
        ListedSources[realPath(joinPath(sys::path::parent_path(Script), Name))] = Script;
    }
  }
}

StringRef BuildChanges::findScriptAdding(StringRef Path) const {
  auto Script = ListedSources.find(Path);
  if (Script == ListedSources.end() || OldFileNames.contains(sys::path::filename(Path)))
    return "";
  return Script->second;
}

bool BuildChanges::addsToBuild(StringRef Path) const {
  return !HadWildcard && !findScriptAdding(Path).empty();
}

void BuildChanges::revertDefinitions(Unit &Source) const {
  for (const std::string &Argument : std::exchange(Source.Arguments, {})) {
    StringRef Definition = Argument;
    if (!Definition.consume_front("-D") || !NewWords.contains(Definition) ||
        OldWords.contains(Definition)) {
      Source.Arguments.push_back(Argument);
      continue;
    }
    for (StringRef Word : OldWords.keys())
      if (Word.split('=').first == Definition.split('=').first) {
        Source.Arguments.push_back(("-D" + Word).str());
        break;
      }
  }
}

} // namespace poolguard
