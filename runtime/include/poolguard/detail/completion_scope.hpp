#pragma once

#include <utility>

namespace poolguard::detail {

/// Marks this thread as posting the completion handler of async_submit(). The Asio adapter may
/// neither reject nor delay that, even if it arrives through a strand or a type-erased executor.
class completion_scope {
public:
  completion_scope() noexcept : was_active_(std::exchange(has_active_scope, true)) {}
  completion_scope(const completion_scope &) = delete;
  completion_scope &operator=(const completion_scope &) = delete;
  ~completion_scope() { has_active_scope = was_active_; }

  [[nodiscard]] static bool is_active() noexcept { return has_active_scope; }

private:
  static inline thread_local bool has_active_scope = false;

  bool was_active_;
};

} // namespace poolguard::detail
