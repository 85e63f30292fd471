#pragma once

#include <poolguard/context.hpp>
#include <poolguard/deadline.hpp>
#include <poolguard/detail/pool_allocated.hpp>
#include <poolguard/detail/task_observer.hpp>
#include <poolguard/task.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace poolguard::detail {

class pool_core;

/// How a task ended, as its future reports it.
enum class completion_status : std::uint8_t {
  ran,
  cancelled,
  timed_out,
  shed,
  discarded,
  rejected,
  shut_down,
  owned_by_parent_process,
};

/// The shared state of a task that has a future, a deadline or context. A plain post has none.
///
/// The queue holds one reference. The result holds another until it is both ready and abandoned.
/// So releasing the queue's reference never runs user code, and is safe under a lock.
///
/// A task that is forwarded to another pool becomes the payload of a second state there, its
/// carrier. A payload depends on its carrier, and a continuation on its predecessor; waits,
/// deadlines and cancellation follow those links.
class task_state : public pool_allocated {
public:
  struct releaser {
    void operator()(task_state *state) const noexcept { state->release(); }
  };
  /// Keeps the object alive, but not its result.
  using reference = std::unique_ptr<task_state, releaser>;

  task_state(const task_state &) = delete;
  task_state &operator=(const task_state &) = delete;
  virtual ~task_state();

