#include "frontend/RecordingFileSystem.h"

using namespace llvm;

namespace poolguard {
namespace {

class LoadedFile : public vfs::File {
public:
  LoadedFile(const vfs::Status &About, StringRef Text)
      : About(vfs::Status::copyWithNewSize(About, Text.size())), Text(Text) {}

  ErrorOr<vfs::Status> status() override { return About; }
  ErrorOr<Buffer> getBuffer(const Twine &Name, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBuffer(Text, Name.str());
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status About;
  StringRef Text;
};

} // namespace

RecordingFileSystem::RecordingFileSystem(Snapshot &Files, StringRef Directory)
    : ProxyFileSystem(vfs::createPhysicalFileSystem()), Files(Files), Directory(Directory) {
  std::ignore = ProxyFileSystem::setCurrentWorkingDirectory(Directory);
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Path) {
  std::string Absolute = absolute(Path);
  const ErrorOr<vfs::Status> &Found = Files.status(Absolute);
  if (Found && Found->isDirectory()) {
    Seen[Absolute] = Input::Directory;
  } else if (!Found || Found->isRegularFile()) {
    const ErrorOr<Snapshot::Contents> &Read = Files.contents(Absolute);
    Seen[Absolute] = Read ? Read->Hash : Input::Absent;
  }
  return Found ? ErrorOr<vfs::Status>(vfs::Status::copyWithNewName(*Found, Path)) : Found;
}

ErrorOr<std::unique_ptr<vfs::File>> RecordingFileSystem::openFileForRead(const Twine &Path) {
  ErrorOr<vfs::Status> About = status(Path);
  if (!About || About->isDirectory())
    return About ? std::make_error_code(std::errc::is_a_directory) : About.getError();
  const ErrorOr<Snapshot::Contents> &Read = Files.contents(absolute(Path));
  if (!Read)
    return Read.getError();
  return std::make_unique<LoadedFile>(*About, Read->Text->getBuffer());
}

vfs::directory_iterator RecordingFileSystem::dir_begin(const Twine &Path, std::error_code &Error) {
  Seen[absolute(Path + Input::ListingSuffix)] = hashDirectoryListing(Path.str(), getUnderlyingFS());
  return ProxyFileSystem::dir_begin(Path, Error);
}

std::error_code RecordingFileSystem::getRealPath(const Twine &Path, SmallVectorImpl<char> &Real) {
  StringRef Resolved = Files.resolve(absolute(Path));
  Real.assign(Resolved.begin(), Resolved.end());
  return {};
}

} // namespace poolguard
