#include "project/SourceTree.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {

void SourceTree::replace(StringRef Path, std::optional<std::string> Contents) {
  if (Contents)
    for (StringRef Up = sys::path::parent_path(Path); !Up.empty(); Up = sys::path::parent_path(Up))
      Directories.insert(Up);
  Replaced[Path] = std::move(Contents);
}

const std::optional<std::string> *SourceTree::replacement(StringRef Path) {
  if (isDisk())
    return nullptr;
  // A symbolic link that was replaced itself takes precedence over its target.
  auto Found =
      Replaced.find(joinPath(resolve(sys::path::parent_path(Path)), sys::path::filename(Path)));
  if (Found == Replaced.end())
    Found = Replaced.find(resolve(Path));
  return Found == Replaced.end() ? nullptr : &Found->second;
}

bool SourceTree::impliesDirectory(StringRef Path) const {
  return !isDisk() && Directories.contains(realPath(Path));
}

Buffer SourceTree::read(StringRef Path) {
  if (const std::optional<std::string> *Other = replacement(Path))
    return *Other ? MemoryBuffer::getMemBuffer(**Other, Path) : nullptr;
  return expectedToOptional(readFile(Path, FileLimitInMiB)).value_or(nullptr);
}

uint64_t SourceTree::hash(StringRef Path) {
  auto [Entry, IsNew] = Hashes.try_emplace(Path, Input::Absent);
  if (!IsNew)
    return Entry->second;
  if (Path.consume_back(Input::ListingSuffix))
    return Entry->second = hashDirectoryListing(Path, *vfs::getRealFileSystem());
  sys::fs::file_type Type = sys::fs::get_file_type(Path);
  if (Type == sys::fs::file_type::directory_file || impliesDirectory(Path))
    Entry->second = Input::Directory;
  else if (Type == sys::fs::file_type::regular_file || replacement(Path))
    if (Buffer Contents = read(Path))
      Entry->second = hashOfContents(Contents->getBuffer());
  return Entry->second;
}

StringRef SourceTree::text(StringRef Path) {
  auto [Entry, IsNew] = Texts.try_emplace(Path);
  if (IsNew)
    Entry->second = read(Path);
  return Entry->second ? Entry->second->getBuffer() : "";
}

StringRef SourceTree::resolve(StringRef Path) {
  auto [Entry, IsNew] = RealPaths.try_emplace(Path);
  if (IsNew)
    Entry->second = realPath(Path);
  return Entry->second;
}

} // namespace poolguard
