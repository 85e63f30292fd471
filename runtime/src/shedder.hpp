#pragma once

#include "tick_clock.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace poolguard::detail {

/// Decides whether to drop the oldest queued task before its deadline.
///
/// Under overload that task is always about to expire, so a pool that drops only expired tasks
/// completes almost none in time. Run times predict nothing across workloads, though. So only
/// samples from the current backlog count, and nothing is shed until that backlog has made several
/// tasks late: a backlog that meets its deadlines is never shed.
class shedder {
public:
  struct candidate {
    nanoseconds wait_time;
    nanoseconds remaining_time;
    nanoseconds newest_remaining_time; ///< Of the newest queued task.
    std::uint64_t queued_behind_count;
    std::size_t worker_count;
  };

  /// Call when the queue is empty.
  void reset() noexcept {
    sample_count_ = 0;
    delayed_count_ = 0;
  }

  /// Records a task that had a deadline. `lateness` is its end time minus that deadline.
  void record_run(nanoseconds wait_time, nanoseconds run_time, nanoseconds lateness) noexcept {
    samples_[sample_count_++ % window_size] = run_time.count();
    // A task that would be late without any queueing is no evidence of overload.
    if (lateness >= nanoseconds::zero() && lateness < wait_time &&
        !is_short_wait(wait_time, run_time - lateness))
      ++delayed_count_;
  }

  [[nodiscard]] bool should_shed(const candidate &oldest) const noexcept {
    // The last two conditions also keep new samples arriving.
    if (delayed_count_ < min_delayed_count || oldest.queued_behind_count == 0 ||
        is_short_wait(oldest.wait_time, oldest.remaining_time))
      return false;

    const auto count =
        static_cast<std::size_t>(std::min<std::uint64_t>(sample_count_, window_size));
    std::size_t late_count = 0, newest_late_count = 0;
    const auto remaining_time = oldest.remaining_time.count(),
               newest_remaining_time = oldest.newest_remaining_time.count();
    nanoseconds::rep total = 0;
    for (const auto *sample = samples_.data(), *const end = sample + count; sample != end;
         ++sample) {
      late_count += *sample > remaining_time ? 1 : 0;
      newest_late_count += *sample > newest_remaining_time ? 1 : 0;
      total += *sample > remaining_time ? remaining_time : *sample; // limits an outlier's weight
    }
    // Shedding gains nothing unless a newer task is more likely to finish in time.
    if (late_count <= newest_late_count)
      return false;

    // If the backlog exceeds the remaining time, some task must be dropped, so any risk suffices.
    const double backlog = static_cast<double>(total) / static_cast<double>(count) *
                           static_cast<double>(oldest.queued_behind_count) /
                           static_cast<double>(oldest.worker_count);
    return backlog >= static_cast<double>(remaining_time) || late_count * 10 > count * 9;
  }

private:
  /// Whether a task spent under a fifth of its timeout in the queue.
  static bool is_short_wait(nanoseconds wait_time, nanoseconds remaining_time) noexcept {
    return wait_time < remaining_time / 4;
  }

  static constexpr std::size_t window_size = 512; // enough to include a long tail
  static constexpr std::uint64_t min_delayed_count = 3;

  std::uint64_t sample_count_ = 0;
  /// Tasks that ran and were late because of their time in the queue.
  std::uint64_t delayed_count_ = 0;
  std::array<nanoseconds::rep, window_size> samples_{};
};

} // namespace poolguard::detail
