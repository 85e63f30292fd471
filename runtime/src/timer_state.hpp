#pragma once

#include "tick_clock.hpp"

#include <poolguard/context.hpp>
#include <poolguard/detail/task_state.hpp>
#include <poolguard/timer.hpp>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace poolguard::detail {

class pool_core;

/// A delayed or periodic task. The next run is scheduled only when the previous one has ended, so
/// runs neither overlap nor accumulate.
class timer_state : public std::enable_shared_from_this<timer_state> {
public:
  /// `period` is zero for a single run.
  timer_state(std::shared_ptr<pool_core> pool, std::unique_ptr<timer_function> function,
              time_point first_time, nanoseconds period);

  void start();
  /// Returns whether it prevented a run.
  bool cancel();
  void wait_until_finished();
  /// Ends a periodic timer. A single run that is not yet in the pool's queue is reported as
  /// dropped.
  void close() noexcept;

private:
  enum class phase { scheduled, queued, running, finished };
  class queued_run;

  [[nodiscard]] bool is_periodic() const noexcept { return period_ != nanoseconds::zero(); }
  void schedule_locked(time_point time);
  void enqueue_run() noexcept;
  void run();
  void end_run() noexcept;
  void finish(std::unique_lock<std::mutex> lock) noexcept;

  const std::shared_ptr<pool_core> pool_;
  const nanoseconds period_;
  std::atomic<bool> is_cancelled_{false};

  std::mutex mutex_; // guards all below
  std::condition_variable run_ended_;
  std::unique_ptr<timer_function> function_;
  std::unique_ptr<captured_context> context_;
  /// The state of the run that is queued or running.
  task_state::reference last_run_;
  phase phase_ = phase::scheduled;
  bool is_closed_ = false;
  time_point due_time_;
  timer_id id_;
  /// The thread that runs or destroys `function_`, if any.
  std::thread::id busy_thread_;
};

} // namespace poolguard::detail
