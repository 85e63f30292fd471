#pragma once

#include <poolguard/future.hpp>

#include <coroutine>
#include <future>

namespace poolguard::test {

/// A coroutine with no executor, whose result goes to a std::future.
///
/// It starts suspended. GCC 16 updates a count in the frame, not atomically, when the first call
/// returns, so a coroutine that has already moved to another thread by then would race with that.
template <class T> struct plain_coroutine {
  struct promise_type : std::promise<T> {
    plain_coroutine get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this), this->get_future()};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_value(T value) { this->set_value(std::move(value)); }
    void unhandled_exception() { this->set_exception(std::current_exception()); }
  };

  std::future<T> start() {
    handle.resume();
    return std::move(result);
  }

  std::coroutine_handle<> handle;
  std::future<T> result;
};

} // namespace poolguard::test
