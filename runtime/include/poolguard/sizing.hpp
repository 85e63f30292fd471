// Starting points for a pool's sizes. Bad arguments throw std::invalid_argument.
#pragma once

#include <chrono>
#include <cstddef>

namespace poolguard {

/// The number of cores in this thread's affinity mask, or the cgroup CPU quota rounded up if that
/// is smaller. At least 1. Each call reads the quota again.
std::size_t available_cores() noexcept;

/// cores * (1 + wait / compute): the threads that keep the cores busy when a task waits
/// `wait_to_compute` times as long as it computes.
std::size_t threads_for(double wait_to_compute, std::size_t cores = available_cores());

/// throughput * delay: the longest queue that a pool finishing `tasks_per_second` clears within
/// `tolerable_delay`.
std::size_t capacity_for(double tasks_per_second, std::chrono::duration<double> tolerable_delay);

} // namespace poolguard
