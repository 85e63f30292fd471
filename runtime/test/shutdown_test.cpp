#include "support.hpp"

#include <poolguard/adapters/tbb.hpp>

#include <pthread.h>

namespace poolguard::test {
namespace {

TEST(shutdown, the_destructor_runs_queued_tasks_and_their_follow_ups) {
  std::atomic<int> runs = 0;
  {
    thread_pool pool(make_silent_options(2, 100));
    for (int index = 0; index < 20; ++index)
      pool.post([&] {
        EXPECT_TRUE(wait_until([&] { return pool.closed(); }));
        pool.post([&runs] { ++runs; });
      });
  }
  EXPECT_EQ(runs, 20);
}

TEST(shutdown, a_draining_pool_still_grows_for_its_own_tasks) {
  pool_options options = make_silent_options(1, 4);
  options.max_threads = 2;
  thread_pool pool(options);
  auto parent = pool.submit([&pool] {
    EXPECT_TRUE(wait_until([&] { return pool.closed(); }));
    return pool.submit([] { return 1; }).get_for(test_timeout);
  });
  pool.drain();
  EXPECT_EQ(parent.get(), 1);
}

TEST(shutdown, a_closed_pool_rejects_other_threads_under_every_policy) {
  for (const when_full &policy :
       {when_full::reject(), when_full::caller_runs(), when_full::discard(),
        when_full::discard_oldest(), when_full::wait(1h),
        when_full::call([](task, const pool_metrics &) { ADD_FAILURE(); })}) {
    thread_pool pool(make_silent_options(1, 1, policy));
    pool.close();
    EXPECT_EQ(get_reject_reason([&] { pool.post([] { ADD_FAILURE(); }); }),
              reject_reason::shut_down);
    EXPECT_FALSE(pool.try_submit(noop_task));
    pool.resize(4);
    EXPECT_LE(pool.metrics().size, 1);
  }
}

TEST(shutdown, waits_report_a_missed_deadline_and_leave_tasks_alone) {
  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch(pool);
  EXPECT_FALSE(pool.wait_idle(1ms));
  auto queued = pool.submit([] { return 1; });
  EXPECT_FALSE(pool.drain(1ms));
  latch.open();
  EXPECT_TRUE(pool.drain(test_timeout));
  EXPECT_EQ(queued.get(), 1);
  EXPECT_EQ(pool.metrics().size, 0);
}

TEST(shutdown, stop_now_returns_what_never_started) {
  thread_pool pool(make_silent_options(1, 4));
  std::latch started(1);
  pool.post([&] {
    started.count_down();
    wait_for_stop();
    EXPECT_FALSE(pool.try_post(noop_task));
  });
  started.wait();
  auto replayed = pool.submit(this_task::stop_requested);
  auto dropped = pool.submit(noop_task);
  pool.submit(noop_task).cancel();

  std::vector<task> unstarted = pool.stop_now();
  ASSERT_EQ(unstarted.size(), 2);
  unstarted[0]();
  unstarted.clear();
  EXPECT_FALSE(replayed.get());
  EXPECT_THROW(dropped.get(), cancelled_error);
  pool.drain();
}

TEST(shutdown, a_task_cannot_wait_for_its_whole_pool) {
  thread_pool pool(make_silent_options(1, 2));
  EXPECT_THROW(pool.submit([&] { pool.wait_idle(); }).get(), std::system_error);
  EXPECT_THROW(pool.submit([&] { pool.drain(); }).get(), std::system_error);
  EXPECT_FALSE(pool.closed());
}

TEST(shutdown, a_task_may_destroy_its_pool_which_drains_first) {
  for (const int threads : {1, 3}) {
    auto pool = std::make_unique<thread_pool>(make_silent_options(threads, 100));
    std::atomic<int> runs = 0;
    blocking_latch latch;
    auto seen = pool->submit([&, hold = latch.task()] {
      hold();
      pool.reset();
      return runs.load();
    });
    for (int index = 0; index < 50; ++index)
      pool->post([&runs] { ++runs; });
    latch.open();
    EXPECT_EQ(seen.get(), 50);
  }
}

TEST(shutdown, a_capture_or_a_result_may_hold_the_last_reference_to_the_pool) {
  for (int round = 0; round < 100; ++round) {
    auto pool = std::make_shared<thread_pool>(make_silent_options(2, 4));
    if (round % 2 == 0)
      pool->post([pool] {});
    else
      (void)pool->submit([pool] { return pool; });
    pool.reset();
    ASSERT_TRUE(wait_until([] { return all_pool_metrics().empty(); }));
  }
}

/// Makes pthread_create fail while it exists, by asking for a stack larger than the address space.
class no_new_threads {
public:
  no_new_threads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 4);
    pthread_setattr_default_np(&impossible);
    pthread_attr_destroy(&impossible);
  }
  ~no_new_threads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

private:
  pthread_attr_t usual_;
};

TEST(thread_failure, the_constructor_throws) {
  const no_new_threads exhausted;
  EXPECT_THROW(thread_pool(make_silent_options(2, 1)), std::system_error);
  EXPECT_TRUE(all_pool_metrics().empty());
}

TEST(thread_failure, a_submit_throws_if_an_on_demand_pool_has_no_worker) {
  tbb_arena arena(make_silent_options(1, 1));
  const no_new_threads exhausted;
  EXPECT_THROW(arena.enqueue(noop_task), std::system_error);
  EXPECT_EQ(arena.pool().metrics().queued, 0);
}

TEST(thread_failure, a_pool_that_cannot_grow_queues_alerts_and_recovers) {
  synchronized_log<alert_kind> raised;
  pool_options options = make_silent_options(1, 1);
  options.max_threads = 4;
  options.on_alert = [&raised](alert_kind kind, const pool_metrics &) { raised.add(kind); };
  thread_pool pool(options);
  const blocking_latch latch(pool);
  {
    const no_new_threads exhausted;
    EXPECT_TRUE(pool.try_post(noop_task));
    EXPECT_FALSE(pool.try_post(noop_task));
    EXPECT_EQ(raised.entries().at(0), alert_kind::thread_start_failed);
    EXPECT_THROW(pool.resize(2), std::system_error);
  }
  EXPECT_EQ(pool.submit([] { return 1; }).get_for(test_timeout), 1);
}

} // namespace
} // namespace poolguard::test
