#pragma once

#include <poolguard/detail/task_state.hpp>

#include <utility>

namespace poolguard::detail {

/// The state of a post that has a deadline, context or a payload, or whose drop must be reported.
class posted_state final : public task_state {
public:
  explicit posted_state(task &work) noexcept : task_state(false), body(std::move(work)) {
    set_payload(body);
  }

  task body;

private:
  void invoke() override { body(); }
  void destroy_function() noexcept override { body = task(); }
  void destroy_value() noexcept override {}
};

} // namespace poolguard::detail
