#include "fork_detection.hpp"
#include "running_task.hpp"
#include "service_thread.hpp"

#include <poolguard/metrics.hpp>
#include <poolguard/this_task.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace poolguard {
namespace detail {

/// Runs stop callbacks. A deadline passes with nobody watching, so this takes a thread, which
/// exists only while callbacks are in use. There is about one callback per running task, few
/// enough to scan.
class stop_watcher {
public:
  using callback = this_task::stop_callback;

  static stop_watcher &get_instance() { return get_process_singleton<stop_watcher>(); }

  static void invoke_callback(callback &entry) noexcept {
    try {
      entry.callback_();
    } catch (...) {
      log_error("(stop callback)", std::current_exception());
    }
  }

  /// Returns false, and adds nothing, if the stop is already requested.
  bool add_callback(callback &entry) {
    const std::lock_guard lock(mutex_);
    if (entry.task_->is_stop_requested())
      return false;
    if (!has_thread_) {
      start_service_thread("poolguard-stop", [this] { run_callbacks(); });
      has_thread_ = true;
    }
    callbacks_.push_back(&entry);
    if (entry.task_->get_deadline() < wake_time_)
      changed_.notify_one();
    return true;
  }

  void remove_callback(const callback &entry) {
    std::unique_lock lock(mutex_);
    std::erase(callbacks_, &entry);
    call_ended_.wait(lock, [&] { return running_callback_ != &entry; });
    if (callbacks_.empty() && wake_time_ > deadline::clock::now() + service_thread_idle_timeout)
      changed_.notify_one();
  }

  void notify() {
    const std::lock_guard lock(mutex_);
    if (!callbacks_.empty())
      changed_.notify_one();
  }

private:
  void run_callbacks() {
    std::unique_lock lock(mutex_);
    for (;;) {
      const auto stopped =
          std::find_if(callbacks_.begin(), callbacks_.end(),
                       [](const callback *entry) { return entry->task_->is_stop_requested(); });
      if (stopped != callbacks_.end()) {
        callback &entry = **stopped;
        running_callback_ = &entry;
        callbacks_.erase(stopped);
        lock.unlock();
        invoke_callback(entry);
        lock.lock();
        running_callback_ = nullptr;
        call_ended_.notify_all();
      } else if (!wait_for_change(lock)) {
        has_thread_ = false;
        return;
      }
    }
  }

  /// Returns false when there has been nothing to watch for a while.
  bool wait_for_change(std::unique_lock<std::mutex> &lock) {
    const bool was_unused = callbacks_.empty();
    wake_time_ =
        deadline::clock::now() + (was_unused ? service_thread_idle_timeout : std::chrono::hours(1));
    for (const callback *entry : callbacks_)
      wake_time_ = std::min(wake_time_, entry->task_->get_deadline());
    const bool timed_out = changed_.wait_until(lock, wake_time_) == std::cv_status::timeout;
    return !(timed_out && was_unused && callbacks_.empty());
  }

  std::mutex mutex_; // guards all below
  std::condition_variable changed_;
  std::condition_variable call_ended_;
  std::vector<callback *> callbacks_;
  const callback *running_callback_ = nullptr;
  time_point wake_time_;
  bool has_thread_ = false;
};

void notify_stop_callbacks() noexcept { stop_watcher::get_instance().notify(); }

} // namespace detail

namespace this_task {

using detail::running_task;

bool stop_requested() noexcept {
  return running_task::current && running_task::current->is_stop_requested();
}

std::optional<std::chrono::steady_clock::time_point> deadline() noexcept {
  if (!running_task::current || running_task::current->get_deadline() == poolguard::deadline::never)
    return std::nullopt;
  return running_task::current->get_deadline();
}

std::optional<std::chrono::nanoseconds> time_remaining() noexcept {
  constexpr auto zero = std::chrono::nanoseconds::zero();
  if (stop_requested())
    return zero;
  if (const auto due = deadline())
    return std::max<std::chrono::nanoseconds>(*due - std::chrono::steady_clock::now(), zero);
  return std::nullopt;
}

std::chrono::milliseconds io_timeout(std::chrono::milliseconds limit) noexcept {
  if (const auto remaining = time_remaining())
    limit = std::min(limit, std::chrono::ceil<std::chrono::milliseconds>(*remaining));
  return std::max(limit, std::chrono::milliseconds(1));
}

void stop_callback::register_callback() {
  task_ = running_task::current;
  if (task_ && !detail::stop_watcher::get_instance().add_callback(*this))
    detail::stop_watcher::invoke_callback(*this);
}

stop_callback::~stop_callback() {
  if (task_)
    detail::stop_watcher::get_instance().remove_callback(*this);
}

} // namespace this_task
} // namespace poolguard
