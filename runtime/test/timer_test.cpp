#include "support.hpp"

#include <csignal>

namespace poolguard::test {
namespace {

using std::chrono::steady_clock;

TEST(timer, post_after_runs_on_a_worker_in_order_of_time) {
  thread_pool pool(make_silent_options(1, 4));
  synchronized_log<int> order;
  const auto start_time = steady_clock::now();
  blocking_latch latch(pool);
  for (const int delay : {1, 2, 3})
    pool.post_after(start_time + delay * 1ms, [&, delay, move_only = std::make_unique<int>()] {
      EXPECT_TRUE(pool.running_in_this_thread());
      EXPECT_GE(steady_clock::now(), start_time + delay * 1ms);
      order.add(delay);
    });
  latch.open();
  EXPECT_TRUE(wait_until([&] { return pool.metrics().completed == 4; }));
  EXPECT_EQ(order.entries(), (std::vector{1, 2, 3}));
  EXPECT_EQ(pool.metrics().timers, 0);
}

TEST(timer, the_number_is_bounded_and_cancel_frees_the_captures) {
  pool_options options = make_silent_options(1, 0);
  options.max_timers = 2;
  thread_pool pool(options);
  const auto capture = std::make_shared<int>();
  const timer delayed = pool.post_after(1h, [capture] {}),
              periodic = pool.post_every(1h, [capture] {});
  EXPECT_EQ(get_reject_reason([&] { pool.post_after(1h, noop_task); }), reject_reason::full);
  EXPECT_EQ(pool.metrics().timers, 2);
  EXPECT_TRUE(delayed.cancel());
  EXPECT_FALSE(delayed.cancel());
  EXPECT_TRUE(periodic.cancel());
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_TRUE(pool.post_after(1h, noop_task).cancel());
  EXPECT_FALSE(timer().cancel());
  EXPECT_THROW(pool.post_every(0s, noop_task), std::invalid_argument);
}

TEST(timer, a_full_pool_queues_the_task_and_cancel_frees_its_slot) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(1, 0, when_full::caller_runs())));
  blocking_latch latch(pool);
  bool has_run = false;
  pool.post_after(0s, [&has_run] { has_run = true; });
  const timer delayed = pool.post_after(0s, [] { ADD_FAILURE(); }),
              periodic = pool.post_every(1us, [] { ADD_FAILURE(); });
  EXPECT_TRUE(wait_until([&] { return pool.metrics().over_capacity == 3; }));
  EXPECT_TRUE(delayed.cancel());
  EXPECT_TRUE(periodic.cancel());
  EXPECT_EQ(pool.metrics().queued, 1);
  EXPECT_EQ(pool.metrics().cancelled, 2);
  latch.open();
  pool.drain();
  EXPECT_TRUE(has_run);
  EXPECT_EQ(pool.metrics().rejected, 0);
  EXPECT_EQ(errors.entries(), strings{});
}

TEST(timer, a_periodic_task_neither_overlaps_nor_accumulates_and_survives_exceptions) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(4, 100)));
  std::atomic<int> running_count = 0;
  const timer periodic = pool.post_every(1us, [&] {
    EXPECT_EQ(++running_count, 1);
    std::this_thread::sleep_for(200us); // many periods
    EXPECT_EQ(pool.metrics().queued, 0);
    --running_count;
    throw std::runtime_error("failed");
  });
  EXPECT_TRUE(wait_until([&] { return errors.entries().size() >= 10; }));
  periodic.cancel_and_wait();
  EXPECT_EQ(running_count, 0);
}

TEST(timer, cancel_and_wait_stops_the_run_in_progress) {
  thread_pool pool(make_silent_options(1, 1));
  std::latch has_started(1);
  const auto has_stopped = std::make_shared<bool>();
  const timer periodic = pool.post_every(1us, [&has_started, has_stopped] {
    has_started.count_down();
    wait_for_stop();
    *has_stopped = true;
  });
  has_started.wait();
  periodic.cancel_and_wait();
  EXPECT_TRUE(*has_stopped);
  EXPECT_EQ(has_stopped.use_count(), 1);
}

TEST(timer, a_task_may_cancel_its_own_timer) {
  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch(pool);
  int run_count = 0;
  timer periodic;
  periodic = pool.post_every(1us, [&] {
    if (++run_count == 3)
      periodic.cancel_and_wait();
  });
  latch.open();
  EXPECT_TRUE(wait_until([&] { return pool.metrics().timers == 0; }));
  pool.drain();
  EXPECT_EQ(run_count, 3);
}

TEST(timer, closing_the_pool_ends_timers_and_reports_the_delayed_tasks) {
  synchronized_log<std::string> errors;
  const auto capture = std::make_shared<int>();
  timer periodic;
  {
    thread_pool pool(record_errors(errors, make_silent_options(1, 1)));
    pool.post_after(1h, [capture] {});
    periodic = pool.post_every(1us, [capture] {});
    pool.close();
    EXPECT_EQ(get_reject_reason([&] { pool.post_after(1h, noop_task); }), reject_reason::shut_down);
    EXPECT_EQ(pool.metrics().cancelled, 1);
  }
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_EQ(errors.entries(), strings{"a task of pool 'test' was cancelled"});
  EXPECT_FALSE(periodic.cancel());
}

TEST(timer, a_worker_that_it_starts_does_not_inherit_blocked_signals) {
  pool_options options = make_silent_options(1, 0);
  options.max_threads = 2;
  std::promise<int> is_blocked;
  thread_pool pool(options);
  const blocking_latch latch(pool);
  pool.post_after(0s, [&is_blocked] {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    is_blocked.set_value(sigismember(&mask, SIGTERM));
  });
  EXPECT_EQ(is_blocked.get_future().get(), 0);
}

} // namespace
} // namespace poolguard::test
