#include "cpu_quota.hpp"
#include "validation.hpp"

#include <poolguard/sizing.hpp>

#include <algorithm>
#include <cmath>
#include <new>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace poolguard {

using detail::check_argument, detail::max_capacity, detail::max_thread_count;

std::size_t available_cores() noexcept {
  std::size_t core_count = std::max(1U, std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t affinity; sched_getaffinity(0, sizeof affinity, &affinity) == 0)
    core_count = static_cast<std::size_t>(CPU_COUNT(&affinity));
#endif
  try {
    return std::min(core_count, detail::read_cpu_quota().value_or(core_count));
  } catch (const std::bad_alloc &) {
    return core_count;
  }
}

std::size_t threads_for(double wait_to_compute, std::size_t cores) {
  check_argument(wait_to_compute >= 0, {}, "'wait_to_compute' must not be negative");
  check_argument(cores > 0, {}, "'cores' must be at least 1");
  const double threads = std::round(static_cast<double>(cores) * (1 + wait_to_compute));
  check_argument(threads <= max_thread_count, {},
                 "'wait_to_compute' requires more than " + std::to_string(max_thread_count) +
                     " threads");
  return static_cast<std::size_t>(threads);
}

std::size_t capacity_for(double tasks_per_second, std::chrono::duration<double> tolerable_delay) {
  check_argument(tasks_per_second >= 0, {}, "'tasks_per_second' must not be negative");
  check_argument(tolerable_delay.count() >= 0, {}, "'tolerable_delay' must not be negative");
  const double capacity = std::round(tasks_per_second * tolerable_delay.count());
  check_argument(capacity <= max_capacity, {},
                 "'tasks_per_second' and 'tolerable_delay' require more than " +
                     std::to_string(max_capacity) + " tasks");
  return static_cast<std::size_t>(capacity);
}

} // namespace poolguard
