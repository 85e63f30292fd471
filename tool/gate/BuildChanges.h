// What a change to the build scripts does to the compile commands. The build is not configured at
// the merge base, so this is inferred from the words that the scripts gained.

#pragma once

#include "project/Database.h"
#include "project/SourceTree.h"

namespace poolguard {

class BuildChanges {
public:
  /// Compares the build scripts among \p ChangedFiles on disk with their text in \p OldTree.
  BuildChanges(llvm::ArrayRef<std::string> ChangedFiles, SourceTree &OldTree);

  /// Returns the script that newly lists the source file \p Path, or an empty string.
  llvm::StringRef findScriptAdding(llvm::StringRef Path) const;
  /// Returns true if no changed script could have built \p Path at the merge base.
  bool addsToBuild(llvm::StringRef Path) const;
  /// Gives each macro that the scripts newly define its earlier value, or removes it.
  void revertDefinitions(Unit &Source) const;

private:
  /// The script that lists each source file, by the file's real path.
  llvm::StringMap<std::string> ListedSources;
  /// Without a leading `-D`.
  llvm::StringSet<> NewWords, OldWords;
  llvm::StringSet<> OldFileNames;
  /// An old script selects source files with a wildcard.
  bool HadWildcard = false;
};

} // namespace poolguard
