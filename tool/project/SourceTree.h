#pragma once

#include "index/Input.h"
#include "project/Files.h"
#include "llvm/ADT/StringSet.h"
#include <optional>

namespace poolguard {

/// The source files as the analysis sees them: the disk, with some files replaced or removed.
/// Paths are absolute.
class SourceTree {
public:
  static constexpr uint64_t FileLimitInMiB = 1024;

  /// Shows \p Contents at \p Path, or no file at all. Call before any query.
  void replace(llvm::StringRef Path, std::optional<std::string> Contents);
  /// Reverts replace().
  void keepOnDisk(llvm::StringRef Path) { Replaced.erase(Path); }
  bool isDisk() const { return Replaced.empty(); }
  /// What replace() put at a path, or null if the disk decides.
  const std::optional<std::string> *replacement(llvm::StringRef Path);
  /// Whether a replaced file needs this directory, which the disk may lack.
  bool impliesDirectory(llvm::StringRef Path) const;

  /// The Input::Hash of what is at a path.
  uint64_t hash(llvm::StringRef Path);
  /// Empty where there is no file. It stays valid, and ends in a null byte.
  llvm::StringRef text(llvm::StringRef Path);
  /// realPath(), remembered.
  llvm::StringRef resolve(llvm::StringRef Path);

private:
  Buffer read(llvm::StringRef Path);

  llvm::StringMap<std::optional<std::string>> Replaced;
  llvm::StringMap<uint64_t> Hashes;
  llvm::StringMap<Buffer> Texts;
  llvm::StringMap<std::string> RealPaths;
  llvm::StringSet<> Directories;
};

} // namespace poolguard
