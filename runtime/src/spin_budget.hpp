#pragma once

#include "tick_clock.hpp"

#include <algorithm>
#include <chrono>

namespace poolguard::detail {

/// Decides how long a worker spins before it parks, from the lengths of its recent idle periods.
///
/// A submitter that waits for its tasks and has parked once answers only after its own wake-up. If
/// the worker has parked by then, both keep paying for wake-ups. A long spin ends that cycle, but
/// wastes a core if tasks simply arrive at that interval. So short idle periods must earn it.
class spin_budget {
public:
  [[nodiscard]] nanoseconds get_timeout() const noexcept {
    if (last_idle_time_ >= long_spin_time)
      return nanoseconds::zero();
    return credit_ >= long_spin_cost ? long_spin_time : short_spin_time;
  }

  void record_idle_time(nanoseconds idle_time) noexcept {
    if (idle_time < short_spin_time)
      credit_ += short_idle_reward;
    else
      credit_ += get_timeout() == long_spin_time ? -long_spin_cost : 1;
    credit_ = std::min(credit_, max_credit);
    last_idle_time_ = idle_time;
  }

private:
  static constexpr nanoseconds short_spin_time = std::chrono::microseconds(50);
  static constexpr nanoseconds long_spin_time = std::chrono::microseconds(250);
  static constexpr int long_spin_cost = 64, short_idle_reward = 4, max_credit = 4 * long_spin_cost;

  nanoseconds last_idle_time_{};
  int credit_ = long_spin_cost;
};

} // namespace poolguard::detail
