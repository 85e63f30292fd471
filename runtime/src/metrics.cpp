#include <poolguard/metrics.hpp>

#include <algorithm>
#include <numeric>

namespace poolguard {

std::uint64_t histogram::count() const noexcept {
  return std::accumulate(buckets.begin(), buckets.end(), std::uint64_t{0});
}

std::chrono::nanoseconds histogram::quantile(double fraction) const noexcept {
  const double rank = std::max(1.0, std::min(fraction, 1.0) * static_cast<double>(count()));
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    seen += buckets[bucket];
    if (static_cast<double>(seen) >= rank)
      return upper_bound(bucket);
  }
  return {};
}

std::string_view to_string(alert_kind kind) noexcept {
  switch (kind) {
  case alert_kind::queue_filling:
    return "the queue is at least 80% full";
  case alert_kind::rejection:
    return "tasks are being rejected";
  case alert_kind::shedding:
    return "tasks that cannot finish in time are being shed";
  case alert_kind::zombies:
    return "more than 5% of tasks ran after cancellation or past their deadline";
  case alert_kind::thread_start_failed:
    return "a worker thread could not be created";
  case alert_kind::over_capacity:
    return "tasks that can be neither rejected nor delayed are being queued above the capacity";
  }
  return "unknown alert";
}

} // namespace poolguard
