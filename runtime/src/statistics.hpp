// The running totals behind pool_metrics and the alerts.
#pragma once

#include "tick_clock.hpp"

#include <poolguard/metrics.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace poolguard::detail {

class duration_recorder {
public:
  void record(nanoseconds duration) noexcept {
    // Cycle counters of different cores can disagree by a little.
    const std::int64_t length = std::max<std::int64_t>(duration.count(), 1);
    const auto below = static_cast<std::uint64_t>(length - 1) / 1000;
    const auto bucket = static_cast<std::size_t>(std::bit_width(below));
    ++buckets_[std::min(bucket, histogram::bucket_count - 1)];
    sum_ += static_cast<double>(length);
  }

  /// Counts durations of under 1 µs, whose sum is added later by record_batch().
  void count_short() noexcept { ++buckets_[0]; }

  /// Records `total`, which includes `short_count` earlier calls of count_short().
  void record_batch(nanoseconds total, std::uint32_t short_count,
                    nanoseconds max_short_duration) noexcept {
    const nanoseconds short_total =
        std::clamp(max_short_duration * short_count, nanoseconds::zero(),
                   std::max(total, nanoseconds::zero()));
    sum_ += static_cast<double>(short_total.count());
    record(total - short_total);
  }

  [[nodiscard]] histogram get_snapshot() const noexcept {
    return {std::chrono::duration<double, std::nano>(sum_), buckets_};
  }

private:
  double sum_ = 0; // a deep queue gathers the 292 years that fit an integer within days
  std::array<std::uint64_t, histogram::bucket_count> buckets_{};
};

/// Totals for deciding whether another worker would help. Only differences matter, so they may
/// wrap.
struct run_totals {
  /// Below this, sharing tasks between workers costs more than it gains.
  static constexpr nanoseconds tiny_run_time{150};

  friend run_totals operator-(const run_totals &left, const run_totals &right) noexcept {
    return {left.run_count - right.run_count, left.submit_count - right.submit_count,
            left.busy_time - right.busy_time};
  }

  /// The mean run time without the time spent in submits, each of which took `submit_time`.
  [[nodiscard]] nanoseconds get_mean_work_time(nanoseconds submit_time) const noexcept {
    const nanoseconds work_time =
        nanoseconds(busy_time) - submit_time * static_cast<std::int64_t>(submit_count);
    return work_time / static_cast<std::int64_t>(std::max<std::uint64_t>(run_count, 1));
  }

  std::uint64_t run_count = 0, submit_count = 0;
  std::uint64_t busy_time = 0; ///< In nanoseconds.
};

/// The share of zombies among roughly the last 200 tasks, with no work for healthy ones.
class zombie_ratio {
public:
  /// Notes one more zombie, and returns whether they exceed 5%.
  bool add_zombie(std::uint64_t tasks_started) noexcept {
    constexpr double window = 200, min_task_count = 20;
    const auto started = static_cast<double>(tasks_started);
    weight_ = weight_ * std::exp((last_started_ - started) / window) + 1;
    last_started_ = started;
    const double tasks_weight = window * (1 - std::exp(-started / window));
    return weight_ > 0.05 * std::max(tasks_weight, min_task_count);
  }

private:
  double weight_ = 0;
  double last_started_ = 0;
};

inline constexpr auto alert_kind_count = std::to_underlying(alert_kind::over_capacity) + 1;

/// Permits one event per interval. Thread-safe.
class rate_limiter {
public:
  bool try_acquire(nanoseconds now, nanoseconds interval) noexcept {
    nanoseconds next_time = next_time_.load(std::memory_order_relaxed);
    return now >= next_time && next_time_.compare_exchange_strong(next_time, now + interval);
  }

  [[nodiscard]] bool is_suppressed(nanoseconds now) const noexcept {
    return now < next_time_.load(std::memory_order_relaxed);
  }

private:
  std::atomic<nanoseconds> next_time_{};
};

} // namespace poolguard::detail
