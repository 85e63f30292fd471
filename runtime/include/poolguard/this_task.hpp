// What a running task can learn about itself. Outside a task there is no deadline and no stop.
#pragma once

#include <poolguard/task.hpp>

#include <chrono>
#include <optional>
#include <utility>

namespace poolguard {
namespace detail {
struct running_task;
class stop_watcher;
} // namespace detail

namespace this_task {

/// Whether the task was cancelled, its deadline has passed or its pool was stopped.
[[nodiscard]] bool stop_requested() noexcept;

/// The task's deadline. A timed get on its future can set or shorten it while the task runs.
[[nodiscard]] std::optional<std::chrono::steady_clock::time_point> deadline() noexcept;

/// The time until the deadline; zero once a stop is requested.
[[nodiscard]] std::optional<std::chrono::nanoseconds> time_remaining() noexcept;

/// A timeout for a socket or a client: the time remaining, at most `limit`. It is rounded up and
/// never zero, which most of them take to mean "wait for ever".
[[nodiscard]] std::chrono::milliseconds io_timeout(std::chrono::milliseconds limit) noexcept;

/// While it exists, a stop request calls `callback` once, to unblock the task's IO:
///
///   this_task::stop_callback unblock([fd] { ::shutdown(fd, SHUT_RDWR); });
///
/// The call comes from the constructor if the stop is already requested, and otherwise from a
/// thread that all pools share, so it must not block. The destructor waits for a call in
/// progress. Keep it a local variable of the task.
class stop_callback {
public:
  template <class F> explicit stop_callback(F callback) : callback_(std::move(callback)) {
    register_callback();
  }
  stop_callback(const stop_callback &) = delete;
  stop_callback &operator=(const stop_callback &) = delete;
  ~stop_callback();

private:
  friend class detail::stop_watcher;
  void register_callback();

  task callback_;
  const detail::running_task *task_ = nullptr;
};

} // namespace this_task
} // namespace poolguard
