// Asynchronous waits, and the continuations that are built on them.
#include "pool_core.hpp"
#include "timer_queue.hpp"

#include <poolguard/detail/task_observer.hpp>

namespace poolguard::detail {

bool task_observer::observe(task_state &state, trigger condition) {
  if (state.is_ready() || state.complete_if_inherited())
    return false;
  const bool is_early = condition != trigger::on_end;
  if (is_early && state.get_deadline() != deadline::never) {
    timer_queue &timers = condition == trigger::on_outcome_blocking ? timer_queue::get_resuming()
                                                                    : timer_queue::get_default();
    deadline_timer_ = timers.schedule(state.get_deadline(), task([late = state.add_reference()] {
                                        late->cancel_as(completion_status::timed_out);
                                      }));
    timers_ = &timers;
  }
  state.observer_ = this;
  const std::uint32_t previous_flags = state.flags_.fetch_or(
      task_state::observer_flag | (is_early ? task_state::early_observer_flag : 0));
  if ((previous_flags & (task_state::ready_flag | (is_early ? task_state::stop_flag : 0))) == 0)
    return true;
  cancel_timer();
  return false;
}

void task_observer::stop_observing(task_state &state) noexcept {
  state.flags_.fetch_and(~(task_state::observer_flag | task_state::early_observer_flag));
  if (!state.pool_->is_inherited())
    cancel_timer();
}

void task_observer::cancel_timer() noexcept {
  if (timers_)
    timers_->cancel(deadline_timer_);
}

void task_state::notify_observer() noexcept {
  observer_->cancel_timer();
  observer_->on_complete();
}

/// Submits a continuation when its predecessor ends, and then deletes itself.
class continuation_launcher final : task_observer, public pool_allocated {
public:
  continuation_launcher(task_state &predecessor, task_state &continuation) noexcept
      : predecessor_(predecessor.add_reference()), continuation_(continuation),
        handle_(state_handle(continuation)) {}

  void start() {
    if (!observe(*predecessor_, trigger::on_end))
      on_complete();
  }

private:
  void on_complete() noexcept override {
    std::unique_ptr<continuation_launcher> self(this);
    if (!predecessor_->has_failed())
      return submit_continuation();
    while (self) // a loop, so that a long chain cannot overflow the stack
      self.reset(self->fail_continuation());
  }

  void submit_continuation() noexcept {
    const task_state::reference continuation = continuation_.add_reference();
    continuation->set_dependency(nullptr);
    continuation->pool_->admit_continuation(continuation_, handle_);
    continuation->wake_helpers();
  }

  /// Returns the launcher of the next continuation, if that must be failed too.
  continuation_launcher *fail_continuation() noexcept {
    if (!pool_core::try_end_unqueued(continuation_, predecessor_->status_))
      return nullptr;
    const std::uint32_t previous_flags = continuation_.publish_failure(predecessor_->take_error());
    const bool has_successor = task_state::has_pending_observer(previous_flags) &&
                               (previous_flags & task_state::early_observer_flag) == 0;
    task_state::notify(&continuation_,
                       previous_flags & ~(has_successor ? task_state::observer_flag : 0));
    // Only a launcher observes a continuation with trigger::on_end.
    return has_successor ? static_cast<continuation_launcher *>(continuation_.observer_) : nullptr;
  }

  task_state::reference predecessor_;
  task_state &continuation_;
  task handle_; ///< Keeps `continuation_` alive until it is submitted.
};

void attach_continuation(task_state &predecessor, task_state &continuation, thread_pool &pool) {
  pool_access::get_core(pool).initialize_continuation(predecessor, continuation);
  (new continuation_launcher(predecessor, continuation))->start();
}

} // namespace poolguard::detail
