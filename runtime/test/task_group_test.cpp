#include "support.hpp"

#include <poolguard/task_group.hpp>

namespace poolguard::test {
namespace {

TEST(task_group, wait_makes_every_future_ready_and_the_group_reusable) {
  thread_pool pool(make_silent_options(2, 100));
  task_group group(pool);
  for (int round = 0; round < 3; ++round) {
    std::atomic<int> run_count = 0;
    auto total = group.submit([round] { return round; });
    for (int index = 0; index < 50; ++index)
      group.submit([&run_count] { ++run_count; });
    group.wait();
    EXPECT_EQ(run_count, 50);
    EXPECT_TRUE(total.is_ready());
    EXPECT_EQ(total.get(), round);
  }
}

TEST(task_group, a_rejected_submit_leaves_no_task_behind) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(1, 1)));
  bool has_stopped = false;
  const auto fan_out = [&] {
    std::latch has_started(1);
    task_group group(pool);
    group.submit([&] {
      has_started.count_down();
      wait_for_stop();
      has_stopped = true;
    });
    has_started.wait();
    group.submit([] { ADD_FAILURE(); });
    group.submit([] { ADD_FAILURE(); });
  };
  EXPECT_EQ(get_reject_reason(fan_out), reject_reason::full);
  EXPECT_TRUE(has_stopped);
  EXPECT_EQ(pool.metrics().active + pool.metrics().queued, 0);
  EXPECT_EQ(errors.entries(), strings{});
}

TEST(task_group, wait_throws_the_earliest_error_and_the_others_reach_on_error) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(2, 8)));
  task_group group(pool);
  group.submit([&pool] {
    EXPECT_TRUE(wait_until([&] { return pool.metrics().failed == 1; }));
    throw std::runtime_error("later");
  });
  group.submit(make_throwing_task("earlier"));
  EXPECT_EQ(get_thrown_message([&] { group.wait(); }), "earlier");
  EXPECT_EQ(errors.entries(), strings{"later"});
  group.wait();
}

TEST(task_group, without_a_wait_an_unread_error_reaches_on_error) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(1, 8)));
  {
    task_group group(pool);
    EXPECT_THROW(group.submit(make_throwing_task("read")).get(), std::runtime_error);
    group.submit(make_throwing_task("unread")).wait();
  }
  EXPECT_EQ(errors.entries(), strings{"unread"});
}

TEST(task_group, a_dropped_task_is_an_error_and_a_cancelled_one_is_not) {
  thread_pool pool(make_silent_options(1, 1, when_full::discard()));
  const blocking_latch latch(pool);
  task_group group(pool);
  group.submit(noop_task);
  EXPECT_FALSE(group.wait(1ms));
  group.cancel();
  auto late_submit = group.submit(noop_task);
  group.wait();
  EXPECT_THROW(late_submit.get(), cancelled_error);
  group.submit(1ms, noop_task);
  EXPECT_THROW(group.wait(), timeout_error);
  pool.post(noop_task);
  group.submit(noop_task);
  EXPECT_EQ(get_reject_reason([&] { group.wait(); }), reject_reason::discarded);
}

TEST(task_group, a_cancelled_group_starts_no_task) {
  thread_pool pool(make_silent_options(1, 0, when_full::caller_runs()));
  const blocking_latch latch(pool);
  task_group group(pool);
  group.cancel();
  EXPECT_THROW(group.submit([] { ADD_FAILURE(); }).get(), cancelled_error);
  group.wait();
  EXPECT_EQ(pool.metrics().cancelled, 1);
  EXPECT_EQ(group.submit([] { return 1; }).get(), 1);
}

TEST(task_group, a_waiting_worker_runs_nested_groups) {
  thread_pool pool(make_silent_options(1, 100));
  const std::function<int(int)> count_leaves = [&](int depth) {
    if (depth == 0)
      return 1;
    int left_count = 0, right_count = 0;
    task_group group(pool);
    group.submit([&] { left_count = count_leaves(depth - 1); });
    group.submit([&] { right_count = count_leaves(depth - 1); });
    group.wait();
    return left_count + right_count;
  };
  EXPECT_EQ(pool.submit([&] { return count_leaves(8); }).get(), 256);
}

TEST(task_group, a_blocked_worker_runs_a_task_that_is_added_during_its_wait) {
  thread_pool pool(make_silent_options(2, 8));
  const auto parent = [&pool] {
    std::latch has_started(1), has_child_run(1);
    task_group group(pool);
    group.submit([&] {
      has_started.count_down();
      std::this_thread::yield();
      group.submit([&] { has_child_run.count_down(); });
      has_child_run.wait();
    });
    has_started.wait();
    group.wait();
  };
  pool.submit(parent).get();
}

TEST(task_group, a_task_cannot_wait_for_its_own_group) {
  thread_pool pool(make_silent_options(1, 8));
  task_group group(pool);
  blocking_latch latch(pool);
  group.submit([&group] { group.wait(); });
  latch.open();
  EXPECT_THROW(group.wait(), std::system_error);
}

TEST(task_group, releases_finished_tasks_without_a_wait) {
  thread_pool pool(make_silent_options(1, 1));
  auto value = std::make_shared<int>();
  task_group group(pool);
  for (int index = 0; index < 1000; ++index)
    group.submit([&value] { return value; }).wait();
  EXPECT_LT(value.use_count(), 100);
}

} // namespace
} // namespace poolguard::test
