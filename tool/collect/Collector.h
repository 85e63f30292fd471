// Gets each unit's facts: from shards, from the cache, or by parsing.

#pragma once

#include "collect/Cache.h"
#include "frontend/Summary.h"
#include "project/Project.h"
#include "project/SourceTree.h"

namespace poolguard {

struct CollectOptions {
  /// 0 for one for each available core.
  unsigned Jobs = 0;
  /// For one file; 0 for none.
  unsigned TimeoutInSeconds = 600;
  /// Take no shortcut, and nothing from the cache.
  bool Exhaustive = false;
  /// Miss no error that the tree's replaced files cause.
  bool Verifies = false;
  /// Empty for no cache.
  std::string CacheDirectory;
  uint64_t CacheLimitInMiB = 2048;
  /// Files from `poolguard collect`, or directories of them. With any, nothing is parsed.
  std::vector<std::string> Shards;
};

/// Something that keeps the analysis from being complete.
struct Problem {
  std::string Path, Message;

  auto operator<=>(const Problem &) const = default;
};

struct CollectOutcome {
  unsigned Parsed = 0, SharedHeaders = 0, Cached = 0, FromShards = 0;
  /// Sorted. One for each unit that has no facts.
  std::vector<Problem> Problems;
};

class Collector {
public:
  Collector(const Project &Code, SourceTree &Tree, const CollectOptions &Asked)
      : Code(Code), Tree(Tree), Asked(Asked),
        Store(Asked.Exhaustive ? "" : Asked.CacheDirectory, Asked.CacheLimitInMiB) {}

  using Receiver = llvm::function_ref<void(const Unit &, const Summary &, UnitFacts)>;
  /// Hands over each unit as it becomes known, with this checkout's paths in its facts. Fails only
  /// for a shard that cannot be read, or a broken installation.
  llvm::Expected<CollectOutcome> run(llvm::ArrayRef<Unit> Units, Receiver Take);
  /// A unit's summary from the shards, the cache or an earlier run(), if it is still true.
  std::optional<Summary> recall(const Unit &Source);
  std::optional<UnitFacts> factsOf(const Summary &Stored);

  /// Covers all that a unit's facts depend on, apart from its Summary::Inputs and the machine.
  uint64_t keyOf(const Unit &Source) const;
  /// Also covers the text of the source file and the compiler's environment on this machine.
  uint64_t cacheKeyOf(const Unit &Source);
  Cache &cache() { return Store; }

private:
  llvm::Error loadShards();
  /// The units whose own text is new to the cache, if they would leave a job free.
  std::vector<const Unit *> fewEditedAmong(llvm::ArrayRef<Unit> Units, unsigned Jobs);
  /// Why a unit that could not be recalled cannot be parsed either; empty if it can.
  std::string obstacleTo(const Unit &Source);
  bool isCurrent(const Summary &Stored, bool ProjectOnly);

  const Project &Code;
  SourceTree &Tree;
  const CollectOptions &Asked;
  Cache Store;
  /// The summaries from shards, or those parsed without a cache, and what holds their bytes.
  std::multimap<uint64_t, llvm::StringRef> InMemory;
  std::vector<Buffer> Buffers;
  /// By portable path.
  llvm::StringMap<uint64_t> Hashes;
};

} // namespace poolguard
