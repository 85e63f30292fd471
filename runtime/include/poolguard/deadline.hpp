#pragma once

#include <poolguard/timed_wait.hpp>

#include <chrono>
#include <type_traits>

namespace poolguard {

/// A point in time, made from a timeout or from any clock's time point. It cannot overflow.
class deadline {
public:
  using clock = std::chrono::steady_clock;
  static constexpr clock::time_point never = clock::time_point::max();

  /// No limit of its own. submit() then inherits the deadline of the submitting task; post() does
  /// not.
  constexpr deadline() noexcept = default;

  template <class Rep, class Period>
  deadline(std::chrono::duration<Rep, Period> timeout) noexcept
      : when_(clock::now() + detail::clamp_timeout(timeout)) {}

  template <class Clock, class Duration>
  deadline(std::chrono::time_point<Clock, Duration> when) noexcept {
    if constexpr (std::is_same_v<decltype(when), clock::time_point>) {
      when_ = when;
    } else {
      using exact = std::chrono::duration<long double, std::nano>;
      *this = exact(when.time_since_epoch()) - exact(Clock::now().time_since_epoch());
    }
  }

  /// No limit at all, not even an inherited one.
  static constexpr deadline none() noexcept { return deadline(inheritance::disabled); }
  /// The deadline that the submitting task has at the time of the call.
  static constexpr deadline inherited() noexcept { return deadline(inheritance::enabled); }

  [[nodiscard]] constexpr clock::time_point when() const noexcept { return when_; }
  /// Whether the submitting task's deadline applies too, to a call with the given default.
  [[nodiscard]] constexpr bool inherits(bool by_default = true) const noexcept {
    return inheritance_ == inheritance::unspecified ? by_default
                                                    : inheritance_ == inheritance::enabled;
  }

private:
  enum class inheritance : unsigned char { unspecified, enabled, disabled };

  constexpr explicit deadline(inheritance mode) noexcept : inheritance_(mode) {}

  clock::time_point when_ = never;
  inheritance inheritance_ = inheritance::unspecified;
};

/// For a submit that must outlive its request: `pool.submit(no_deadline, refresh_cache)`.
inline constexpr deadline no_deadline = deadline::none();
/// For a post that is useless after its request: `pool.post(inherit_deadline, prefetch)`.
inline constexpr deadline inherit_deadline = deadline::inherited();

} // namespace poolguard
