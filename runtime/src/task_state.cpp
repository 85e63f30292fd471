// A task's life cycle: running or dropping it, publishing the result, and reporting unread errors.
#include "pool_core.hpp"
#include "task_context.hpp"

#include <poolguard/detail/task_state.hpp>

namespace poolguard::detail {

task_state::~task_state() = default;

void task_state::set_payload(task &wrapped) noexcept {
  payload_ = task_access::get_state(wrapped);
  reaches_future_ = reaches_future_ || (payload_ && payload_->reaches_future_);
}

std::exception_ptr task_state::take_error() {
  if (status_ == completion_status::ran) {
    if (has_thrown_)
      flags_.fetch_or(error_reported_flag);
    return error_;
  }
  mark_drop_reported();
  // A continuation that never started may hold its predecessor's error.
  return is_continuation_ && is_ready() && !has_started_ && error_ ? error_
                                                                   : pool_->make_error(status_);
}

std::exception_ptr task_state::make_timeout_error() const {
  const bool was_shed = is_ready() && status_ == completion_status::shed;
  return pool_->make_error(was_shed ? completion_status::shed : completion_status::timed_out);
}

bool task_state::run(bool should_report_error) noexcept {
  has_started_ = true;
  bool succeeded = false;
  try {
    call_in_context(context_.get(), [&] {
      try {
        invoke();
        succeeded = true;
      } catch (...) {
        error_ = std::current_exception();
      }
      destroy_function();
      // Reported here so that the handler runs in the task's context.
      if (error_ && should_report_error && !has_future_)
        pool_->report_task_exception(std::exchange(error_, nullptr));
    });
  } catch (...) {
    error_ = std::current_exception(); // from a context's setter
    destroy_function();
  }
  context_.reset();
  has_thrown_ = !succeeded;
  return succeeded;
}

void task_state::drop() noexcept {
  // Exactly one of a carrier and its payload reports the drop: preferably one with a future.
  if (payload_) {
    payload_->status_if_dropped_ = status_;
    if (!payload_->reaches_future_)
      payload_->mark_drop_reported();
    else if (!has_future_)
      mark_drop_reported();
  }
  if (!has_future_) {
    try {
      call_in_context(context_.get(), [this] { report_drop(); });
    } catch (...) {
      pool_->report_error(std::current_exception()); // from a context's setter
    }
  }
  end_time_ = pool_->get_clock().now();
  destroy_function();
  context_.reset();
}

void task_state::report_drop() noexcept {
  if ((flags_.fetch_or(drop_reported_flag) & drop_reported_flag) == 0)
    pool_->report_drop(status_);
}

void task_state::dispose_result() noexcept {
  destroy_value();
  const std::exception_ptr error = std::exchange(error_, nullptr);
  if (!has_started_ && status_ != completion_status::ran)
    report_drop();
  else if (error && !has_flag(error_reported_flag))
    pool_->report_error(error);
}

std::uint32_t task_state::publish() noexcept {
  // The flag is set once, and unlike fetch_or this is a single instruction.
  return flags_.fetch_add(ready_flag, std::memory_order_acq_rel);
}

std::uint32_t task_state::publish_failure(std::exception_ptr error) noexcept {
  has_thrown_ = status_ == completion_status::ran;
  error_ = std::move(error);
  drop();
  return publish();
}

void task_state::notify(task_state *state, std::uint32_t previous_flags) noexcept {
  if ((previous_flags & parked_flag) != 0)
    unpark(&state->flags_);
  if (has_pending_observer(previous_flags))
    state->notify_observer();
  if ((previous_flags & abandoned_flag) != 0) {
    state->dispose_result();
    state->release();
  }
}

void task_state::release_result() noexcept {
  if (has_flag(shared_result_flag) &&
      (flags_.fetch_and(~shared_result_flag) & shared_result_flag) != 0)
    return;
  if (!is_ready() && (flags_.fetch_or(abandoned_flag, std::memory_order_acq_rel) & ready_flag) == 0)
    return;
  // fork() may have copied the state in the middle of an update, so it is leaked.
  if (status_ == completion_status::owned_by_parent_process)
    return;
  dispose_result();
  release();
}

task_state::reference task_state::add_reference() noexcept {
  reference_count_.fetch_add(1, std::memory_order_relaxed);
  return reference(this);
}

void task_state::release() noexcept {
  // A loop, because the destructors of a long chain of dependencies would overflow the stack.
  for (task_state *state = this;
       state && (state->reference_count_.load(std::memory_order_acquire) == 1 ||
                 state->reference_count_.fetch_sub(1, std::memory_order_acq_rel) == 1);)
    delete std::exchange(state, state->dependency_.release());
}

} // namespace poolguard::detail
