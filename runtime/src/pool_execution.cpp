// Dequeuing a task, and running or shedding it.
#include "pool_core.hpp"

#include <optional>

namespace poolguard::detail {
namespace {

void prefetch_state(const task_state *state) noexcept {
  prefetch_for_writing(state, sizeof(task_state));
}

} // namespace

bool pool_core::clear_if_dead(job &queued) noexcept {
  const task_state *const state = task_access::get_state(queued.work);
  if (!state)
    return false;
  prefetch_state(state);
  if (state->phase_ == phase::queued)
    return false;
  task_access::detach_state(queued.work).release();
  return true;
}

job *pool_core::find_oldest_locked() noexcept {
  job *oldest = ring_.get_front();
  for (; oldest && clear_if_dead(*oldest); oldest = ring_.get_front())
    ring_.pop();
  return oldest;
}

[[gnu::always_inline]] inline pool_core::dequeue_action
pool_core::dequeue_locked(task &work, nanoseconds now) noexcept {
  job *const oldest = find_oldest_locked();
  if (!oldest) {
    shedder_.reset();
    return dequeue_action::none;
  }
  const nanoseconds wait_time = now - oldest->enqueue_time;
  task_access::move_into(work, oldest->work);
  ring_.pop();
  increment(dequeued_count_);

  task_state *const state = task_access::get_state(work);
  if (!state) {
    wait_time_.record(wait_time);
    return dequeue_action::run;
  }
  if (job *const next = ring_.get_cached_front())
    if (const task_state *const next_state = task_access::get_state(next->work))
      prefetch_state(next_state);
  state->status_ = select_status_locked(*state, wait_time);
  return start_or_drop_locked(*state, wait_time);
}

/// `state.status_` decides.
pool_core::dequeue_action pool_core::start_or_drop_locked(task_state &state,
                                                          nanoseconds wait_time) noexcept {
  if (state.status_ != completion_status::ran) {
    state.phase_ = phase::ended;
    return dequeue_action::drop;
  }
  state.phase_ = phase::running;
  wait_time_.record(wait_time);
  return dequeue_action::run;
}

[[gnu::noinline]] completion_status
pool_core::select_status_locked(const task_state &state, nanoseconds wait_time) noexcept {
  const time_point limit = state.get_deadline();
  if (limit == deadline::never)
    return completion_status::ran;
  const time_point now = deadline::clock::now();
  if (now >= limit)
    return completion_status::timed_out;
  job *const newest = ring_.get_back();
  const task_state *const newest_state = newest ? task_access::get_state(newest->work) : nullptr;
  const bool should_shed = shedder_.should_shed(
      {.wait_time = wait_time,
       .remaining_time = limit - now,
       .newest_remaining_time =
           (newest_state ? newest_state->get_deadline() : deadline::never) - now,
       .queued_behind_count = count_backlog_locked(),
       .worker_count = std::max<std::size_t>(count_usable_workers_locked(), 1)});
  return should_shed ? completion_status::shed : completion_status::ran;
}

bool pool_core::run_plain(task &work) noexcept {
  try {
    work();
    return true;
  } catch (...) {
    report_task_exception(std::current_exception());
    return false;
  }
}

/// `run_time` includes that of `untimed_count` earlier tasks.
inline void pool_core::count_run_locked(bool succeeded, nanoseconds run_time,
                                        std::uint32_t untimed_count) noexcept {
  ++(succeeded ? completed_count_ : failed_count_);
  run_time_.record_batch(run_time, untimed_count, burst_detector::max_interval);
  run_totals_.run_count += 1 + untimed_count;
  run_totals_.busy_time += static_cast<std::uint64_t>(run_time.count());
}

[[gnu::always_inline]] inline pool_core::dequeue_action
pool_core::dequeue_for_worker_locked(worker &self, task &work, nanoseconds now) noexcept {
  const dequeue_action action =
      is_exiting_locked(self) ? dequeue_action::none : dequeue_locked(work, now);
  self.has_task = action != dequeue_action::none;
  self.dequeued_count += self.has_task ? 1 : 0;
  self.stream_length = self.has_task ? self.stream_length + 1 : 0;
  self.last_dequeue_index = dequeued_count_.load(std::memory_order_relaxed);
  return action;
}

/// Whether several workers are competing for tiny tasks. The last one to dequeue always continues.
inline bool pool_core::is_contended_locked(const worker &self) noexcept {
  constexpr std::uint64_t runs_per_check = 256;
  constexpr nanoseconds contended_submit_time{600};
  const run_totals recent = run_totals_ - totals_at_contention_check_;
  if (dequeued_count_.load(std::memory_order_relaxed) == self.last_dequeue_index ||
      recent.run_count < runs_per_check)
    return false;
  totals_at_contention_check_ = run_totals_;
  return recent.get_mean_work_time(contended_submit_time) < run_totals::tiny_run_time;
}

/// Ends a task of a burst without reading the clock, and dequeues the next into `work`. Returns
/// false, and changes nothing, unless that has the same type and so is likely to be tiny too.
[[gnu::always_inline]] inline bool pool_core::try_extend_batch_locked(worker &self, task &work,
                                                                      const void *type_id,
                                                                      nanoseconds now) noexcept {
  job *const next = ring_.get_cached_front();
  if (!next || task_access::get_type_id(next->work) != type_id || !blocked_submitters_.empty() ||
      is_exiting_locked(self) || !self.burst.try_skip_reading())
    return false;
  ++completed_count_;
  run_time_.count_short();
  increment(retired_count_);
  wait_time_.record(now - next->enqueue_time);
  task_access::move_into(work, next->work);
  ring_.pop();
  increment(dequeued_count_);
  self.last_dequeue_index = dequeued_count_.load(std::memory_order_relaxed);
  return true;
}

/// Runs `work` and the plain tasks after it. One lock serves both the end of a task and the start
/// of the next. Returns std::nullopt once `work`, `action` and `start_time` are those of a task
/// with a state.
[[gnu::flatten]] std::optional<pool_core::stop_reason>
pool_core::run_plain_tasks(worker &self, task &work, dequeue_action &action,
                           nanoseconds &start_time) {
  constexpr std::uint64_t min_stream_length = 32;
  running_task &scope = *running_task::current;
  for (;;) {
    const void *const type_id = task_access::get_type_id(work);
    const bool succeeded = run_plain(work);
    if (is_inherited()) [[unlikely]]
      return stop_reason::forked;
    const bool is_locked = succeeded && self.burst.is_in_burst() && dequeue_lock_.try_lock();
    if (is_locked && scope.submit_count > 0)
      static_cast<void>(ring_.get_front()); // finds the tasks that this worker has posted
    if (is_locked && try_extend_batch_locked(self, work, type_id, start_time)) {
      dequeue_lock_.unlock();
      continue;
    }

    const nanoseconds end_time = clock_.now();
    const nanoseconds run_time = end_time - std::exchange(start_time, end_time);
    wakeups wake;
    if (!is_locked && !dequeue_lock_.try_lock()) {
      dequeue_lock_.lock();
      start_time = clock_.now(); // the lock wait is not part of the next task's run time
    }
    const std::lock_guard lock(dequeue_lock_, std::adopt_lock);
    const std::uint32_t untimed_count = self.burst.record_reading(run_time);
    set_workers_in_burst(self.burst.is_in_burst());
    const std::uint32_t submit_count = std::exchange(scope.submit_count, 0);
    count_run_locked(succeeded, run_time, untimed_count);
    run_totals_.submit_count += submit_count;
    release_slot_locked(wake);
    notify_if_idle_locked(wake);
    self.has_task = false;
    self.stream_length += untimed_count;
    if (ring_.is_caught_up() && submit_count == 0 && self.stream_length >= min_stream_length &&
        run_time < run_totals::tiny_run_time * (1 + untimed_count))
      return stop_reason::caught_up;
    if (is_contended_locked(self))
      return stop_reason::contended;
    action = dequeue_for_worker_locked(self, work, start_time);
    if (action == dequeue_action::none)
      return stop_reason::empty;
    if (task_access::get_state(work))
      return std::nullopt;
  }
}

pool_core::stop_reason pool_core::run_queued_tasks(worker &self) {
  running_task scope(&is_stopped_, nullptr);
  task work;
  std::optional<dequeue_action> action;
  for (nanoseconds start_time{}; !is_inherited();) {
    if (!action) {
      start_time = clock_.now();
      const std::lock_guard lock(dequeue_lock_);
      action = dequeue_for_worker_locked(self, work, start_time);
    }
    if (action == dequeue_action::none)
      return stop_reason::empty;
    if (!task_access::get_state(work))
      if (const std::optional<stop_reason> reason =
              run_plain_tasks(self, work, *action, start_time))
        return *reason;

    set_workers_in_burst(false);
    task_state &state = task_access::detach_state(work);
    state.release(); // the result's reference keeps it until it is published
    action = run_tracked(state, *action, start_time, &work);
  }
  return stop_reason::forked;
}

std::optional<pool_core::dequeue_action> pool_core::run_tracked(task_state &state,
                                                                dequeue_action action,
                                                                nanoseconds &start_time,
                                                                task *next_task) noexcept {
  const bool occupies_slot = next_task != nullptr;
  const bool runs = action == dequeue_action::run;
  bool succeeded = false;
  if (runs) {
    const running_task scope(&is_stopped_, &state);
    succeeded = state.run(true);
  } else {
    state.drop();
  }
  if (is_inherited()) [[unlikely]]
    return std::nullopt;
  const nanoseconds end_time = clock_.now(), run_time = end_time - start_time;
  state.end_time_ = end_time;
  const time_point limit = state.get_deadline();
  const std::optional<nanoseconds> lateness =
      limit == deadline::never ? std::nullopt : std::optional(deadline::clock::now() - limit);
  state.was_short_ = run_time < std::chrono::microseconds(20);
  // Done while the task is in flight, so that wait_idle() covers the error handler.
  if (state.has_flag(task_state::abandoned_flag))
    state.dispose_result();

  std::optional<alert_kind> alert;
  std::uint32_t previous_flags = 0;
  bool has_observer = false;
  {
    wakeups wake;
    const std::lock_guard lock(dequeue_lock_);
    if (!runs) {
      ++shed_count_;
      timed_out_count_ += state.status_ == completion_status::timed_out ? 1 : 0;
      alert = alert_kind::shedding;
    } else {
      count_run_locked(succeeded, run_time);
      if (lateness)
        shedder_.record_run(start_time - state.enqueue_time_, run_time, *lateness);
      if (state.status_ != completion_status::ran) {
        --active_zombie_count_;
      } else if (lateness >= nanoseconds::zero()) {
        state.status_ = completion_status::timed_out;
        ++timed_out_count_;
        if (count_zombie_locked())
          alert = alert_kind::zombies;
      }
    }
    state.phase_ = phase::ended;
    // Under one lock: a thread that sees the result also sees the free slot, and vice versa.
    if (occupies_slot)
      release_slot_locked(wake);
    else
      --inline_task_count_;
    previous_flags = state.publish();
    has_observer = task_state::has_pending_observer(previous_flags);
    observer_count_ += has_observer ? 1 : 0;
    if (occupies_slot)
      this_worker->has_task = has_observer;
    notify_if_idle_locked(wake);
    constexpr std::uint32_t notification_flags =
        task_state::parked_flag | task_state::observer_flag | task_state::abandoned_flag;
    if (occupies_slot && !alert && (previous_flags & notification_flags) == 0) {
      start_time = end_time;
      return dequeue_for_worker_locked(*this_worker, *next_task, start_time);
    }
  }
  task_state::notify(&state, previous_flags);
  // An observer counts as part of its task, so a draining pool accepts what it submits.
  if (has_observer && !is_inherited()) {
    wakeups wake;
    const std::lock_guard lock(dequeue_lock_);
    --observer_count_;
    if (occupies_slot)
      this_worker->has_task = false;
    notify_if_idle_locked(wake);
  }
  if (alert)
    raise_alert(*alert);
  return std::nullopt;
}

bool pool_core::count_zombie_locked() noexcept {
  ++zombie_count_;
  return zombie_ratio_.add_zombie(completed_count_ + failed_count_ + active_zombie_count_);
}

bool pool_core::run_oldest_inline() {
  const auto self = weak_self_.lock();
  nanoseconds start_time = clock_.now();
  task work;
  dequeue_action action = dequeue_action::none;
  {
    wakeups wake;
    const std::lock_guard lock(dequeue_lock_);
    action = dequeue_locked(work, start_time);
    if (action == dequeue_action::none)
      return false;
    ++inline_task_count_;
    release_slot_locked(wake);
  }
  if (task_access::get_state(work)) {
    const task_state::reference state(&task_access::detach_state(work));
    run_tracked(*state, action, start_time, nullptr);
    return true;
  }
  const running_task scope(&is_stopped_, nullptr);
  const bool succeeded = run_plain(work);
  const nanoseconds end_time = clock_.now();
  wakeups wake;
  const auto lock = lock_task_states();
  count_run_locked(succeeded, end_time - start_time);
  --inline_task_count_;
  notify_if_idle_locked(wake);
  return true;
}

void pool_core::try_run_inline(task_state &state) {
  if (!is_worker_thread())
    return;
  nanoseconds start_time = clock_.now();
  dequeue_action action = dequeue_action::none;
  {
    wakeups wake;
    const std::lock_guard lock(dequeue_lock_);
    if (state.phase_ != phase::queued)
      return;
    if (has_passed(state.get_deadline()))
      state.status_ = completion_status::timed_out;
    action = start_or_drop_locked(state, start_time - state.enqueue_time_);
    increment(dequeued_count_);
    ++inline_task_count_;
    release_slot_locked(wake);
  }
  run_tracked(state, action, start_time, nullptr);
}

} // namespace poolguard::detail
