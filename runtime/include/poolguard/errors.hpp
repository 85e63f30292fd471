#pragma once

#include <poolguard/timeout_error.hpp>

#include <stdexcept>
#include <string>

namespace poolguard {

enum class reject_reason {
  full,      ///< No worker was free and the queue was full.
  shut_down, ///< The pool no longer takes tasks.
  discarded, ///< The policy or its handler dropped the task. Thrown by the task's future.
};

/// The pool rejected a task, which therefore never ran.
class rejected_error : public std::runtime_error {
public:
  rejected_error(reject_reason reason, const std::string &message)
      : std::runtime_error(message), reason_(reason) {}

  [[nodiscard]] reject_reason reason() const noexcept { return reason_; }

private:
  reject_reason reason_;
};

/// The task was cancelled through its future, or dropped after thread_pool::stop_now().
class cancelled_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace poolguard
