// What each function may do, and must do, through all of its callees.
//
// A summary names kinds of effect. The objects that an effect acts on differ by caller, so a
// traversal instantiates it: it enters just the calls whose summary has the effect, in the calling
// context, and the chain of contexts is the witness that a finding's notes show.

#pragma once

#include "analysis/summaries/CallGraph.h"
#include <bitset>

namespace poolguard {

/// The effects that are not the role of a modelled call.
enum class CodeEffect : uint8_t {
  Throw = RoleCount,
  ThreadLocalAccess,
  /// A call of a callable or of a function pointer.
  IndirectCall,
  /// A call of a function of the project that has no definition.
  ExternalCall,
  /// A call of a library's function that has no model.
  UnmodelledCall,
  /// A move or a swap of a whole container.
  ContainerMove,
  /// A `co_await` of anything but another coroutine.
  Suspension,
  /// A loop that has no counter and no range.
  UncountedLoop,
};

class EffectSet {
public:
  static constexpr size_t Size = std::to_underlying(CodeEffect::UncountedLoop) + 1;

  EffectSet() = default;
  EffectSet(std::initializer_list<Role> Roles) {
    for (Role Effect : Roles)
      Bits.set(std::to_underlying(Effect));
  }
  EffectSet(CodeEffect Effect) { Bits.set(std::to_underlying(Effect)); }
  static EffectSet fromIndex(size_t Index) { return EffectSet(std::bitset<Size>().set(Index)); }

  bool intersects(EffectSet Other) const { return (Bits & Other.Bits).any(); }
  friend EffectSet operator|(EffectSet Left, EffectSet Right) {
    return EffectSet(Left.Bits | Right.Bits);
  }

private:
  explicit EffectSet(std::bitset<Size> Bits) : Bits(Bits) {}

  std::bitset<Size> Bits;
};

/// The effects of one node, without those of its operands and callees.
EffectSet getLocalEffects(const Program &Linked, const Node *Operation);

class FunctionSummaries {
public:
  FunctionSummaries(const Program &Linked, CallGraph &Calls, ControlFlow &Flow);

  EffectSet getMayEffects(const CallGraphNode &Function) const {
    return MayEffects[Function.Index];
  }
  /// Whether every call of \p Body that returns has had one of \p Effects.
  bool mustHaveEffect(const Node *Body, EffectSet Effects);

private:
  const Program &Linked;
  const CallGraph &Calls;
  ControlFlow &Flow;
  std::vector<EffectSet> MayEffects;
};

} // namespace poolguard
