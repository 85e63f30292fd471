#pragma once

#include "frontend/Snapshot.h"
#include <map>

namespace poolguard {

/// Shows Clang a Snapshot, and records every path that it reads, lists or fails to find.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  RecordingFileSystem(Snapshot &Files, llvm::StringRef Directory);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  bool exists(const llvm::Twine &Path) override { return static_cast<bool>(status(Path)); }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &Path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &Path, std::error_code &Error) override;
  std::error_code getRealPath(const llvm::Twine &Path, llvm::SmallVectorImpl<char> &Real) override;

  std::string absolute(const llvm::Twine &Path) const { return joinPath(Directory, Path.str()); }
  /// Absolute paths, with the hash of the very bytes that Clang was given.
  std::map<std::string, uint64_t> Seen;

private:
  Snapshot &Files;
  std::string Directory;
};

} // namespace poolguard
