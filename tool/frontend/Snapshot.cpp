#include "frontend/Snapshot.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

vfs::Status madeUpStatus(StringRef Real, uint64_t Size, sys::fs::file_type Type) {
  sys::fs::UniqueID Identity(Snapshot::NoDevice, xxh3_64bits(Real));
  return {Real, Identity, {}, 0, 0, Size, Type, sys::fs::all_all};
}

/// CMake's list of headers to precompile calls itself a system header. The project's headers in it
/// would become system headers too, and go unchecked.
Buffer withoutSystemPragma(Buffer Contents, StringRef Path) {
  if (sys::path::stem(Path) != "cmake_pch")
    return Contents;
  std::string Text = Contents->getBuffer().str();
  for (StringRef Pragma : {"#pragma GCC system_header", "#pragma clang system_header"})
    if (size_t At = Text.find(Pragma); At != std::string::npos)
      Text.replace(At, Pragma.size(), Pragma.size(), ' ');
  return MemoryBuffer::getMemBufferCopy(Text);
}

} // namespace

const ErrorOr<vfs::Status> &Snapshot::status(StringRef Path) {
  auto Known = Statuses.find(Path);
  return (Known != Statuses.end() ? Known : Statuses.try_emplace(Path, lookAt(Path)).first)->second;
}

const ErrorOr<Snapshot::Contents> &Snapshot::contents(StringRef Path) {
  auto Known = Files.find(Path);
  return (Known != Files.end() ? Known : Files.try_emplace(Path, read(Path)).first)->second;
}

ErrorOr<vfs::Status> Snapshot::lookAt(StringRef Path) {
  if (const std::optional<std::string> *Other = Tree.replacement(Path)) {
    if (!*Other)
      return std::errc::no_such_file_or_directory;
    return madeUpStatus(resolve(Path), (*Other)->size(), sys::fs::file_type::regular_file);
  }
  ErrorOr<vfs::Status> Found = vfs::getRealFileSystem()->status(Path);
  if (!Found && Tree.impliesDirectory(Path))
    return madeUpStatus(resolve(Path), 0, sys::fs::file_type::directory_file);
  return Found;
}

ErrorOr<Snapshot::Contents> Snapshot::read(StringRef Path) {
  const ErrorOr<vfs::Status> &About = status(Path);
  if (!About)
    return About.getError();
  if (About->getSize() > SourceTree::FileLimitInMiB << 20)
    return std::errc::file_too_large;
  const std::optional<std::string> *Other = Tree.replacement(Path);
  // A mapped file could change under the parser, after it was hashed.
  ErrorOr<Buffer> Text =
      Other ? MemoryBuffer::getMemBuffer(**Other)
            : MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!Text)
    return Text.getError();
  uint64_t Hash = hashOfContents((*Text)->getBuffer());
  return Contents{withoutSystemPragma(std::move(*Text), Path), Hash};
}

} // namespace poolguard
