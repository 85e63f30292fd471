// Starting and retiring workers, and parking them between tasks.
#include "pool_core.hpp"
#include "scope_exit.hpp"
#include "spin_wait.hpp"
#include "validation.hpp"

#include <poolguard/thread_name.hpp>

#include <algorithm>
#include <thread>

namespace poolguard::detail {

using namespace std::chrono_literals;

pool_core::pool_core(pool_options options, const pool_traits &traits)
    : options_(validate_options(std::move(options))), traits_(traits), capacity_(options_.capacity),
      ring_(std::max(options_.threads, options_.max_threads) + capacity_) {}

pool_core &pool_core::create(pool_options options, const pool_traits &traits) {
  const auto pool = std::make_shared<pool_core>(std::move(options), traits);
  pool->weak_self_ = pool->self_ = pool;
  try {
    pool->resize(pool->options_.threads, pool->options_.max_threads);
    register_pool(*pool);
  } catch (...) {
    pool->destroy();
    throw;
  }
  return *pool;
}

pool_core &pool_core::create_replacement() const {
  pool_options options = options_;
  options.threads = threads_;
  options.max_threads = std::max(threads_, max_threads_);
  options.capacity = capacity_;
  pool_core &replacement = create(std::move(options), traits_);
  if (is_closed())
    replacement.close();
  return replacement;
}

std::size_t pool_core::get_max_threads() {
  const std::lock_guard lock(enqueue_lock_);
  return max_threads_;
}

bool pool_core::has_free_worker() {
  const std::lock_guard lock(enqueue_lock_);
  return count_in_flight() <
         count_usable_workers_locked() + (grows_before_queueing_locked() ? 1 : 0);
}

void pool_core::resize(count threads, count max_threads) {
  validate_threads(get_name(), threads, max_threads);
  const std::lock_guard workers_guard(workers_mutex_);
  if (is_closed())
    return;
  {
    const both_locks locks(*this);
    if (max_threads.given())
      max_threads_ = max_threads;
    else
      max_threads_ = max_threads_ > threads_ ? std::max<std::size_t>(max_threads_, threads)
                                             : std::size_t{threads};
    threads_ = threads;
    update_thresholds_locked();
  }
  const auto has_too_few_workers = [this] {
    const std::lock_guard lock(enqueue_lock_);
    return worker_count_ < get_min_workers_locked() ||
           (grows_before_queueing_locked() && count_in_flight() > worker_count_);
  };
  const scope_exit wake_guard([this] { wake_all(); });
  while (has_too_few_workers())
    start_worker(workers_guard);
}

void pool_core::set_capacity(count capacity) {
  validate_capacity(get_name(), capacity);
  {
    const both_locks locks(*this);
    capacity_ = capacity;
    update_thresholds_locked();
  }
  wake_all();
}

void pool_core::retire_workers() {
  const std::lock_guard join_guard(join_mutex_);
  std::unique_lock workers_lock(workers_mutex_);
  for (worker &running : workers_)
    running.exits_when_idle = true;
  wake_all();
  worker_exited_.wait(workers_lock, [this] {
    return std::ranges::none_of(workers_,
                                [](const worker &other) { return other.exits_when_idle.load(); });
  });
  join_last_worker(std::move(workers_lock));
}

void pool_core::acknowledge_interrupt() noexcept {
  if (this_worker && this_worker->is_interrupted)
    this_worker->must_exit = true;
}

void pool_core::wake_all() noexcept {
  // One per iteration, to unpark outside the locks. Each list is consumed from the front and
  // threads that park again are appended, so its initial length suffices.
  std::size_t iteration_count = 1;
  for (std::size_t iteration = 0; iteration < iteration_count; ++iteration) {
    wakeups wake;
    const both_locks locks(*this);
    if (iteration == 0)
      iteration_count = std::max(parked_workers_.size(), blocked_submitters_.size());
    if (!parked_workers_.empty()) {
      wake.worker = &parked_workers_.front()->signal;
      parked_workers_.front()->signal.store(worker::recheck, std::memory_order_release);
      parked_workers_.erase(parked_workers_.begin());
    }
    wake_submitter_locked(wake);
  }
}

void pool_core::start_worker(const std::lock_guard<std::mutex> & /*workers_guard*/) {
  {
    const std::lock_guard lock(enqueue_lock_);
    if (parked_workers_.capacity() <= workers_.size())
      parked_workers_.reserve(2 * workers_.size() + 1); // so that parking cannot throw
  }
  std::size_t index = 0;
  auto successor = workers_.begin();
  for (; successor != workers_.end() && successor->index == index; ++successor)
    ++index;

  std::list<worker> added(1);
  worker &self = added.front();
  self.pool = this;
  self.index = index;
  const std::string thread_name = shorten_thread_name(get_name() + '-' + std::to_string(index));
  const auto start_thread = traits_.start_thread
                                ? traits_.start_thread
                                : start_worker_thread<basic_worker_thread<std::thread>>;
  self.thread = start_thread([owner = weak_self_.lock(), &self, thread_name,
                              has_service_parent = is_service_thread()]() mutable {
    name_this_thread(thread_name);
    // Moved out, because a thread object may keep its function and the pool keeps that object.
    const std::shared_ptr<pool_core> pool = std::move(owner);
    if (has_service_parent)
      pool->creator_signal_mask_.apply_to_this_thread();
    pool->run_worker(self);
  });
  self.thread->set_name(thread_name); // the thread may not be scheduled for a while
  workers_.splice(successor, added);

  const both_locks locks(*this);
  peak_worker_count_ = std::max(peak_worker_count_, ++worker_count_);
  update_thresholds_locked();
}

/// Returns false if thread creation fails; the task is then queued or rejected. If the pool has no
/// worker to run it, the exception propagates instead.
bool pool_core::try_add_worker() {
  bool has_worker = true;
  try {
    const std::lock_guard workers_guard(workers_mutex_);
    std::unique_lock enqueue_lock(enqueue_lock_);
    const bool is_needed = needs_worker_locked();
    has_worker = worker_count_ > 0;
    enqueue_lock.unlock();
    if (is_needed)
      start_worker(workers_guard);
    return true;
  } catch (const std::exception &) {
    raise_alert(alert_kind::thread_start_failed);
    if (!has_worker)
      throw;
    return false;
  }
}

void pool_core::run_worker(worker &self) {
  workers_mutex_.lock(); // blocks until start_worker() has counted this worker
  workers_mutex_.unlock();
  this_worker = &self;
  for (bool is_running = true; is_running;) {
    const std::uint64_t previous_count = self.dequeued_count;
    const stop_reason reason = run_queued_tasks(self);
    if (reason == stop_reason::forked)
      return; // a task called fork() and returned in the child
    const nanoseconds idle_since = clock_.now();
    // No dequeue after a successful spin means that another worker won, or that this one must exit.
    if (reason == stop_reason::contended || self.dequeued_count == previous_count ||
        !spin_for_task(self, reason == stop_reason::caught_up))
      is_running = park_worker(self, reason == stop_reason::contended);
    self.spinning.record_idle_time(clock_.now() - idle_since);
  }
  this_worker = nullptr;
  remove_worker(self);
}

bool pool_core::spin_for_task(worker &self, bool delay_for_batching) {
  constexpr nanoseconds batching_delay = 2us;
  const nanoseconds timeout = self.spinning.get_timeout();
  if (timeout == nanoseconds::zero() || has_spinner_.exchange(true, std::memory_order_relaxed))
    return false;
  // Each read of the queue's tail takes a cache line from the submitter, and so slows it.
  if (delay_for_batching)
    for (const nanoseconds start_time = clock_.now(); clock_.now() - start_time < batching_delay;)
      cpu_relax();
  bool has_task = count_queued() != 0;
  if (!has_task) {
    self.stream_length = 0;
    has_task = spin_wait::wait_until([this] { return count_queued() != 0; }, clock_, timeout);
  }
  has_spinner_.store(false, std::memory_order_relaxed);
  return has_task;
}

bool pool_core::park_worker(worker &self, bool should_back_off) {
  const time_point expiry_time = deadline(options_.keep_alive).when();
  self.stream_length = 0;
  for (bool has_expired = false;; should_back_off = false) {
    bool exits = false, is_drained = false, is_extra = false;
    {
      wakeups wake;
      const both_locks locks(*this);
      std::erase(parked_workers_, &self);
      set_workers_in_burst(false);
      // Selected as the searcher, possibly between the timeout and the lock.
      if (self.signal.exchange(worker::parked, std::memory_order_relaxed) == worker::search)
        has_searcher_ = false;
      const std::uint64_t queued_count = count_queued();
      const bool may_receive_tasks =
          accepts_group_ || (traits_.accepts_own_tasks_when_closed &&
                             count_in_flight() > (is_drained_by_task_ ? 1U : 0U));
      is_extra = worker_count_ > get_min_workers_locked();
      is_drained = is_closed() && queued_count == 0 && !may_receive_tasks;
      exits = is_drained || is_exiting_locked(self) ||
              ((has_expired || self.exits_when_idle) && is_extra && queued_count == 0);
      if (exits) {
        --worker_count_;
        update_thresholds_locked();
        if (find_oldest_locked())
          wake_searcher_locked(wake);
      } else if (queued_count == 0 || should_back_off) {
        parked_workers_.push_back(&self);
        if (queued_count > 0)
          wake_searcher_locked(wake); // selects this worker, unless there is a searcher
      } else {
        if (queued_count > 1)
          wake_searcher_locked(wake);
        return true;
      }
    }
    if (is_drained)
      wake_all();
    if (exits)
      return false;

    has_expired = !park(self.signal, worker::parked, is_extra ? expiry_time : deadline::never);
    if (self.signal.load(std::memory_order_acquire) == worker::search)
      poll_queue();
  }
}

/// Keeps the searcher asleep for as long as other workers process a stream of tiny tasks.
void pool_core::poll_queue() {
  constexpr nanoseconds poll_interval = 100us, max_task_interval = 10us, submit_time = 100ns;
  constexpr std::uint64_t max_short_queue_length = 8;
  for (;; std::this_thread::sleep_for(poll_interval)) {
    const std::lock_guard lock(dequeue_lock_);
    const nanoseconds now = clock_.now();
    const nanoseconds elapsed = now - std::exchange(last_poll_time_, now);
    const run_totals recent = run_totals_ - std::exchange(totals_at_last_poll_, run_totals_);
    const auto run_count = static_cast<std::int64_t>(recent.run_count);
    const nanoseconds mean_run_time = recent.get_mean_work_time(submit_time);
    const bool is_keeping_up = mean_run_time < run_totals::tiny_run_time ||
                               (mean_run_time < 1us && count_queued() <= max_short_queue_length);
    const bool has_active_worker =
        dequeued_count_ != retired_count_ || has_spinner_.load(std::memory_order_relaxed);
    if (!is_keeping_up || run_count <= elapsed / max_task_interval || !has_active_worker)
      return;
  }
}

void pool_core::remove_worker(worker &self) {
  std::unique_ptr<worker_thread> predecessor;
  {
    const std::lock_guard workers_guard(workers_mutex_);
    predecessor = std::exchange(last_exited_thread_, std::move(self.thread));
    workers_.remove_if([exited = &self](const worker &other) { return &other == exited; });
    worker_exited_.notify_all();
  }
  if (predecessor)
    predecessor->join();
}

} // namespace poolguard::detail
