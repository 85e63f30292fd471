#include "parking.hpp"

#ifdef __linux__
#include <cerrno>
#include <climits>

#include <linux/futex.h>
#include <linux/time_types.h>
#include <sys/syscall.h>
#include <unistd.h>
#else
#include "fork_detection.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#endif

namespace poolguard::detail {

using std::chrono::steady_clock;

#ifdef __linux__
namespace {

#ifdef SYS_futex_time64
constexpr long futex_syscall = SYS_futex_time64;
#else
constexpr long futex_syscall = SYS_futex;
#endif

} // namespace

bool park(const std::atomic<std::uint32_t> &word, std::uint32_t value,
          steady_clock::time_point limit) noexcept {
  constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
  const std::int64_t since_epoch = limit.time_since_epoch().count();
  const __kernel_timespec timeout{.tv_sec = since_epoch / nanoseconds_per_second,
                                  .tv_nsec = since_epoch % nanoseconds_per_second};
  const bool is_timed = limit != steady_clock::time_point::max();
  const int caller_errno = errno;
  while (word.load(std::memory_order_acquire) == value) {
    if (is_timed && steady_clock::now() >= limit)
      return false;
    syscall(futex_syscall, &word, FUTEX_WAIT_BITSET_PRIVATE, value, is_timed ? &timeout : nullptr,
            nullptr, FUTEX_BITSET_MATCH_ANY);
    errno = caller_errno;
  }
  return true;
}

void unpark(const void *word) noexcept {
  if (word)
    syscall(futex_syscall, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}
#else
namespace {

struct bucket {
  std::mutex mutex;
  std::condition_variable changed;
};

bucket &get_bucket(const void *word) noexcept {
  constexpr unsigned index_bits = 9;
  auto &buckets = get_process_singleton<std::array<bucket, 1U << index_bits>>();
  const std::uint64_t address = reinterpret_cast<std::uintptr_t>(word);
  return buckets[(address * 0x9E3779B97F4A7C15U) >> (64 - index_bits)];
}

} // namespace

bool park(const std::atomic<std::uint32_t> &word, std::uint32_t value,
          steady_clock::time_point limit) noexcept {
  bucket &shared = get_bucket(&word);
  const auto has_changed = [&] { return word.load(std::memory_order_acquire) != value; };
  std::unique_lock lock(shared.mutex);
  if (limit != steady_clock::time_point::max())
    return shared.changed.wait_until(lock, limit, has_changed);
  shared.changed.wait(lock, has_changed);
  return true;
}

void unpark(const void *word) noexcept {
  if (!word)
    return;
  bucket &shared = get_bucket(word);
  // Once the mutex is acquired, a thread in park() either has not read the word or is waiting.
  shared.mutex.lock();
  shared.mutex.unlock();
  shared.changed.notify_all();
}
#endif

} // namespace poolguard::detail
