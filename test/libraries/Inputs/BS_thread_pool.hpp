#pragma once

#include <future>

namespace BS {
template <int Options = 0> class thread_pool {
public:
  explicit thread_pool(std::size_t Threads);
  template <class F> thread_pool(std::size_t, F &&) {}
  template <class F> void detach_task(F &&) {}
  template <class F> auto submit_task(F &&Task) { return std::future<decltype(Task())>(); }
  std::size_t get_tasks_queued() const;
  void wait();
};
} // namespace BS
