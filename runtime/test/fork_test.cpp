#include "child_process.hpp"
#include "support.hpp"

namespace poolguard::test {
namespace {

/// Uses every process-wide structure: the pool list, the free lists and the stop thread.
bool exercise_pool(thread_pool &pool) {
  std::latch is_registered(1), is_stopped(1);
  auto result = pool.submit([&] {
    const this_task::stop_callback unblock([&is_stopped] { is_stopped.count_down(); });
    is_registered.count_down();
    is_stopped.wait();
  });
  is_registered.wait();
  result.cancel();
  result.wait();
  int sum = 0;
  for (int index = 0; index < 100; ++index)
    sum += pool.submit([] { return 1; }).get();
  return sum == 100 && !all_pool_metrics().empty();
}

TEST(fork, a_child_can_use_new_and_inherited_pools_while_the_parent_is_busy) {
  thread_pool inherited(make_silent_options(4, 100));
  const std::jthread load([&inherited](const std::stop_token &stop) {
    while (!stop.stop_requested())
      EXPECT_TRUE(exercise_pool(inherited));
  });
  for (int round = 0; round < 20; ++round)
    ASSERT_EQ(run_in_child([&inherited] {
                if (!all_pool_metrics().empty())
                  return 1;
                thread_pool created(make_silent_options(2, 10));
                return exercise_pool(created) && exercise_pool(inherited) ? 0 : 2;
              }),
              "exit 0");
}

TEST(fork, tasks_accepted_before_it_stay_with_the_parent) {
  auto pool = std::make_unique<thread_pool>(make_silent_options(1, 4));
  pool->set_capacity(7);
  auto finished = pool->submit([] { return 1; });
  blocking_latch latch(*pool);
  int run_count = 0;
  auto queued = pool->submit([&run_count] { return ++run_count; });
  EXPECT_EQ(run_in_child([&] {
              const bool is_cancelled =
                  capture_exception<cancelled_error>([&] { queued.get(); }).has_value();
              const bool has_settings = pool->metrics().capacity == 7;
              pool->drain();
              return is_cancelled && has_settings && run_count == 0 ? finished.get() : 0;
            }),
            "exit 1");
  EXPECT_EQ(run_in_child([&] {
              pool.reset();
              return run_count;
            }),
            "exit 0");
  latch.open();
  EXPECT_EQ(queued.get(), 1);
}

TEST(fork, a_task_that_returns_in_the_child_does_not_run_the_queue_again) {
  thread_pool pool(make_silent_options(1, 4));
  blocking_latch latch(pool);
  std::fflush(nullptr);
  auto child = pool.submit(fork);
  pool.post([parent = getpid()] {
    if (getpid() != parent)
      _exit(1);
  });
  latch.open();
  EXPECT_EQ(wait_for_child(child.get()), "exit 0");
}

} // namespace
} // namespace poolguard::test
