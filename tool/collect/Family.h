// Units whose flags are near enough for one parser to read headers for them all.

#pragma once

#include "frontend/Trace.h"
#include "project/Database.h"
#include "llvm/ADT/DenseMap.h"

namespace poolguard {

/// Covers the flags that no parser can change once it has started. Units can share only if it is
/// the same.
std::string fixedFlagsOf(const Unit &Source);

struct TracedUnit {
  const Unit *Source = nullptr;
  Trace Read;
};

/// Its units may differ in their macros, and in an include path as long as no name finds two files.
class Family {
public:
  static std::vector<Family> gather(std::vector<TracedUnit> Units);

  /// One of the units, with an include path that serves them all.
  Unit widened(unsigned Index) const;
  /// The directives that turn one unit's predefined macros into another's.
  std::string macrosBetween(unsigned From, unsigned To) const;

  std::vector<const Unit *> Units;
  /// In step with Units, and with TracedFile::Variant set.
  std::vector<Trace> Traces;

private:
  /// Flags, each with its directory.
  using IncludePath = std::vector<std::pair<std::string, std::string>>;

  bool admit(const Unit &Source, const Trace &Read);
  void markVariants();

  IncludePath Directories;
  /// The file that each name finds on it.
  llvm::DenseMap<uint64_t, uint64_t> Found;
};

} // namespace poolguard
