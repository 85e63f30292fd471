// The pool's shared state, which workers and futures keep alive.
//
// Locks, in acquisition order:
//   workers_mutex_  thread creation and joining.
//   enqueue_lock_   the queue's tail and the parked workers. A submit takes only this.
//   dequeue_lock_   the queue's head, task phases and the totals. A busy worker takes only this,
//                   once per task.
// Sizes and the life cycle change under both spin locks, so either suffices to read them.
// No task, handler or wake-up runs under a spin lock.
//
// Capacity: a task is "in flight" from admission until it retires. The pool is full when each
// worker has one and `capacity` more are queued, so the bound does not depend on how fast workers
// wake. A cancelled task retires at once; its dead slot is skipped or compacted later.
//
// Waking: while tasks are queued and workers are parked, one worker is the "searcher". Submitters
// wake a worker only if there is no searcher, and the searcher wakes a successor when it dequeues
// a task. While other workers process tiny tasks, one more would only add contention, so the
// searcher polls instead. A stream of tiny tasks thus makes no system calls.
#pragma once

#include "burst_timing.hpp"
#include "fork_detection.hpp"
#include "job_ring.hpp"
#include "parking.hpp"
#include "running_task.hpp"
#include "service_thread.hpp"
#include "shedder.hpp"
#include "spin_budget.hpp"
#include "spin_lock.hpp"
#include "statistics.hpp"
#include "task_access.hpp"
#include "tick_clock.hpp"

#include <poolguard/detail/pool_traits.hpp>
#include <poolguard/thread_pool.hpp>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

namespace poolguard::detail {

class pool_core {
public:
  /// Starts the workers. The result owns itself until destroy().
  static pool_core &create(pool_options options, const pool_traits &traits);
  /// Returns an empty pool with the settings of this one, which is inherited.
  [[nodiscard]] pool_core &create_replacement() const;

  pool_core(pool_options options, const pool_traits &traits);
  ~pool_core() { log_drops(); }

  [[nodiscard]] const std::string &get_name() const noexcept { return options_.name; }
  [[nodiscard]] const pool_options &get_options() const noexcept { return options_; }
  [[nodiscard]] const tick_clock &get_clock() const noexcept { return clock_; }
  [[nodiscard]] bool is_closed() const noexcept { return is_closed_.load(); }
  /// Whether this is a forked child's copy. Its locks and threads must then not be used.
  [[nodiscard]] bool is_inherited() const noexcept { return owner_process_.is_inherited(); }
  [[nodiscard]] static bool is_any_worker_thread() noexcept { return this_worker != nullptr; }
  [[nodiscard]] bool is_worker_thread() const noexcept {
    return this_worker && this_worker->pool == this;
  }
  [[nodiscard]] std::uint64_t count_accepted() const noexcept { return ring_.get_push_count(); }

  // pool_admission.cpp
  bool post(task &work, deadline limit, admission mode);
  /// Sets `*posted`, if given, to the task's state.
  bool post_with_state(task &work, time_point limit, admission mode,
                       task_state::reference *posted = nullptr);
  bool submit(task_state &state, deadline limit, admission mode);
  void initialize_continuation(task_state &predecessor, task_state &continuation);
  void admit_continuation(task_state &state, task &handle) noexcept;

  // pool_execution.cpp
  bool run_oldest_inline();
  /// Runs `state` if it is queued and this thread is a worker.
  void try_run_inline(task_state &state);

  // pool_cancellation.cpp
  /// Returns whether it prevented the task from starting.
  bool cancel(task_state &state, completion_status status, bool only_if_unstarted = false);
  void count_cancelled_before_queueing() noexcept;
  std::unique_lock<spin_lock> lock_task_states() noexcept;
  static void run_unqueued(task_state &state);
  static void discard_unqueued(task_state &state) noexcept;
  /// If this returns true, the caller must drop and publish the task.
  static bool try_end_unqueued(task_state &state, completion_status status) noexcept;

  // timer.cpp
  /// `period` is zero for a single run.
  std::shared_ptr<timer_state> add_timer(std::unique_ptr<timer_function> function,
                                         time_point first_time, nanoseconds period);
  void remove_timer(const std::shared_ptr<timer_state> &removed) noexcept;

  // pool_workers.cpp
  [[nodiscard]] std::size_t get_max_threads();
  /// Whether a task that is submitted now would start without queueing.
  [[nodiscard]] bool has_free_worker();
  void resize(count threads, count max_threads);
  void set_capacity(count capacity);
  /// Returns once the current workers have run out of tasks and exited.
  void retire_workers();
  /// Makes this thread exit after its task if it is a worker that interrupt_workers() selected.
  static void acknowledge_interrupt() noexcept;

