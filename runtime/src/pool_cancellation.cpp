// Cancelling a task, and running or dropping one that is outside the queue.
#include "pool_core.hpp"

namespace poolguard::detail {

std::unique_lock<spin_lock> pool_core::lock_task_states() noexcept {
  return is_inherited() ? std::unique_lock<spin_lock>() : std::unique_lock(dequeue_lock_);
}

bool pool_core::cancel(task_state &state, completion_status status, bool only_if_unstarted) {
  bool prevents_start = false, has_too_many_zombies = false;
  std::uint32_t previous_flags = 0;
  {
    wakeups wake;
    const std::lock_guard lock(dequeue_lock_);
    prevents_start = state.phase_ == phase::queued || state.phase_ == phase::unqueued;
    if (state.phase_ == phase::ended || state.status_ != completion_status::ran ||
        (only_if_unstarted && !prevents_start))
      return false;
    if (only_if_unstarted)
      state.mark_drop_reported();
    state.status_ = status;
    timed_out_count_ += status == completion_status::timed_out ? 1 : 0;
    if (state.phase_ == phase::queued) {
      ++cancelled_count_;
      increment(dequeued_count_);
      release_slot_locked(wake);
      notify_if_idle_locked(wake);
    } else if (state.phase_ == phase::running) {
      ++active_zombie_count_;
      has_too_many_zombies = count_zombie_locked();
    }
    if (prevents_start)
      state.phase_ = phase::ended;
    else
      previous_flags = state.flags_.fetch_or(task_state::stop_flag);
  }
  if (prevents_start)
    end_unstarted(state);
  else
    notify_stop_callbacks();
  if (has_too_many_zombies)
    raise_alert(alert_kind::zombies);
  if ((previous_flags & task_state::early_observer_flag) != 0)
    state.notify_observer();
  return prevents_start;
}

void pool_core::count_cancelled_before_queueing() noexcept {
  const std::lock_guard lock(dequeue_lock_);
  ++cancelled_before_queueing_count_;
}

void pool_core::end_unstarted(task_state &state) noexcept {
  state.drop();
  task_state::notify(&state, state.publish());
}

void pool_core::run_unqueued(task_state &state) {
  {
    const auto lock = state.pool_->lock_task_states();
    if (state.phase_ != phase::unqueued || state.is_ready())
      return;
    state.phase_ = phase::running_unqueued;
  }
  const running_task *const outer = running_task::current;
  const bool has_carrier = outer && outer->state && outer->state->payload_ == &state;
  time_point limit = deadline::never;
  {
    const running_task scope(nullptr, &state, has_carrier ? outer : nullptr);
    state.run(false);
    limit = scope.get_deadline();
  }
  const bool is_late = has_passed(limit);
  state.end_time_ = state.pool_->clock_.now();
  {
    const auto lock = state.pool_->lock_task_states();
    state.phase_ = phase::ended;
    if (is_late && state.status_ == completion_status::ran)
      state.status_ = completion_status::timed_out;
  }
  // A post throws to its caller, whether or not it has a state.
  const std::exception_ptr error =
      state.has_future_ ? nullptr : std::exchange(state.error_, nullptr);
  task_state::notify(&state, state.publish());
  if (error)
    std::rethrow_exception(error);
}

bool pool_core::try_end_unqueued(task_state &state, completion_status status) noexcept {
  const auto lock = state.pool_->lock_task_states();
  if (state.phase_ != phase::unqueued)
    return false;
  state.phase_ = phase::ended;
  state.status_ = status;
  return true;
}

void pool_core::discard_unqueued(task_state &state) noexcept {
  // After fork(), the parent process runs or reports it.
  if (!state.pool_->is_inherited() && try_end_unqueued(state, state.status_if_dropped_))
    end_unstarted(state);
}

void state_handle::operator()() { pool_core::run_unqueued(*state_); }

void state_handle::drop() noexcept {
  pool_core::discard_unqueued(*state_);
  state_->release();
}

} // namespace poolguard::detail
