#pragma once

#include <poolguard/detail/task_state.hpp>
#include <poolguard/task.hpp>

#include <utility>

namespace poolguard::detail {

/// The callable inside a `task` that stands for a task_state. It holds the queue's reference.
class state_handle {
public:
  explicit state_handle(task_state &state) noexcept : state_(&state) {}
  state_handle(state_handle &&other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  ~state_handle() {
    if (state_)
      drop();
  }
  void operator()();

private:
  friend struct task_access;
  void drop() noexcept;

  task_state *state_;
};

struct task_access {
  /// The state that `work` stands for, or null for a plain callable.
  static task_state *get_state(task &work) noexcept {
    return work.operations_ == &model::table ? model::at(work.storage_).state_ : nullptr;
  }

  /// Equal for tasks that hold the same type of callable.
  static const void *get_type_id(const task &work) noexcept { return work.operations_; }

  /// Move assignment without reading `empty`, which may not be in the cache yet.
  [[gnu::always_inline]] static void move_into(task &empty, task &source) noexcept {
    empty.move_from(source);
  }

  /// Empties `work`, which has a state, without failing it. The caller now owns the reference.
  static task_state &detach_state(task &work) noexcept {
    work.operations_ = nullptr;
    return *model::at(work.storage_).state_;
  }

private:
  using model = task::model<state_handle>;
};

} // namespace poolguard::detail
