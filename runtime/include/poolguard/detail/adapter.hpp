// Shared by the adapters. Code written for another pool has no deadlines, so adapters only post.
#pragma once

#include <poolguard/detail/pool_traits.hpp>
#include <poolguard/thread_pool.hpp>

#include <future>
#include <tuple>
#include <utility>
#include <vector>

namespace poolguard::detail {

/// The base of every adapter: owns the pool, and exposes it for metrics and resizing.
class adapter {
public:
  [[nodiscard]] thread_pool &pool() noexcept { return pool_; }
  [[nodiscard]] const thread_pool &pool() const noexcept { return pool_; }

protected:
  explicit adapter(pool_options options, const pool_traits &traits = {});
  ~adapter();

  /// For libraries where posting to a stopped pool is not an error. The drop goes to on_error.
  void post_unless_shut_down(task work, admission mode = admission::by_policy);

  /// Runs the oldest queued task on this thread. Returns whether there was one.
  bool run_oldest_task();
  /// Treats the current exception as one that escaped a posted task.
  void report_current_exception();

  /// Stops the pool. Asio and folly destroy queued tasks only in their destructors, after the
  /// workers have exited, so these are kept for drop_retained_tasks().
  void stop_and_retain_tasks();
  void drop_retained_tasks() noexcept;

  /// For a destructor that accepts tasks from any thread until the pool is idle.
  void wait_idle_unless_in_task();
  /// Like thread_pool::drain(), but a task may call it.
  void join_other_workers();
  /// Returns once the current workers have run out of tasks and exited. The pool stays open.
  void retire_workers();
  /// Closes the pool, then interrupts each other worker in turn and waits until it exits.
  void interrupt_workers();
  /// Makes this thread exit after its task if interrupt_workers() interrupted it.
  static void acknowledge_interrupt() noexcept;

  /// Copies the arguments, unwraps std::ref and passes lvalues, as the replaced pools do.
  template <class F, class... Args> static auto bind_arguments(F &&function, Args &&...args) {
    return [body = std::forward<F>(function),
            stored = std::make_tuple(std::forward<Args>(args)...)]() mutable -> decltype(auto) {
      return std::apply(body, stored);
    };
  }

  template <class F, class... Args> auto post_with_std_future(F &&function, Args &&...args) {
    auto bound = bind_arguments(std::forward<F>(function), std::forward<Args>(args)...);
    std::packaged_task<decltype(bound())()> work(std::move(bound));
    auto result = work.get_future();
    pool_.post(std::move(work));
    return result;
  }

private:
  thread_pool pool_;
  std::vector<task> retained_tasks_;
};

} // namespace poolguard::detail
