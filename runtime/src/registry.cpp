#include "pool_core.hpp"

#include <poolguard/registry.hpp>

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace poolguard {
namespace {

struct live_pools {
  std::mutex mutex;
  std::vector<detail::pool_core *> pools;
};

} // namespace

void detail::register_pool(pool_core &pool) {
  live_pools &all = detail::get_process_singleton<live_pools>();
  const std::lock_guard lock(all.mutex);
  all.pools.push_back(&pool);
}

void detail::unregister_pool(pool_core &pool) noexcept {
  live_pools &all = detail::get_process_singleton<live_pools>();
  const std::lock_guard lock(all.mutex);
  std::erase(all.pools, &pool);
}

std::vector<pool_metrics> all_pool_metrics() {
  live_pools &all = detail::get_process_singleton<live_pools>();
  const std::lock_guard lock(all.mutex);
  std::vector<pool_metrics> snapshots;
  snapshots.reserve(all.pools.size());
  for (detail::pool_core *pool : all.pools)
    snapshots.push_back(pool->get_metrics());
  return snapshots;
}

pool_registry::~pool_registry() {
  // A draining task may still look up any pool, so none is destroyed until all are idle.
  std::vector<thread_pool *> pools = get_pools();
  std::erase_if(pools, [](const thread_pool *pool) { return pool->running_in_this_thread(); });
  drain_together(pools, no_deadline);
}

thread_pool &pool_registry::add(pool_options options) {
  const std::lock_guard lock(mutex_);
  if (find_locked(options.name))
    throw std::invalid_argument("poolguard: pool '" + options.name + "': 'name' is already taken");
  return *pools_.emplace_back(std::make_unique<thread_pool>(std::move(options)));
}

thread_pool *pool_registry::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  return find_locked(name);
}

thread_pool &pool_registry::at(std::string_view name) const {
  if (thread_pool *const pool = find(name))
    return *pool;
  throw std::out_of_range("poolguard: no pool is named '" + std::string(name) + "'");
}

std::vector<pool_metrics> pool_registry::metrics() const {
  std::vector<pool_metrics> snapshots;
  for (const thread_pool *pool : get_pools())
    snapshots.push_back(pool->metrics());
  return snapshots;
}

bool pool_registry::drain(deadline limit) { return drain_together(get_pools(), limit); }

bool pool_registry::drain_together(const std::vector<thread_pool *> &pools, deadline limit) const {
  for (const thread_pool *pool : pools)
    detail::pool_access::get_core(*pool).set_group(this);
  const auto count_accepted = [&pools] {
    std::uint64_t accepted_count = 0;
    for (const thread_pool *pool : pools)
      accepted_count += detail::pool_access::get_core(*pool).count_accepted();
    return accepted_count;
  };
  // All are idle at once if each was idle during a pass in which none accepted a task.
  for (bool is_quiescent = false; !is_quiescent;) {
    const std::uint64_t previous_count = count_accepted();
    bool is_idle = true;
    for (const thread_pool *pool : std::views::reverse(pools)) {
      detail::pool_access::get_core(*pool).close_outside_group();
      is_idle = pool->wait_idle(limit) && is_idle;
    }
    if (!is_idle)
      return false;
    is_quiescent = count_accepted() == previous_count;
  }
  return std::ranges::all_of(pools, [limit](thread_pool *pool) { return pool->drain(limit); });
}

thread_pool *pool_registry::find_locked(std::string_view name) const {
  for (const auto &pool : pools_)
    if (pool->name() == name)
      return pool.get();
  return nullptr;
}

std::vector<thread_pool *> pool_registry::get_pools() const {
  const std::lock_guard lock(mutex_);
  std::vector<thread_pool *> all;
  all.reserve(pools_.size());
  for (const auto &pool : pools_)
    all.push_back(pool.get());
  return all;
}

} // namespace poolguard
