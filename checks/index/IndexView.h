#pragma once

#include "index/ProjectIndex.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace poolguard {

/// As much of a ProjectIndex as bears on one unit and is still true. Nothing is taken on trust:
/// each part is used only if every file that it came from has the same contents now.
class IndexView {
public:
  /// \p Own is the unit as just parsed, and \p Source its main file, which may not be saved yet.
  /// Nothing if the index at \p Path is missing, damaged, or was made under other settings.
  static std::optional<IndexView> open(llvm::StringRef Path, llvm::vfs::FileSystem &Files,
                                       const Models &Known, const UnitFacts &Own,
                                       llvm::StringRef Source);

  /// Adds the other units that hold evidence, and \p Own.
  void addTo(Program &Linked, UnitFacts Own);
  /// The whole project's findings in the unit's files; nothing if any file has changed since.
  std::optional<RuleRun> findings(llvm::StringRef Options);

private:
  IndexView(ProjectIndex Index, llvm::vfs::FileSystem &Files)
      : Index(std::move(Index)), Files(&Files) {}
  bool isCurrent(const Input &Recorded);
  void select(const UnitFacts &Own, llvm::StringRef Source);

  ProjectIndex Index;
  llvm::vfs::FileSystem *Files;
  /// Of what is on disk, and of what the unit was parsed from.
  llvm::StringMap<uint64_t> Hashes, OwnFiles;
  std::vector<std::string> OwnTargets{""};
  std::vector<std::pair<UnitFacts, std::vector<std::string>>> Evidence;
  /// The unit was parsed with other text or other flags than the index knows.
  bool Diverges = false;
};

} // namespace poolguard
