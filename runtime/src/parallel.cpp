#include "pool_core.hpp"

#include <poolguard/parallel.hpp>
#include <poolguard/task_group.hpp>

namespace poolguard::detail {

/// Runs a loop through "driver" tasks, each of which takes chunks until none is left. Only the
/// first driver ever waits in the queue; further ones are submitted when a worker is free.
class loop_runner {
public:
  loop_runner(thread_pool &pool, parallel_loop &loop)
      : pool_(pool), core_(pool_access::get_core(pool)), loop_(loop), drivers_(pool) {}

  void run() {
    const time_point limit = caller_ ? caller_->get_deadline() : deadline::never;
    // Repeats only if the pool evicted every driver.
    while (!loop_.is_exhausted && !loop_.is_stopped && !has_seen_stop_ &&
           !this_task::stop_requested()) {
      driver_count_ = 1;
      if (!core_.is_worker_thread() && submit_first_driver())
        add_drivers();
      else
        run_chunks();
      if (!core_.is_worker_thread() && !drivers_.wait(limit))
        drivers_.cancel();
      drivers_.wait();
    }
    if (first_error_)
      std::rethrow_exception(first_error_);
    if (!loop_.is_exhausted)
      std::rethrow_exception(core_.make_error(caller_ && has_passed(caller_->get_deadline())
                                                  ? completion_status::timed_out
                                                  : completion_status::cancelled));
  }

private:
  bool submit_driver(admission mode) {
    auto driver = pool_access::submit(pool_, mode, no_deadline, [this] {
      // Items see the caller's deadline and cancellation.
      const running_task scope(running_task::current->is_pool_stopped, nullptr, caller_);
      run_chunks();
    });
    if (!driver.valid())
      return false;
    task_state &state = future_access::get_state(driver);
    state.mark_drop_reported(); // a dropped driver loses no item
    drivers_.add_task(state);
    return true;
  }

  /// Returns false if the caller must call run_chunks() itself.
  bool submit_first_driver() {
    if (core_.get_options().on_full.kind() == when_full::action::caller_runs && !core_.is_closed())
      return submit_driver(admission::if_capacity_silently);
    while (!submit_driver(admission::wait_silently))
      if (this_task::stop_requested())
        return false;
    return true;
  }

  void add_drivers() {
    while (!loop_.is_exhausted &&
           driver_count_.load(std::memory_order_relaxed) < max_driver_count_ &&
           core_.has_free_worker()) {
      if (++driver_count_ > max_driver_count_ || !submit_driver(admission::if_capacity_silently)) {
        --driver_count_;
        return;
      }
    }
  }

  /// Chunks grow until one takes long enough to amortise the lock, and shrink if items get slower.
  void run_chunks() noexcept {
    constexpr nanoseconds target_chunk_time = std::chrono::microseconds(50);
    constexpr std::size_t max_chunk_size = 4096;
    try {
      for (std::size_t chunk_size = 1; !loop_.is_stopped;) {
        if (this_task::stop_requested()) {
          has_seen_stop_ = true;
          return;
        }
        add_drivers();
        const nanoseconds start_time = core_.get_clock().now();
        const std::size_t item_count = loop_.run_chunk(chunk_size, max_driver_count_);
        if (item_count == 0)
          return;
        const nanoseconds elapsed = std::max(core_.get_clock().now() - start_time, nanoseconds(1));
        chunk_size = std::clamp<std::size_t>(item_count * target_chunk_time / elapsed, 1,
                                             std::min(2 * item_count, max_chunk_size));
      }
    } catch (...) {
      loop_.is_stopped = true;
      if (has_error_.exchange(true))
        core_.report_error(std::current_exception());
      else
        first_error_ = std::current_exception();
    }
  }

  thread_pool &pool_;
  pool_core &core_;
  parallel_loop &loop_;
  const running_task *const caller_ = running_task::current;
  const std::size_t max_driver_count_ = core_.get_max_threads();
  std::atomic<std::size_t> driver_count_{0};
  std::atomic<bool> has_error_{false}, has_seen_stop_{false};
  std::exception_ptr first_error_;
  task_group drivers_; // last, so that it is joined first
};

void run_parallel_loop(thread_pool &pool, parallel_loop &loop) { loop_runner(pool, loop).run(); }

} // namespace poolguard::detail
