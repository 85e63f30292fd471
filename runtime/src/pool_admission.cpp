// Enqueuing a task, and applying the policy when the pool is full.
#include "pool_core.hpp"
#include "posted_state.hpp"
#include "task_context.hpp"

#include <algorithm>
#include <stdexcept>

namespace poolguard::detail {
namespace {

[[gnu::always_inline]] inline time_point resolve_deadline(deadline limit,
                                                          bool inherits_by_default) noexcept {
  running_task *const parent = running_task::current;
  if (!parent)
    return limit.when();
  ++parent->submit_count;
  return limit.inherits(inherits_by_default) ? std::min(limit.when(), parent->get_deadline())
                                             : limit.when();
}

bool discards_tasks(when_full::action policy) noexcept {
  return policy == when_full::action::discard || policy == when_full::action::discard_oldest;
}

/// The queue length that raises alert_kind::queue_filling.
std::size_t get_alert_length(std::size_t capacity) noexcept { return capacity - capacity / 5; }

} // namespace

bool pool_core::post(task &work, deadline limit, admission mode) {
  const time_point resolved_limit = resolve_deadline(limit, false);
  // A task that already has a state is counted by another pool, so it needs a carrier.
  if (!work || resolved_limit != deadline::never || !options_.context.empty() ||
      task_access::get_state(work))
    return post_with_state(work, resolved_limit, mode);
  return admit(work, mode);
}

[[gnu::noinline]] bool pool_core::post_with_state(task &work, time_point limit, admission mode,
                                                  task_state::reference *posted) {
  if (!work)
    throw std::invalid_argument("poolguard: pool '" + get_name() + "': the task is empty");
  auto &state = *new posted_state(work);
  task handle{state_handle(state)};
  if (posted)
    *posted = state.add_reference();
  const auto return_to_caller = [&] {
    if (handle) {
      state.mark_drop_reported();
      state.payload_ = nullptr;
      work = std::move(state.body);
    }
  };
  try {
    if (admit_state(handle, limit, mode))
      return true;
  } catch (...) {
    return_to_caller();
    throw;
  }
  return_to_caller();
  return false;
}

bool pool_core::submit(task_state &state, deadline limit, admission mode) {
  task handle{state_handle(state)};
  if (mode == admission::cancelled) [[unlikely]] {
    initialize_state(state, deadline::never);
    count_cancelled_before_queueing();
    state.cancel();
    return true;
  }
  bool is_admitted = false;
  const scope_exit mark_if_rejected([&] {
    if (!is_admitted)
      state.mark_drop_reported(); // by the return value or the exception
  });
  is_admitted = admit_state(handle, resolve_deadline(limit, true), mode);
  return is_admitted;
}

void pool_core::initialize_state(task_state &state, time_point limit) {
  state.pool_ = weak_self_.lock();
  state.deadline_.store(limit, std::memory_order_relaxed);
  state.context_ = capture_context(options_.context);
}

void pool_core::initialize_continuation(task_state &predecessor, task_state &continuation) {
  // If a context's getter throws, the handle ends the continuation.
  task handle{state_handle(continuation)};
  continuation.is_continuation_ = true;
  initialize_state(continuation,
                   std::min(resolve_deadline(deadline(), true), predecessor.get_deadline()));
  task_access::detach_state(handle);
  predecessor.mark_drop_reported(); // through the continuation
  predecessor.shorten_deadline(continuation.get_deadline());
  continuation.set_dependency(predecessor.add_reference());
}

void pool_core::admit_continuation(task_state &state, task &handle) noexcept {
  // A worker cannot wait for capacity: the slot that it has just released is its own.
  const bool is_self_wait =
      is_worker_thread() && options_.on_full.kind() == when_full::action::wait;
  try {
    if (!state.is_ready())
      admit_slow_path(handle,
                      is_self_wait ? admission::required_non_blocking : admission::by_policy);
  } catch (const rejected_error &error) {
    // If a reject handler took the task and threw, the future follows that task.
    const bool is_shut_down = error.reason() == reject_reason::shut_down;
    if (handle && try_end_unqueued(state, is_shut_down ? completion_status::shut_down
                                                       : completion_status::rejected))
      task_state::notify(&state, state.publish_failure(std::current_exception()));
  } catch (...) {
    report_error(std::current_exception());
  }
}

bool pool_core::admit_state(task &handle, time_point limit, admission mode) {
  task_state &state = *task_access::get_state(handle);
  if (!state.payload_) {
    initialize_state(state, limit);
    return admit(handle, mode);
  }

  // Once admitted, the carrier may run and release both states.
  const task_state::reference carrier = state.add_reference();
  const task_state::reference payload = state.payload_->add_reference();
  initialize_state(state, std::min(limit, payload->get_deadline()));
  if (!admit(handle, mode))
    return false;
  payload->set_dependency(carrier->add_reference());
  // The payload's future may have timed out or been cancelled before the link existed.
  carrier->shorten_deadline(payload->get_deadline());
  auto lock = payload->pool_->lock_task_states();
  const completion_status payload_status = payload->status_;
  lock = {};
  if (payload_status == completion_status::cancelled ||
      payload_status == completion_status::timed_out)
    carrier->cancel_as(payload_status);
  return true;
}

[[gnu::always_inline]] inline bool pool_core::admit(task &work, admission mode) {
  {
    wakeups wake;
    const std::lock_guard lock(enqueue_lock_);
    const nanoseconds now =
        enqueue_clock_.get_time(clock_, are_workers_in_burst_.load(std::memory_order_relaxed));
    if (ring_.get_own_push_count() < push_limit_ || try_raise_push_limit_locked(now)) [[likely]] {
      push_locked(work, now, wake);
      return true;
    }
  }
  return admit_slow_path(work, mode);
}

[[gnu::noinline]] bool pool_core::try_raise_push_limit_locked(nanoseconds now) noexcept {
  const bool is_alert_suppressed =
      alert_limiters_[std::to_underlying(alert_kind::queue_filling)].is_suppressed(now);
  const std::uint64_t threshold = is_alert_suppressed ? fast_path_threshold_ : alert_threshold_;
  push_limit_ =
      std::min(retired_count_.load(std::memory_order_acquire) + threshold, ring_.get_push_limit());
  return ring_.get_push_count() < push_limit_;
}

[[gnu::always_inline]] inline void pool_core::push_locked(task &work, nanoseconds now,
                                                          wakeups &wake) noexcept {
  // No other thread can reach the state before the push, so its phase needs no lock yet.
  if (task_state *const state = task_access::get_state(work)) {
    state->phase_ = phase::queued;
    state->enqueue_time_ = now;
  }
  ring_.push(work, now);
  wake_searcher_locked(wake);
}

[[gnu::noinline]] bool pool_core::admit_slow_path(task &work, admission mode) {
  const auto self = weak_self_.lock(); // once queued, the task may destroy the pool
  const when_full &policy = options_.on_full;
  const bool is_wait_policy = policy.kind() == when_full::action::wait;

  admission_result result = admission_result::full;
  if (mode == admission::required || mode == admission::required_non_blocking) {
    // Blocking applies backpressure to an external producer. A worker would only stall the pool.
    const nanoseconds timeout = is_wait_policy ? policy.timeout() : std::chrono::seconds(1);
    if (mode == admission::required && !is_worker_thread())
      result = try_enqueue_until(work, deadline(timeout).when());
    if (result == admission_result::full)
      result = try_enqueue(work, overflow_action::exceed_capacity);
  } else if (mode == admission::if_capacity_silently) {
    return try_enqueue(work, overflow_action::reject_silently) == admission_result::accepted;
  } else if (mode == admission::required_silently) {
    return try_enqueue(work, overflow_action::exceed_capacity_silently) ==
           admission_result::accepted;
  } else if (mode == admission::wait_silently) {
    constexpr std::chrono::milliseconds stop_poll_interval(10);
    result = try_enqueue_until(
        work, running_task::current ? deadline(stop_poll_interval).when() : deadline::never,
        overflow_action::reject_silently);
    if (result == admission_result::full)
      return false;
  } else if (mode == admission::by_policy && is_wait_policy) {
    const task_state *const state = task_access::get_state(work);
    result = try_enqueue_until(work, std::min(deadline(policy.timeout()).when(),
                                              state ? state->get_deadline() : deadline::never));
  } else {
    const bool evicts =
        mode != admission::if_capacity && policy.kind() == when_full::action::discard_oldest;
    result = try_enqueue(work, evicts ? overflow_action::evict_oldest : overflow_action::reject);
  }

  if (result == admission_result::accepted)
    return true;
  reject(work, result, mode);
  return mode != admission::if_capacity;
}

pool_core::admission_result pool_core::try_enqueue(task &work, overflow_action action,
                                                   blocked_submitter *submitter) {
  std::unique_lock enqueue_lock(enqueue_lock_);
  enqueue_clock_.end_burst();
  for (bool can_grow = true; needs_worker_locked() && (can_grow || worker_count_ == 0);) {
    enqueue_lock.unlock();
    can_grow = try_add_worker();
    enqueue_lock.lock();
  }
  if (!accepts_caller_locked())
    return admission_result::closed;

  if (ring_.get_push_count() == ring_.get_push_limit()) {
    const std::lock_guard dequeue_guard(dequeue_lock_);
    ring_.compact_or_grow(clear_if_dead);
  }

  const bool is_silent = action == overflow_action::reject_silently ||
                         action == overflow_action::exceed_capacity_silently;
  const bool may_exceed_capacity = action == overflow_action::exceed_capacity ||
                                   action == overflow_action::exceed_capacity_silently;
  task evicted;
  completion_status eviction_status = completion_status::ran;
  bool exceeds_capacity = false;
  if (!has_capacity_locked()) {
    const std::lock_guard dequeue_guard(dequeue_lock_);
    if (!has_capacity_locked()) {
      if (!is_silent)
        eviction_status = try_evict_locked(action, evicted);
      exceeds_capacity = !evicted;
    }
    if (exceeds_capacity && !may_exceed_capacity) {
      if (submitter)
        block_submitter_locked(*submitter);
      return admission_result::full;
    }
    over_capacity_count_ += exceeds_capacity ? 1 : 0;
  }

  const bool is_filling =
      !is_silent && capacity_ > 0 &&
      count_in_flight() + 1 >= count_usable_workers_locked() + get_alert_length(capacity_);
  {
    wakeups wake;
    const task_state *const state = task_access::get_state(work);
    if (state && state->is_continuation_) {
      const std::lock_guard dequeue_guard(dequeue_lock_); // excludes a concurrent cancel
      if (state->phase_ == phase::unqueued)
        push_locked(work, clock_.now(), wake);
    } else {
      push_locked(work, clock_.now(), wake);
    }
    enqueue_lock.unlock();
  }

  if (task_access::get_state(evicted)) {
    const task_state::reference state(&task_access::detach_state(evicted));
    end_unstarted(*state);
  } else if (evicted) {
    report_drop(eviction_status);
  }
  if (is_filling)
    raise_alert(alert_kind::queue_filling);
  if (exceeds_capacity && !is_silent)
    raise_alert(alert_kind::over_capacity);
  if (eviction_status != completion_status::ran)
    raise_alert(eviction_status == completion_status::discarded ? alert_kind::rejection
                                                                : alert_kind::shedding);
  return admission_result::accepted;
}

/// Behind a long queue, waking for each free slot would cost two context switches per task.
/// Sleeping for a fraction of the queue's delay lets free slots accumulate, and idles no worker.
void pool_core::block_submitter_locked(blocked_submitter &submitter) {
  constexpr nanoseconds min_backoff = std::chrono::microseconds(20),
                        max_backoff = std::chrono::milliseconds(1);
  constexpr std::uint64_t min_queue_length = 64;
  const std::uint64_t retired_count = retired_count_.load();
  const bool has_progressed =
      std::exchange(submitter.last_retired_count, retired_count) != retired_count;
  if (has_progressed && count_queued() >= min_queue_length) {
    const nanoseconds backoff = (clock_.now() - find_oldest_locked()->enqueue_time) / 8;
    if (backoff >= min_backoff) {
      submitter.backoff = std::min(backoff, max_backoff);
      return;
    }
  }
  blocked_submitters_.push_back(&submitter);
}

pool_core::admission_result pool_core::try_enqueue_until(task &work, time_point limit,
                                                         overflow_action action) {
  for (blocked_submitter submitter;;) {
    submitter.is_woken.store(0, std::memory_order_relaxed);
    submitter.backoff = {};
    const admission_result result = try_enqueue(work, action, &submitter);
    if (result != admission_result::full)
      return result;
    const bool backs_off = submitter.backoff != nanoseconds::zero();
    park(submitter.is_woken, 0,
         backs_off ? std::min(limit, deadline(submitter.backoff).when()) : limit);
    if (deadline::clock::now() < limit)
      continue;
    {
      const std::lock_guard lock(dequeue_lock_);
      std::erase(blocked_submitters_, &submitter);
    }
    return try_enqueue(work, action); // consumes a wake-up that raced the timeout
  }
}

/// Moves the oldest task to `evicted` if it has expired or `action` says so. Returns its status.
completion_status pool_core::try_evict_locked(overflow_action action, task &evicted) {
  job *const oldest = find_oldest_locked();
  if (!oldest)
    return completion_status::ran;
  task_state *const state = task_access::get_state(oldest->work);
  completion_status status = completion_status::timed_out;
  if (state && has_passed(state->get_deadline())) {
    ++shed_count_;
    ++timed_out_count_;
  } else if (action == overflow_action::evict_oldest && capacity_ > 0) {
    status = completion_status::discarded;
    ++evicted_count_;
    ++discarded_count_;
  } else {
    return completion_status::ran;
  }
  if (state) {
    state->phase_ = phase::ended;
    state->status_ = status;
  }
  evicted = std::move(oldest->work);
  ring_.pop();
  increment(dequeued_count_);
  increment(retired_count_);
  return status;
}

void pool_core::count_rejection(when_full::action policy) {
  {
    const std::lock_guard lock(dequeue_lock_);
    ++rejected_count_;
    caller_runs_count_ += policy == when_full::action::caller_runs ? 1 : 0;
    discarded_count_ += discards_tasks(policy) ? 1 : 0;
  }
  raise_alert(alert_kind::rejection);
}

void pool_core::reject(task &work, admission_result result, admission mode) {
  using action = when_full::action;
  action policy = options_.on_full.kind();
  if (mode == admission::if_capacity || result == admission_result::closed ||
      (mode == admission::non_blocking && policy == action::caller_runs))
    policy = action::reject;
  count_rejection(policy);

  task_state *const state = task_access::get_state(work);
  if (policy == action::caller_runs) {
    const running_task scope(nullptr, nullptr);
    run_plain(work);
  } else if (discards_tasks(policy)) {
    work = task();
    if (!state)
      report_drop(completion_status::discarded);
  } else if (policy == action::call) {
    if (state && !state->has_future_)
      state->mark_drop_reported(); // the handler receives it
    options_.on_full.handler()(std::move(work), get_metrics());
  } else if (mode != admission::if_capacity) {
    std::rethrow_exception(make_error(result == admission_result::closed
                                          ? completion_status::shut_down
                                          : completion_status::rejected));
  }
}

/// A draining pool accepts tasks from its own tasks, which could otherwise not finish.
bool pool_core::accepts_caller_locked() const noexcept {
  if (!is_closed())
    return true;
  if (is_stopped_.load() || !this_worker || !this_worker->has_task)
    return false;
  return is_worker_thread() ? traits_.accepts_own_tasks_when_closed
                            : accepts_group_ && this_worker->pool->group_ == group_;
}

bool pool_core::has_capacity_locked() const noexcept {
  // The second condition matters while surplus workers finish their last tasks.
  return count_in_flight() < count_usable_workers_locked() + capacity_ ||
         count_queued() < capacity_;
}

bool pool_core::grows_before_queueing_locked() const noexcept {
  return worker_count_ < (options_.grow == growth::before_queueing ? max_threads_ : threads_);
}

bool pool_core::needs_worker_locked() const noexcept {
  if (worker_count_ >= max_threads_ || !accepts_caller_locked())
    return false;
  return grows_before_queueing_locked() ? count_in_flight() >= worker_count_
                                        : !has_capacity_locked();
}

void pool_core::update_thresholds_locked() noexcept {
  const std::size_t worker_count = count_usable_workers_locked();
  fast_path_threshold_ =
      is_closed() ? 0 : worker_count + (grows_before_queueing_locked() ? 0 : capacity_);
  alert_threshold_ = fast_path_threshold_;
  push_limit_ = 0;
  if (options_.on_alert && capacity_ > 0)
    alert_threshold_ =
        std::min<std::uint64_t>(alert_threshold_, worker_count + get_alert_length(capacity_) - 1);
}

} // namespace poolguard::detail