  // pool_shutdown.cpp
  bool wait_idle(time_point limit);
  void close();
  /// Pools of one group can drain together.
  void set_group(const void *group) noexcept { group_.store(group); }
  /// Closes the pool, but keeps its workers and accepts tasks from the tasks of its group until
  /// close() is called.
  void close_outside_group();
  bool drain(time_point limit);
  /// Closes the pool and waits for every worker other than this thread.
  void drain_other_workers();
  /// Closes the pool, then interrupts each other worker in turn and waits until it exits.
  void interrupt_workers();
  std::vector<task> stop_now();
  void destroy() noexcept;

  // pool_reporting.cpp
  pool_metrics get_metrics();
  [[nodiscard]] std::exception_ptr make_error(completion_status status) const;
  void report_error(const std::exception_ptr &error) noexcept;
  void report_task_exception(const std::exception_ptr &error) noexcept;
  void report_drop(completion_status status) noexcept;

private:
  using phase = task_state::phase;
  using word = std::atomic<std::uint32_t>;

  struct alignas(false_sharing_range) worker {
    enum signal_value : std::uint32_t { parked, search, recheck };
    pool_core *pool = nullptr;
    std::size_t index = 0;
    std::unique_ptr<worker_thread> thread;
    word signal{parked};
    std::uint64_t dequeued_count = 0;
    /// The value of the pool's `dequeued_count_` after this worker's last dequeue.
    std::uint64_t last_dequeue_index = 0;
    /// Tasks dequeued since this worker last found the queue empty.
    std::uint64_t stream_length = 0;
    burst_detector burst;
    spin_budget spinning;
    bool has_task = false;
    bool must_exit = false;
    std::atomic<bool> is_interrupted{false}, exits_when_idle{false};
  };

  /// A submitter that waits for free capacity.
  struct blocked_submitter {
    word is_woken{0};
    std::uint64_t last_retired_count = UINT64_MAX;
    nanoseconds backoff{}; ///< If not zero, it sleeps this long instead of joining the list.
  };

  /// Collects wake-ups under a lock and sends them when destroyed, so declare it before the guard.
  struct wakeups {
    const void *worker = nullptr, *submitter = nullptr, *idle_waiter = nullptr;
    [[gnu::always_inline]] ~wakeups() {
      if (worker || submitter || idle_waiter) [[unlikely]] {
        unpark(worker);
        unpark(submitter);
        unpark(idle_waiter);
      }
    }
  };

  class both_locks {
  public:
    explicit both_locks(pool_core &pool)
        : enqueue_guard_(pool.enqueue_lock_), dequeue_guard_(pool.dequeue_lock_) {}

  private:
    std::lock_guard<spin_lock> enqueue_guard_, dequeue_guard_;
  };

  enum class admission_result { accepted, full, closed };
  enum class overflow_action {
    reject_silently,
    reject,
    evict_oldest,
    exceed_capacity,
    exceed_capacity_silently
  };
  enum class dequeue_action { none, run, drop };
  /// Why a worker stopped dequeuing. `caught_up` and `contended` occur only with tiny tasks.
  enum class stop_reason { empty, caught_up, contended, forked };

  // pool_admission.cpp
  void initialize_state(task_state &state, time_point limit);
  bool admit_state(task &handle, time_point limit, admission mode);
  bool admit(task &work, admission mode);
  bool try_raise_push_limit_locked(nanoseconds now) noexcept;
  bool admit_slow_path(task &work, admission mode);
  admission_result try_enqueue(task &work, overflow_action action,
                               blocked_submitter *submitter = nullptr);
  admission_result try_enqueue_until(task &work, time_point limit,
                                     overflow_action action = overflow_action::reject);
  completion_status try_evict_locked(overflow_action action, task &evicted);
  void block_submitter_locked(blocked_submitter &submitter);
  void push_locked(task &work, nanoseconds now, wakeups &wake) noexcept;
  void reject(task &work, admission_result result, admission mode);
  void count_rejection(when_full::action policy);
  [[nodiscard]] bool accepts_caller_locked() const noexcept;
  [[nodiscard]] bool has_capacity_locked() const noexcept;
  [[nodiscard]] bool needs_worker_locked() const noexcept;
  [[nodiscard]] bool grows_before_queueing_locked() const noexcept;
  void update_thresholds_locked() noexcept;

