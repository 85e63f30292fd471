// What both kinds of round share: the pools, the record of each task, and the final checks.
#pragma once

#include <poolguard/thread_pool.hpp>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

namespace poolguard::stress {

using namespace std::chrono_literals;
using random_engine = std::mt19937_64;

inline constexpr std::size_t policy_count = 6;

inline void check(bool condition, const char *description) {
  if (!condition) {
    std::fprintf(stderr, "failed: %s\n", description);
    std::abort();
  }
}

inline void check_totals(const pool_metrics &m) {
  check(m.submitted ==
            m.active + m.queued + m.completed + m.failed + m.rejected + m.cancelled + m.shed,
        "every snapshot accounts for every task");
}

/// Who learns that a task did not run.
enum class drop_receiver { on_error, caller, either };

struct task_record {
  std::atomic<int> run_count, capture_count, error_count;
  std::atomic<drop_receiver> receiver;
  bool is_offered = false, must_run = false, must_not_run = false, throws = false;
  bool has_future = false;
};

struct task_failure {
  task_record *record;
};

/// A capture whose lifetime is counted.
struct capture_releaser {
  void operator()(task_record *record) const { --record->capture_count; }
};
using counted_capture = std::unique_ptr<task_record, capture_releaser>;

inline counted_capture make_capture(task_record &record) {
  ++record.capture_count;
  return counted_capture(&record);
}

inline deadline draw_deadline(random_engine &random) {
  return random() % 4 == 0 ? deadline(std::chrono::microseconds(random() % 2000)) : deadline();
}

inline thread_local task_record *context_record = nullptr;

class basic_round {
public:
  basic_round(const basic_round &) = delete;
  basic_round &operator=(const basic_round &) = delete;

  /// Returns the number of tasks that the pool accepted.
  std::uint64_t run() {
    {
      std::array<std::jthread, 3> producers;
      for (std::jthread &producer : producers)
        producer = std::jthread([this, seed = random_()] { produce(random_engine(seed)); });
      resize_and_shut_down();
    }
    pool_->drain();
    overflow_->drain();
    const pool_metrics totals = pool_->metrics();
    check_totals(totals);
    check(totals.active + totals.queued + totals.active_zombies + totals.size + totals.timers == 0,
          "a drained pool is empty");
    finish(totals);
    pool_.reset();
    check_records();
    return totals.submitted - totals.rejected;
  }

protected:
  basic_round(std::uint64_t seed, std::size_t policy_index, std::size_t task_count,
              when_full::handler_type reject_handler)
      : random_(seed), records_(task_count) {
    const std::array<when_full, policy_count> policies{
        when_full::reject(),    when_full::caller_runs(),
        when_full::discard(),   when_full::discard_oldest(),
        when_full::wait(200us), when_full::call(std::move(reject_handler))};
    pool_options options{"stress", draw(1, 4), draw_capacity(), policies[policy_index]};
    options.max_threads = options.threads + draw(0, 3);
    options.keep_alive = 100us;
    options.grow = draw(0, 1) == 0 ? growth::before_queueing : growth::after_queue_fills;
    has_context_ = draw(0, 3) == 0;
    has_reject_handler_ = options.on_full.kind() == when_full::action::call;
    if (has_context_)
      options.context = {carry([]() -> auto & { return context_record; })};
    options.on_error = [this](auto, const std::exception_ptr &error) { count_error(error); };
    options.on_alert = [](alert_kind, const pool_metrics &snapshot) { check_totals(snapshot); };
    options.alert_interval = 1ms;
    overflow_.emplace(pool_options{.name = "overflow",
                                   .threads = 1,
                                   .capacity = 64,
                                   .on_error = options.on_error,
                                   .on_alert = options.on_alert});
    pool_.emplace(std::move(options));
  }
  virtual ~basic_round() = default;

