// The project as it was before a branch began, without touching the working tree.

#pragma once

#include "project/Project.h"
#include "project/SourceTree.h"

namespace poolguard {

struct MergeBase {
  SourceTree Tree;
  /// Today's units, less the files added since and plus the files removed since, with the old
  /// flags where those can be recovered.
  std::vector<Unit> Units;
  /// The files that git has gained since.
  std::vector<std::string> Added;
  /// The source files that a build script has listed since the compilation database was written,
  /// each with that script.
  std::map<std::string, std::string> SourcesNewerThanDatabase;

  /// The merge base of \p Ref and HEAD, in the repository that holds the project.
  static llvm::Expected<MergeBase> load(Project &Code, llvm::StringRef Ref);
};

} // namespace poolguard
