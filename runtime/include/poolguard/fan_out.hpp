// Waiting for several futures under one deadline, and keeping whatever arrived.
//
//   auto [order, stock] = poolguard::get_all(300ms, pool.submit(load_order), pool.submit(count));
//   render(order.value(), stock.value_or(0));
#pragma once

#include <poolguard/deadline.hpp>
#include <poolguard/future.hpp>

#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolguard {
namespace detail {
struct fan_out_access;
} // namespace detail

/// A task's value, or the reason that there is none.
template <class T> class outcome {
public:
  [[nodiscard]] bool has_value() const noexcept { return value_.has_value(); }
  explicit operator bool() const noexcept { return has_value(); }

  /// Whether the task was late or shed.
  [[nodiscard]] bool timed_out() const noexcept { return timed_out_; }
  [[nodiscard]] std::exception_ptr error() const noexcept { return error_; }

  /// The value. Throws the error if there is none.
  std::add_lvalue_reference_t<T> value() & {
    return checked<std::add_lvalue_reference_t<T>>(*this);
  }
  std::add_lvalue_reference_t<const T> value() const & {
    return checked<std::add_lvalue_reference_t<const T>>(*this);
  }
  T value() && { return checked<T>(std::move(*this)); }

  template <class Fallback> std::decay_t<T> value_or(Fallback &&fallback) const & {
    if (value_)
      return *value_;
    return std::forward<Fallback>(fallback);
  }
  template <class Fallback> std::decay_t<T> value_or(Fallback &&fallback) && {
    if (value_)
      return std::move(*value_);
    return std::forward<Fallback>(fallback);
  }

private:
  friend struct detail::fan_out_access;
  outcome() = default;

  template <class Result, class Self> static Result checked(Self &&self) {
    if (!self.value_)
      std::rethrow_exception(self.error_);
    if constexpr (!std::is_void_v<T>)
      return *std::forward<Self>(self).value_;
  }

  std::optional<detail::stored_t<T>> value_;
  std::exception_ptr error_;
  bool timed_out_ = false;
};

namespace detail {

struct fan_out_access {
  template <class T> static void set_deadline(future<T> &pending, deadline limit) {
    future_access::get_state(pending).shorten_deadline(limit.when());
  }

  template <class T> static outcome<T> collect(future<T> &pending) {
    outcome<T> result;
    value_state<T> &state = future_access::get_state(pending);
    result.timed_out_ = !state.wait_until_deadline();
    if (result.timed_out_) {
      result.error_ = state.make_timeout_error();
      return result;
    }
    const auto consumed = std::move(pending);
    result.error_ = state.take_error();
    if (!result.error_)
      result.value_.emplace(std::move(*state.value));
    return result;
  }
};

} // namespace detail

/// Gives every task the deadline, waits for all, and cancels the late ones. As after get_for(),
/// a late future stays valid.
template <class... Futures>
auto get_all(deadline limit, Futures &&...futures)
    -> std::tuple<decltype(detail::fan_out_access::collect(futures))...> {
  (detail::fan_out_access::set_deadline(futures, limit), ...);
  return {detail::fan_out_access::collect(futures)...};
}

template <class T>
std::vector<outcome<T>> get_all(deadline limit, std::vector<future<T>> &futures) {
  std::vector<outcome<T>> results;
  results.reserve(futures.size());
  for (future<T> &pending : futures)
    detail::fan_out_access::set_deadline(pending, limit);
  for (future<T> &pending : futures)
    results.push_back(detail::fan_out_access::collect(pending));
  return results;
}

template <class T>
std::vector<outcome<T>> get_all(deadline limit, std::vector<future<T>> &&futures) {
  std::vector<future<T>> owned = std::move(futures);
  return poolguard::get_all(limit, owned);
}

} // namespace poolguard
