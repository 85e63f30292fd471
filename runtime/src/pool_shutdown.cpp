#include "pool_core.hpp"
#include "posted_state.hpp"

#include <algorithm>
#include <system_error>

namespace poolguard::detail {

void pool_core::check_not_worker_thread() const {
  if (is_worker_thread())
    throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                            "a task of pool '" + get_name() + "' waits for the whole pool");
}

bool pool_core::wait_idle(time_point limit) {
  check_not_worker_thread();
  std::uint32_t epoch = 0;
  {
    const std::lock_guard lock(dequeue_lock_);
    if (is_idle_locked())
      return true;
    has_idle_waiter_ = true;
    epoch = idle_epoch_.load(std::memory_order_relaxed);
  }
  if (!park(idle_epoch_, epoch, limit))
    return false;
  const std::lock_guard lock(dequeue_lock_); // the last task's future becomes ready under it
  return true;
}

void pool_core::set_closed(bool accepts_group) {
  {
    const std::lock_guard workers_guard(workers_mutex_);
    const both_locks locks(*this);
    accepts_group_ = accepts_group && (accepts_group_ || !is_closed());
    is_closed_.store(true);
    update_thresholds_locked();
  }
  wake_all();
  close_timers();
}

void pool_core::close() { set_closed(false); }

void pool_core::close_outside_group() { set_closed(true); }

bool pool_core::drain(time_point limit) {
  check_not_worker_thread();
  close();
  if (!wait_idle(limit))
    return false;
  join_workers();
  return true;
}

std::vector<task> pool_core::stop_now() {
  close();
  std::vector<task> unstarted_tasks;
  {
    wakeups wake;
    const both_locks locks(*this);
    unstarted_tasks.reserve(static_cast<std::size_t>(count_queued()));
    is_stopped_.store(true);
    while (job *const oldest = find_oldest_locked()) {
      if (task_state *const state = task_access::get_state(oldest->work))
        state->phase_ = phase::unqueued;
      unstarted_tasks.push_back(std::move(oldest->work));
      ring_.pop();
      increment(dequeued_count_);
      increment(retired_count_);
      ++cancelled_count_;
    }
    notify_if_idle_locked(wake);
  }
  wake_all();
  notify_stop_callbacks();

  // A task needs a state to report that its new owner dropped it.
  for (task &work : unstarted_tasks) {
    if (!task_access::get_state(work)) {
      auto &state = *new posted_state(work);
      state.pool_ = weak_self_.lock();
      work = task(state_handle(state));
    }
    task_access::get_state(work)->status_if_dropped_ = completion_status::cancelled;
  }
  return unstarted_tasks;
}

void pool_core::join_last_worker(std::unique_lock<std::mutex> workers_lock) {
  const std::unique_ptr<worker_thread> last = std::move(last_exited_thread_);
  workers_lock.unlock();
  if (last)
    last->join();
}

void pool_core::join_workers() {
  // A worker skips the mutex: a thread that holds it may be waiting for this worker.
  const auto join_lock =
      is_worker_thread() ? std::unique_lock<std::mutex>() : std::unique_lock(join_mutex_);
  std::unique_lock workers_lock(workers_mutex_);
  worker_exited_.wait(workers_lock,
                      [this] { return workers_.size() == (is_worker_thread() ? 1U : 0U); });
  join_last_worker(std::move(workers_lock));
}

void pool_core::drain_other_workers() {
  if (!is_worker_thread()) {
    close();
    join_workers();
    return;
  }
  {
    const both_locks locks(*this);
    is_drained_by_task_ = this_worker->has_task;
  }
  close();
  // This worker may be the only one, so it runs queued tasks too.
  for (bool is_last_worker = false; !is_last_worker;) {
    while (run_oldest_inline()) {
    }
    std::unique_lock workers_lock(workers_mutex_);
    is_last_worker = worker_exited_.wait_for(workers_lock, std::chrono::milliseconds(1), [this] {
      return workers_.size() == 1;
    }) && count_queued() == 0;
  }
  join_workers();
}

void pool_core::interrupt_workers() {
  close();
  std::unique_lock workers_lock(workers_mutex_);
  const auto is_interrupted = [](const worker &other) { return other.is_interrupted.load(); };
  const auto is_other_worker = [](const worker &other) { return &other != this_worker; };
  for (;;) {
    const auto next = std::ranges::find_if(workers_, is_other_worker);
    if (next == workers_.end())
      return;
    next->is_interrupted = true;
    next->thread->interrupt();
    worker_exited_.wait(workers_lock,
                        [&] { return std::ranges::none_of(workers_, is_interrupted); });
  }
}

void pool_core::destroy() noexcept {
  if (is_inherited())
    return;
  if (traits_.joins_in_destructor)
    drain_other_workers();
  else
    close();
  unregister_pool(*this);
  disable_handlers();
  log_drops();
  const std::shared_ptr<pool_core> self = std::move(self_);
  // The states in dead slots refer to this pool, which would otherwise never be freed.
  const both_locks locks(*this);
  find_oldest_locked();
}

} // namespace poolguard::detail
