#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Support/xxhash.h"
#include <string>

namespace poolguard {

/// A path that a result depends on, and what was there. A header that was looked for in vain counts
/// too: creating it would change the result.
struct Input {
  static constexpr uint64_t Absent = 0, Directory = 1;
  /// Appended to a directory's path, it denotes the names of that directory's entries.
  static constexpr llvm::StringLiteral ListingSuffix = "/*";

  std::string Path;
  uint64_t Hash = Absent;

  auto operator<=>(const Input &) const = default;
  void fields(this auto &Self, auto &Visit) { Visit(Self.Path, Self.Hash); }
};

inline uint64_t hashOfContents(llvm::StringRef Contents) { return llvm::xxh3_64bits(Contents); }

/// Returns the Input::Hash of the listing of \p Directory, whatever the order of its entries.
inline uint64_t hashDirectoryListing(llvm::StringRef Directory, llvm::vfs::FileSystem &FileSystem) {
  uint64_t Hash = Input::Absent;
  std::error_code Error;
  for (llvm::vfs::directory_iterator Entry = FileSystem.dir_begin(Directory, Error), End;
       !Error && Entry != End; Entry.increment(Error))
    Hash += hashOfContents(llvm::sys::path::filename(Entry->path()));
  return Hash;
}

} // namespace poolguard