  // pool_execution.cpp
  stop_reason run_queued_tasks(worker &self);
  dequeue_action dequeue_for_worker_locked(worker &self, task &work, nanoseconds now) noexcept;
  std::optional<stop_reason> run_plain_tasks(worker &self, task &work, dequeue_action &action,
                                             nanoseconds &start_time);
  bool try_extend_batch_locked(worker &self, task &work, const void *type_id,
                               nanoseconds now) noexcept;
  bool is_contended_locked(const worker &self) noexcept;
  static bool clear_if_dead(job &queued) noexcept;
  job *find_oldest_locked() noexcept;
  dequeue_action dequeue_locked(task &work, nanoseconds now) noexcept;
  dequeue_action start_or_drop_locked(task_state &state, nanoseconds wait_time) noexcept;
  completion_status select_status_locked(const task_state &state, nanoseconds wait_time) noexcept;
  bool run_plain(task &work) noexcept;
  /// If nothing must be notified, one lock also serves to dequeue into `next_task`; it then returns
  /// the action for that and advances `start_time`. `next_task` is null for an inline task, which
  /// runs on a thread that is not a free worker and so occupies no slot.
  std::optional<dequeue_action> run_tracked(task_state &state, dequeue_action action,
                                            nanoseconds &start_time, task *next_task) noexcept;
  void count_run_locked(bool succeeded, nanoseconds run_time,
                        std::uint32_t untimed_count = 0) noexcept;
  /// Returns whether zombies are now frequent enough for an alert.
  bool count_zombie_locked() noexcept;

  // pool_cancellation.cpp
  static void end_unstarted(task_state &state) noexcept;

  // pool_workers.cpp
  void start_worker(const std::lock_guard<std::mutex> &workers_guard);
  bool try_add_worker();
  void run_worker(worker &self);
  bool spin_for_task(worker &self, bool delay_for_batching);
  /// Blocks until there is reason to check the queue. Returns false if the worker must exit.
  bool park_worker(worker &self, bool should_back_off);
  void poll_queue();
  void remove_worker(worker &self);
  /// Makes every parked worker and submitter re-evaluate the sizes and the life cycle.
  void wake_all() noexcept;

  // pool_shutdown.cpp
  void set_closed(bool accepts_group);
  void check_not_worker_thread() const;
  void join_last_worker(std::unique_lock<std::mutex> workers_lock);
  void join_workers();

  // timer.cpp
  void close_timers() noexcept;

  // pool_reporting.cpp
  class handler_scope;
  /// Returns once no other thread is in a handler. None is called afterwards.
  void disable_handlers() noexcept;
  void raise_alert(alert_kind kind) noexcept;
  [[nodiscard]] bool has_default_error_handler() const noexcept;
  void log_drops() noexcept;

  [[gnu::always_inline]] void wake_searcher_locked(wakeups &wake) noexcept {
    if (has_searcher_ || parked_workers_.empty())
      return;
    has_searcher_ = true;
    wake.worker = &parked_workers_.back()->signal;
    parked_workers_.back()->signal.store(worker::search, std::memory_order_release);
    parked_workers_.pop_back();
  }

  void wake_submitter_locked(wakeups &wake) noexcept {
    if (blocked_submitters_.empty())
      return;
    wake.submitter = &blocked_submitters_.front()->is_woken;
    blocked_submitters_.front()->is_woken.store(1, std::memory_order_release);
    blocked_submitters_.erase(blocked_submitters_.begin());
  }

  void release_slot_locked(wakeups &wake) noexcept {
    increment(retired_count_);
    wake_submitter_locked(wake);
  }

  /// Writes only a change, because every submit reads the flag.
  void set_workers_in_burst(bool is_in_burst) noexcept {
    if (are_workers_in_burst_.load(std::memory_order_relaxed) != is_in_burst)
      are_workers_in_burst_.store(is_in_burst, std::memory_order_relaxed);
  }

  void notify_if_idle_locked(wakeups &wake) noexcept {
    if (has_idle_waiter_ && is_idle_locked()) {
      has_idle_waiter_ = false;
      idle_epoch_.fetch_add(1, std::memory_order_release);
      wake.idle_waiter = &idle_epoch_;
    }
  }

  // Each reads the smaller counter first, so the difference cannot wrap.
  [[nodiscard]] std::uint64_t count_queued() const noexcept {
    const std::uint64_t dequeued_count = dequeued_count_.load(std::memory_order_acquire);
    return ring_.get_push_count() - dequeued_count;
  }
  [[nodiscard]] std::uint64_t count_in_flight() const noexcept {
    const std::uint64_t retired_count = retired_count_.load(std::memory_order_acquire);
    return ring_.get_push_count() - retired_count;
  }
  [[nodiscard]] bool is_idle_locked() const noexcept {
    return count_in_flight() == 0 && inline_task_count_ == 0 && observer_count_ == 0;
  }
  [[nodiscard]] std::size_t count_usable_workers_locked() const noexcept {
    return std::min(worker_count_, max_threads_);
  }
  /// Queued tasks, without those that a free worker is about to dequeue.
  [[nodiscard]] std::uint64_t count_backlog_locked() const noexcept {
    const std::uint64_t in_flight_count = count_in_flight();
    const std::uint64_t served_count =
        std::min<std::uint64_t>(in_flight_count, count_usable_workers_locked());
    return std::min(count_queued(), in_flight_count - served_count);
  }
  [[nodiscard]] bool is_exiting_locked(const worker &self) const noexcept {
    return worker_count_ > max_threads_ || self.must_exit;
  }
  [[nodiscard]] std::size_t get_min_workers_locked() const noexcept {
    return traits_.starts_workers_on_demand ? 0 : threads_;
  }

