// Structured concurrency: no task outlives its group, so tasks may refer to local variables.
//
//   poolguard::task_group group(pool); // declare it after what its tasks refer to
//   auto total = group.submit([&] { return sum(rows); });
//   group.submit([&] { write_index(rows); });
//   group.wait();
#pragma once

#include <poolguard/thread_pool.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace poolguard {
namespace detail {
class loop_runner;
} // namespace detail

/// Any thread may call submit() and cancel(), the group's own tasks included. One thread at a
/// time may wait.
class task_group {
public:
  explicit task_group(thread_pool &pool) noexcept : pool_(pool) {}

  /// Cancels the unfinished tasks and waits for them. Unread errors go to on_error.
  ~task_group();

  task_group(const task_group &) = delete;
  task_group &operator=(const task_group &) = delete;

  /// As thread_pool::submit(). The future may be discarded.
  template <class F> future<detail::result_t<F>> submit(F &&function) {
    return submit(deadline(), std::forward<F>(function));
  }
  template <class F> future<detail::result_t<F>> submit(deadline limit, F &&function) {
    auto result = detail::pool_access::submit(
        pool_, is_cancelled_ ? detail::admission::cancelled : detail::admission::by_policy, limit,
        std::forward<F>(function));
    add_task(detail::future_access::get_state(result));
    return result;
  }

  /// Waits until every task has ended, then throws the earliest error: a task's exception, or the
  /// reason that a task was dropped or late. A worker runs the group's queued tasks meanwhile.
  /// The group can then be reused.
  void wait() { static_cast<void>(wait(no_deadline)); }
  /// Returns false if `limit` passes first; the tasks continue. It never runs a task.
  [[nodiscard]] bool wait(deadline limit);

  /// Cancels the unfinished tasks, and any that are submitted before wait() returns. wait() does
  /// not treat them as errors.
  void cancel();

private:
  friend class detail::loop_runner;
  /// Shares a task's result with its future.
  using member = std::unique_ptr<detail::task_state, detail::result_releaser>;

  void add_task(detail::task_state &state);
  bool join_tasks(detail::time_point limit);
  void remove_finished_locked(std::vector<member> &removed);

  thread_pool &pool_;
  /// Written under mutex_.
  std::atomic<bool> is_cancelled_{false};
  std::mutex mutex_; // guards all below
  std::vector<member> members_;
  member first_failure_;
  /// The number of members at which add_task() removes the finished ones.
  std::size_t removal_threshold_ = 0;
  /// The task that a waiting worker is blocked on.
  detail::task_state *awaited_ = nullptr;
};

} // namespace poolguard
