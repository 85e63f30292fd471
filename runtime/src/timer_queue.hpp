#pragma once

#include <poolguard/detail/task_observer.hpp>
#include <poolguard/task.hpp>

#include <condition_variable>
#include <map>
#include <mutex>

namespace poolguard::detail {

/// Runs callbacks at given times, on a thread that exists only while some are pending.
class timer_queue {
public:
  /// For callbacks that do not block.
  static timer_queue &get_default();
  /// For callbacks that resume a coroutine, which would otherwise delay the default queue.
  static timer_queue &get_resuming();

  /// `callback` must not throw. Throws std::system_error if the thread cannot be started.
  timer_id schedule(time_point time, task callback);
  /// Has no effect on a callback that has started.
  void cancel(timer_id id) noexcept;

private:
  void run_callbacks();

  std::mutex mutex_; // guards all below
  std::condition_variable changed_;
  std::map<timer_id, task> callbacks_;
  std::uint64_t scheduled_count_ = 0;
  time_point wake_time_;
  bool has_thread_ = false;
};

} // namespace poolguard::detail
