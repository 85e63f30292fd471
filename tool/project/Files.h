// Paths, and reading and writing whole files.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace poolguard {

inline llvm::Error failure(const llvm::Twine &Message) { return llvm::createStringError(Message); }

std::string joinPath(llvm::StringRef Directory, llvm::StringRef Name);
/// Absolute, with symbolic links resolved in as much of it as exists.
std::string realPath(llvm::StringRef Path);
/// True also of the directory itself.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);
/// Climbs with `..` where it has to.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Directory);
/// For a person: relative if it is inside the current directory, otherwise absolute.
std::string displayPath(llvm::StringRef Path);

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// Rejects a file over \p LimitInMiB without reading it. An error names the file.
llvm::Expected<Buffer> readFile(llvm::StringRef Path, uint64_t LimitInMiB);
llvm::StringRef withoutByteOrderMark(llvm::StringRef Text);
/// Atomic. Writes through a symbolic link and keeps an existing file's permissions.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace poolguard
