#pragma once

#include "spin_lock.hpp"
#include "task_access.hpp"
#include "tick_clock.hpp"

#include <poolguard/task.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace poolguard::detail {

/// A queued task. With its timestamp it fills one cache line.
struct alignas(64) job {
  task work;
  nanoseconds enqueue_time{};
};

/// A queue for one pusher and one popper at a time. The popper caches the tail and the
/// pusher its limit, so they seldom touch the same cache line. The pool enforces the capacity.
class job_ring {
public:
  explicit job_ring(std::size_t expected_jobs) : slots_(get_initial_size(expected_jobs)) {}

  /// Jobs ever pushed. Any thread may ask.
  [[nodiscard]] std::uint64_t get_push_count() const noexcept {
    return tail_.load(std::memory_order_acquire);
  }

  // The pusher's end.

  /// get_push_count(), without reading the cache line that the popper polls.
  [[nodiscard]] std::uint64_t get_own_push_count() const noexcept { return own_tail_; }

  /// push() may be called until get_push_count() reaches the result.
  [[nodiscard]] std::uint64_t get_push_limit() const noexcept {
    return head_.load(std::memory_order_acquire) + slots_.size();
  }

  [[gnu::always_inline]] void push(task &work, nanoseconds now) noexcept {
    const std::uint64_t tail = own_tail_++;
    prefetch_for_writing(&get_slot(tail + prefetch_distance));
    job &slot = get_slot(tail);
    task_access::move_into(slot.work, work);
    slot.enqueue_time = now;
    tail_.store(tail + 1, std::memory_order_release);
  }

  // The popper's end.

  /// Whether get_front() would have to look at the pusher's cache line.
  [[nodiscard]] bool is_caught_up() const noexcept { return get_head() >= cached_tail_; }

  [[nodiscard]] job *get_front() noexcept {
    if (is_caught_up()) {
      cached_tail_ = get_push_count();
      for (std::uint64_t index = get_head();
           index < std::min(cached_tail_, get_head() + prefetch_distance); ++index)
        prefetch_for_writing(&get_slot(index));
    }
    return get_cached_front();
  }

  [[nodiscard]] job *get_cached_front() noexcept {
    return is_caught_up() ? nullptr : &get_slot(get_head());
  }

  [[nodiscard]] job *get_back() noexcept {
    const std::uint64_t tail = get_push_count();
    return tail == get_head() ? nullptr : &get_slot(tail - 1);
  }

  /// The front job's task must have been moved out.
  [[gnu::always_inline]] void pop() noexcept {
    const std::uint64_t head = get_head();
    if (head + prefetch_distance < cached_tail_)
      prefetch_for_writing(&get_slot(head + prefetch_distance));
    head_.store(head + 1, std::memory_order_release);
  }

  // Both ends at once.

  /// Leaves at least half of the slots free: first by dropping the jobs that `clear_if_dead`
  /// empties, and then by growing. So a push costs constant time on average.
  template <class Clear> void compact_or_grow(Clear clear_if_dead) {
    const std::uint64_t tail = get_push_count();
    std::uint64_t first = tail;
    for (std::uint64_t index = tail; index-- > get_head();)
      if (!clear_if_dead(get_slot(index)))
        get_slot(--first) = std::move(get_slot(index));
    head_.store(first, std::memory_order_release);
    if ((tail - first) * 2 <= slots_.size())
      return;
    std::vector<job> larger(slots_.size() * 2);
    for (std::uint64_t index = first; index < tail; ++index)
      larger[index & (larger.size() - 1)] = std::move(get_slot(index));
    slots_.swap(larger);
    mask_ = slots_.size() - 1;
  }

private:
  static constexpr std::uint64_t prefetch_distance = 12;

  /// A large capacity costs memory only if the backlog comes.
  static std::size_t get_initial_size(std::size_t jobs) noexcept {
    constexpr std::size_t max_initial_size = 4096;
    std::size_t size = 16;
    while (size < jobs && size < max_initial_size)
      size *= 2;
    return size;
  }

  [[nodiscard]] std::uint64_t get_head() const noexcept {
    return head_.load(std::memory_order_relaxed);
  }
  job &get_slot(std::uint64_t index) noexcept { return slots_[index & mask_]; }

  std::vector<job> slots_;
  std::uint64_t mask_ = slots_.size() - 1;
  alignas(false_sharing_range) std::uint64_t own_tail_ = 0;
  alignas(false_sharing_range) std::atomic<std::uint64_t> tail_{0};
  alignas(false_sharing_range) std::atomic<std::uint64_t> head_{0};
  std::uint64_t cached_tail_ = 0;
};

} // namespace poolguard::detail
