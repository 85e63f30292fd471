// The edited files, held in memory until they are known to compile.

#pragma once

#include "fixes/Fixes.h"
#include "project/SourceTree.h"
#include "clang/Tooling/Core/Replacement.h"
#include <map>
#include <set>

namespace poolguard {

class Workspace {
public:
  /// The project as it would be if it were saved now.
  SourceTree tree() const;

  /// Applies edits that were made against \p Before, which must show this workspace's text, and
  /// formats the lines that they change if the project has a .clang-format.
  llvm::Error apply(llvm::ArrayRef<Edit> Edits, SourceTree &Before);
  /// Where a byte has gone in the last apply().
  uint32_t shifted(llvm::StringRef Path, uint32_t Offset) const;
  /// Notes that some files hold one fix, and so are saved together or not at all.
  void tie(llvm::ArrayRef<Edit> Edits);

  size_t size() const { return Files.size(); }
  /// A unified diff for `patch -p1` or `git apply` in \p Root.
  llvm::Error writeDiff(llvm::StringRef Root) const;
  /// Saves what it can. A file that has changed on disk is left alone, and so are those tied to it.
  llvm::Error save() const;

private:
  struct File {
    std::string Original, Current;
    std::vector<clang::tooling::Replacements> LastSteps;
  };

  std::map<std::string, File, std::less<>> Files;
  std::vector<std::set<std::string>> Ties;
};

} // namespace poolguard
