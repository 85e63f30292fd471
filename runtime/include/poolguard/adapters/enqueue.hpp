#pragma once

#include <poolguard/detail/adapter.hpp>

#include <utility>

namespace poolguard {

/// Replaces the classic pool whose `enqueue(function, args...)` returns a std::future.
class enqueue_pool : public detail::adapter {
public:
  explicit enqueue_pool(pool_options options) : adapter(std::move(options)) {}

  template <class F, class... Args> auto enqueue(F &&function, Args &&...args) {
    return post_with_std_future(std::forward<F>(function), std::forward<Args>(args)...);
  }
};

} // namespace poolguard
