#pragma once

#include "../plain_coroutine.hpp"
#include "round.hpp"

#include <poolguard/adapters/asio.hpp>
#include <poolguard/parallel.hpp>
#include <poolguard/task_group.hpp>

#include <asio/bind_cancellation_slot.hpp>
#include <asio/bind_executor.hpp>
#include <asio/io_context.hpp>

#include <span>

namespace poolguard::stress {

/// Exercises task groups, parallel loops, continuations, coroutines, async_submit and timers.
class api_round final : public basic_round {
public:
  api_round(std::uint64_t seed, std::size_t policy_index)
      : basic_round(seed, policy_index, 4'000,
                    [this](task work, const pool_metrics &) { overflow_->post(std::move(work)); }) {
  }

private:
  using batch = std::span<task_record *const>;
  static constexpr std::size_t max_batch_size = 16;

  static task_record *run_task(task_record &record) {
    ++record.run_count;
    if (record.throws)
      throw task_failure{&record};
    return &record;
  }

  static auto make_task(task_record &record) {
    return [own = make_capture(record)](auto...) { return run_task(*own); };
  }

  /// Returns false if `submit` throws rejected_error.
  template <class Submit> static bool try_offer(task_record &record, Submit submit) {
    try {
      submit();
      return true;
    } catch (const rejected_error &) {
      record.must_not_run = true;
      record.receiver = drop_receiver::caller;
      return false;
    }
  }

  void produce(random_engine random) override {
    constexpr std::array operations{&api_round::use_group,         &api_round::use_loop,
                                    &api_round::use_continuations, &api_round::use_coroutines,
                                    &api_round::use_async_submit,  &api_round::use_timers};
    for (;;) {
      std::vector<task_record *> records(1 + random() % max_batch_size);
      for (task_record *&record : records)
        record = claim_record(random);
      std::erase(records, nullptr);
      if (records.empty())
        return;
      const auto operation = operations[random() % operations.size()];
      // A worker that waits for the overflow pool, which waits for the worker, would deadlock.
      if (random() % 4 != 0 || has_reject_handler_ || operation == &api_round::use_coroutines ||
          operation == &api_round::use_async_submit || !run_on_worker(operation, records, random))
        (this->*operation)(records, random);
    }
  }

  /// Returns whether the pool ran the operation.
  bool run_on_worker(void (api_round::*operation)(batch, random_engine &), batch records,
                     random_engine &random) {
    bool has_run = false;
    if (auto result = pool_->try_submit([&] {
          has_run = true;
          (this->*operation)(records, random);
        })) {
      result->wait();
      result->cancel(); // so that a drop is not reported
    }
    return has_run;
  }

  void use_group(batch records, random_engine &random) {
    std::vector<future<task_record *>> futures(records.size());
    const bool keeps_futures = random() % 2 == 0;
    {
      task_group group(*pool_);
      for (std::size_t index = 0; index < records.size(); ++index)
        try_offer(*records[index], [&] {
          futures[index] = group.submit(keeps_futures ? draw_deadline(random) : no_deadline,
                                        make_task(*records[index]));
        });
      if (!keeps_futures) {
        futures.clear();
        try {
          group.wait();
        } catch (...) {
          count_error(std::current_exception());
        }
      }
    }
    for (std::size_t index = 0; index < records.size(); ++index) {
      check(records[index]->capture_count == 0, "no task outlives its group");
      if (keeps_futures && futures[index].valid())
        read_result(*records[index], [&] { return futures[index].get(); });
    }
  }

  void use_loop(batch records, random_engine & /*random*/) {
    const std::size_t half = records.size() / 2;
    bool is_complete = false;
    try {
      parallel_for_each(
          *pool_, std::array{records.first(half), records.subspan(half)}, [this](batch part) {
            try {
              parallel_for_each(*pool_, part, [](task_record *record) { run_task(*record); });
            } catch (const std::runtime_error &) {
              is_loop_cancelled_ = true; // a second one would be counted as a reported drop
            }
          });
      is_complete = !is_loop_cancelled_;
    } catch (const task_failure &failure) {
      ++failure.record->error_count;
    } catch (const std::runtime_error &) {
      check(pool_->closed(), "a loop fails to run only on a closed pool");
    }
    for (task_record *record : records) {
      record->must_run = is_complete;
      record->receiver = drop_receiver::caller;
    }
  }

