#include "project/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace poolguard {

std::string joinPath(StringRef Directory, StringRef Name) {
  if (sys::path::is_absolute(Name))
    return Name.str();
  SmallString<256> Path(Directory);
  sys::path::append(Path, Name);
  return std::string(Path);
}

std::string realPath(StringRef Path) {
  SmallString<256> Real;
  if (!sys::fs::real_path(Path, Real))
    return std::string(Real);
  SmallString<256> Absolute(Path);
  std::ignore = sys::fs::make_absolute(Absolute);
  StringRef Parent = sys::path::parent_path(Absolute);
  Real = Parent.empty() ? std::string(Absolute)
                        : joinPath(realPath(Parent), sys::path::filename(Absolute));
  sys::path::remove_dots(Real, /*remove_dot_dot=*/true);
  return std::string(Real);
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) && (Path.empty() || Path.starts_with("/"));
}

std::string relativePath(StringRef Path, StringRef Directory) {
  return std::filesystem::path(Path.str()).lexically_relative(Directory.str());
}

std::string displayPath(StringRef Path) {
  static const std::string Here = realPath(".");
  return Here != "/" && isWithin(Path, Here) ? relativePath(Path, Here) : Path.str();
}

Expected<Buffer> readFile(StringRef Path, uint64_t LimitInMiB) {
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Path, Status))
    return createFileError(displayPath(Path), Code);
  if (!sys::fs::is_regular_file(Status))
    return failure(displayPath(Path) + ": not a regular file");
  if (Status.getSize() > LimitInMiB << 20)
    return failure(displayPath(Path) + ": larger than the limit of " + Twine(LimitInMiB) + " MiB");
  ErrorOr<Buffer> Contents = MemoryBuffer::getFile(Path);
  if (!Contents)
    return createFileError(displayPath(Path), Contents.getError());
  return std::move(*Contents);
}

StringRef withoutByteOrderMark(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

Error writeFile(StringRef Path, StringRef Contents) {
  std::string Real = realPath(Path);
  ErrorOr<sys::fs::perms> Permissions = sys::fs::getPermissions(Real);
  // Renaming over a device such as /dev/stdout would replace the device.
  if (Permissions && !sys::fs::is_regular_file(Real))
    return failure(displayPath(Path) + ": not a regular file");
  if (Error Failed = writeToOutput(Real, [&](raw_ostream &Out) {
        Out << Contents;
        Out.flush();
        auto &File = static_cast<raw_fd_ostream &>(Out);
        std::error_code Code = File.error();
        File.clear_error();
        return errorCodeToError(Code);
      }))
    return Failed;
  return Permissions ? errorCodeToError(sys::fs::setPermissions(Real, *Permissions))
                     : Error::success();
}

} // namespace poolguard
