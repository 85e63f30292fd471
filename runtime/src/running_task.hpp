#pragma once

#include <poolguard/detail/task_state.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace poolguard::detail {

/// Reads the clock only if `limit` is finite.
inline bool has_passed(time_point limit) noexcept {
  return limit != deadline::never && deadline::clock::now() >= limit;
}

/// Makes a task this thread's current one while it exists. Instances nest.
struct running_task {
  /// `stop_flag` is null for a task that runs outside its pool, and `own_state` for a plain post.
  running_task(const std::atomic<bool> *stop_flag, const task_state *own_state,
               const running_task *own_carrier = nullptr) noexcept
      : is_pool_stopped(stop_flag), state(own_state), carrier(own_carrier),
        outer(std::exchange(current, this)) {}
  running_task(const running_task &) = delete;
  running_task &operator=(const running_task &) = delete;
  ~running_task() { current = outer; }

  [[nodiscard]] time_point get_deadline() const noexcept {
    return std::min(state ? state->get_deadline() : deadline::never,
                    carrier ? carrier->get_deadline() : deadline::never);
  }

  [[nodiscard]] bool is_stop_requested() const noexcept {
    return (is_pool_stopped && is_pool_stopped->load()) ||
           (state && (state->is_stop_requested() || has_passed(state->get_deadline()))) ||
           (carrier && carrier->is_stop_requested());
  }

  static inline thread_local running_task *current = nullptr;

  const std::atomic<bool> *is_pool_stopped;
  const task_state *state;
  /// The task that runs this one, if this one was forwarded.
  const running_task *carrier;
  running_task *outer;
  /// Tasks that this one has submitted, to any pool.
  std::uint32_t submit_count = 0;
};

/// Call after requesting a stop, so that stop callbacks run.
void notify_stop_callbacks() noexcept;

} // namespace poolguard::detail
