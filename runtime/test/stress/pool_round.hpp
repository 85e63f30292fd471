#pragma once

#include "round.hpp"

#include <deque>
#include <mutex>

namespace poolguard::stress {

/// Exercises post, submit, futures and reject handlers.
class pool_round final : public basic_round {
public:
  pool_round(std::uint64_t seed, std::size_t policy_index)
      : basic_round(seed, policy_index, 12'000, [this](task work, const pool_metrics &) {
          if (!context_record->has_future)
            context_record->receiver = drop_receiver::caller;
          const std::lock_guard lock(mutex_);
          dead_letters_.push_back({std::move(work), context_record});
        }) {}

private:
  struct pending_task {
    task_record *record = nullptr;
    future<task_record *> result;
  };

  struct dead_letter {
    task work;
    task_record *record = nullptr; ///< Null for a task from stop_now().
  };

  /// Set while this thread calls a dead letter, until that starts to run.
  static inline thread_local bool is_replaying = false;

  auto make_task(task_record &record, std::uint64_t choice) {
    return [this, own = make_capture(record), choice] {
      ++own->run_count;
      if (std::exchange(is_replaying, false) || overflow_->running_in_this_thread())
        ++external_run_count_;
      check(!has_context_ || context_record == own.get(), "a task gets its own context");
      if (choice % 16 == 0)
        for (int spin = 0; spin < 200 && !this_task::stop_requested(); ++spin) {
        }
      if (choice % 128 == 1) {
        const this_task::stop_callback unblock([] {});
        std::this_thread::yield();
      }
      if (choice % 64 == 2) {
        random_engine random(choice);
        if (pending_task child; offer_next(random, child) && child.result.valid())
          consume_future(child, random);
      }
      if (own->throws)
        throw task_failure{own.get()};
      return own.get();
    };
  }

  /// Offers the next task through a random call. Returns false if the round has none left.
  bool offer_next(random_engine &random, pending_task &pending) {
    pending.record = claim_record(random);
    if (!pending.record)
      return false;
    task_record &record = *pending.record;
    const std::uint64_t call = random() % 4;
    record.has_future = call >= 2;
    task_record *const outer_record = std::exchange(context_record, &record);
    const deadline limit = draw_deadline(random);
    auto work = make_task(record, random());
    try {
      if (call == 0)
        pool_->post(limit, std::move(work));
      else if (call == 1)
        record.must_not_run = !pool_->try_post(limit, std::move(work));
      else if (call == 2)
        pending.result = pool_->submit(limit, std::move(work));
      else if (auto result = pool_->try_submit(limit, std::move(work)))
        pending.result = std::move(*result);
      else
        record.must_not_run = true;
    } catch (const rejected_error &) {
      record.must_not_run = true;
    }
    context_record = outer_record;
    if (record.must_not_run) {
      record.receiver = drop_receiver::caller;
      std::this_thread::yield();
    }
    return true;
  }

  /// Cancels, drops or reads a future.
  void consume_future(pending_task &pending, random_engine &random) const {
    const std::uint64_t choice = random() % 8;
    if (choice == 0)
      return;
    if (choice == 1)
      pending.record->must_not_run = pending.result.cancel();
    read_result(*pending.record, [&] {
      // An untimed wait could block the thread that must handle the task's dead letter.
      if (choice == 3 && !has_reject_handler_)
        return pending.result.get();
      return pending.result.get_for(std::chrono::microseconds(choice == 2 ? 0 : random() % 300));
    });
    check(pending.result.valid() || pending.record->capture_count == 0,
          "a finished task has freed its captures");
  }

  void produce(random_engine random) override {
    const std::size_t window_size = std::size_t{1} << random() % 10;
    std::deque<pending_task> window;
    for (bool has_more = true; has_more || !window.empty();) {
      pending_task pending;
      has_more = has_more && offer_next(random, pending);
      if (pending.result.valid())
        window.push_back(std::move(pending));
      if (window.size() > (has_more ? window_size : 0)) {
        consume_future(window.front(), random);
        window.pop_front();
      }
      if (random() % 8 == 0) {
        std::unique_lock lock(mutex_);
        std::vector<dead_letter> letters = std::exchange(dead_letters_, {});
        lock.unlock();
        for (dead_letter &letter : letters)
          handle_dead_letter(std::move(letter), random);
      }
    }
  }

  void handle_unstarted(task &&work, random_engine &random) override {
    handle_dead_letter({std::move(work)}, random);
  }

  /// Runs, forwards or drops the task.
  void handle_dead_letter(dead_letter letter, random_engine &random) {
    const std::uint64_t choice = random() % 3;
    try {
      is_replaying = choice == 0;
      if (is_replaying)
        letter.work();
      else if (choice == 1 && overflow_->try_post(std::move(letter.work)) && letter.record &&
               !letter.record->has_future)
        letter.record->receiver = drop_receiver::on_error;
    } catch (const task_failure &failure) {
      ++failure.record->error_count;
    }
    is_replaying = false;
  }

  void finish(const pool_metrics &totals) override {
    dead_letters_.clear();
    std::uint64_t run_count = 0;
    for (const task_record &record : records_)
      run_count += record.run_count;
    check(totals.submitted == records_.size(), "every offered task is counted");
    check(run_count == totals.completed + totals.failed + totals.caller_runs + external_run_count_,
          "every run is counted");
  }

  std::atomic<std::uint64_t> external_run_count_{0};
  std::mutex mutex_;
  std::vector<dead_letter> dead_letters_; // guarded by mutex_
};

} // namespace poolguard::stress
