#pragma once

#include "spin_lock.hpp"
#include "tick_clock.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace poolguard::detail {

/// Waits briefly for another thread without parking, which takes tens of microseconds.
///
/// That thread may need this core, so the spin soon turns into yields. Their duration shows what
/// else is runnable on the core: nothing, the other thread, or something that uses whole time
/// slices.
class spin_wait {
public:
  /// Returns whether `is_done()` became true within `timeout`.
  template <class Condition>
  static bool wait_until(Condition is_done, const tick_clock &clock, nanoseconds timeout) {
    using namespace std::chrono_literals;
    constexpr nanoseconds max_busy_time = 4us, min_context_switch_time = 1500ns,
                          min_time_slice = 500us;
    constexpr int lost_slice_penalty = 20, pauses_per_poll = 2;

    const nanoseconds start_time = clock.now();
    for (nanoseconds now = start_time; !is_done(); now = clock.now()) {
      if (now - start_time >= timeout)
        return false;
      if (now - start_time < max_busy_time && !shares_core) {
        for (int pause = 0; pause < pauses_per_poll; ++pause)
          cpu_relax(); // each poll takes a cache line from the other thread
        continue;
      }
      if (now < next_yield_time)
        return false; // a parked thread is rescheduled sooner
      std::this_thread::yield();
      const nanoseconds yield_time = clock.now() - now;
      shares_core = yield_time > min_context_switch_time && yield_time < min_time_slice;
      if (yield_time >= min_time_slice)
        next_yield_time = now + std::min<nanoseconds>(yield_time * lost_slice_penalty, 200ms);
    }
    return true;
  }

private:
  static inline thread_local bool shares_core = false;
  static inline thread_local nanoseconds next_yield_time{};
};

} // namespace poolguard::detail
