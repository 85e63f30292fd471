// Programs whose exit status shows how a pool starts threads, shuts down and handles exceptions.
// Each adapter's test runs them on the adapter and on the pool that it replaces.
#pragma once

#include "child_process.hpp"
#include "support.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace poolguard::test {

/// Posts to a pool, which it owns.
using post_function = std::function<void(std::function<void()>)>;
using pool_factory = std::function<post_function(int thread_count)>;

/// `post(pool, function)` posts to a `Pool` or to the adapter that replaces it.
template <class Pool, class Post> pool_factory make_pool_factory(Post post) {
  return [post](int thread_count) -> post_function {
    std::shared_ptr<Pool> pool;
    if constexpr (std::is_constructible_v<Pool, pool_options>)
      pool = std::make_shared<Pool>(make_silent_options(thread_count, 100));
    else
      pool = std::make_shared<Pool>(thread_count);
    return [pool, post](std::function<void()> function) { post(*pool, std::move(function)); };
  };
}

[[noreturn]] inline void block_indefinitely() {
  for (;;)
    pause();
}

/// Exits with the number of threads that the constructor of a 3-thread pool starts.
inline int count_initial_threads(const pool_factory &make_pool) {
  const post_function post = make_pool(3);
  const std::filesystem::directory_iterator threads("/proc/self/task");
  _exit(static_cast<int>(std::distance(begin(threads), end(threads))) - 1);
}

/// Exits with 1 if a task inherits a signal mask that was set after the constructor.
inline int check_late_signal_mask(const pool_factory &make_pool) {
  const post_function post = make_pool(2);
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &mask, nullptr);
  post([] {
    sigset_t worker_mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &worker_mask);
    _exit(sigismember(&worker_mask, SIGTERM));
  });
  block_indefinitely();
}

inline bool is_main_thread_blocked() {
  std::string id, name, state;
  std::ifstream("/proc/self/stat") >> id >> name >> state;
  return state == "S";
}

/// Destroys a pool with one running and three queued tasks. Exits with the number that finished.
inline int count_tasks_finished_by_destructor(const pool_factory &make_pool) {
  static std::atomic<bool> has_started, is_destroying;
  static std::atomic<int> finished_count;
  post_function post = make_pool(1);
  post([] {
    has_started = true;
    finished_count += wait_until([] { return is_destroying && is_main_thread_blocked(); }) ? 1 : 0;
  });
  if (!wait_until([] { return has_started.load(); }))
    return -1;
  for (int index = 0; index < 3; ++index)
    post([] { ++finished_count; });
  is_destroying = true;
  post = nullptr;
  return finished_count;
}

/// Exits with 5 if the pool continues after a task's exception.
inline int throw_from_task(const pool_factory &make_pool) {
  const post_function post = make_pool(1);
  post([&post] {
    post([] { _exit(5); });
    throw std::runtime_error("escapes");
  });
  block_indefinitely();
}

/// A task calls exit(3), which destroys the pool.
inline int exit_from_task(const pool_factory &make_pool) {
  static std::latch has_posted(1);
  static const post_function post = make_pool(2);
  post([] {
    has_posted.wait();
    std::exit(3);
  });
  has_posted.count_down();
  block_indefinitely();
}

/// Exits with 7 if a pool that was constructed before fork() runs a task in the child.
inline int post_after_fork(const pool_factory &make_pool) {
  const post_function post = make_pool(2);
  const std::string result = run_in_child([&post]() -> int {
    post([] { _exit(7); });
    block_indefinitely();
  });
  _exit(result == "exit 7" ? 7 : 0);
}

struct pool_pair {
  using program = int (*)(const pool_factory &);

  [[nodiscard]] std::string run_original(program run) const {
    return run_in_child([&] { return run(original); });
  }
  [[nodiscard]] std::string run_adapter(program run) const {
    return run_in_child([&] { return run(adapter); });
  }
  /// Returns the result if both pools have the same.
  [[nodiscard]] std::string run_both(program run) const {
    const std::string expected = run_original(run), actual = run_adapter(run);
    return expected == actual ? actual : "original: " + expected + ", adapter: " + actual;
  }

  pool_factory original, adapter;
};

template <class Original, class Adapter, class Post> pool_pair make_pool_pair(Post post) {
  return {make_pool_factory<Original>(post), make_pool_factory<Adapter>(post)};
}

} // namespace poolguard::test
