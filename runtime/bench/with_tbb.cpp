#include "scenarios.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <future>

namespace {

class pool {
public:
  explicit pool(int worker_count)
      : limit_(tbb::global_control::max_allowed_parallelism, worker_count + 1),
        arena_(worker_count, 0) {}
  template <class F> void post(F function) { arena_.enqueue(std::move(function)); }

  /// oneTBB has no futures of its own.
  template <class F> auto submit(F function) {
    auto work = std::make_unique<std::packaged_task<decltype(function())()>>(std::move(function));
    auto result = work->get_future();
    post([work = std::move(work)] { (*work)(); });
    return result;
  }

  /// The calling thread takes part, so it runs in the default arena of one thread per core.
  template <class Items, class F> void for_each(Items &items, F function) {
    tbb::parallel_for_each(items, function);
  }

private:
  tbb::global_control limit_;
  tbb::task_arena arena_;
};

const bool is_registered = bench::register_scenarios<pool>("tbb");

} // namespace
