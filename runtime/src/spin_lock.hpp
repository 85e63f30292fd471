#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

namespace poolguard::detail {

/// Two cache lines, because processors fetch them in pairs.
inline constexpr std::size_t false_sharing_range = 128;

inline void cpu_relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void prefetch_for_writing(const void *address) noexcept {
#ifdef __x86_64__
  asm("prefetchw (%0)" : : "r"(address)); // the builtin would need -mprfchw
#else
  __builtin_prefetch(address, 1);
#endif
}

inline void prefetch_for_writing(const void *start, std::size_t size) noexcept {
  for (std::size_t offset = 0; offset < size; offset += 64)
    prefetch_for_writing(static_cast<const char *>(start) + offset);
}

/// For sections of a few dozen instructions: unlocking is a plain store, half a mutex's cost.
class spin_lock {
public:
  bool try_lock() noexcept { return !locked_.exchange(true, std::memory_order_acquire); }
  [[gnu::always_inline]] void lock() noexcept {
    if (!try_lock())
      lock_contended();
  }
  void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
  /// Backing off lets the holder keep the cache line for a run of operations. Yielding, and at
  /// last sleeping, lets a preempted holder run even if it has a lower priority.
  [[gnu::noinline]] void lock_contended() noexcept {
    constexpr unsigned spins = 7, yields = 8;
    for (unsigned attempt = 0;; ++attempt) {
      if (attempt < spins)
        for (unsigned pauses = 2U << attempt; pauses > 0; --pauses)
          cpu_relax();
      else if (attempt < spins + yields)
        std::this_thread::yield();
      else
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      if (!locked_.load(std::memory_order_relaxed) && try_lock())
        return;
    }
  }

  std::atomic<bool> locked_{false};
};

} // namespace poolguard::detail
