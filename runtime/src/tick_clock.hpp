#pragma once

#include <chrono>
#include <cstdint>

namespace poolguard::detail {

using nanoseconds = std::chrono::nanoseconds;

/// The clock for metrics and spinning. Reading the time is most of a tiny task's cost, so it uses
/// the cycle counter where the kernel trusts that too. Deadlines always use steady_clock.
class tick_clock {
public:
  /// Calibrates for 100 µs, so copy the process singleton instead.
  tick_clock();

  /// The time since an arbitrary origin.
  [[nodiscard]] nanoseconds now() const noexcept {
#ifdef __x86_64__
    __extension__ using wide = unsigned __int128;
    if (scale_ != 0)
      return nanoseconds(static_cast<std::int64_t>((wide{__builtin_ia32_rdtsc()} * scale_) >> 32));
#endif
    return std::chrono::steady_clock::now().time_since_epoch();
  }

private:
  /// Nanoseconds per 2^32 cycles, or 0 if the counter is not used.
  [[maybe_unused]] std::uint64_t scale_ = 0;
};

} // namespace poolguard::detail
