#pragma once

#include <chrono>
#include <csignal>
#include <functional>

namespace poolguard::detail {

/// A service thread exits after this long without work.
inline constexpr std::chrono::seconds service_thread_idle_timeout{1};

/// Starts a detached thread for the runtime's own use. It blocks every signal, so it never
/// receives one that the application handles with sigwait(). Throws std::system_error.
void start_service_thread(const char *name, std::function<void()> entry);

[[nodiscard]] bool is_service_thread() noexcept;

/// The signal mask that the constructing thread had.
class signal_mask {
public:
  signal_mask() noexcept;
  void apply_to_this_thread() const noexcept;

#if __has_include(<pthread.h>)
private:
  sigset_t mask_{};
#endif
};

} // namespace poolguard::detail
