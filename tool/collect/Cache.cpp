#include "collect/Cache.h"
#include "support/Bytes.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <sys/time.h>

using namespace llvm;

namespace poolguard {

constexpr unsigned SlotsPerKey = 4;
constexpr uint64_t EntryLimitInMiB = 2048;

std::string Cache::defaultDirectory() {
  SmallString<128> Home;
  return sys::path::cache_directory(Home) ? joinPath(Home, "poolguard/results") : "";
}

// pruneCache() touches only files with this prefix, so the directory can safely hold other things.
std::string Cache::pathOf(uint64_t Key, unsigned Slot) const {
  return joinPath(Directory, "llvmcache-" + utohexstr(Key, true, 16) + "-" + utostr(Slot));
}

bool Cache::mayHold(uint64_t Key) const {
  return any_of(seq(SlotsPerKey),
                [&](unsigned Slot) { return sys::fs::exists(pathOf(Key, Slot)); });
}

bool Cache::find(uint64_t Key, function_ref<bool(StringRef)> Accept) const {
  for (unsigned Slot = 0; isEnabled() && Slot < SlotsPerKey; ++Slot) {
    std::string Path = pathOf(Key, Slot);
    std::optional<Buffer> File = expectedToOptional(readFile(Path, EntryLimitInMiB));
    std::optional<StringRef> Entry =
        File ? unseal(utohexstr(Key), (*File)->getBuffer()) : std::nullopt;
    if (Entry && Accept(*Entry)) {
      utimes(Path.c_str(), nullptr);
      return true;
    }
  }
  return false;
}

void Cache::store(uint64_t Key, StringRef Entry) {
  if (!isEnabled())
    return;
  unsigned Oldest = 0;
  sys::TimePoint<> OldestUse = sys::TimePoint<>::max();
  for (unsigned Slot = 0; Slot < SlotsPerKey; ++Slot) {
    sys::fs::file_status Status;
    sys::TimePoint<> Use = sys::fs::status(pathOf(Key, Slot), Status)
                               ? sys::TimePoint<>::min()
                               : Status.getLastModificationTime();
    if (Use < OldestUse)
      std::tie(Oldest, OldestUse) = std::pair(Slot, Use);
  }
  HasGrown = true;
  std::ignore = sys::fs::create_directories(Directory);
  if (Error Failed = writeFile(pathOf(Key, Oldest), seal(utohexstr(Key), Entry))) {
    std::string Cause = toString(std::move(Failed));
    if (!std::exchange(HasWarned, true))
      errs() << "poolguard: cannot write to the cache, so the next run will be slow: " << Cause
             << '\n';
  }
}

void Cache::prune() {
  if (std::exchange(HasGrown, false))
    pruneCache(Directory, {.Interval = std::chrono::seconds(0),
                           .Expiration = std::chrono::days(30),
                           .MaxSizePercentageOfAvailableSpace = 0,
                           .MaxSizeBytes = LimitInMiB << 20});
}

} // namespace poolguard
