#include "timer_queue.hpp"

#include "fork_detection.hpp"
#include "service_thread.hpp"

#include <algorithm>

namespace poolguard::detail {

timer_queue &timer_queue::get_default() { return get_process_singleton<timer_queue>(); }

timer_queue &timer_queue::get_resuming() {
  struct resuming_queue : timer_queue {};
  return get_process_singleton<resuming_queue>();
}

timer_id timer_queue::schedule(time_point time, task callback) {
  const std::lock_guard lock(mutex_);
  if (!has_thread_) {
    start_service_thread("poolguard-timer", [this] { run_callbacks(); });
    has_thread_ = true;
  }
  const timer_id id{time, ++scheduled_count_};
  callbacks_.emplace_hint(callbacks_.end(), id, std::move(callback));
  if (time < wake_time_) {
    wake_time_ = time;
    changed_.notify_one();
  }
  return id;
}

void timer_queue::cancel(timer_id id) noexcept {
  std::unique_lock lock(mutex_);
  const auto cancelled = callbacks_.extract(id);
  lock.unlock(); // before the callback's captures are destroyed
}

void timer_queue::run_callbacks() {
  std::unique_lock lock(mutex_);
  for (;;) {
    const time_point now = deadline::clock::now();
    if (callbacks_.empty()) {
      wake_time_ = now + service_thread_idle_timeout;
      const std::uint64_t previous_count = scheduled_count_;
      if (changed_.wait_until(lock, time_point(wake_time_)) == std::cv_status::timeout &&
          scheduled_count_ == previous_count)
        break;
    } else if (const time_point first_time = callbacks_.begin()->first.first; now < first_time) {
      wake_time_ = std::min(first_time, now + std::chrono::hours(1));
      changed_.wait_until(lock, time_point(wake_time_));
    } else {
      task callback = std::move(callbacks_.extract(callbacks_.begin()).mapped());
      lock.unlock();
      callback();
      lock.lock();
    }
  }
  has_thread_ = false;
}

} // namespace poolguard::detail
