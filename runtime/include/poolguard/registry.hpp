#pragma once

#include <poolguard/thread_pool.hpp>

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace poolguard {

/// Owns one pool per workload, and finds each by name. Thread-safe.
///
/// While they drain, the pools accept tasks from each other's tasks.
class pool_registry {
public:
  pool_registry() = default;
  pool_registry(const pool_registry &) = delete;
  pool_registry &operator=(const pool_registry &) = delete;
  ~pool_registry();

  /// Throws std::invalid_argument if the name is taken. The pool lives as long as the registry.
  thread_pool &add(pool_options options);

  [[nodiscard]] thread_pool *find(std::string_view name) const;
  /// Throws std::out_of_range for an unknown name.
  [[nodiscard]] thread_pool &at(std::string_view name) const;

  [[nodiscard]] std::vector<pool_metrics> metrics() const;

  /// Drains every pool under one deadline. Returns whether all finished.
  [[nodiscard]] bool drain(deadline limit);

private:
  bool drain_together(const std::vector<thread_pool *> &pools, deadline limit) const;
  [[nodiscard]] thread_pool *find_locked(std::string_view name) const;
  [[nodiscard]] std::vector<thread_pool *> get_pools() const;

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<thread_pool>> pools_; // guarded by mutex_
};

} // namespace poolguard