  /// For counters with one writer at a time, which need no atomic addition.
  static void increment(std::atomic<std::uint64_t> &counter) noexcept {
    counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  static inline thread_local worker *this_worker = nullptr;

  // Constant, or written under both spin locks.
  alignas(false_sharing_range) const process_tag owner_process_;
  const pool_options options_;
  const pool_traits traits_;
  const tick_clock clock_ = get_process_singleton<tick_clock>();
  std::weak_ptr<pool_core> weak_self_;
  std::shared_ptr<pool_core> self_;
  std::atomic<const void *> group_{nullptr};
  std::size_t threads_ = 0, max_threads_ = 0, capacity_ = 0;
  std::size_t worker_count_ = 0, peak_worker_count_ = 0;
  bool is_drained_by_task_ = false, accepts_group_ = false;
  std::atomic<bool> is_closed_{false}, is_stopped_{false}, is_destroyed_{false};

  job_ring ring_;

  // Guarded by enqueue_lock_.
  alignas(false_sharing_range) spin_lock enqueue_lock_;
  bool has_searcher_ = false;
  enqueue_clock enqueue_clock_;
  /// While the ring's push count is below this, a submit needs no further check.
  std::uint64_t push_limit_ = 0;
  /// With fewer tasks in flight than this, a submit needs no new worker, eviction or policy.
  std::uint64_t fast_path_threshold_ = 0;
  /// With fewer than this, it raises no queue_filling alert either.
  std::uint64_t alert_threshold_ = 0;
  /// Last in, first out: the newest has the warmest cache, and the oldest can reach keep_alive.
  std::vector<worker *> parked_workers_;

  // Guarded by dequeue_lock_.
  alignas(false_sharing_range) spin_lock dequeue_lock_;
  std::atomic<std::uint64_t> dequeued_count_{0}, retired_count_{0};
  std::uint64_t completed_count_ = 0, failed_count_ = 0;
  run_totals run_totals_, totals_at_contention_check_;
  std::vector<blocked_submitter *> blocked_submitters_;
  bool has_idle_waiter_ = false;
  word idle_epoch_{0};
  std::size_t inline_task_count_ = 0, observer_count_ = 0, active_zombie_count_ = 0;
  duration_recorder wait_time_, run_time_;
  std::uint64_t rejected_count_ = 0, evicted_count_ = 0, discarded_count_ = 0;
  std::uint64_t caller_runs_count_ = 0, over_capacity_count_ = 0, cancelled_count_ = 0;
  std::uint64_t shed_count_ = 0, timed_out_count_ = 0, zombie_count_ = 0;
  std::uint64_t cancelled_before_queueing_count_ = 0;
  zombie_ratio zombie_ratio_;
  shedder shedder_;
  run_totals totals_at_last_poll_;
  nanoseconds last_poll_time_{};

  alignas(false_sharing_range) std::atomic<bool> are_workers_in_burst_{false};
  alignas(false_sharing_range) std::atomic<bool> has_spinner_{false};
  alignas(false_sharing_range) std::array<rate_limiter, alert_kind_count> alert_limiters_;
  rate_limiter drop_log_limiter_;
  std::atomic<std::uint64_t> unlogged_drop_count_{0};
  std::atomic<completion_status> last_drop_status_{};
  std::atomic<std::size_t> running_handler_count_{0}, timer_count_{0};
  std::mutex timers_mutex_;
  std::set<std::shared_ptr<timer_state>> timers_; // guarded by timers_mutex_

  const signal_mask creator_signal_mask_;

  // Guarded by workers_mutex_.
  std::mutex workers_mutex_;
  std::condition_variable worker_exited_;
  std::list<worker> workers_; // ordered by index
  /// Each exiting worker joins its predecessor, so only the last remains to be joined.
  std::unique_ptr<worker_thread> last_exited_thread_;
  std::mutex join_mutex_; // taken before workers_mutex_, so a second drain() waits for the first
};

// registry.cpp: the pools that all_pool_metrics() reports.
void register_pool(pool_core &pool);
void unregister_pool(pool_core &pool) noexcept;

} // namespace poolguard::detail
