#pragma once

#include <poolguard/detail/adapter.hpp>

#include <utility>

namespace poolguard {

/// Replaces `enqueue` on a oneTBB arena. As there, workers start on demand, and neither the
/// destructor nor the end of the program waits for a task.
class tbb_arena : public detail::adapter {
public:
  explicit tbb_arena(pool_options options) : adapter(std::move(options), make_traits()) {}

  template <class F> void enqueue(F &&function) { pool().post(std::forward<F>(function)); }

private:
  static detail::pool_traits make_traits() {
    detail::pool_traits traits;
    traits.starts_workers_on_demand = true;
    traits.terminates_on_exception = true;
    traits.joins_in_destructor = false;
    return traits;
  }
};

} // namespace poolguard
