#pragma once

#include <poolguard/detail/adapter.hpp>

#include <cstddef>
#include <utility>

namespace poolguard {

/// Replaces BS::thread_pool 3 to 5 where it runs single tasks. It has no loops, blocks,
/// sequences, priorities, pausing or purging.
class bs_thread_pool : public detail::adapter {
public:
  explicit bs_thread_pool(pool_options options) : adapter(std::move(options)) {}
  ~bs_thread_pool() { wait_idle_unless_in_task(); }

  template <class F> void detach_task(F &&function) { pool().post(std::forward<F>(function)); }
  template <class F> [[nodiscard]] auto submit_task(F &&function) {
    return post_with_std_future(std::forward<F>(function));
  }
  void wait() { pool().wait_idle(); }
  bool wait_for(deadline limit) { return pool().wait_idle(limit); }
  bool wait_until(deadline limit) { return pool().wait_idle(limit); }

  // Version 3's names.
  template <class F, class... Args> void push_task(F &&function, Args &&...args) {
    detach_task(bind_arguments(std::forward<F>(function), std::forward<Args>(args)...));
  }
  template <class F, class... Args> [[nodiscard]] auto submit(F &&function, Args &&...args) {
    return post_with_std_future(std::forward<F>(function), std::forward<Args>(args)...);
  }
  void wait_for_tasks() { wait(); }
  bool wait_for_tasks_duration(deadline limit) { return wait_for(limit); }
  bool wait_for_tasks_until(deadline limit) { return wait_until(limit); }

  [[nodiscard]] std::size_t get_thread_count() const { return pool().metrics().threads; }
  [[nodiscard]] std::size_t get_tasks_queued() const { return pool().metrics().queued; }
  [[nodiscard]] std::size_t get_tasks_running() const { return pool().metrics().active; }
  [[nodiscard]] std::size_t get_tasks_total() const {
    const pool_metrics now = pool().metrics();
    return now.active + now.queued;
  }
};

} // namespace poolguard
