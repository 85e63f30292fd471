#include "support.hpp"

namespace poolguard::test {
namespace {

int fill(thread_pool &pool, const blocking_latch &latch) {
  int accepted = 0;
  while (pool.try_post(latch.task()))
    ++accepted;
  return accepted;
}

TEST(bounds, capacity_is_exact_however_fast_workers_wake) {
  for (const int threads : {1, 3})
    for (const int capacity : {0, 1, 5, 16, 200, 10'000}) {
      thread_pool pool(make_silent_options(threads, capacity));
      const blocking_latch latch;
      EXPECT_EQ(fill(pool, latch), threads + capacity);
      EXPECT_EQ(pool.metrics().active, threads);
      EXPECT_EQ(pool.metrics().queued, capacity);
      latch.wait_for_arrivals(threads);
    }
}

TEST(bounds, a_worker_is_free_as_soon_as_its_result_is_visible) {
  thread_pool pool(make_silent_options(1, 0));
  for (int round = 0; round < 2000; ++round)
    ASSERT_EQ(pool.submit([round] { return round; }).get(), round);
}

TEST(bounds, order_survives_queue_growth_and_cancelled_slots) {
  thread_pool pool(make_silent_options(1, 10'000));
  std::vector<int> ran, expected;
  {
    const blocking_latch latch(pool);
    for (int index = 0; index < 30'000; ++index) {
      auto result = pool.submit([&ran, index] { ran.push_back(index); });
      if (index % 4 == 0)
        expected.push_back(index);
      else
        ASSERT_TRUE(result.cancel());
    }
  }
  pool.wait_idle();
  EXPECT_EQ(ran, expected);
}

TEST(bounds, a_task_behind_a_blocked_one_starts_after_a_stream_of_tiny_tasks) {
  thread_pool pool(make_silent_options(2, 100'000));
  for (int round = 0; round < 20; ++round) {
    for (int index = 0; index < 20'000; ++index)
      pool.post(noop_task);
    blocking_latch latch;
    pool.post(latch.task());
    EXPECT_EQ(pool.submit(noop_task).wait_for(test_timeout), std::future_status::ready);
  }
}

TEST(growth, starts_workers_before_queueing) {
  pool_options options = make_silent_options(1, 2);
  options.max_threads = 3;
  thread_pool pool(options);
  const blocking_latch latch(pool, 3);
  EXPECT_EQ(pool.metrics().queued, 0);
  EXPECT_EQ(fill(pool, latch), 2);
  EXPECT_EQ(pool.metrics().size, 3);
}

TEST(growth, can_wait_until_the_queue_fills) {
  pool_options options = make_silent_options(1, 2);
  options.max_threads = 3;
  options.grow = growth::after_queue_fills;
  thread_pool pool(options);
  const blocking_latch latch(pool);
  pool.post(latch.task());
  pool.post(latch.task());
  EXPECT_EQ(pool.metrics().size, 1);
  EXPECT_EQ(fill(pool, latch), 2);
  latch.wait_for_arrivals(3);
}

TEST(growth, extra_workers_leave_after_keep_alive) {
  pool_options options = make_silent_options(1, 0);
  options.max_threads = 4;
  options.keep_alive = 1ms;
  thread_pool pool(options);
  for (int round = 0; round < 3; ++round) {
    blocking_latch(pool, 4).open();
    EXPECT_TRUE(wait_until([&] { return pool.metrics().size == 1; }));
    pool.wait_idle();
  }
  EXPECT_EQ(pool.metrics().largest, 4);
}

TEST(resize, new_workers_take_the_backlog) {
  thread_pool pool(make_silent_options(1, 3));
  const blocking_latch latch;
  fill(pool, latch);
  pool.resize(4);
  latch.wait_for_arrivals(4);
  EXPECT_EQ(fill(pool, latch), 3);
}

TEST(resize, shrinking_keeps_the_bound_exact_and_loses_nothing) {
  thread_pool pool(make_silent_options(4, 2));
  {
    const blocking_latch latch(pool, 4);
    pool.resize(1);
    EXPECT_EQ(fill(pool, latch), 2);
  }
  pool.wait_idle();
  EXPECT_EQ(pool.metrics().completed, 6);
  EXPECT_TRUE(wait_until([&] { return pool.metrics().size == 1; }));
}

TEST(resize, capacity_changes_apply_to_new_tasks) {
  thread_pool pool(make_silent_options(1, 2));
  const blocking_latch latch(pool);
  EXPECT_EQ(fill(pool, latch), 2);
  pool.set_capacity(50);
  EXPECT_EQ(fill(pool, latch), 48);
  pool.set_capacity(1);
  EXPECT_EQ(fill(pool, latch), 0);
  EXPECT_EQ(pool.metrics().queued, 50);
}

TEST(options, a_bad_one_is_named) {
  const std::pair<const char *, void (*)(pool_options &)> faults[] = {
      {"'name'", [](pool_options &o) { o.name.clear(); }},
      {"'name'", [](pool_options &o) { o.name.push_back('\0'); }},
      {"'threads'", [](pool_options &o) { o.threads = {}; }},
      {"'threads'", [](pool_options &o) { o.threads = 0; }},
      {"'threads'", [](pool_options &o) { o.threads = -1; }},
      {"'capacity'", [](pool_options &o) { o.capacity = {}; }},
      {"'capacity'", [](pool_options &o) { o.capacity = SIZE_MAX; }},
      {"'max_threads'", [](pool_options &o) { o.max_threads = 1; }},
      {"'on_full'", [](pool_options &o) { o.on_full = when_full::wait(0s); }},
      {"'on_full'",
       [](pool_options &o) { o.on_full = when_full::wait(std::chrono::hours::max()); }},
      {"'on_full'", [](pool_options &o) { o.on_full = when_full::call(nullptr); }},
      {"'keep_alive'", [](pool_options &o) { o.keep_alive = -1s; }},
      {"'context'", [](pool_options &o) { o.context.emplace_back(); }},
      {"'on_error'", [](pool_options &o) { o.on_error = nullptr; }},
      {"'alert_interval'", [](pool_options &o) { o.alert_interval = -1s; }},
  };
  for (const auto &[field, spoil] : faults) {
    pool_options options = make_silent_options(2, 2);
    spoil(options);
    const auto error =
        capture_exception<std::invalid_argument>([&] { const thread_pool pool(options); });
    ASSERT_TRUE(error) << field;
    EXPECT_NE(std::string(error->what()).find(field), std::string::npos) << error->what();
  }
  thread_pool pool(make_silent_options(1, 1));
  EXPECT_THROW(pool.resize(0), std::invalid_argument);
  EXPECT_THROW(pool.resize(3, 2), std::invalid_argument);
  EXPECT_THROW(pool.set_capacity(-1), std::invalid_argument);
  EXPECT_THROW(pool.post(task()), std::invalid_argument);
}

} // namespace
} // namespace poolguard::test
