#include "pool_core.hpp"

#include <poolguard/detail/adapter.hpp>

namespace poolguard::detail {

adapter::adapter(pool_options options, const pool_traits &traits)
    : pool_(std::move(options), traits) {}

adapter::~adapter() = default;

void adapter::post_unless_shut_down(task work, admission mode) {
  try {
    pool_.admit(work, no_deadline, mode);
  } catch (const rejected_error &error) {
    if (error.reason() != reject_reason::shut_down || !pool_.closed())
      throw;
    pool_.get_core().report_drop(completion_status::shut_down);
  }
}

bool adapter::run_oldest_task() { return pool_.get_core().run_oldest_inline(); }

void adapter::report_current_exception() {
  pool_.get_core().report_task_exception(std::current_exception());
}

void adapter::stop_and_retain_tasks() {
  std::vector<task> unstarted_tasks = pool_.stop_now();
  // Only the first call can return tasks, so this needs no lock.
  if (!unstarted_tasks.empty())
    retained_tasks_ = std::move(unstarted_tasks);
}

void adapter::drop_retained_tasks() noexcept { retained_tasks_.clear(); }

void adapter::wait_idle_unless_in_task() {
  if (!pool_.running_in_this_thread())
    pool_.wait_idle();
}

void adapter::join_other_workers() { pool_.get_core().drain_other_workers(); }

void adapter::retire_workers() { pool_.get_core().retire_workers(); }

void adapter::interrupt_workers() { pool_.get_core().interrupt_workers(); }

void adapter::acknowledge_interrupt() noexcept { pool_core::acknowledge_interrupt(); }

} // namespace poolguard::detail
