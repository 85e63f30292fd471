#pragma once

#include <poolguard/deadline.hpp>

#include <cstdint>
#include <utility>

namespace poolguard::detail {

class task_state;
class timer_queue;
using time_point = deadline::clock::time_point;
using timer_id = std::pair<time_point, std::uint64_t>;

/// Is notified of a task's outcome, instead of blocking for it. A task has at most one.
class task_observer {
public:
  task_observer() = default;
  task_observer(const task_observer &) = delete;
  task_observer &operator=(const task_observer &) = delete;

protected:
  enum class trigger {
    /// When the task has ended.
    on_end,
    /// Also when it is cancelled or its deadline passes, although it may still be running.
    on_outcome,
    /// The same, for an on_complete() that may block.
    on_outcome_blocking,
  };

  ~task_observer() = default;

  /// Returns false if the trigger has already occurred. Otherwise on_complete() is called exactly
  /// once, possibly before this returns. Throws std::system_error if no timer thread can be
  /// started.
  bool observe(task_state &state, trigger condition);
  /// Undoes observe(). The trigger must not occur during this call.
  void stop_observing(task_state &state) noexcept;

private:
  friend class task_state;

  virtual void on_complete() noexcept = 0;
  void cancel_timer() noexcept;

  timer_queue *timers_ = nullptr;
  timer_id deadline_timer_;
};

} // namespace poolguard::detail
