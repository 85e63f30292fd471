// Blocking on an atomic word with a deadline, which std::atomic::wait does not support.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace poolguard::detail {

/// Blocks while `word` equals `value`. Returns false if `limit` passes first.
bool park(const std::atomic<std::uint32_t> &word, std::uint32_t value,
          std::chrono::steady_clock::time_point limit) noexcept;

/// Wakes every thread parked on `word`; call it after changing the word. The word is not
/// accessed, so it may have been destroyed. Null is ignored.
void unpark(const void *word) noexcept;

} // namespace poolguard::detail
