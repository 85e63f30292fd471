#include <poolguard/prometheus.hpp>

#include <algorithm>
#include <limits>
#include <locale>
#include <map>
#include <string>

namespace poolguard {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;
using pools_by_name = std::map<std::string, std::vector<pool_metrics>>;

/// Prometheus refuses a whole scrape if one label is not UTF-8.
std::string with_bad_bytes_replaced(std::string text) {
  const auto &utf8 =
      std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
  for (std::size_t valid = 0; valid < text.size();) {
    std::mbstate_t state{};
    valid += static_cast<std::size_t>(
        utf8.length(state, &text[valid], text.data() + text.size(), text.size()));
    if (valid < text.size())
      text[valid] = '?';
  }
  return text;
}

template <class Read>
MetricFamily family(const pools_by_name &pools, MetricType type, const char *name, const char *help,
                    Read add_pool) {
  MetricFamily result{name, help, type, {}};
  for (const auto &[pool_name, namesakes] : pools) {
    ClientMetric &series = result.metric.emplace_back();
    series.label.push_back({"name", pool_name});
    for (const pool_metrics &pool : namesakes)
      add_pool(series, pool);
  }
  return result;
}

void add_histogram(ClientMetric::Histogram &total, const histogram &part) {
  total.bucket.resize(histogram::bucket_count);
  std::uint64_t cumulative = 0;
  for (std::size_t index = 0; index < histogram::bucket_count; ++index) {
    cumulative += part.buckets[index];
    total.bucket[index].cumulative_count += cumulative;
    total.bucket[index].upper_bound =
        std::chrono::duration<double>(histogram::upper_bound(index)).count();
  }
  total.bucket.back().upper_bound = std::numeric_limits<double>::infinity();
  total.sample_count += cumulative;
  total.sample_sum += part.sum.count();
}

} // namespace

std::vector<MetricFamily> prometheus_collector::Collect() const {
  pools_by_name pools;
  for (const pool_metrics &pool : pools_())
    pools[with_bad_bytes_replaced(pool.name)].push_back(pool);

  using reader = std::function<std::uint64_t(const pool_metrics &)>;
  const auto gauge = [&](const char *name, const char *help, const reader &read) {
    return family(pools, MetricType::Gauge, name, help, [&](ClientMetric &series, auto &pool) {
      series.gauge.value += static_cast<double>(read(pool));
    });
  };
  const auto counter = [&](const char *name, const char *help, const reader &read) {
    return family(pools, MetricType::Counter, name, help, [&](ClientMetric &series, auto &pool) {
      series.counter.value += static_cast<double>(read(pool));
    });
  };
  const auto timer = [&](const char *name, const char *help, histogram pool_metrics::*member) {
    return family(pools, MetricType::Histogram, name, help, [&](ClientMetric &series, auto &pool) {
      add_histogram(series.histogram, pool.*member);
    });
  };

  // The first nine are Micrometer's names, so that its executor dashboards work.
  using m = pool_metrics;
  return {
      gauge("executor_active_threads", "Tasks running.", &m::active),
      gauge("executor_queued_tasks", "Tasks waiting for a worker.", &m::queued),
      gauge("executor_queue_remaining_tasks", "Free places in the queue.",
            [](const m &pool) { return pool.capacity - std::min(pool.capacity, pool.queued); }),
      gauge("executor_pool_size_threads", "Workers now.", &m::size),
      gauge("executor_pool_core_threads", "Workers kept when idle.", &m::threads),
      gauge("executor_pool_max_threads", "Workers allowed.", &m::max_threads),
      counter("executor_completed_tasks_total", "Tasks that ran, whether or not they threw.",
              [](const m &pool) { return pool.completed + pool.failed; }),
      timer("executor_seconds", "Run time.", &m::run_time),
      timer("executor_idle_seconds", "Time from submit to start.", &m::wait_time),
      gauge("executor_pool_largest_threads", "Most workers ever.", &m::largest),
      gauge("executor_queue_capacity_tasks", "Tasks allowed to wait.", &m::capacity),
      gauge("executor_zombie_threads", "Tasks running for a caller who has left.",
            &m::active_zombies),
      gauge("executor_timers", "Unfinished delayed and periodic tasks.", &m::timers),
      counter("executor_submitted_tasks_total", "Tasks offered.", &m::submitted),
      counter("executor_failed_tasks_total", "Tasks that threw.", &m::failed),
      counter("executor_rejected_tasks_total", "Tasks refused or evicted.", &m::rejected),
      counter("executor_discarded_tasks_total", "Rejected tasks that were dropped.", &m::discarded),
      counter("executor_caller_runs_tasks_total", "Rejected tasks that the submitter ran.",
              &m::caller_runs),
      counter("executor_cancelled_tasks_total", "Tasks cancelled before starting.", &m::cancelled),
      counter("executor_shed_tasks_total", "Tasks dropped as they would be late.", &m::shed),
      counter("executor_timed_out_tasks_total", "Tasks that missed their deadline.", &m::timed_out),
      counter("executor_zombie_tasks_total", "Tasks that ran for a caller who had left.",
              &m::zombies),
      counter("executor_over_capacity_tasks_total", "Tasks queued above the capacity.",
              &m::over_capacity),
  };
}

} // namespace poolguard
