#include "scenarios.hpp"

#include <taskflow/algorithm/for_each.hpp>
#include <taskflow/taskflow.hpp>

namespace {

class pool {
public:
  explicit pool(int worker_count) : executor_(worker_count) {}
  template <class F> void post(F function) { executor_.silent_async(std::move(function)); }
  template <class F> auto submit(F function) { return executor_.async(std::move(function)); }

  template <class Items, class F> void for_each(Items &items, F function) {
    tf::Taskflow graph;
    graph.for_each(items.begin(), items.end(), function);
    executor_.run(graph).wait();
  }

private:
  tf::Executor executor_;
};

const bool is_registered = bench::register_scenarios<pool>("taskflow");

} // namespace
