#include "pool_core.hpp"
#include "validation.hpp"

#include <poolguard/thread_pool.hpp>

namespace poolguard {

using detail::pool_core;

namespace {

struct replacement_mutex : std::mutex {};

[[gnu::noinline]] pool_core &replace_inherited_core(std::atomic<pool_core *> &core) {
  const std::lock_guard<std::mutex> lock(detail::get_process_singleton<replacement_mutex>());
  if (core.load()->is_inherited())
    core.store(&core.load()->create_replacement());
  return *core.load();
}

} // namespace

thread_pool::thread_pool(pool_options options)
    : thread_pool(std::move(options), detail::pool_traits()) {}

thread_pool::thread_pool(pool_options options, const detail::pool_traits &traits)
    : core_(&pool_core::create(std::move(options), traits)) {}

thread_pool::~thread_pool() { core_.load()->destroy(); }

pool_core &thread_pool::get_core() const {
  pool_core &core = *core_.load(std::memory_order_acquire);
  return core.is_inherited() ? replace_inherited_core(core_) : core;
}

[[gnu::flatten]] bool thread_pool::admit(task &work, deadline limit, detail::admission mode) {
  return get_core().post(work, limit, mode);
}

bool thread_pool::admit(detail::task_state &state, deadline limit, detail::admission mode) {
  return get_core().submit(state, limit, mode);
}

timer thread_pool::add_timer(std::unique_ptr<detail::timer_function> function, deadline time) {
  return timer(get_core().add_timer(std::move(function), time.when(), {}));
}

timer thread_pool::add_periodic_timer(std::unique_ptr<detail::timer_function> function,
                                      std::chrono::nanoseconds period) {
  detail::check_argument(period.count() > 0, name(), "'period' must be positive");
  return timer(get_core().add_timer(std::move(function), deadline(period).when(), period));
}

void thread_pool::resize(count threads, count max_threads) {
  get_core().resize(threads, max_threads);
}

void thread_pool::set_capacity(count capacity) { get_core().set_capacity(capacity); }

const std::string &thread_pool::name() const noexcept { return core_.load()->get_name(); }

pool_metrics thread_pool::metrics() const { return get_core().get_metrics(); }

bool thread_pool::running_in_this_thread() const noexcept {
  const pool_core &core = *core_.load();
  return core.is_worker_thread() && !core.is_inherited();
}

bool thread_pool::wait_idle(deadline limit) const { return get_core().wait_idle(limit.when()); }

void thread_pool::close() { get_core().close(); }

bool thread_pool::closed() const noexcept { return core_.load()->is_closed(); }

bool thread_pool::drain(deadline limit) { return get_core().drain(limit.when()); }

std::vector<task> thread_pool::stop_now() { return get_core().stop_now(); }

} // namespace poolguard
