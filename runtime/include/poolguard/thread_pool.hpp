// A thread pool with a bounded queue, deadlines and cancellation.
//
//   poolguard::thread_pool pool({.name = "orders", .threads = 8, .capacity = 200});
//   auto order = pool.submit([id] { return load_order(id); }); // full: throws rejected_error
//   use(order.get_for(300ms)); // late: cancels the task, throws timeout_error
#pragma once

#include <poolguard/deadline.hpp>
#include <poolguard/detail/stop_token.hpp>
#include <poolguard/errors.hpp>
#include <poolguard/fan_out.hpp>
#include <poolguard/future.hpp>
#include <poolguard/metrics.hpp>
#include <poolguard/options.hpp>
#include <poolguard/task.hpp>
#include <poolguard/this_task.hpp>
#include <poolguard/timer.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolguard {
namespace detail {

/// What a full pool does with a task.
enum class admission {
  by_policy,
  if_capacity,           ///< Returns false, also if the pool is closed.
  if_capacity_silently,  ///< The same, but it evicts nothing, and neither counts nor alerts.
  wait_silently,         ///< Waits, but only briefly inside a task. Throws if the pool is closed.
  non_blocking,          ///< By policy, but `wait` and `caller_runs` reject.
  cancelled,             ///< Cancels the task instead of queueing it, even if there is capacity.
  required,              ///< Waits for free capacity, then exceeds the capacity.
  required_non_blocking, ///< Exceeds the capacity at once.
  required_silently, ///< The same, but it calls no handler. Returns false if the pool is closed.
};

class adapter;
struct pool_access;
struct pool_traits;

} // namespace detail

/// Tasks start in the order submitted. Every member function is thread-safe.
class thread_pool {
public:
  /// Starts the workers. Throws std::invalid_argument, naming the field, for a bad option, and
  /// std::system_error if a thread cannot be created.
  explicit thread_pool(pool_options options);

  /// Drains. From one of the pool's own tasks, it waits for all the others.
  ~thread_pool();

  thread_pool(const thread_pool &) = delete;
  thread_pool &operator=(const thread_pool &) = delete;

  /// Queues a task that has no future. It inherits no deadline unless `limit` is inherit_deadline.
  /// If it throws or is dropped, pool_options::on_error is called.
  template <class F> void post(F &&function) { post(deadline(), std::forward<F>(function)); }
  template <class F> void post(deadline limit, F &&function) {
    post_as(detail::admission::by_policy, limit, std::forward<F>(function));
  }

  /// Queues a task, which inherits the submitting task's deadline unless `limit` is no_deadline.
  template <class F> [[nodiscard]] future<detail::result_t<F>> submit(F &&function) {
    return submit(deadline(), std::forward<F>(function));
  }
  template <class F>
  [[nodiscard]] future<detail::result_t<F>> submit(deadline limit, F &&function) {
    return submit_as(detail::admission::by_policy, limit, std::forward<F>(function));
  }

  /// These ignore the policy: a full or closed pool returns false or std::nullopt. A rejected
  /// poolguard::task is left with the caller; any other callable that was moved in is destroyed.
  template <class F> [[nodiscard]] bool try_post(F &&function) {
    return try_post(deadline(), std::forward<F>(function));
  }
  template <class F> [[nodiscard]] bool try_post(deadline limit, F &&function) {
    return post_as(detail::admission::if_capacity, limit, std::forward<F>(function));
  }

  template <class F>
  [[nodiscard]] std::optional<future<detail::result_t<F>>> try_submit(F &&function) {
    return try_submit(deadline(), std::forward<F>(function));
  }
  template <class F>
  [[nodiscard]] std::optional<future<detail::result_t<F>>> try_submit(deadline limit,
                                                                      F &&function) {
    auto result = submit_as(detail::admission::if_capacity, limit, std::forward<F>(function));
    if (!result.valid())
      return std::nullopt;
    return result;
  }

