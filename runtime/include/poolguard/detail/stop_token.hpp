#pragma once

#include <poolguard/detail/task_state.hpp>
#include <poolguard/this_task.hpp>

#include <functional>
#include <type_traits>
#include <utility>

#if __has_include(<version>)
#include <version>
#endif
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

namespace poolguard::detail {

/// Passes a callable through, or binds one that takes a std::stop_token to its task's stop.
template <class F> decltype(auto) bind_stop_token(F &&function) {
  using stored = std::decay_t<F>;
  if constexpr (std::is_invocable_v<stored &>) {
    return std::forward<F>(function);
  } else {
#ifdef __cpp_lib_jthread
    static_assert(std::is_invocable_v<stored &, std::stop_token>,
                  "a task takes no arguments, or one std::stop_token");
    return [body = stored(std::forward<F>(function))]() mutable -> decltype(auto) {
      std::stop_source source;
      const this_task::stop_callback relay([&source] { source.request_stop(); });
      return std::invoke(body, source.get_token());
    };
#else
    static_assert(std::is_invocable_v<stored &>, "a task takes no arguments");
#endif
  }
}

template <class F>
using callable_t = std::decay_t<decltype(detail::bind_stop_token(std::declval<F>()))>;

template <class F> using result_t = stored_result_t<std::invoke_result_t<callable_t<F> &>>;

} // namespace poolguard::detail
