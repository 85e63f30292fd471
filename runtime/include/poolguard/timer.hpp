#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace poolguard {
namespace detail {

class timer_state;

/// A move-only function that can be called repeatedly.
struct timer_function {
  virtual ~timer_function() = default;
  virtual void invoke() = 0;
};

template <class F> struct typed_timer_function final : timer_function {
  explicit typed_timer_function(F body) : function(std::move(body)) {}
  void invoke() override { static_cast<void>(std::invoke(function)); }
  F function;
};

} // namespace detail

/// The result of thread_pool::post_after() and post_every(). Copies refer to the same timer, and
/// destroying them does not cancel it. Thread-safe; it may outlive its pool.
class timer {
public:
  timer() noexcept = default;

  /// No run starts after this returns, and one in progress sees this_task::stop_requested().
  /// Returns whether this call prevented a run.
  bool cancel() const;

  /// Also waits until a run in progress has ended and freed its captures, unless called from it.
  void cancel_and_wait() const;

private:
  friend class thread_pool;
  explicit timer(std::shared_ptr<detail::timer_state> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::timer_state> state_;
};

} // namespace poolguard
