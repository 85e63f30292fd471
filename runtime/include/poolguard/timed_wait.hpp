// Deadlines for any standard-like future. Compiles as C++11 and needs no linking.
//
//   use(poolguard::get_within(order, std::chrono::milliseconds(300))); // was order.get()
//
// A std::future cannot be cancelled: after a timeout its task runs on, and if it came from
// std::async its destructor still waits for that task.
#pragma once

#include <poolguard/timeout_error.hpp>

#include <chrono>
#include <utility>

namespace poolguard {
namespace detail {

/// Another library's duration, such as the boost::chrono one that boost::future takes.
template <class Duration> Duration clamp_timeout(const Duration &timeout) { return timeout; }

/// The standard library adds the timeout to now(), so duration::max() would expire at once.
template <class Rep, class Period>
std::chrono::nanoseconds clamp_timeout(const std::chrono::duration<Rep, Period> &timeout) {
  const std::chrono::hours century(24 * 365 * 100);
  const std::chrono::duration<double> seconds = timeout;
  if (seconds.count() <= 0)
    return std::chrono::nanoseconds::zero();
  if (seconds < century)
    return std::chrono::duration_cast<std::chrono::nanoseconds>(timeout);
  return century;
}

template <class Future, class Duration>
void wait_or_throw(Future &future, const Duration &timeout) {
  using status = decltype(future.wait_for(detail::clamp_timeout(timeout)));
  if (future.wait_for(detail::clamp_timeout(timeout)) == status::timeout)
    throw timeout_error("the future was not ready within the timeout");
}

/// Preferred, through its int parameter: a future with its own get_for cancels its task.
template <class Future, class Duration>
auto get_within(Future &&future, const Duration &timeout, int)
    -> decltype(future.get_for(timeout)) {
  return future.get_for(timeout);
}

template <class Future, class Duration>
auto get_within(Future &&future, const Duration &timeout, long)
    -> decltype(std::forward<Future>(future).get()) {
  detail::wait_or_throw(future, timeout);
  return std::forward<Future>(future).get();
}

} // namespace detail

/// `future.get()`, but throws timeout_error after `timeout`. A deferred future runs as it would
/// in get(). A boost::future takes a boost::chrono duration.
template <class Future, class Duration>
auto get_within(Future &&future, const Duration &timeout)
    -> decltype(std::forward<Future>(future).get()) {
  return detail::get_within(std::forward<Future>(future), timeout, 0);
}

/// `future.wait()`, but throws timeout_error after `timeout`.
template <class Future, class Duration> void wait_within(Future &&future, const Duration &timeout) {
  detail::wait_or_throw(future, timeout);
  future.wait(); // runs a deferred future
}

} // namespace poolguard
