#pragma once

#include <poolguard/detail/task_observer.hpp>
#include <poolguard/detail/task_state.hpp>

#if defined(__cpp_impl_coroutine) && __has_include(<coroutine>)
#define POOLGUARD_HAS_COROUTINES

#include <coroutine>
#include <utility>

namespace poolguard::detail {

template <class Future, class Access> class future_awaiter : task_observer {
public:
  explicit future_awaiter(Future awaited) noexcept : future_(std::move(awaited)) {}
  /// Only before the suspension.
  future_awaiter(future_awaiter &&other) noexcept : future_(std::move(other.future_)) {}
  /// If the coroutine is destroyed while suspended, this is the same as dropping the future.
  virtual ~future_awaiter() {
    if (coroutine_ && future_.valid())
      stop_observing(get_state());
  }

  [[nodiscard]] bool await_ready() const { return future_.is_ready(); }
  bool await_suspend(std::coroutine_handle<> coroutine) {
    coroutine_ = coroutine;
    return observe(get_state(), trigger::on_outcome_blocking);
  }
  decltype(auto) await_resume() { return Access::take(future_); }

protected:
  [[nodiscard]] task_state &get_state() const { return Access::get_state(future_); }

private:
  void on_complete() noexcept final { coroutine_.resume(); }

  Future future_;
  std::coroutine_handle<> coroutine_;
};

} // namespace poolguard::detail
#endif
