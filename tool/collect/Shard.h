// The file that `poolguard collect` writes.

#pragma once

#include "index/Version.h"
#include "support/Bytes.h"

namespace poolguard {

struct ShardEntry {
  /// Collector::keyOf() the unit.
  uint64_t Key = 0;
  /// An encoded Summary.
  llvm::StringRef Summary;

  void fields(this auto &Self, auto &Visit) { Visit(Self.Key, Self.Summary); }
};

constexpr llvm::StringLiteral ShardExtension = ".facts";
constexpr uint64_t ShardLimitInMiB = 16384;

inline std::string serializeShard(const std::vector<ShardEntry> &Entries) {
  return seal(factsVersion(), encode(Entries));
}

inline std::optional<std::vector<ShardEntry>> deserializeShard(llvm::StringRef Bytes) {
  std::optional<llvm::StringRef> Intact = unseal(factsVersion(), Bytes);
  return Intact ? decode<std::vector<ShardEntry>>(*Intact) : std::nullopt;
}

} // namespace poolguard
