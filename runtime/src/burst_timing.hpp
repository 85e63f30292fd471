// Reading the clock takes as long as everything else that a tiny task costs. So during a burst of
// such tasks, each end of the queue reads it once per batch.
#pragma once

#include "tick_clock.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace poolguard::detail {

/// Decides which events of a sequence need a clock reading.
class burst_detector {
public:
  /// Events that are closer together than this on average form a burst.
  static constexpr nanoseconds max_interval{250};

  [[nodiscard]] bool is_in_burst() const noexcept { return burst_length_ == min_burst_length; }

  /// If this returns true, the event is counted and needs no reading.
  [[nodiscard]] bool try_skip_reading() noexcept {
    if (!is_in_burst() || skipped_count_ + 1 == batch_size)
      return false;
    ++skipped_count_;
    return true;
  }

  /// Records an event whose time is `elapsed` after the previous reading. Returns the number of
  /// events that were skipped in between.
  std::uint32_t record_reading(nanoseconds elapsed) noexcept {
    const std::uint32_t event_count = skipped_count_ + 1;
    burst_length_ = elapsed < max_interval * event_count
                        ? std::min(burst_length_ + event_count, min_burst_length)
                        : 0;
    skipped_count_ = 0;
    return event_count - 1;
  }

  void end_burst() noexcept { burst_length_ = 0; }

private:
  static constexpr std::uint32_t min_burst_length = 32, batch_size = 16;

  std::uint32_t burst_length_ = 0, skipped_count_ = 0;
};

/// Timestamps for enqueued tasks. Within a burst, a task gets the most recent reading.
///
/// That is stale if the submitters have paused. So it is used only while the workers are in a burst
/// too: they then empty the queue during a pause, and parking ends their burst.
class enqueue_clock {
public:
  [[nodiscard]] nanoseconds get_time(const tick_clock &clock, bool are_workers_in_burst) noexcept {
    if (!are_workers_in_burst || !burst_.try_skip_reading()) {
      const nanoseconds now = clock.now();
      burst_.record_reading(now - last_reading_);
      last_reading_ = now;
    }
    return last_reading_;
  }

  /// Call when the submitters may have paused.
  void end_burst() noexcept { burst_.end_burst(); }

private:
  burst_detector burst_;
  nanoseconds last_reading_{};
};

} // namespace poolguard::detail
