// Separates the project's own files from those of its dependencies.

#pragma once

#include "models/Models.h"
#include "clang/Basic/SourceManager.h"

namespace poolguard {

/// Returns true if \p Directory, a descendant of the project root, holds a dependency or build
/// output according to its name or to a marker file in it.
bool isThirdPartyDirectory(llvm::StringRef Directory, llvm::vfs::FileSystem &FileSystem);

/// Classifies files by path. Neither the include flag that finds a header nor the namespace that it
/// declares can make one of the project's files a library's.
class ProjectFiles {
public:
  /// \p Root has its symbolic links resolved. If it is empty, no header is the project's.
  ProjectFiles(const clang::SourceManager &Sources, const Models &Models, llvm::StringRef Root)
      : Sources(Sources), LibraryModels(Models), Root(Root.rtrim('/')), HasRoot(!Root.empty()) {}

  /// Returns true for a file under the root, outside third-party directories and outside copies of
  /// modelled libraries.
  bool contains(clang::FileID File);
  /// Returns true for the main file, and for a source file that it includes, as in a unity build.
  bool isSourceFile(clang::FileID File);
  /// Unlike isSourceFile(), it excludes text that a line marker attributes to a header.
  bool isInSourceFile(clang::SourceLocation Location);
  /// Returns Clang's classification of \p Location, except that no project header is a system
  /// header.
  bool isSystem(clang::SourceLocation Location);

  clang::FileID getFileId(clang::SourceLocation Location) const {
    return Sources.getFileID(Sources.getExpansionLoc(Location));
  }
  const clang::SourceManager &getSourceManager() const { return Sources; }
  const Models &getModels() const { return LibraryModels; }

private:
  bool containsPath(llvm::StringRef Path);
  bool containsDirectory(llvm::StringRef Directory);

  const clang::SourceManager &Sources;
  const Models &LibraryModels;
  std::string Root;
  bool HasRoot;
  llvm::DenseMap<clang::FileID, bool> FileResults;
  llvm::StringMap<bool> DirectoryResults;
};

} // namespace poolguard
