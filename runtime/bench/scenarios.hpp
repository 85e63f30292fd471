// Every scenario, written once for any pool. A pool under test has a constructor that takes the
// worker count, post(f), submit(f) that returns something with get(), and optionally
// for_each(items, f).
#pragma once

#include "overload.hpp"
#include "support.hpp"

#include <array>
#include <ctime>
#include <latch>

namespace bench {

inline auto make_tiny_task(completion_counter &finished, std::int64_t /*index*/) {
  return [&finished] { finished.increment(); };
}

inline auto make_large_task(completion_counter &finished, std::int64_t /*index*/) {
  return [&finished, payload = std::array<char, 256>{}] {
    char last_byte = payload.back();
    benchmark::DoNotOptimize(last_byte);
    finished.increment();
  };
}

inline auto make_timed_task(completion_counter &finished, clock::duration run_time) {
  return [&finished, run_time] {
    spin_for(run_time);
    finished.increment();
  };
}

inline auto make_10us_task(completion_counter &finished, std::int64_t /*index*/) {
  return make_timed_task(finished, 10us);
}

/// 90% take 1 µs, 9% take 20 µs and 1% take 500 µs.
inline auto make_mixed_task(completion_counter &finished, std::int64_t index) {
  return make_timed_task(finished, index % 100 == 0 ? 500us : index % 10 == 0 ? 20us : 1us);
}

/// From the first post until the last task has run.
template <class Pool, auto MakeTask>
void measure_posts(benchmark::State &state, int producer_count, int worker_count,
                   std::int64_t task_count) {
  completion_counter finished;
  Pool pool(worker_count);
  std::int64_t posted_count = 0;
  for ([[maybe_unused]] auto iteration : state) {
    {
      std::vector<std::jthread> producers(producer_count);
      for (std::jthread &producer : producers)
        producer = std::jthread([&] {
          for (std::int64_t index = 0; index < task_count / producer_count; ++index)
            pool.post(MakeTask(finished, index));
        });
    }
    finished.wait_until_count(posted_count += task_count);
  }
  report_rate(state, "M tasks/s", static_cast<double>(task_count) / 1e6);
}

template <class Pool> struct nested_task {
  void operator()() const {
    for (int child = 0; depth > 1 && child < child_count; ++child)
      pool->post(nested_task{pool, finished, child_count, depth - 1});
    finished->increment();
  }
  Pool *pool;
  completion_counter *finished;
  int child_count, depth;
};

/// `root_count` trees of tasks, in which each task posts its children.
template <class Pool>
void measure_nested_posts(benchmark::State &state, int worker_count, int root_count,
                          int child_count, int depth) {
  std::int64_t task_count = 0, posted_count = 0;
  for (std::int64_t level = 0, width = root_count; level < depth; ++level, width *= child_count)
    task_count += width;
  completion_counter finished;
  Pool pool(worker_count);
  for ([[maybe_unused]] auto iteration : state) {
    for (int root = 0; root < root_count; ++root)
      pool.post(nested_task<Pool>{&pool, &finished, child_count, depth});
    finished.wait_until_count(posted_count += task_count);
  }
  report_rate(state, "M tasks/s", static_cast<double>(task_count) / 1e6);
}

template <class Pool> void measure_submit_three(benchmark::State &state, int worker_count) {
  Pool pool(worker_count);
  for ([[maybe_unused]] auto iteration : state) {
    auto first = pool.submit([] { return 1; });
    auto second = pool.submit([] { return 2; });
    auto third = pool.submit([] { return 3; });
    int sum = std::move(first).get() + std::move(second).get() + std::move(third).get();
    benchmark::DoNotOptimize(sum);
  }
  report_rate(state, "k rounds/s", 1e-3);
}

/// Waits on a std::latch, which spins briefly and then sleeps.
template <class Pool> void post_and_wait(Pool &pool, int task_count, clock::duration run_time) {
  std::latch finished(task_count);
  for (int index = 0; index < task_count; ++index)
    pool.post([&finished, run_time] {
      if (run_time > 0s)
        spin_for(run_time);
      finished.count_down();
    });
  finished.wait();
}

template <class Pool> void measure_latch_fan_out(benchmark::State &state, int worker_count) {
  Pool pool(worker_count);
  for ([[maybe_unused]] auto iteration : state)
    post_and_wait(pool, 3, 0s);
  report_rate(state, "k rounds/s", 1e-3);
}

/// Bursts of 200 tasks of 1 µs, 1 ms apart. The rate is that of the median burst.
template <class Pool> void measure_bursts(benchmark::State &state, int worker_count) {
  constexpr int task_count = 200;
  Pool pool(worker_count);
  std::vector<double> durations;
  for ([[maybe_unused]] auto iteration : state) {
    std::this_thread::sleep_for(1ms);
    const auto start_time = clock::now();
    post_and_wait(pool, task_count, 1us);
    durations.push_back(get_microseconds_since(start_time));
  }
  state.counters["M tasks/s"] = task_count / compute_median(durations);
}

/// 20 ms of work per loop, on as many threads as there are cores.
template <class Pool> void measure_for_each(benchmark::State &state, clock::duration run_time) {
  Pool pool(static_cast<int>(std::thread::hardware_concurrency()));
  std::vector<clock::duration> items(20ms / run_time, run_time);
  for ([[maybe_unused]] auto iteration : state)
    pool.for_each(items, [](clock::duration item) { spin_for(item); });
  report_rate(state, "k items/s", static_cast<double>(items.size()) / 1e3);
}

/// The median time from a post to an idle pool until the task starts.
template <class Pool> void measure_start_latency(benchmark::State &state) {
  std::vector<double> latencies(state.max_iterations);
  completion_counter finished;
  Pool pool(2);
  auto next = latencies.begin();
  for ([[maybe_unused]] auto iteration : state) {
    std::this_thread::sleep_for(1ms);
    pool.post([&finished, latency = next++, post_time = clock::now()] {
      *latency = get_microseconds_since(post_time);
      finished.increment();
    });
  }
  finished.wait_until_count(state.max_iterations);
  state.counters["us"] = compute_median(latencies);
}

/// The CPU time of the whole process, submitter included.
template <class Pool> void measure_cpu_use(benchmark::State &state, int tasks_per_second) {
  completion_counter finished;
  Pool pool(8);
  pool.post(make_tiny_task(finished, 0));
  std::this_thread::sleep_for(200ms);
  for ([[maybe_unused]] auto iteration : state) {
    const std::clock_t start_cpu_time = std::clock();
    const auto start_time = clock::now();
    for (int index = 0; index < tasks_per_second; ++index) {
      std::this_thread::sleep_until(start_time + index * 1'000'000us / tasks_per_second);
      pool.post(make_tiny_task(finished, index));
    }
    std::this_thread::sleep_until(start_time + 1s);
    state.counters["% of a core"] =
        100.0 * static_cast<double>(std::clock() - start_cpu_time) / CLOCKS_PER_SEC;
  }
  finished.wait_until_count(1 + tasks_per_second);
}

template <class Pool> bool register_scenarios(const std::string &pool_name) {
  const auto add = [&pool_name](const std::string &scenario, const auto &...arguments) {
    return add_benchmark(scenario, pool_name, arguments...);
  };
  const auto add_single_run = [&add](const auto &...arguments) {
    add(arguments...)->Iterations(1)->Repetitions(1);
  };
  for (const int workers : {2, 8}) {
    const std::string size = std::to_string(workers) + "w";
    for (const int producers : {1, 4}) {
      const std::string shape = std::to_string(producers) + "p" + size;
      add("post_tiny:" + shape, measure_posts<Pool, make_tiny_task>, producers, workers, 500'000);
      add("post_256B:" + shape, measure_posts<Pool, make_large_task>, producers, workers, 200'000);
      add("post_10us:" + shape, measure_posts<Pool, make_10us_task>, producers, workers, 20'000);
    }
    add("post_mixed:1p" + size, measure_posts<Pool, make_mixed_task>, 1, workers, 20'000);
    add("nested_tree:" + size, measure_nested_posts<Pool>, workers, 1, 2, 14);
    add("nested_chains:" + size, measure_nested_posts<Pool>, workers, 4, 1, 25'000);
    add("submit_three:" + size, measure_submit_three<Pool>, workers);
    add("latch_three:" + size, measure_latch_fan_out<Pool>, workers);
    add("bursts:" + size, measure_bursts<Pool>, workers)->Iterations(100);
  }
  if constexpr (requires(Pool pool, std::vector<int> items) { pool.for_each(items, +[](int) {}); })
    for (const int run_time : {1, 100})
      add("for_each:" + std::to_string(run_time) + "us", measure_for_each<Pool>, run_time * 1us);
  add("start_latency", measure_start_latency<Pool>)->Iterations(300);
  add_single_run("cpu:idle", measure_cpu_use<Pool>, 0);
  add_single_run("cpu:1_task_per_ms", measure_cpu_use<Pool>, 1000);
  const auto distributions = make_run_time_distributions();
  for (const auto &[name, distribution] : distributions)
    add_single_run("overload:" + name, measure_overload<Pool>, 3.0, distribution);
  for (const int percent : {50, 90, 110, 150, 200, 300, 400})
    add_single_run("sweep:" + std::to_string(percent), measure_overload<Pool>, percent / 100.0,
                   distributions.at("exponential"));
  return true;
}

} // namespace bench
