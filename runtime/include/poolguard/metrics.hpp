#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace poolguard {

/// Durations in buckets that double from 1 µs to 67 s. The last bucket has no upper bound.
struct histogram {
  static constexpr std::size_t bucket_count = 28;

  std::chrono::duration<double> sum{};
  std::array<std::uint64_t, bucket_count> buckets{};

  /// The longest duration that `bucket` counts.
  static constexpr std::chrono::nanoseconds upper_bound(std::size_t bucket) noexcept {
    return bucket + 1 < bucket_count ? std::chrono::nanoseconds(std::int64_t{1000} << bucket)
                                     : std::chrono::nanoseconds::max();
  }

  [[nodiscard]] std::uint64_t count() const noexcept;

  /// The upper bound of the bucket that holds the quantile, or zero if there are no samples.
  [[nodiscard]] std::chrono::nanoseconds quantile(double fraction) const noexcept;
};

/// A pool at one instant. Every task is in exactly one state:
/// submitted == active + queued + completed + failed + rejected + cancelled + shed.
struct pool_metrics {
  std::string name;

  std::size_t threads = 0;        ///< Workers kept when idle.
  std::size_t max_threads = 0;    ///< Workers allowed.
  std::size_t size = 0;           ///< Workers now.
  std::size_t largest = 0;        ///< Most workers ever.
  std::size_t capacity = 0;       ///< Tasks allowed to wait.
  std::size_t active = 0;         ///< Tasks running, or handed to a free worker.
  std::size_t queued = 0;         ///< Tasks waiting for a worker.
  std::size_t active_zombies = 0; ///< Tasks still running although their future gave up.
  std::size_t timers = 0;         ///< Unfinished post_after() and post_every() timers.

  std::uint64_t submitted = 0;     ///< Offered to the pool, whatever came of it.
  std::uint64_t completed = 0;     ///< Ran and returned.
  std::uint64_t failed = 0;        ///< Ran and threw.
  std::uint64_t rejected = 0;      ///< Rejected or evicted, under any policy.
  std::uint64_t cancelled = 0;     ///< Cancelled before they started, or returned by stop_now().
  std::uint64_t shed = 0;          ///< Dropped by the pool, as they could not finish in time.
  std::uint64_t discarded = 0;     ///< Of `rejected`: dropped by discard or discard_oldest.
  std::uint64_t caller_runs = 0;   ///< Of `rejected`: run by the submitter.
  std::uint64_t timed_out = 0;     ///< Deadline passed before they finished, started or not.
  std::uint64_t zombies = 0;       ///< Were running when cancelled or when their deadline passed.
  std::uint64_t over_capacity = 0; ///< Queued although the pool was full.

  histogram wait_time; ///< From submit to start.
  histogram run_time;
};

/// A snapshot of every pool in the process, oldest first.
std::vector<pool_metrics> all_pool_metrics();

enum class alert_kind {
  queue_filling, ///< The queue is at least 80% full.
  rejection,     ///< A task was rejected or evicted.
  shedding,      ///< A task was shed.
  zombies,       ///< More than 5% of recent tasks ran after cancellation or past their deadline.
  thread_start_failed,
  over_capacity, ///< A task was queued although the pool was full.
};

std::string_view to_string(alert_kind kind) noexcept;

/// The default handlers. Each writes one line to stderr.
void log_alert(alert_kind kind, const pool_metrics &pool);
void log_error(std::string_view pool, const std::exception_ptr &error);

} // namespace poolguard