  void use_continuations(batch records, random_engine &random) {
    for (; records.size() >= 2; records = records.subspan(2)) {
      task_record &first = *records[0], &second = *records[1];
      const std::uint64_t choice = random() % 4;
      first.receiver = drop_receiver::caller; // through the continuation
      future<task_record *> result;
      if (!try_offer(second, [&] {
            result =
                pool_->submit(choice == 0 ? deadline() : draw_deadline(random), make_task(first))
                    .then(*pool_, make_task(second));
          }))
        continue;
      if (choice == 0 && first.throws)
        second.receiver = drop_receiver::either;
      if (choice == 1)
        second.must_not_run = result.cancel();
      if (choice != 0)
        read_result(second, [&] {
          return choice == 2 ? result.get()
                             : result.get_for(std::chrono::microseconds(random() % 300));
        });
    }
    for (task_record *unpaired : records)
      unpaired->is_offered = false;
  }

  static test::plain_coroutine<bool> await_result(task_record &record,
                                                  future<task_record *> result) {
    std::exception_ptr error;
    task_record *value = nullptr;
    try {
      value = co_await result;
    } catch (...) {
      error = std::current_exception();
    }
    read_outcome(record, error, value);
    co_return true;
  }

  static void read_outcome(task_record &record, const std::exception_ptr &error,
                           task_record *value) {
    read_result(record, [&] {
      if (error)
        std::rethrow_exception(error);
      return value;
    });
  }

  void use_coroutines(batch records, random_engine &random) {
    std::vector<std::future<bool>> coroutines;
    for (task_record *record : records)
      try_offer(*record, [&] {
        coroutines.push_back(
            await_result(*record, pool_->submit(draw_deadline(random), make_task(*record)))
                .start());
      });
    for (const std::future<bool> &coroutine : coroutines)
      coroutine.wait();
  }

  void use_async_submit(batch records, random_engine &random) {
    std::array<asio::cancellation_signal, max_batch_size> signals;
    std::size_t completed_count = 0;
    asio::io_context loop;
    for (std::size_t index = 0; index < records.size(); ++index) {
      task_record &record = *records[index];
      record.receiver = drop_receiver::either; // if the loop is destroyed first
      const auto handler = [&](const std::exception_ptr &error, task_record *value) {
        ++completed_count;
        read_outcome(record, error, value);
      };
      async_submit(
          *pool_, draw_deadline(random), make_task(record),
          asio::bind_cancellation_slot(signals[index].slot(), asio::bind_executor(loop, handler)));
      if (random() % 4 == 0)
        signals[random() % (index + 1)].emit(random() % 2 == 0 ? asio::cancellation_type::terminal
                                                               : asio::cancellation_type::total);
    }
    if (random() % 8 != 0) {
      loop.run();
      check(completed_count == records.size(), "each handler is called once");
    }
  }

  void use_timers(batch records, random_engine &random) {
    std::atomic<int> running_count = 0;
    const timer periodic = periodic_pool_.post_every(10us, [&running_count] {
      check(++running_count == 1, "a periodic task does not overlap itself");
      --running_count;
    });
    for (task_record *record : records)
      try_offer(*record, [&] {
        const timer delayed =
            pool_->post_after(std::chrono::microseconds(random() % 100), make_task(*record));
        if (random() % 4 == 0 && delayed.cancel()) {
          record->must_not_run = true;
          record->receiver = drop_receiver::either; // if it was already in the queue
        }
      });
    std::this_thread::yield();
    periodic.cancel_and_wait();
  }

  std::atomic<bool> is_loop_cancelled_{false};
  thread_pool periodic_pool_{
      {.name = "periodic", .threads = 2, .capacity = 100, .on_alert = nullptr, .max_timers = 3}};
};

} // namespace poolguard::stress
