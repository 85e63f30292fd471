// Tests are ordered by latches and conditions. A timeout here only turns a hang into a failure.
#pragma once

#include <poolguard/thread_pool.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace poolguard::test {

using namespace std::chrono_literals;

inline constexpr auto test_timeout = 60s;
inline constexpr auto noop_task = [] {};

inline pool_options make_silent_options(count threads, count capacity,
                                        when_full policy = when_full::reject()) {
  return {.name = "test",
          .threads = threads,
          .capacity = capacity,
          .on_full = std::move(policy),
          .on_alert = nullptr};
}

template <class Condition> [[nodiscard]] bool wait_until(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + test_timeout;
  while (!condition() && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(100us);
  return condition();
}

inline void wait_for_stop() { EXPECT_TRUE(wait_until(this_task::stop_requested)); }

/// Blocks tasks until opened or destroyed, so declare it after the pool.
class blocking_latch {
public:
  blocking_latch() = default;
  /// Returns once `worker_count` of the pool's workers are blocked.
  explicit blocking_latch(thread_pool &pool, int worker_count = 1) {
    for (int index = 0; index < worker_count; ++index)
      pool.post(task());
    wait_for_arrivals(worker_count);
  }
  ~blocking_latch() { open(); }

  [[nodiscard]] std::function<void()> task() const {
    return [state = state_] {
      ++state->arrived;
      state->is_open.wait(false);
    };
  }
  void wait_for_arrivals(int tasks) const {
    EXPECT_TRUE(wait_until([&] { return state_->arrived >= tasks; }));
  }
  void open() {
    state_->is_open = true;
    state_->is_open.notify_all();
  }

private:
  struct shared {
    std::atomic<int> arrived;
    std::atomic<bool> is_open;
  };
  std::shared_ptr<shared> state_ = std::make_shared<shared>();
};

/// A thread-safe list.
template <class T> class synchronized_log {
public:
  void add(T entry) {
    const std::lock_guard lock(mutex_);
    entries_.push_back(std::move(entry));
  }
  std::vector<T> entries() const {
    const std::lock_guard lock(mutex_);
    return entries_;
  }

private:
  mutable std::mutex mutex_;
  std::vector<T> entries_;
};

/// The exception of type `Error` that `action` throws.
template <class Error, class Action> std::optional<Error> capture_exception(Action action) {
  try {
    action();
  } catch (const Error &error) {
    return error;
  }
  return std::nullopt;
}

template <class Action> std::optional<reject_reason> get_reject_reason(Action action) {
  const auto error = capture_exception<rejected_error>(action);
  return error ? std::optional(error->reason()) : std::nullopt;
}

template <class Action> std::string get_thrown_message(Action action) {
  return capture_exception<std::runtime_error>(action).value().what();
}

inline std::string get_message(const std::exception_ptr &error) {
  return get_thrown_message([&] { std::rethrow_exception(error); });
}

inline auto make_throwing_task(const char *message) {
  return [message] { throw std::runtime_error(message); };
}

inline pool_options record_errors(synchronized_log<std::string> &errors, pool_options options) {
  options.on_error = [&errors](std::string_view, const std::exception_ptr &error) {
    errors.add(get_message(error));
  };
  return options;
}

inline pool_options record_alerts(synchronized_log<alert_kind> &alerts, pool_options options) {
  options.on_alert = [&alerts](alert_kind kind, const pool_metrics &) { alerts.add(kind); };
  options.alert_interval = 1h;
  return options;
}

using strings = std::vector<std::string>;

} // namespace poolguard::test
