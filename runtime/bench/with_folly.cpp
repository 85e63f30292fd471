#include "scenarios.hpp"

#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/futures/Future.h>

namespace {

class pool {
public:
  explicit pool(int worker_count) : executor_(worker_count) {}
  template <class F> void post(F function) { executor_.add(std::move(function)); }
  template <class F> auto submit(F function) { return folly::via(&executor_, std::move(function)); }

private:
  folly::CPUThreadPoolExecutor executor_;
};

const bool is_registered = bench::register_scenarios<pool>("folly");

} // namespace
