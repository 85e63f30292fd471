#include "support.hpp"

#include "../src/shedder.hpp"

#include <cmath>
#include <queue>
#include <random>

namespace poolguard::test {
namespace {

/// In milliseconds.
struct simulated_task {
  double arrival_time, timeout, run_time;
};

struct simulation_result {
  double useful_time = 0; ///< Spent on tasks that finished in time.
  std::size_t shed_count = 0, expired_count = 0, late_count = 0;
};

/// Runs `tasks`, ordered by arrival, on a simulated clock.
simulation_result simulate(const std::vector<simulated_task> &tasks, std::size_t worker_count,
                           detail::shedder &shedder) {
  const auto to_duration = [](double ms) {
    return std::chrono::nanoseconds(static_cast<std::int64_t>(ms * 1e6));
  };
  using last_run = std::pair<double, const simulated_task *>; // end time and task
  std::priority_queue<last_run, std::vector<last_run>, std::greater<>> workers;
  for (std::size_t index = 0; index < worker_count; ++index)
    workers.emplace(0, nullptr);

  simulation_result result;
  auto newest = tasks.begin();
  for (auto oldest = tasks.begin(); oldest != tasks.end(); ++oldest) {
    const auto [end_time, finished] = workers.top();
    workers.pop();
    if (finished)
      shedder.record_run(to_duration(end_time - finished->run_time - finished->arrival_time),
                         to_duration(finished->run_time),
                         to_duration(end_time - finished->arrival_time - finished->timeout));
    if (end_time < oldest->arrival_time)
      shedder.reset();
    const double now = std::max(end_time, oldest->arrival_time);
    while (newest + 1 != tasks.end() && (newest + 1)->arrival_time <= now)
      ++newest;
    const double remaining_time = oldest->arrival_time + oldest->timeout - now;
    if (remaining_time <= 0 ||
        shedder.should_shed({to_duration(now - oldest->arrival_time), to_duration(remaining_time),
                             to_duration(newest->arrival_time + newest->timeout - now),
                             static_cast<std::uint64_t>(newest - oldest), worker_count})) {
      ++(remaining_time <= 0 ? result.expired_count : result.shed_count);
      workers.emplace(now, nullptr);
      continue;
    }
    result.useful_time += oldest->run_time <= remaining_time ? oldest->run_time : 0;
    result.late_count += oldest->run_time <= remaining_time ? 0 : 1;
    workers.emplace(now + oldest->run_time, &*oldest);
  }
  return result;
}

/// Eight workers, a mean run time of 10 ms, and timeouts of 100 ms.
template <class Distribution> double simulate_goodput(double load, Distribution draw_run_time) {
  constexpr std::size_t worker_count = 8;
  constexpr double duration = 10'000;
  std::mt19937 random(1);
  std::exponential_distribution<double> draw_gap(load * worker_count / 10);
  std::vector<simulated_task> tasks{{0, 100, 10}};
  while (tasks.back().arrival_time < duration)
    tasks.push_back({tasks.back().arrival_time + draw_gap(random), 100, draw_run_time(random)});
  detail::shedder shedder;
  return simulate(tasks, worker_count, shedder).useful_time / (duration * worker_count);
}

TEST(shedding, maintains_goodput_under_overload) {
  for (const double load : {1.5, 3.0, 10.0}) {
    EXPECT_GT(simulate_goodput(load, [](std::mt19937 &) { return 10.0; }), 0.98) << load;
    EXPECT_GT(simulate_goodput(load, std::exponential_distribution<double>(0.1)), 0.92) << load;
  }
  EXPECT_GT(simulate_goodput(3, std::lognormal_distribution<double>(std::log(10.0) - 0.5, 1)), 0.9);
}

/// A shedder that has seen slow tasks miss their deadlines.
detail::shedder make_overloaded_shedder() {
  detail::shedder shedder;
  for (int index = 0; index < 600; ++index)
    shedder.record_run(10s, 10s, 1s);
  return shedder;
}

TEST(shedding, never_sheds_a_workload_that_would_meet_its_deadlines) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::size_t worker_count = 1 + random() % 4;
    std::vector<double> end_times(worker_count);
    std::vector<simulated_task> tasks;
    for (double arrival_time = 1; tasks.size() < 100; arrival_time += random() % 3 == 0 ? 0.5 : 0) {
      const double run_time = std::lognormal_distribution<double>(0, 3)(random);
      double &end_time = *std::ranges::min_element(end_times);
      end_time = std::max(end_time, arrival_time) + run_time;
      tasks.push_back({arrival_time, (end_time - arrival_time) * 1.01 + 0.01, run_time});
    }
    detail::shedder shedder = make_overloaded_shedder();
    const simulation_result result = simulate(tasks, worker_count, shedder);
    ASSERT_EQ(result.shed_count + result.expired_count + result.late_count, 0) << "seed " << seed;
  }
}

TEST(shedding, requires_a_long_wait_and_a_newer_task_with_more_time) {
  const detail::shedder shedder = make_overloaded_shedder();
  EXPECT_TRUE(shedder.should_shed({90ms, 10ms, 1h, 1, 8}));
  EXPECT_FALSE(shedder.should_shed({90ms, 10ms, 1h, 0, 1}));
  EXPECT_FALSE(shedder.should_shed({1ms, 99ms, 1h, 50, 1}));
  EXPECT_FALSE(shedder.should_shed({90ms, 10ms, 11ms, 50, 1}));
}

TEST(shedding, ignores_tasks_that_would_be_late_without_queueing) {
  detail::shedder shedder;
  for (int index = 0; index < 10; ++index)
    shedder.record_run(1s, 10s, 5s);
  EXPECT_FALSE(shedder.should_shed({90ms, 10ms, 1h, 50, 1}));
}

TEST(shedding, the_pool_drops_and_reports_tasks_that_have_not_expired) {
  synchronized_log<std::string> errors;
  const auto has_shed = [&errors] {
    return std::ranges::any_of(errors.entries(),
                               [](const std::string &error) { return error.contains("shed"); });
  };
  // Whether a task is shed or expires depends on scheduling delays, so scale up until one is shed.
  for (auto run_time = 2ms; !has_shed() && run_time < 2s; run_time *= 2) {
    thread_pool pool(record_errors(errors, make_silent_options(1, 100)));
    for (int index = 0; index < 60; ++index)
      pool.post(run_time * (12 + index) / 4, [run_time] { std::this_thread::sleep_for(run_time); });
    pool.drain();
  }
  EXPECT_TRUE(has_shed());
}

} // namespace
} // namespace poolguard::test
