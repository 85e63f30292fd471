#include "pool_core.hpp"
#include "task_context.hpp"
#include "timer_queue.hpp"
#include "timer_state.hpp"

#include <algorithm>
#include <string>

namespace poolguard {
namespace detail {

/// The task that a timer posts. Its destructor ends the run, so a dropped run ends too.
class timer_state::queued_run {
public:
  explicit queued_run(std::shared_ptr<timer_state> owner) noexcept : owner_(std::move(owner)) {}
  queued_run(queued_run &&) noexcept = default;
  ~queued_run() {
    if (owner_)
      owner_->end_run();
  }
  void operator()() const { owner_->run(); }

private:
  std::shared_ptr<timer_state> owner_;
};

timer_state::timer_state(std::shared_ptr<pool_core> pool, std::unique_ptr<timer_function> function,
                         time_point first_time, nanoseconds period)
    : pool_(std::move(pool)), period_(period), function_(std::move(function)),
      context_(capture_context(pool_->get_options().context)), due_time_(first_time) {}

void timer_state::start() {
  std::unique_lock lock(mutex_);
  if (phase_ == phase::finished)
    return;
  try {
    schedule_locked(due_time_);
  } catch (...) {
    finish(std::move(lock));
    throw;
  }
}

void timer_state::schedule_locked(time_point time) {
  id_ = timer_queue::get_default().schedule(
      time, task([self = shared_from_this()] { self->enqueue_run(); }));
  phase_ = phase::scheduled;
}

/// A full pool still queues the run: the timer was accepted, and has at most one run at a time. If
/// the pool is closed, close() ends the timer.
void timer_state::enqueue_run() noexcept {
  task work{queued_run(shared_from_this())}; // destroyed after the lock is released
  std::unique_lock lock(mutex_);
  if (phase_ != phase::scheduled)
    return;
  try {
    call_in_context(context_.get(), [&] {
      if (pool_->post_with_state(work, deadline::never, admission::required_silently, &last_run_))
        phase_ = phase::queued;
    });
  } catch (...) {
    phase_ = phase::queued; // so that destroying `work` ends this run
    lock.unlock();
    pool_->report_error(std::current_exception());
  }
}

void timer_state::run() {
  {
    const std::lock_guard lock(mutex_);
    if (phase_ != phase::queued)
      return;
    phase_ = phase::running;
    busy_thread_ = std::this_thread::get_id();
  }
  const running_task scope(&is_cancelled_, nullptr, running_task::current);
  function_->invoke();
}

void timer_state::end_run() noexcept {
  if (pool_->is_inherited())
    return;
  std::unique_lock lock(mutex_);
  if (phase_ != phase::queued && phase_ != phase::running)
    return;
  busy_thread_ = {};
  last_run_.reset();
  if (!is_periodic() || is_cancelled_ || is_closed_)
    return finish(std::move(lock));
  try {
    due_time_ += period_ * ((deadline::clock::now() - due_time_) / period_ + 1);
    schedule_locked(due_time_);
  } catch (...) {
    finish(std::move(lock));
    pool_->report_error(std::current_exception());
  }
}

void timer_state::finish(std::unique_lock<std::mutex> lock) noexcept {
  phase_ = phase::finished;
  busy_thread_ = std::this_thread::get_id();
  lock.unlock();
  timer_queue::get_default().cancel(id_);
  pool_->remove_timer(shared_from_this());
  function_.reset();
  context_.reset();
  lock.lock();
  busy_thread_ = {};
  run_ended_.notify_all();
}

bool timer_state::cancel() {
  if (pool_->is_inherited())
    return false;
  std::unique_lock lock(mutex_);
  if (phase_ == phase::finished || is_cancelled_.exchange(true))
    return false;
  if (phase_ == phase::running) {
    notify_stop_callbacks();
    return is_periodic() && !is_closed_;
  }
  if (phase_ == phase::scheduled && !is_periodic())
    pool_->count_cancelled_before_queueing();
  const task_state::reference queued = phase_ == phase::queued ? std::move(last_run_) : nullptr;
  finish(std::move(lock));
  if (queued)
    queued->cancel_if_unstarted(); // frees its slot
  return true;
}

void timer_state::wait_until_finished() {
  if (pool_->is_inherited())
    return;
  std::unique_lock lock(mutex_);
  run_ended_.wait(lock, [this] {
    return busy_thread_ == std::thread::id() || busy_thread_ == std::this_thread::get_id();
  });
}

void timer_state::close() noexcept {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  if (phase_ != phase::scheduled)
    return;
  finish(std::move(lock));
  if (!is_periodic()) {
    pool_->count_cancelled_before_queueing();
    pool_->report_drop(completion_status::cancelled);
  }
}

std::shared_ptr<timer_state> pool_core::add_timer(std::unique_ptr<timer_function> function,
                                                  time_point first_time, nanoseconds period) {
  constexpr std::size_t min_default_max_timers = 1024;
  const std::size_t max_timers =
      options_.max_timers.given()
          ? std::size_t{options_.max_timers}
          : std::max<std::size_t>(options_.capacity, min_default_max_timers);
  auto added =
      std::make_shared<timer_state>(weak_self_.lock(), std::move(function), first_time, period);
  std::unique_lock lock(timers_mutex_);
  const bool was_closed = is_closed();
  if (!was_closed && timers_.size() < max_timers) {
    timers_.insert(added);
    ++timer_count_;
    lock.unlock();
    added->start();
    return added;
  }
  lock.unlock();
  count_rejection(when_full::action::reject);
  if (was_closed)
    std::rethrow_exception(make_error(completion_status::shut_down));
  throw rejected_error(reject_reason::full, "pool '" + get_name() + "' has reached 'max_timers' (" +
                                                std::to_string(max_timers) + ")");
}

void pool_core::remove_timer(const std::shared_ptr<timer_state> &removed) noexcept {
  const std::lock_guard lock(timers_mutex_);
  timers_.erase(removed);
  --timer_count_;
}

void pool_core::close_timers() noexcept {
  std::unique_lock lock(timers_mutex_);
  const auto closing = std::exchange(timers_, {});
  lock.unlock();
  for (const std::shared_ptr<timer_state> &state : closing)
    state->close();
}

} // namespace detail

bool timer::cancel() const {
  const std::shared_ptr state = state_; // a capture that is freed may own this object
  return state && state->cancel();
}

void timer::cancel_and_wait() const {
  if (const std::shared_ptr state = state_) {
    state->cancel();
    state->wait_until_finished();
  }
}

} // namespace poolguard