  /// Posts `function` after a duration or at a time point. Throws rejected_error if the pool is
  /// closed or has pool_options::max_timers timers. That limit replaces the capacity: a task
  /// that is due is queued even if the pool is full.
  template <class F> timer post_after(deadline time, F &&function) {
    return add_timer(make_timer_function(std::forward<F>(function)), time);
  }

  /// Posts `function` at each multiple of `period` from now, until the timer is cancelled or the
  /// pool is closed. It skips the times that pass while the previous run is queued or running.
  template <class Rep, class Period, class F>
  timer post_every(std::chrono::duration<Rep, Period> period, F &&function) {
    return add_periodic_timer(make_timer_function(std::forward<F>(function)),
                              detail::clamp_timeout(period));
  }

  /// Surplus workers exit when their task ends. Without `max_threads`, a fixed-size pool stays
  /// fixed, and any other keeps its maximum or raises it to `threads`.
  void resize(count threads, count max_threads = {});

  /// Tasks already queued stay, even above the new capacity.
  void set_capacity(count capacity);

  [[nodiscard]] const std::string &name() const noexcept;
  [[nodiscard]] pool_metrics metrics() const;
  [[nodiscard]] bool running_in_this_thread() const noexcept;

  /// Waits until no task is queued or running; the pool stays open. This and drain() throw
  /// std::system_error on one of the pool's own workers, where they could never succeed.
  void wait_idle() const { static_cast<void>(wait_idle(no_deadline)); }
  [[nodiscard]] bool wait_idle(deadline limit) const;

  /// Rejects new tasks, except those that the pool's own tasks submit. Does not wait.
  void close();
  [[nodiscard]] bool closed() const noexcept;

  /// Closes the pool and waits for its tasks. If time runs out they go on; see stop_now().
  void drain() { static_cast<void>(drain(no_deadline)); }
  [[nodiscard]] bool drain(deadline limit);

  /// Rejects every new task, asks the running ones to stop, and returns those that never started,
  /// oldest first. Does not wait.
  std::vector<task> stop_now();

private:
  friend class detail::adapter;
  friend struct detail::pool_access;

  thread_pool(pool_options options, const detail::pool_traits &traits);

  template <class F> bool post_as(detail::admission mode, deadline limit, F &&function) {
    if constexpr (std::is_same_v<F, task>) {
      return admit(function, limit, mode);
    } else {
      task work(detail::bind_stop_token(std::forward<F>(function)));
      return admit(work, limit, mode);
    }
  }

  template <class F>
  future<detail::result_t<F>> submit_as(detail::admission mode, deadline limit, F &&function) {
    auto result = detail::future_access::create(detail::bind_stop_token(std::forward<F>(function)));
    if (!admit(detail::future_access::get_state(result), limit, mode))
      return {};
    return result;
  }

  template <class F>
  static std::unique_ptr<detail::timer_function> make_timer_function(F &&function) {
    return std::make_unique<detail::typed_timer_function<detail::callable_t<F>>>(
        detail::bind_stop_token(std::forward<F>(function)));
  }

  timer add_timer(std::unique_ptr<detail::timer_function> function, deadline time);
  timer add_periodic_timer(std::unique_ptr<detail::timer_function> function,
                           std::chrono::nanoseconds period);
  bool admit(task &work, deadline limit, detail::admission mode);
  bool admit(detail::task_state &state, deadline limit, detail::admission mode);
  /// In a forked child, the first call replaces the inherited core with an empty one.
  [[nodiscard]] detail::pool_core &get_core() const;

  mutable std::atomic<detail::pool_core *> core_;
};

namespace detail {

struct pool_access {
  static pool_core &get_core(const thread_pool &pool) { return pool.get_core(); }

  /// Returns an empty future if `mode` returns false.
  template <class F>
  static auto submit(thread_pool &pool, admission mode, deadline limit, F &&function) {
    return pool.submit_as(mode, limit, std::forward<F>(function));
  }
};

} // namespace detail

} // namespace poolguard
