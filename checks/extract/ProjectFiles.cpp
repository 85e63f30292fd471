#include "extract/ProjectFiles.h"
#include "clang/Basic/FileManager.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace poolguard {

bool isThirdPartyDirectory(StringRef Directory, llvm::vfs::FileSystem &FileSystem) {
  static constexpr StringRef ConventionalNames[] = {
      "3rdparty",   "contrib",   "dependencies",   "deps",        "extern",
      "external",   "externals", "nodemodules",    "subprojects", "sysroot",
      "thirdparty", "usr",       "vcpkginstalled", "vendor",      "vendored"};
  // Another repository, a build directory or an installation prefix.
  static constexpr StringRef MarkerFiles[] = {".git",         "CMakeCache.txt", "meson-info",
                                              "conda-meta",   "pyvenv.cfg",     "lib/gcc",
                                              "lib/pkgconfig"};
  std::string Name = llvm::sys::path::filename(Directory).lower();
  llvm::erase_if(Name, [](char Character) { return Character == '-' || Character == '_'; });
  return Name.starts_with('.') || llvm::is_contained(ConventionalNames, Name) ||
         llvm::any_of(MarkerFiles, [&](StringRef Marker) {
           return FileSystem.exists(Directory + "/" + Marker);
         });
}

bool ProjectFiles::contains(FileID File) {
  if (File.isInvalid())
    return false;
  auto [Result, IsNew] = FileResults.try_emplace(File);
  if (OptionalFileEntryRef Entry = IsNew ? Sources.getFileEntryRefForID(File) : std::nullopt)
    Result->second = containsPath(Sources.getFileManager().getCanonicalName(*Entry));
  return Result->second;
}

bool ProjectFiles::containsPath(StringRef Path) {
  return HasRoot && Path.starts_with(Root + "/") &&
         !llvm::is_contained(LibraryModels.getSignatureHeaders(),
                             llvm::sys::path::filename(Path)) &&
         containsDirectory(llvm::sys::path::parent_path(Path));
}

bool ProjectFiles::containsDirectory(StringRef Directory) {
  if (Directory.rtrim('/') == Root)
    return true;
  if (auto Result = DirectoryResults.find(Directory); Result != DirectoryResults.end())
    return Result->second;
  llvm::vfs::FileSystem &FileSystem = Sources.getFileManager().getVirtualFileSystem();
  auto IsInDirectory = [&](StringRef SignatureHeader) {
    auto [DirectoryName, RelativePath] = SignatureHeader.split('/');
    return !RelativePath.empty() && DirectoryName == llvm::sys::path::filename(Directory) &&
           FileSystem.exists(Directory + "/" + RelativePath);
  };
  bool IsContained = containsDirectory(llvm::sys::path::parent_path(Directory)) &&
                     !isThirdPartyDirectory(Directory, FileSystem) &&
                     llvm::none_of(LibraryModels.getSignatureHeaders(), IsInDirectory);
  return DirectoryResults[Directory] = IsContained;
}

bool ProjectFiles::isSourceFile(FileID File) {
  if (File == Sources.getMainFileID())
    return true;
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  StringRef Name = Entry ? llvm::sys::path::filename(Entry->getName()) : "";
  // The output of Qt's moc holds only reflection tables and signal stubs.
  return llvm::is_contained<StringRef>({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"},
                                       llvm::sys::path::extension(Name)) &&
         !Name.starts_with("moc_") && !isSystem(Sources.getLocForStartOfFile(File));
}

bool ProjectFiles::isInSourceFile(SourceLocation Location) {
  FileID File = getFileId(Location);
  return File == Sources.getMainFileID() ? Sources.isInMainFile(Location) : isSourceFile(File);
}

bool ProjectFiles::isSystem(SourceLocation Location) {
  if (Location.isInvalid())
    return true;
  if (!Sources.isInSystemHeader(Location))
    return false;
  // In the main file, a line marker attributes preprocessed text to a system header.
  FileID File = getFileId(Location);
  return !contains(File) ||
         Sources.getFileEntryForID(File) == Sources.getFileEntryForID(Sources.getMainFileID());
}

} // namespace poolguard
