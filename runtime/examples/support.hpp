// What the outage examples share: the pool that most projects start with, and a table to print.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace example {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

/// The "before" of each example: anonymous threads, no deadlines, and by default no bound. Given
/// one, it makes the submitter wait for room, however long that takes.
class naive_pool {
public:
  explicit naive_pool(int threads, std::size_t bound = SIZE_MAX) : bound_(bound) {
    for (int index = 0; index < threads; ++index)
      workers_.emplace_back([this](const std::stop_token &stop) { work(stop); });
  }

  template <class F> auto submit(F function) {
    std::packaged_task<decltype(function())()> task(std::move(function));
    auto result = task.get_future();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queue_.size() < bound_; });
    queue_.emplace_back(std::move(task));
    changed_.notify_all();
    return result;
  }

  std::size_t queued() {
    const std::lock_guard lock(mutex_);
    return queue_.size();
  }

private:
  void work(const std::stop_token &stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !queue_.empty(); }) &&
           !stop.stop_requested()) {
      auto task = std::move(queue_.front());
      queue_.pop_front();
      changed_.notify_all();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  const std::size_t bound_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::packaged_task<void()>> queue_;
  std::vector<std::jthread> workers_;
};

/// Calls `handle` on a thread of its own for each request, and waits for all of them.
inline void serve(int requests, clock::duration gap, const std::function<void()> &handle) {
  std::vector<std::jthread> handlers;
  const auto start = clock::now();
  for (int index = 0; index < requests; ++index) {
    std::this_thread::sleep_until(start + index * gap);
    handlers.emplace_back(handle);
  }
}

inline long milliseconds_since(clock::time_point start) {
  return static_cast<long>((clock::now() - start) / 1ms);
}

/// The largest value seen by any thread.
class peak {
public:
  template <class Number> void note(Number value) {
    const std::lock_guard lock(mutex_);
    value_ = std::max(value_, static_cast<long>(value));
  }
  [[nodiscard]] long value() const { return value_; }

private:
  std::mutex mutex_;
  long value_ = 0;
};

inline void row(const char *what, const std::string &before, const std::string &after) {
  std::printf("%-48s %24s %24s\n", what, before.c_str(), after.c_str());
}
inline void row(const char *what, long before, long after) {
  row(what, std::to_string(before), std::to_string(after));
}
inline void heading(const char *outage) { row(outage, "before", "after"); }

/// The exit code. Times vary with the machine's load, so each example checks only what cannot.
inline int promise(const char *what, bool is_kept) {
  std::printf("%s: %s\n", is_kept ? "As promised" : "BROKEN", what);
  return is_kept ? 0 : 1;
}

} // namespace example
