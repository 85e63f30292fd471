// The senses in which one modelled call makes its thread wait.

#pragma once

#include "analysis/summaries/Summaries.h"

namespace poolguard {

/// Every role that a call which satisfies one of these predicates may have, apart from Push.
inline EffectSet getWaitEffects() {
  return {Role::Sleep, Role::Yield, Role::Idle,       Role::Await,   Role::Acquire, Role::Wait,
          Role::Join,  Role::Pop,   Role::SpinEvents, Role::RunLoop, Role::Poll};
}

/// For time to pass: a sleep or a yield.
inline bool isPause(const Program &Linked, const Node *Call) {
  return Linked.hasAnyRole(Call, {Role::Sleep, Role::Yield});
}

inline bool isBlockingCall(const Program &Linked, const Node *Call) {
  return Linked.getModel(Call) && Linked.getModel(Call)->Blocks;
}

/// For another thread to act, though not for one task or thread in particular.
inline bool waitsForSignal(const Program &Linked, const Node *Call) {
  return Linked.hasAnyRole(
             Call, {Role::Idle, Role::Await, Role::Acquire, Role::SpinEvents, Role::RunLoop}) ||
         (Linked.hasRole(Call, Role::Pop) && isBlockingCall(Linked, Call));
}

/// So that work which was started earlier may have finished. A timed wait for a task proves
/// nothing.
inline bool waitsForCompletion(const Program &Linked, const Node *Call) {
  return waitsForSignal(Linked, Call) ||
         (Linked.hasAnyRole(Call, {Role::Wait, Role::Join}) && !Linked.isTimed(Call)) ||
         Linked.appliesFunction(Call, Role::Wait) || Linked.appliesFunction(Call, Role::Join);
}

/// As a worker does while it has nothing to do.
inline bool waitsForWork(const Program &Linked, const Node *Call) {
  return Linked.hasRole(Call, Role::Idle) || isPause(Linked, Call) ||
         (isBlockingCall(Linked, Call) && !Linked.hasAnyRole(Call, {Role::Push, Role::Open}));
}

/// In any way that slows a producer down.
inline bool delaysCaller(const Program &Linked, const Node *Call) {
  return isPause(Linked, Call) || isBlockingCall(Linked, Call) ||
         Linked.hasAnyRole(Call, {Role::Idle, Role::Wait, Role::Join, Role::SpinEvents});
}

} // namespace poolguard
