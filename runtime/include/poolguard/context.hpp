#pragma once

#include <poolguard/detail/pool_allocated.hpp>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace poolguard {
namespace detail {

/// One value copied from the submitting thread.
struct captured_context : pool_allocated {
  virtual ~captured_context() = default;
  /// Swaps the value with the calling thread's: once before the task and once after.
  virtual void exchange() = 0;
  std::unique_ptr<captured_context> next;
};

template <class Value, class Exchange> struct captured_value final : captured_context {
  captured_value(Value captured, Exchange swapper)
      : value(std::move(captured)), swap_with_thread(std::move(swapper)) {}
  void exchange() override { swap_with_thread(value); }
  Value value;
  Exchange swap_with_thread;
};

} // namespace detail

/// Carries one thread-local value from submitter to task. Made by carry(), and listed in
/// pool_options::context.
using context_carrier = std::function<std::unique_ptr<detail::captured_context>()>;

/// Carries a variable: `carry([]() -> auto & { return trace_id; })`.
template <class Access> context_carrier carry(Access variable) {
  static_assert(std::is_lvalue_reference_v<std::invoke_result_t<const Access &>>,
                "return the thread-local by reference: []() -> auto & { return variable; }");
  using value_type = std::decay_t<std::invoke_result_t<const Access &>>;
  auto exchange = [variable](value_type &value) {
    using std::swap;
    swap(value, variable());
  };
  return [variable, exchange] {
    return std::make_unique<detail::captured_value<value_type, decltype(exchange)>>(variable(),
                                                                                    exchange);
  };
}

/// Carries state that a library hides behind a getter and a setter.
template <class Get, class Set> context_carrier carry(Get get, Set set) {
  using value_type = std::decay_t<std::invoke_result_t<const Get &>>;
  auto exchange = [get, set](value_type &value) { set(std::exchange(value, get())); };
  return [get, exchange] {
    return std::make_unique<detail::captured_value<value_type, decltype(exchange)>>(get(),
                                                                                    exchange);
  };
}

} // namespace poolguard
