#include "support.hpp"

#include "../src/burst_timing.hpp"
#include "../src/statistics.hpp"

#include <poolguard/registry.hpp>
#include <poolguard/thread_name.hpp>

#include <filesystem>
#include <fstream>
#include <set>

namespace poolguard::test {
namespace {

using alerts = std::vector<alert_kind>;

TEST(names, the_system_sees_each_worker_by_name_and_number) {
  const thread_pool brief({"orders", 4, 0}), lengthy({"recommendation-engine", 12, 0});
  std::set<std::string> names;
  for (const auto &thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    names.insert(name);
  }
  for (const char *name : {"orders-0", "orders-3", "recommendatio-0", "recommendati-11"})
    EXPECT_TRUE(names.contains(name)) << name;
}

TEST(names, shortening_keeps_the_number_and_whole_characters) {
  EXPECT_EQ(shorten_thread_name("exactly-15-byte"), "exactly-15-byte");
  EXPECT_EQ(shorten_thread_name("a-name-without-a-number"), "a-name-without-");
  EXPECT_EQ(shorten_thread_name("backgroundworker12"), "backgroundwor12");
  EXPECT_EQ(shorten_thread_name("заказы-клиентов-3"), "заказы--3");
  EXPECT_EQ(shorten_thread_name("обработчик-3"), "обрабо-3");
  EXPECT_EQ(shorten_thread_name("12345678901234567"), "345678901234567");
}

TEST(metrics, histograms_measure_waiting_and_running) {
  thread_pool pool(make_silent_options(1, 1));
  const auto began = std::chrono::steady_clock::now();
  pool.post([] { std::this_thread::sleep_for(5ms); });
  pool.wait_idle();
  const auto elapsed = std::chrono::steady_clock::now() - began;
  const pool_metrics now = pool.metrics();
  EXPECT_EQ(now.wait_time.count(), 1);
  EXPECT_EQ(now.run_time.count(), 1);
  EXPECT_GE(now.run_time.sum, 4.9ms);
  EXPECT_LE(now.run_time.sum + now.wait_time.sum, elapsed * 1.02);
}

TEST(metrics, histograms_count_every_task_of_a_burst) {
  constexpr int task_count = 50'000;
  thread_pool pool(make_silent_options(2, task_count));
  {
    const blocking_latch latch(pool, 2);
    for (int index = 0; index < task_count; ++index)
      pool.post(noop_task);
  }
  pool.wait_idle();
  const pool_metrics totals = pool.metrics();
  EXPECT_EQ(totals.completed, task_count + 2);
  EXPECT_EQ(totals.wait_time.count(), totals.completed);
  EXPECT_EQ(totals.run_time.count(), totals.completed);
}

TEST(metrics, a_slow_task_ends_a_burst) {
  detail::burst_detector burst;
  while (!burst.try_skip_reading())
    burst.record_reading(1ns);
  EXPECT_EQ(burst.record_reading(1ms), 1);
  EXPECT_FALSE(burst.try_skip_reading());
}

TEST(metrics, a_post_after_a_burst_to_busy_workers_gets_the_current_time) {
  const detail::tick_clock clock;
  detail::enqueue_clock timestamps;
  std::chrono::nanoseconds burst_time{};
  for (int index = 0; index < 1000; ++index)
    burst_time = timestamps.get_time(clock, false);
  ASSERT_TRUE(wait_until([&] { return clock.now() > burst_time + 1ms; }));
  EXPECT_GT(timestamps.get_time(clock, false), burst_time + 500us);
}

TEST(metrics, a_bucket_includes_its_upper_bound) {
  detail::duration_recorder recorder;
  for (const std::chrono::nanoseconds length : {-5ns, 1000ns, 1001ns, 2000ns, 2001ns})
    recorder.record(length);
  recorder.record(24h);
  const histogram recorded = recorder.get_snapshot();
  EXPECT_EQ(recorded.buckets[0], 2);
  EXPECT_EQ(recorded.buckets[1], 2);
  EXPECT_EQ(recorded.buckets[2], 1);
  EXPECT_EQ(recorded.buckets.back(), 1);
  EXPECT_EQ(recorded.quantile(0.5), 2us);
  EXPECT_EQ(histogram().quantile(0.5), 0s);
}

TEST(alerts, fire_at_80_percent_and_on_rejection_once_an_interval) {
  synchronized_log<alert_kind> raised;
  thread_pool pool(record_alerts(raised, make_silent_options(2, 10, when_full::discard())));
  const blocking_latch latch(pool, 2);
  for (int queued = 0; queued < 7; ++queued)
    pool.post(noop_task);
  EXPECT_EQ(raised.entries(), alerts{});
  pool.post(noop_task);
  EXPECT_EQ(raised.entries(), alerts{alert_kind::queue_filling});
  for (int more = 0; more < 100; ++more)
    pool.post(noop_task);
  EXPECT_EQ(raised.entries(), (alerts{alert_kind::queue_filling, alert_kind::rejection}));
}

TEST(alerts, fire_again_after_the_interval) {
  detail::rate_limiter limiter;
  EXPECT_TRUE(limiter.try_acquire(1s, 10s));
  EXPECT_FALSE(limiter.try_acquire(10s, 10s));
  EXPECT_TRUE(limiter.try_acquire(11s, 10s));
}

TEST(alerts, fire_above_5_percent_zombies) {
  for (const int one_in : {25, 12}) {
    synchronized_log<alert_kind> raised;
    thread_pool pool(record_alerts(raised, make_silent_options(1, 100)));
    for (int round = 0; round < 30; ++round) {
      for (int healthy = 1; healthy < one_in; ++healthy)
        pool.post(noop_task);
      const blocking_latch latch;
      auto zombie = pool.submit(latch.task());
      latch.wait_for_arrivals(1);
      zombie.cancel();
    }
    EXPECT_EQ(raised.entries(), one_in == 25 ? alerts{} : alerts{alert_kind::zombies});
  }
}

TEST(registry, finds_pools_by_name_and_drains_the_newest_first) {
  std::atomic<bool> stored = false;
  {
    pool_registry pools;
    const thread_pool &storage = pools.add({"storage", 1, 4});
    pools.add({"requests", 1, 4}).post([&] {
      EXPECT_TRUE(wait_until([&] { return pools.at("requests").closed(); }));
      pools.at("storage").post([&] { stored = true; });
    });
    EXPECT_EQ(pools.find("storage"), &storage);
    EXPECT_EQ(pools.find("other"), nullptr);
    EXPECT_THROW((void)pools.at("other"), std::out_of_range);
    EXPECT_THROW(pools.add({"storage", 1, 4}), std::invalid_argument);
    EXPECT_EQ(pools.metrics().at(1).name, "requests");
    EXPECT_EQ(all_pool_metrics().size(), 2);
  }
  EXPECT_TRUE(stored);
  EXPECT_TRUE(all_pool_metrics().empty());
}

TEST(registry, draining_pools_accept_tasks_from_each_other) {
  std::atomic<int> hop_count = 0;
  std::function<void()> forward_to_other_pool;
  {
    pool_registry pools;
    thread_pool &older = pools.add(make_silent_options(1, 4)), &newer = pools.add({"newer", 1, 4});
    forward_to_other_pool = [&] {
      EXPECT_TRUE(wait_until([&] { return older.closed(); }));
      if (++hop_count < 10)
        (hop_count % 2 == 0 ? older : newer).post(forward_to_other_pool);
    };
    older.post(forward_to_other_pool);
    EXPECT_TRUE(pools.drain(test_timeout));
    EXPECT_FALSE(newer.try_post(noop_task));
  }
  EXPECT_EQ(hop_count, 10);
}

} // namespace
} // namespace poolguard::test