  [[nodiscard]] bool is_ready() const noexcept { return has_flag(ready_flag); }
  [[nodiscard]] time_point get_deadline() const noexcept {
    return deadline_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_stop_requested() const noexcept { return has_flag(stop_flag); }

  // task_waiting.cpp

  /// Waits without setting a deadline. Returns whether the task has ended. Only an untimed wait,
  /// with `limit` equal to deadline::never, may run the task on this thread.
  bool wait_until(time_point limit);
  /// Also waits for the predecessor of a cancelled continuation.
  void wait_until_ended();
  /// Waits until the task's deadline at most, then cancels it. Returns whether it ended in time.
  bool wait_until_deadline();
  /// Waits for 3 µs at most, without a system call. Returns true only if the task has ended.
  [[nodiscard]] bool spin_until_ready() const noexcept;
  void shorten_deadline(time_point limit) noexcept;

  /// Returns whether it prevented the task from starting.
  bool cancel();
  void cancel_if_unstarted();
  bool cancel_as(completion_status status);

  /// Runs the task if it is queued on the pool that this thread is a worker of.
  void run_if_queued();
  /// One step of a worker's untimed wait. Returns at the latest when the task has ended, or when
  /// wake_helpers() has been called since get_epoch() returned `epoch`.
  void help_or_block(std::uint32_t epoch);
  [[nodiscard]] std::uint32_t get_epoch() const noexcept { return flags_.load() / epoch_increment; }
  void wake_helpers() noexcept;

  // These require is_ready(), or else is_stop_requested().

  /// Returns the reason that there is no value, or null. The error then counts as reported.
  std::exception_ptr take_error();
  [[nodiscard]] std::exception_ptr make_timeout_error() const;
  [[nodiscard]] bool was_cancelled_on_request() const noexcept {
    return status_ == completion_status::cancelled && has_flag(drop_reported_flag);
  }
  /// Whether the task threw, or was dropped or late without its future's owner knowing.
  [[nodiscard]] bool has_unexpected_failure() const noexcept {
    return status_ == completion_status::ran ? has_thrown_ : !has_flag(drop_reported_flag);
  }
  [[nodiscard]] std::chrono::nanoseconds get_end_time() const noexcept { return end_time_; }

  void mark_drop_reported() noexcept { flags_.fetch_or(drop_reported_flag); }

  reference add_reference() noexcept;
  void release() noexcept;
  /// Gives the result a second owner, which must call release_result() too.
  task_state &share_result() noexcept {
    flags_.fetch_or(shared_result_flag);
    return *this;
  }
  void release_result() noexcept;

protected:
  explicit task_state(bool has_future) noexcept
      : has_future_(has_future), reaches_future_(has_future),
        flags_(has_future ? 0 : abandoned_flag) {}

  /// Call with the task that this state wraps, before it is submitted.
  void set_payload(task &wrapped) noexcept;

private:
  friend class continuation_launcher;
  friend class pool_core;
  friend class task_observer;

  /// `unqueued` is outside any queue: not yet admitted, rejected, or returned by stop_now().
  enum class phase : std::uint8_t { unqueued, queued, running, running_unqueued, ended };

  static constexpr std::uint32_t ready_flag = 1, parked_flag = 2, stop_flag = 4;
  /// No future refers to the state.
  static constexpr std::uint32_t abandoned_flag = 8;
  /// If the task does not run, the application knows already, so on_error is not called.
  static constexpr std::uint32_t drop_reported_flag = 16;
  static constexpr std::uint32_t error_reported_flag = 32, shared_result_flag = 64;
  static constexpr std::uint32_t dependency_flag = 128, observer_flag = 256;
  /// The observer is notified by stop_flag too.
  static constexpr std::uint32_t early_observer_flag = 512;
  /// The bits from here up count the calls of wake_helpers().
  static constexpr std::uint32_t epoch_increment = 1024;

  virtual void invoke() = 0;
  virtual void destroy_function() noexcept = 0;
  virtual void destroy_value() noexcept = 0;

  [[nodiscard]] bool has_flag(std::uint32_t flag) const noexcept {
    return (flags_.load(std::memory_order_acquire) & flag) != 0;
  }
  [[nodiscard]] bool has_failed() const noexcept {
    return status_ != completion_status::ran || has_thrown_;
  }
  /// Whether publish(), having returned `previous_flags`, must be followed by notify_observer().
  static bool has_pending_observer(std::uint32_t previous_flags) noexcept {
    constexpr std::uint32_t notified_early = early_observer_flag | stop_flag;
    return (previous_flags & observer_flag) != 0 &&
           (previous_flags & notified_early) != notified_early;
  }

  // task_observer.cpp
  void notify_observer() noexcept;

  // task_waiting.cpp
  reference get_dependency() noexcept;
  void set_dependency(reference dependency) noexcept;
  bool block_until(time_point limit, std::optional<std::uint32_t> epoch = {});
  bool complete_if_inherited() noexcept;

  // task_state.cpp
  /// Runs the task in its context and frees its captures. Returns false if it threw.
  bool run(bool should_report_error) noexcept;
  /// Frees the captures of a task that will not run. `status_` must be set.
  void drop() noexcept;
  void report_drop() noexcept;
  void dispose_result() noexcept;
  /// Marks the task ready, and returns the previous flags for notify(), which needs no lock.
  /// Unless the result was abandoned, the future may destroy this object at once.
  std::uint32_t publish() noexcept;
  /// Drops a continuation that will not run, and publishes `error` as its outcome.
  std::uint32_t publish_failure(std::exception_ptr error) noexcept;
  static void notify(task_state *state, std::uint32_t previous_flags) noexcept;

  std::atomic<std::uint32_t> reference_count_{2};
  bool has_future_;
  /// Whether this state or its payload has a future.
  bool reaches_future_;
  /// Other threads can reach a continuation before it is queued.
  bool is_continuation_ = false;
  bool has_started_ = false, has_thrown_ = false;
  bool was_short_ = false;
  // Guarded by the pool's dequeue lock until the task is ready.
  phase phase_ = phase::unqueued;
  completion_status status_ = completion_status::ran;
  /// Belongs to the owner of the unqueued `task`.
  completion_status status_if_dropped_ = completion_status::discarded;
  std::atomic<time_point> deadline_{deadline::never};
  std::chrono::nanoseconds enqueue_time_{}, end_time_{};
  std::unique_ptr<captured_context> context_;
  std::exception_ptr error_;
  // The fields above fill the cache line that a worker updates while it runs the task.
  std::shared_ptr<pool_core> pool_;
  /// Valid until the captures are freed.
  task_state *payload_ = nullptr;
  /// The state that must run for this one to end. Guarded by the pool's dequeue lock.
  reference dependency_;
  task_observer *observer_ = nullptr;
  /// A waiter polls this, so it is not in the first cache line.
  std::atomic<std::uint32_t> flags_;
};

struct result_releaser {
  void operator()(task_state *state) const noexcept { state->release_result(); }
};

/// The type of the future of a function that returns `Result`.
template <class Result>
using stored_result_t = std::conditional_t<std::is_lvalue_reference_v<Result>, Result,
                                           std::remove_cv_t<std::remove_reference_t<Result>>>;

struct no_value {};

/// How a result of type T is stored: std::optional cannot hold void or a reference.
template <class T>
using stored_t =
    std::conditional_t<std::is_void_v<T>, no_value,
                       std::conditional_t<std::is_reference_v<T>,
                                          std::reference_wrapper<std::remove_reference_t<T>>, T>>;

template <class T> class value_state : public task_state {
public:
  std::optional<stored_t<T>> value;

protected:
  value_state() noexcept : task_state(true) {}

private:
  void destroy_value() noexcept final { value.reset(); }
};

template <class T, class F> class function_state final : public value_state<T> {
public:
  template <class G>
  function_state(std::in_place_t, G &&function)
      : function_(std::in_place, std::forward<G>(function)) {
    if constexpr (std::is_same_v<F, task>)
      this->set_payload(*function_);
  }

private:
  void invoke() override {
    if constexpr (std::is_void_v<T>) {
      std::invoke(*function_);
      this->value.emplace();
    } else {
      this->value.emplace(std::invoke(*function_));
    }
  }
  void destroy_function() noexcept override { function_.reset(); }

  std::optional<F> function_;
};

} // namespace poolguard::detail
