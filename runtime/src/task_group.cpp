#include "pool_core.hpp"
#include "scope_exit.hpp"

#include <poolguard/task_group.hpp>

#include <algorithm>
#include <ranges>
#include <system_error>

namespace poolguard {

using detail::task_state;

namespace {

template <class Members>
std::vector<task_state::reference> list_unfinished(const Members &members) {
  std::vector<task_state::reference> unfinished;
  unfinished.reserve(members.size());
  for (const auto &state : members)
    if (!state->is_ready())
      unfinished.push_back(state->add_reference());
  return unfinished;
}

bool is_running_on_this_thread(const task_state &state) noexcept {
  for (const auto *scope = detail::running_task::current; scope; scope = scope->outer)
    if (scope->state == &state)
      return true;
  return false;
}

} // namespace

task_group::~task_group() {
  cancel();
  join_tasks(deadline::never);
}

void task_group::add_task(task_state &state) {
  constexpr std::size_t min_removal_threshold = 16;
  std::vector<member> removed; // released after the lock, since that may call on_error
  std::unique_lock lock(mutex_);
  try {
    if (members_.size() >= std::max(removal_threshold_, min_removal_threshold)) {
      remove_finished_locked(removed);
      removal_threshold_ = 2 * members_.size();
    }
    members_.emplace_back().reset(&state.share_result());
  } catch (...) {
    lock.unlock();
    state.cancel();
    state.wait_until(deadline::never);
    throw;
  }
  if (awaited_)
    awaited_->wake_helpers();
  const bool must_cancel = is_cancelled_;
  lock.unlock();
  if (must_cancel)
    state.cancel();
}

void task_group::remove_finished_locked(std::vector<member> &removed) {
  removed.reserve(members_.size());
  for (member &state : members_) {
    if (!state->is_ready())
      continue;
    if (state->has_unexpected_failure() &&
        (!first_failure_ || state->get_end_time() < first_failure_->get_end_time()))
      state.swap(first_failure_);
    removed.push_back(std::move(state));
  }
  std::erase(members_, nullptr);
}

void task_group::cancel() {
  std::unique_lock lock(mutex_);
  is_cancelled_ = true;
  const std::vector<task_state::reference> unfinished = list_unfinished(members_);
  lock.unlock();
  // Newest first, or the worker of a stopped task would start a queued one.
  for (const task_state::reference &state : std::views::reverse(unfinished))
    state->cancel();
}

bool task_group::join_tasks(detail::time_point limit) {
  const bool helps = limit == deadline::never && pool_.running_in_this_thread();
  for (;;) {
    std::vector<member> removed;
    std::unique_lock lock(mutex_);
    remove_finished_locked(removed);
    if (members_.empty())
      return true;
    const std::vector<task_state::reference> unfinished = list_unfinished(members_);
    if (std::ranges::any_of(unfinished,
                            [](auto &state) { return is_running_on_this_thread(*state); }))
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "a task waits for its own task_group");
    if (!helps) {
      lock.unlock();
      // Newest first: it tends to end last, so this thread is woken once.
      for (const task_state::reference &state : std::views::reverse(unfinished))
        if (!state->wait_until(limit))
          return false;
    } else if (!unfinished.empty()) {
      // A task that is added from now on ends the wait, so that this worker can run it.
      awaited_ = unfinished.back().get();
      const std::uint32_t epoch = awaited_->get_epoch();
      lock.unlock();
      const detail::scope_exit clear_awaited([&] {
        lock.lock();
        awaited_ = nullptr;
        lock.unlock();
      });
      for (const task_state::reference &state : unfinished)
        state->run_if_queued();
      unfinished.back()->help_or_block(epoch);
    }
  }
}

bool task_group::wait(deadline limit) {
  if (!join_tasks(limit.when()))
    return false;
  std::unique_lock lock(mutex_);
  is_cancelled_ = false;
  const member failure = std::move(first_failure_);
  lock.unlock();
  if (failure)
    std::rethrow_exception(failure->take_error());
  return true;
}

} // namespace poolguard
