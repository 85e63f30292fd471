#include "scenarios.hpp"

#include <poolguard/parallel.hpp>

namespace {

/// One setting for every scenario, tuned for none. The peers never reject, so neither may this.
struct pool : poolguard::thread_pool {
  explicit pool(int worker_count)
      : thread_pool({.name = "bench",
                     .threads = worker_count,
                     .capacity = 16'384,
                     .on_full = poolguard::when_full::wait(std::chrono::minutes(1)),
                     .on_error = [](std::string_view, const std::exception_ptr &) {},
                     .on_alert = [](poolguard::alert_kind, const poolguard::pool_metrics &) {}}) {}

  template <class Items, class F> void for_each(Items &items, F function) {
    poolguard::parallel_for_each(*this, items, function);
  }
};

const bool is_registered = bench::register_scenarios<pool>("poolguard");

} // namespace
