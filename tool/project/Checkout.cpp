#include "project/Checkout.h"
#include "project/Root.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {

/// Returns true if \p Directory has files of its own at the relative paths of at least half of the
/// units under \p Root.
static bool holdsCopyOfUnits(StringRef Directory, ArrayRef<Unit> Units, StringRef Root) {
  size_t UnitCount = 0, CopyCount = 0;
  for (const Unit &Source : Units) {
    if (!isWithin(Source.Path, Root))
      continue;
    std::string Copy = joinPath(Directory, relativePath(Source.Path, Root));
    ++UnitCount;
    CopyCount += sys::fs::exists(Copy) && realPath(Copy) != Source.Path;
  }
  return CopyCount && 2 * CopyCount >= UnitCount;
}

Error verifyCheckout(ArrayRef<Unit> Units, StringRef Root, StringRef BuildDirectory) {
  std::string CurrentDirectory = realPath(".");
  StringRef Repository = findDirectoryContaining(".git", CurrentDirectory);
  if (Repository == Root || (Repository.empty() && isWithin(CurrentDirectory, Root)))
    return Error::success();
  auto MakeError = [&](StringRef Checkout) {
    return failure("the compilation database lists the files of " + Root + ", not those of " +
                   Checkout + "; configure the build again, or run poolguard in " + Root);
  };
  if (!Repository.empty() && isWithin(BuildDirectory, Repository) && !isWithin(Root, Repository) &&
      none_of(Units, [&](const Unit &Source) { return isWithin(Source.Path, Repository); }))
    return MakeError(Repository);
  for (StringRef Checkout :
       {Repository, StringRef(CurrentDirectory), findDirectoryContaining(".git", BuildDirectory),
        BuildDirectory, sys::path::parent_path(BuildDirectory)})
    if (!Checkout.empty() && holdsCopyOfUnits(Checkout, Units, Root))
      return MakeError(Checkout);
  return Error::success();
}

} // namespace poolguard
