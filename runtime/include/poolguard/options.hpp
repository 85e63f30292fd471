#pragma once

#include <poolguard/context.hpp>
#include <poolguard/metrics.hpp>
#include <poolguard/task.hpp>
#include <poolguard/timed_wait.hpp>

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolguard {

/// A number of threads or tasks. It takes any integer without a narrowing error, and remembers
/// having been left out, so that the pool can name the field.
class count {
public:
  constexpr count() noexcept = default;

  template <class Integer,
            std::enable_if_t<std::is_convertible_v<const Integer &, std::size_t>, int> = 0>
  constexpr count(const Integer &value) noexcept
      : value_(static_cast<std::size_t>(value)), given_(true) {}

  constexpr operator std::size_t() const noexcept { return value_; }
  [[nodiscard]] constexpr bool given() const noexcept { return given_; }

private:
  std::size_t value_ = 0;
  bool given_ = false;
};

/// What post() and submit() do when every worker is busy and the queue is full.
class when_full {
public:
  enum class action { reject, caller_runs, discard, discard_oldest, wait, call };
  using handler_type = std::function<void(task, const pool_metrics &)>;

  /// Throws rejected_error.
  static when_full reject() { return when_full(action::reject); }

  /// Runs the task on the submitting thread. Wrong under a lock or on an event loop.
  static when_full caller_runs() { return when_full(action::caller_runs); }

  /// Drops the new task. Its future throws rejected_error.
  static when_full discard() { return when_full(action::discard); }

  /// Drops the task that has waited longest. Its future throws rejected_error.
  static when_full discard_oldest() { return when_full(action::discard_oldest); }

  /// Waits for free capacity, then throws rejected_error. The timeout is at most 24 hours.
  template <class Rep, class Period>
  static when_full wait(std::chrono::duration<Rep, Period> limit) {
    when_full policy(action::wait);
    policy.timeout_ = detail::clamp_timeout(limit);
    return policy;
  }

  /// Gives the task to `handler` on the submitting thread, which also gets what it throws.
  static when_full call(handler_type handler) {
    when_full policy(action::call);
    policy.handler_ = std::move(handler);
    return policy;
  }

  [[nodiscard]] action kind() const noexcept { return action_; }
  [[nodiscard]] std::chrono::nanoseconds timeout() const noexcept { return timeout_; }
  [[nodiscard]] const handler_type &handler() const noexcept { return handler_; }

private:
  explicit when_full(action kind) : action_(kind) {}

  action action_;
  std::chrono::nanoseconds timeout_{};
  handler_type handler_;
};

/// When a pool with max_threads starts an extra worker.
enum class growth {
  before_queueing,   ///< As soon as every worker is busy.
  after_queue_fills, ///< Only when the task would be rejected, as Java does.
};

namespace detail {

/// A distinct type, so that a pool can tell whether the application has set `on_error`.
struct default_error_handler {
  void operator()(std::string_view pool, const std::exception_ptr &error) const {
    log_error(pool, error);
  }
};

} // namespace detail

/// The first three fields are required. Before C++20, give them in order:
/// `thread_pool pool({"orders", 8, 200, when_full::caller_runs()});`
/// New fields are only ever added at the end.
struct pool_options {
  std::string name{};
  count threads{};
  /// How many tasks may wait while every worker is busy. 0 means direct hand-off.
  count capacity{};
  when_full on_full = when_full::reject();

  /// Defaults to `threads`. Extra workers exit after `keep_alive` without a task.
  count max_threads{};
  std::chrono::nanoseconds keep_alive = std::chrono::seconds(60);
  growth grow = growth::before_queueing;

  std::vector<context_carrier> context{};

  /// Receives what a posted task throws, the reason that a posted task was dropped, and any error
  /// left unread in a future.
  std::function<void(std::string_view pool, std::exception_ptr)> on_error =
      detail::default_error_handler();

  /// Called at most once per kind and `alert_interval`. Null turns alerts off.
  std::function<void(alert_kind, const pool_metrics &)> on_alert = log_alert;
  std::chrono::nanoseconds alert_interval = std::chrono::seconds(60);

  /// The limit for unfinished post_after() and post_every() timers. Defaults to `capacity` or
  /// 1,024, whichever is larger.
  count max_timers{};
};

} // namespace poolguard
