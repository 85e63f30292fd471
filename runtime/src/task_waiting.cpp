// A future's operations on its task: waiting, setting a deadline and cancelling.
//
// A chain of continuations can be longer than the stack allows, so its links are followed in loops.
#include "pool_core.hpp"
#include "spin_wait.hpp"

#include <poolguard/detail/task_state.hpp>

#include <algorithm>
#include <ranges>
#include <vector>

namespace poolguard::detail {

using namespace std::chrono_literals;

task_state::reference task_state::get_dependency() noexcept {
  if (!has_flag(dependency_flag))
    return nullptr;
  const auto lock = pool_->lock_task_states();
  return dependency_ ? dependency_->add_reference() : nullptr;
}

void task_state::set_dependency(reference dependency) noexcept {
  {
    const auto lock = pool_->lock_task_states();
    dependency_.swap(dependency);
    flags_.fetch_or(dependency_flag);
  }
  wake_helpers();
}

void task_state::wake_helpers() noexcept {
  if ((flags_.fetch_add(epoch_increment) & parked_flag) != 0)
    unpark(&flags_);
}

/// No thread of a forked child will finish a task that its parent had accepted.
bool task_state::complete_if_inherited() noexcept {
  if (!pool_->is_inherited() || is_ready())
    return false;
  status_ = completion_status::owned_by_parent_process;
  publish();
  return true;
}

bool task_state::wait_until(time_point limit) {
  if (is_ready() || complete_if_inherited())
    return true;
  if (limit == deadline::never && pool_core::is_any_worker_thread()) {
    while (!is_ready())
      help_or_block(get_epoch());
    return true;
  }
  if (const time_point own_deadline = get_deadline();
      own_deadline < limit && !block_until(own_deadline))
    cancel_as(completion_status::timed_out);
  return block_until(limit);
}

void task_state::wait_until_ended() {
  wait_until(deadline::never);
  reference link;
  for (task_state *state = this;
       state->is_continuation_ && state->status_ != completion_status::ran; state = link.get()) {
    link = state->get_dependency();
    if (!link)
      return;
    link->wait_until(deadline::never);
  }
}

/// An event loop that sleeps takes tens of microseconds to wake, far longer than a tiny task's
/// round trip. Each failed spin doubles the number of calls that skip it, so longer tasks pay
/// almost nothing.
bool task_state::spin_until_ready() const noexcept {
  constexpr nanoseconds max_spin_time = 3us;
  constexpr std::uint32_t max_skip_count = 255;
  thread_local std::uint32_t skip_count = 0, remaining_skip_count = 0;

  if (remaining_skip_count > 0) {
    --remaining_skip_count;
    return false;
  }
  const tick_clock &clock = pool_->get_clock();
  for (const nanoseconds start_time = clock.now(); !is_ready(); cpu_relax())
    if (clock.now() - start_time >= max_spin_time) {
      remaining_skip_count =
          std::exchange(skip_count, std::min(2 * skip_count + 1, max_skip_count));
      return false;
    }
  skip_count = 0;
  return true;
}

void task_state::run_if_queued() {
  if (!pool_->is_inherited())
    pool_->try_run_inline(*this);
}

/// A worker runs the task, or what it depends on, because no other worker may ever become free.
void task_state::help_or_block(std::uint32_t epoch) {
  run_if_queued();
  if (is_ready() || complete_if_inherited())
    return;
  std::vector<reference> unfinished;
  for (reference link = get_dependency(); link && !link->is_ready();
       link = unfinished.back()->get_dependency())
    unfinished.push_back(std::move(link));
  // The earliest first, so that none of these waits recurses.
  for (const reference &link : std::views::reverse(unfinished))
    link->wait_until(deadline::never);
  if (const time_point limit = get_deadline();
      unfinished.empty() && !block_until(limit, epoch) && has_passed(limit)) {
    cancel_as(completion_status::timed_out);
    block_until(deadline::never, epoch);
  }
}

void task_state::shorten_deadline(time_point limit) noexcept {
  reference link;
  for (task_state *state = this; state && !state->is_ready(); state = link.get()) {
    time_point current = state->get_deadline();
    while (limit < current && !state->deadline_.compare_exchange_weak(current, limit)) {
    }
    if (limit >= current)
      return; // the call that set `current` passes it on
    link = state->get_dependency();
  }
}

bool task_state::wait_until_deadline() {
  if (!wait_until(get_deadline()))
    cancel_as(completion_status::timed_out);
  const bool is_in_time =
      is_ready() && status_ != completion_status::timed_out && status_ != completion_status::shed;
  if (!is_in_time)
    mark_drop_reported();
  return is_in_time;
}

bool task_state::cancel() {
  mark_drop_reported();
  return cancel_as(completion_status::cancelled);
}

void task_state::cancel_if_unstarted() {
  const reference self = add_reference();
  if (!is_ready() && !complete_if_inherited() &&
      pool_->cancel(*this, completion_status::cancelled, true))
    if (const reference dependency = get_dependency())
      dependency->cancel_as(completion_status::cancelled);
}

bool task_state::cancel_as(completion_status status) {
  if (is_ready() || complete_if_inherited())
    return false;
  const reference self = add_reference(); // an observer may release the result
  const bool prevented_start = pool_->cancel(*this, status);
  for (reference link = get_dependency();
       link && !link->is_ready() && !link->complete_if_inherited(); link = link->get_dependency())
    link->pool_->cancel(*link, status);
  return prevented_start;
}

/// Returns whether the task is ready. It also returns once get_epoch() differs from `epoch`.
///
/// Parking and unparking take tens of microseconds, so a thread spins first if its previous wait
/// was shorter than that.
bool task_state::block_until(time_point limit, std::optional<std::uint32_t> epoch) {
  constexpr nanoseconds max_spin_time = 100us, max_short_wait = 300us;
  thread_local bool should_spin = true;

  if (is_ready())
    return true;
  const nanoseconds remaining_time =
      limit == deadline::never ? nanoseconds::max() : limit - deadline::clock::now();
  if (remaining_time <= nanoseconds::zero())
    return false;
  const tick_clock &clock = pool_->get_clock();
  if (should_spin && spin_wait::wait_until([this] { return is_ready(); }, clock,
                                           std::min(remaining_time, max_spin_time))) {
    should_spin = was_short_;
    return true;
  }
  const nanoseconds start_time = clock.now();
  for (;;) {
    const std::uint32_t flags = flags_.fetch_or(parked_flag) | parked_flag;
    if ((flags & ready_flag) != 0 || (epoch && flags / epoch_increment != *epoch) ||
        !park(flags_, flags, limit))
      break;
  }
  const bool has_ended = is_ready();
  should_spin = has_ended && was_short_ && clock.now() - start_time < max_short_wait;
  return has_ended;
}

} // namespace poolguard::detail
