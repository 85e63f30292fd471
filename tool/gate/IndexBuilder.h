#pragma once

#include "collect/Collector.h"
#include "index/ProjectIndex.h"

namespace poolguard {

/// Watches the units go by, and then makes the ProjectIndex.
class IndexBuilder {
public:
  IndexBuilder(const Project &Code, SourceTree &Tree) : Code(Code), Tree(Tree) {}

  void add(const Unit &Source, const Summary &Stored, const UnitFacts &Facts);
  /// Nothing if a file changed while the units were being read. Its Settings are left empty.
  std::optional<ProjectIndex> build(std::vector<RuleRun> Runs, Collector &Units);

private:
  /// The unit that summarised the most of a file.
  struct Provider {
    size_t Functions = 0;
    const Unit *Source = nullptr;
  };
  struct Seen {
    uint64_t Hash = 0;
    uint32_t Position = 0;
  };

  const Project &Code;
  SourceTree &Tree;
  llvm::StringMap<Provider> Providers;
  /// By portable path.
  llvm::StringMap<Seen> Inputs;
  bool IsConsistent = true;
};

} // namespace poolguard
