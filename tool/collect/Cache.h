#pragma once

#include "project/Files.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace poolguard {

/// A directory of results. A key holds a few at once, such as a file's facts before and after a
/// change to a header; the reader decides which, if any, still applies. Failing to read or write is
/// a miss, never an error.
class Cache {
public:
  /// An empty \p Directory keeps nothing.
  Cache(std::string Directory, uint64_t LimitInMiB)
      : Directory(std::move(Directory)), LimitInMiB(LimitInMiB) {}
  static std::string defaultDirectory();

  bool isEnabled() const { return !Directory.empty(); }
  bool mayHold(uint64_t Key) const;
  /// Offers each undamaged entry to \p Accept until it returns true.
  bool find(uint64_t Key, llvm::function_ref<bool(llvm::StringRef Entry)> Accept) const;
  void store(uint64_t Key, llvm::StringRef Entry);
  /// Removes the entries that were used longest ago, down to the limit, if any was stored.
  void prune();

private:
  std::string pathOf(uint64_t Key, unsigned Slot) const;

  std::string Directory;
  uint64_t LimitInMiB;
  bool HasGrown = false, HasWarned = false;
};

} // namespace poolguard
