// Metrics snapshots, alerts and error reports.
#include "logging.hpp"
#include "pool_core.hpp"

#include <thread>

namespace poolguard::detail {
namespace {

/// Sets a thread's flag while it exists, to detect a handler that triggers itself by submitting.
class reentry_guard {
public:
  explicit reentry_guard(bool &flag) noexcept : flag_(flag), was_set_(std::exchange(flag, true)) {}
  reentry_guard(const reentry_guard &) = delete;
  reentry_guard &operator=(const reentry_guard &) = delete;
  ~reentry_guard() { flag_ = was_set_; }

  [[nodiscard]] bool is_reentered() const noexcept { return was_set_; }

private:
  bool &flag_;
  bool was_set_;
};

} // namespace

/// Encloses a call of on_error or on_alert. A future or a timer can outlive its pool, and with it
/// whatever the handler refers to, so the pool's destructor waits for these scopes.
class pool_core::handler_scope {
public:
  explicit handler_scope(pool_core &pool) noexcept
      : pool_(pool), outer_(std::exchange(innermost, this)) {
    ++pool_.running_handler_count_;
  }
  handler_scope(const handler_scope &) = delete;
  handler_scope &operator=(const handler_scope &) = delete;
  ~handler_scope() {
    innermost = outer_;
    --pool_.running_handler_count_;
  }

  [[nodiscard]] bool may_call_handler() const noexcept { return !pool_.is_destroyed_.load(); }

  static std::size_t count_on_this_thread(const pool_core &pool) noexcept {
    std::size_t scope_count = 0;
    for (const handler_scope *scope = innermost; scope; scope = scope->outer_)
      scope_count += &scope->pool_ == &pool ? 1 : 0;
    return scope_count;
  }

private:
  static inline thread_local const handler_scope *innermost = nullptr;

  pool_core &pool_;
  const handler_scope *outer_;
};

void pool_core::disable_handlers() noexcept {
  is_destroyed_.store(true);
  while (running_handler_count_ > handler_scope::count_on_this_thread(*this))
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

pool_metrics pool_core::get_metrics() {
  pool_metrics snapshot;
  snapshot.name = get_name();
  const both_locks locks(*this);
  snapshot.threads = threads_;
  snapshot.max_threads = max_threads_;
  snapshot.size = worker_count_;
  snapshot.largest = peak_worker_count_;
  snapshot.capacity = capacity_;
  snapshot.queued = static_cast<std::size_t>(count_backlog_locked());
  snapshot.active =
      static_cast<std::size_t>(count_in_flight()) - snapshot.queued + inline_task_count_;
  snapshot.active_zombies = active_zombie_count_;
  snapshot.timers = timer_count_;
  snapshot.submitted = ring_.get_push_count() + rejected_count_ + cancelled_before_queueing_count_;
  snapshot.completed = completed_count_;
  snapshot.failed = failed_count_;
  snapshot.rejected = rejected_count_ + evicted_count_;
  snapshot.cancelled = cancelled_count_ + cancelled_before_queueing_count_;
  snapshot.shed = shed_count_;
  snapshot.discarded = discarded_count_;
  snapshot.caller_runs = caller_runs_count_;
  snapshot.timed_out = timed_out_count_;
  snapshot.zombies = zombie_count_;
  snapshot.over_capacity = over_capacity_count_;
  snapshot.wait_time = wait_time_.get_snapshot();
  snapshot.run_time = run_time_.get_snapshot();
  return snapshot;
}

void pool_core::raise_alert(alert_kind kind) noexcept {
  thread_local bool is_in_alert_handler = false;
  const reentry_guard guard(is_in_alert_handler);
  if (!options_.on_alert || guard.is_reentered() ||
      !alert_limiters_[std::to_underlying(kind)].try_acquire(
          clock_.now(), clamp_timeout(options_.alert_interval)))
    return;
  const handler_scope scope(*this);
  try {
    if (scope.may_call_handler())
      options_.on_alert(kind, get_metrics());
  } catch (...) {
    report_error(std::current_exception());
  }
}

std::exception_ptr pool_core::make_error(completion_status status) const {
  const std::string pool = "pool '" + get_name() + "'";
  switch (status) {
  case completion_status::ran:
    break;
  case completion_status::cancelled:
    return std::make_exception_ptr(cancelled_error("a task of " + pool + " was cancelled"));
  case completion_status::timed_out:
    return std::make_exception_ptr(timeout_error("a task of " + pool + " missed its deadline"));
  case completion_status::shed:
    return std::make_exception_ptr(
        timeout_error(pool + " is overloaded and shed a task that would have been late"));
  case completion_status::discarded:
    return std::make_exception_ptr(
        rejected_error(reject_reason::discarded, pool + " was full and discarded the task"));
  case completion_status::rejected:
    return std::make_exception_ptr(rejected_error(reject_reason::full, pool + " is full"));
  case completion_status::shut_down:
    return std::make_exception_ptr(
        rejected_error(reject_reason::shut_down, pool + " is shut down"));
  case completion_status::owned_by_parent_process:
    return std::make_exception_ptr(
        cancelled_error("a task of " + pool + " was submitted before fork() by the parent"));
  }
  return nullptr;
}

bool pool_core::has_default_error_handler() const noexcept {
  return options_.on_error.target<default_error_handler>() != nullptr;
}

void pool_core::report_error(const std::exception_ptr &error) noexcept {
  const handler_scope scope(*this);
  if (!scope.may_call_handler()) {
    log_error(get_name(), error);
    return;
  }
  try {
    options_.on_error(get_name(), error);
  } catch (...) {
    log_error(get_name(), error);
    log_error(get_name(), std::current_exception());
  }
}

[[gnu::noinline]] void pool_core::report_task_exception(const std::exception_ptr &error) noexcept {
  report_error(error);
  if (!traits_.terminates_on_exception || !has_default_error_handler())
    return;
  try {
    std::rethrow_exception(error);
  } catch (...) {
    std::terminate(); // the terminate handler can read the exception
  }
}

void pool_core::report_drop(completion_status status) noexcept {
  thread_local bool is_in_error_handler = false;
  const reentry_guard guard(is_in_error_handler);
  if (!has_default_error_handler() && !guard.is_reentered() && !is_destroyed_.load()) {
    report_error(make_error(status));
    return;
  }
  // An overloaded pool may drop millions of tasks per second, so one line covers many.
  last_drop_status_.store(status);
  ++unlogged_drop_count_;
  if (drop_log_limiter_.try_acquire(clock_.now(), std::chrono::seconds(1)))
    log_drops();
}

void pool_core::log_drops() noexcept {
  if (const std::uint64_t drop_count = unlogged_drop_count_.exchange(0))
    log_dropped_tasks(get_name(), drop_count, make_error(last_drop_status_.load()));
}

} // namespace poolguard::detail
