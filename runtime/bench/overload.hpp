// Requests arrive at random, faster than eight workers can serve them. A task sleeps for 10 ms on
// average and never checks for a stop; its caller times out after 100 ms.
#pragma once

#include "support.hpp"

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <random>

namespace bench {

inline constexpr int overload_worker_count = 8;
inline constexpr auto mean_run_time = 10ms, request_timeout = 100ms, overload_duration = 4000ms;

/// Draws multiples of `mean_run_time`.
using run_time_distribution = std::function<double(std::mt19937 &)>;

inline std::map<std::string, run_time_distribution> make_run_time_distributions() {
  return {{"fixed", [](std::mt19937 &) { return 1.0; }},
          {"exponential", std::exponential_distribution<double>(1)},
          {"lognormal", std::lognormal_distribution<double>(-0.5, 1.0)}};
}

inline clock::duration scale_run_time(double factor) {
  return std::chrono::round<clock::duration>(factor * mean_run_time);
}

/// Calls `send(arrival_time)` at each arrival of a Poisson process, which is `load` times what the
/// workers can serve. `random` has the same seed for every pool.
template <class Send>
void generate_load(clock::time_point start_time, double load, std::mt19937 &random, Send send) {
  std::exponential_distribution<double> draw_gap(load * overload_worker_count);
  for (auto arrival_time = start_time; arrival_time < start_time + overload_duration;
       arrival_time += scale_run_time(draw_gap(random))) {
    std::this_thread::sleep_until(arrival_time);
    send(arrival_time);
  }
}

/// The maximum of a quantity in each half of the run.
class peak_by_half {
public:
  void record(clock::duration elapsed, double value) {
    double &peak = elapsed < overload_duration / 2 ? first_ : second_;
    peak = std::max(peak, value);
  }
  void report(benchmark::State &state, const std::string &unit) const {
    state.counters[unit + ", 1st half"] = first_;
    state.counters[unit + ", 2nd half"] = second_;
  }

private:
  double first_ = 0, second_ = 0;
};

/// Goodput is the share of the workers' time spent on tasks that finished in time.
inline void report_goodput(benchmark::State &state, clock::duration useful_time) {
  state.counters["% goodput"] = 100.0 * useful_time / (overload_duration * overload_worker_count);
}

template <class Pool>
void measure_overload(benchmark::State &state, double load,
                      const run_time_distribution &draw_run_time) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto useful_time = std::make_shared<std::atomic<clock::rep>>();
    peak_by_half live_task_count;
    Pool pool(overload_worker_count);
    std::mt19937 random(1);
    const auto start_time = clock::now(), end_time = start_time + overload_duration;
    generate_load(start_time, load, random, [&](clock::time_point arrival_time) {
      const auto deadline = arrival_time + request_timeout;
      const auto work = [useful_time, end_time, deadline,
                         run_time = scale_run_time(draw_run_time(random))] {
        const auto task_start_time = clock::now();
        if (task_start_time >= end_time)
          return;
        std::this_thread::sleep_for(run_time);
        if (clock::now() <= deadline)
          *useful_time += std::min(run_time, end_time - task_start_time).count();
      };
      if constexpr (requires { pool.post(deadline, work); })
        pool.post(deadline, work);
      else
        pool.post(work);
      live_task_count.record(arrival_time - start_time,
                             static_cast<double>(useful_time.use_count() - 2));
    });
    while (useful_time.use_count() > 1)
      std::this_thread::sleep_for(1ms);
    report_goodput(state, clock::duration(useful_time->load()));
    live_task_count.report(state, "peak tasks");
  }
}

} // namespace bench