  /// Offers tasks until claim_record() returns null.
  virtual void produce(random_engine random) = 0;
  /// Receives each task that stop_now() returns. By default it is dropped.
  virtual void handle_unstarted(task && /*work*/, random_engine & /*random*/) {}
  /// Called once both pools have drained.
  virtual void finish(const pool_metrics & /*totals*/) {}

  task_record *claim_record(random_engine &random) {
    const std::size_t index = next_index_++;
    if (index >= records_.size())
      return nullptr;
    records_[index].is_offered = true;
    records_[index].throws = random() % 100 == 0;
    return &records_[index];
  }

  void count_error(const std::exception_ptr &error) {
    try {
      std::rethrow_exception(error);
    } catch (const task_failure &failure) {
      ++failure.record->error_count;
    } catch (const std::runtime_error &) {
      ++reported_drop_count_;
    }
  }

  /// Calls `get_result`, and records what its outcome proves about the task.
  template <class Get> static void read_result(task_record &record, Get get_result) {
    record.receiver = drop_receiver::caller;
    try {
      check(get_result() == &record, "a caller gets its own task's result");
      record.must_run = true;
    } catch (const task_failure &failure) {
      ++failure.record->error_count;
      failure.record->must_run = true;
    } catch (const rejected_error &) {
      record.must_not_run = true;
    } catch (const std::runtime_error &) { // NOLINT(bugprone-empty-catch): late or cancelled
    }
  }

  // NOLINTBEGIN(readability-identifier-naming): protected members have the private suffix
  random_engine random_;
  bool has_context_ = false, has_reject_handler_ = false;
  std::vector<task_record> records_;
  std::optional<thread_pool> overflow_, pool_;
  // NOLINTEND(readability-identifier-naming)

private:
  std::size_t draw(std::size_t min, std::size_t max) { return min + random_() % (max - min + 1); }
  std::size_t draw_capacity() { return std::array{0, 1, 7, 64, 500, 5000}[draw(0, 5)]; }

  void resize_and_shut_down() {
    const std::size_t shutdown_index = draw(records_.size() * 8 / 10, records_.size());
    while (next_index_ < shutdown_index) {
      const std::size_t threads = draw(1, 4);
      if (draw(0, 1) == 0)
        pool_->resize(threads, threads + draw(0, 3));
      else
        pool_->set_capacity(draw_capacity());
      check_totals(pool_->metrics());
      std::this_thread::sleep_for(std::chrono::microseconds(draw(0, 600)));
    }
    if (draw(0, 1) == 0 && pool_->drain(std::chrono::microseconds(draw(0, 500))))
      return;
    for (task &work : pool_->stop_now())
      handle_unstarted(std::move(work), random_);
  }

  void check_records() const {
    std::array<std::uint64_t, 3> drop_counts{};
    for (const task_record &record : records_) {
      // The timer thread may still be freeing a task whose deadline has passed.
      for (int attempt = 0; record.capture_count != 0 && attempt < 60'000; ++attempt)
        std::this_thread::sleep_for(1ms);
      check(record.capture_count == 0, "captures are freed once");
      check(record.run_count <= 1, "no task runs twice");
      check(!record.must_run || record.run_count == 1, "a task with a result ran");
      check(!record.must_not_run || record.run_count == 0,
            "a rejected or cancelled task never runs");
      check(record.error_count == (record.throws ? record.run_count.load() : 0),
            "an exception is reported once");
      if (record.is_offered && record.run_count == 0)
        ++drop_counts[std::to_underlying(record.receiver.load())];
    }
    const std::uint64_t min_count = drop_counts[std::to_underlying(drop_receiver::on_error)];
    check(reported_drop_count_ >= min_count, "on_error gets each drop that the caller does not");
    check(reported_drop_count_ <=
              min_count + drop_counts[std::to_underlying(drop_receiver::either)],
          "on_error gets no drop that the caller does");
  }

  std::atomic<std::size_t> next_index_{0};
  std::atomic<std::uint64_t> reported_drop_count_{0};
};

} // namespace poolguard::stress
