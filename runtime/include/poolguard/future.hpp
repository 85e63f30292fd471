#pragma once

#include <poolguard/deadline.hpp>
#include <poolguard/detail/future_awaiter.hpp>
#include <poolguard/detail/task_state.hpp>
#include <poolguard/errors.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

namespace poolguard {

class thread_pool;
template <class T> class future;

namespace detail {

/// Submits `continuation` to `pool` once `predecessor` has succeeded, or else fails it.
void attach_continuation(task_state &predecessor, task_state &continuation, thread_pool &pool);

struct future_access {
  /// Returns the future of a new task that is not yet submitted.
  template <class F> static auto create(F &&function) {
    using stored_type = std::decay_t<F>;
    using result_type = stored_result_t<std::invoke_result_t<stored_type &>>;
    return future<result_type>(
        new function_state<result_type, stored_type>(std::in_place, std::forward<F>(function)));
  }

  template <class T> static value_state<T> &get_state(const future<T> &owner) {
    if (!owner.state_)
      throw std::future_error(std::future_errc::no_state);
    return *owner.state_;
  }

  /// Empties `owner`, whose outcome must be known, and returns its value or throws its error.
  template <class T> static T take(future<T> &owner) {
    const auto state = std::move(owner.state_);
    if (const std::exception_ptr error = state->take_error())
      std::rethrow_exception(error);
    if constexpr (!std::is_void_v<T>)
      return std::move(*state->value);
  }
};

} // namespace detail

/// The result of thread_pool::submit(). Dropping it neither waits nor cancels.
///
/// A result that comes after the task's deadline or after cancel() is never delivered, because
/// the task may have stopped half-way. A worker that calls get() or wait() for a queued task of its
/// own pool runs that task itself; a timed wait never does. Using an empty future throws
/// std::future_error.
template <class T> class future {
public:
  future() noexcept = default;

  /// False after then(), co_await and any get, except a timed one that found the task late.
  [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }

  [[nodiscard]] bool is_ready() const { return get_state().is_ready(); }

  /// Waits until the task has ended, so that nothing it captured is still in use.
  void wait() const { get_state().wait_until_ended(); }

  /// Polls: these set no deadline, and the task continues after a timeout.
  template <class Rep, class Period>
  [[nodiscard]] std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    return wait_until(timeout);
  }
  [[nodiscard]] std::future_status wait_until(deadline limit) const {
    return get_state().wait_until(limit.when()) ? std::future_status::ready
                                                : std::future_status::timeout;
  }

  /// Waits until the task has ended, then returns its result or throws its error.
  T get() {
    wait();
    return detail::future_access::take(*this);
  }

  /// Gives the task a deadline. If it is late or shed, cancels it and throws timeout_error. A task
  /// that had started may still be running then; wait() waits for it.
  template <class Rep, class Period> T get_for(std::chrono::duration<Rep, Period> timeout) {
    return is_ready() ? get_until(deadline()) : get_until(timeout);
  }
  T get_until(deadline limit) {
    if (!is_ready_by(limit))
      std::rethrow_exception(state_->make_timeout_error());
    return detail::future_access::take(*this);
  }

  /// The same, but returns `fallback` instead of throwing timeout_error for a late task.
  template <class Rep, class Period, class Fallback>
  T get_for(std::chrono::duration<Rep, Period> timeout, Fallback &&fallback) {
    return get_until(timeout, std::forward<Fallback>(fallback));
  }
  template <class Fallback> T get_until(deadline limit, Fallback &&fallback) {
    static_assert(!std::is_reference_v<T> ||
                      (std::is_lvalue_reference_v<Fallback> &&
                       std::is_convertible_v<std::remove_reference_t<Fallback> *,
                                             std::remove_reference_t<T> *>),
                  "the fallback for a reference must be an lvalue of the same type");
    if (!is_ready_by(limit))
      return std::forward<Fallback>(fallback);
    return detail::future_access::take(*this);
  }

  /// A queued task never starts, and frees its captures and its slot now; a running one sees
  /// this_task::stop_requested(). Returns whether this call kept the task from starting.
  bool cancel() { return get_state().cancel(); }

  /// Submits `function(value)` to `pool` when this task succeeds, and returns the future of that.
  /// An error skips `function`. If `pool` is full then, its policy applies, and a rejection fails
  /// the returned future. The two tasks share one deadline, and cancel() reaches both.
  template <class F> [[nodiscard]] auto then(thread_pool &pool, F &&function) {
    detail::task_state &predecessor = get_state();
    auto result = detail::future_access::create(
        [input = std::move(*this), body = std::forward<F>(function)]() mutable -> decltype(auto) {
          if constexpr (std::is_void_v<T>)
            return std::invoke(body);
          else
            return std::invoke(body, static_cast<T &&>(*input.state_->value));
        });
    detail::attach_continuation(predecessor, detail::future_access::get_state(result), pool);
    return result;
  }

#ifdef POOLGUARD_HAS_COROUTINES
  /// Suspends until the task ends, is cancelled or misses its deadline. Unless the coroutine's type
  /// reschedules it, as folly::coro::Task does, it resumes on the thread that causes that.
  auto operator co_await() {
    return detail::future_awaiter<future, detail::future_access>(std::move(*this));
  }
#endif

private:
  friend struct detail::future_access;

  explicit future(detail::value_state<T> *state) noexcept : state_(state) {}

  [[nodiscard]] detail::value_state<T> &get_state() const {
    return detail::future_access::get_state(*this);
  }

  bool is_ready_by(deadline limit) {
    get_state().shorten_deadline(limit.when());
    return state_->wait_until_deadline();
  }

  std::unique_ptr<detail::value_state<T>, detail::result_releaser> state_;
};

} // namespace poolguard
