// Decides which headers to parse once for many units. docs/speed.md has the reasoning.

#pragma once

#include "frontend/Trace.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace poolguard {

/// Covers the units of a Family, which it knows by their position in the list of traces.
class SharingPlan {
public:
  /// What no header may be moved ahead of. With either, no header is lent.
  struct Caution {
    /// An edit must compile without the help of a header that comes after it.
    bool ReplacedFiles = false;
    /// This binds only the project's own headers.
    bool ProjectFiles = false;
  };

  SharingPlan(llvm::ArrayRef<Trace> Traces, Caution Keeps, unsigned Jobs);

  /// Units that have all had the same headers read for them.
  struct Group {
    std::vector<unsigned> Units;
    llvm::BitVector Read;
  };
  struct Reading {
    unsigned Header;
    /// A unit that includes it, whose command-line macros are to apply.
    unsigned For;
  };
  struct Step {
    std::vector<Reading> Headers;
    /// Some are standard headers that not all of the units include.
    bool Lends = false;
    Group Result;
  };

  Group everything() const;
  /// The most useful headers to read next, with the units that want them, which leave \p From.
  /// Nothing if no two units have enough in common.
  std::optional<Step> split(Group &From) const;

  const std::string &operand(unsigned Header) const { return Files[Header].Operand; }
  /// For a header that turned out not to parse ahead of its place.
  void ban(unsigned Header) { Files[Header].IsBanned = true; }

private:
  struct File {
    uint64_t Bytes = 0;
    std::string Operand;
    /// Itself and all that it includes.
    llvm::BitVector Closure;
    bool IsStandard = false, IsBanned = false;
  };
  struct UnitHeaders {
    /// Those that may be read early, each after the ones that it includes.
    std::vector<unsigned> Order;
    /// The same as a set, and with all that they include.
    llvm::BitVector Movable, Wanted;
    /// Files that must be read before others that a header brings, because of a macro that they
    /// define or spell.
    llvm::DenseMap<unsigned, llvm::SmallVector<std::pair<unsigned, unsigned>, 2>> Prerequisites;

    /// All such pairs, whichever header brings them.
    std::vector<std::pair<unsigned, unsigned>> Orders;
    /// Files that must be read in place, or that it reads under other macros.
    llvm::BitVector Refused;

    bool canRead(unsigned Header, const llvm::BitVector &Read) const;
  };

  UnitHeaders study(const Trace &Unit);
  std::optional<unsigned> bestHeader(const Group &From) const;
  void lend(Step &Next) const;
  uint64_t unreadBytes(llvm::BitVector Which, const llvm::BitVector &Read) const;

  Caution Keeps;
  unsigned Jobs;
  std::vector<File> Files;
  /// By id and variant.
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, unsigned> Numbers;
  /// The numbers of each file, by id.
  llvm::DenseMap<uint64_t, llvm::SmallVector<unsigned, 1>> Variants;
  std::vector<UnitHeaders> Units;
};

} // namespace poolguard
