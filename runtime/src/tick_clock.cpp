#include "tick_clock.hpp"

#include <fstream>
#include <string>

namespace poolguard::detail {

#ifdef __x86_64__
namespace {

struct reading {
  std::uint64_t cycles = 0;
  std::chrono::steady_clock::time_point time;
};

/// Keeps the tightest of several tries, so that a preemption cannot skew the pair.
reading read_both_clocks() {
  reading best;
  std::uint64_t min_width = UINT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::uint64_t before = __builtin_ia32_rdtsc();
    const auto time = std::chrono::steady_clock::now();
    const std::uint64_t width = __builtin_ia32_rdtsc() - before;
    if (width < min_width) {
      min_width = width;
      best = {before + width / 2, time};
    }
  }
  return best;
}

} // namespace

tick_clock::tick_clock() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  if (source != "tsc")
    return;
  const reading first = read_both_clocks();
  reading last = first;
  while (last.time - first.time < std::chrono::microseconds(100))
    last = read_both_clocks();
  scale_ = static_cast<std::uint64_t>(
      0x1p32 * std::chrono::duration<double, std::nano>(last.time - first.time).count() /
      static_cast<double>(last.cycles - first.cycles));
}
#else
tick_clock::tick_clock() = default;
#endif

} // namespace poolguard::detail
