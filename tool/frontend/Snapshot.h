#pragma once

#include "project/SourceTree.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace poolguard {

/// A SourceTree as compilers are to see it. However many ask, each path is looked at and read once.
/// Paths are absolute.
class Snapshot {
public:
  explicit Snapshot(SourceTree &Tree) : Tree(Tree) {}

  struct Contents {
    Buffer Text;
    /// Of the very bytes that Text was made from.
    uint64_t Hash = 0;
  };
  const llvm::ErrorOr<llvm::vfs::Status> &status(llvm::StringRef Path);
  const llvm::ErrorOr<Contents> &contents(llvm::StringRef Path);
  llvm::StringRef resolve(llvm::StringRef Path) { return Tree.resolve(Path); }

  static bool isReplaced(llvm::sys::fs::UniqueID File) { return File.getDevice() == NoDevice; }
  static constexpr uint64_t NoDevice = ~uint64_t{0};

private:
  llvm::ErrorOr<llvm::vfs::Status> lookAt(llvm::StringRef Path);
  llvm::ErrorOr<Contents> read(llvm::StringRef Path);

  SourceTree &Tree;
  llvm::StringMap<llvm::ErrorOr<llvm::vfs::Status>> Statuses;
  llvm::StringMap<llvm::ErrorOr<Contents>> Files;
};

} // namespace poolguard
