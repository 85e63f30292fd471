// Benchmarks are named scenario/pool. Each counter is one row of the comparison, named by its unit.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace bench {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

template <class Function, class... Args>
auto *add_benchmark(const std::string &scenario, const std::string &pool_name, Function function,
                    const Args &...arguments) {
  return benchmark::RegisterBenchmark((scenario + '/' + pool_name).c_str(), function, arguments...)
      ->UseRealTime();
}

/// Reports `count_per_iteration` per second of the benchmark's run time.
inline void report_rate(benchmark::State &state, const char *unit, double count_per_iteration) {
  state.counters[unit] = {count_per_iteration, benchmark::Counter::kIsIterationInvariantRate};
}

inline double get_microseconds_since(clock::time_point start_time) {
  return std::chrono::duration<double, std::micro>(clock::now() - start_time).count();
}

inline double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline void spin_for(clock::duration duration) {
  for (const auto end_time = clock::now() + duration; clock::now() < end_time;) {
  }
}

/// Counts finished tasks without making the workers share a cache line.
class completion_counter {
public:
  void increment() noexcept {
    // oneTBB's workers outlive a pool, so each counter assigns its shards anew.
    thread_local std::size_t counter_id = 0, shard_index = 0;
    if (std::exchange(counter_id, id_) != id_)
      shard_index = used_shard_count_++;
    std::atomic<std::int64_t> &count = shards_[shard_index].count;
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  void wait_until_count(std::int64_t expected_count) const {
    while (compute_total() < expected_count)
      std::this_thread::sleep_for(300us);
  }

private:
  [[nodiscard]] std::int64_t compute_total() const noexcept {
    std::int64_t total = 0;
    for (const shard &part : shards_)
      total += part.count.load(std::memory_order_acquire);
    return total;
  }

  static constexpr std::size_t shard_count = 256; // far more than the workers of any pool
  static inline std::size_t last_id = 0;
  struct alignas(128) shard {
    std::atomic<std::int64_t> count;
  };
  const std::size_t id_ = ++last_id;
  std::atomic<std::size_t> used_shard_count_ = 0;
  std::vector<shard> shards_{shard_count};
};

} // namespace bench
