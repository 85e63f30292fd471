#include "support.hpp"

#include <array>

namespace poolguard::test {
namespace {

int get_forty_two() { return 42; }

TEST(future, carries_any_kind_of_task_and_result) {
  thread_pool pool(make_silent_options(2, 8));
  auto moved = pool.submit([own = std::make_unique<int>(5)]() mutable { return std::move(own); });
  EXPECT_EQ(*moved.get(), 5);
  EXPECT_EQ(pool.submit(get_forty_two).get(), 42);
  int target = 0;
  EXPECT_EQ(&pool.submit([&target]() -> int & { return target; }).get(), &target);

  struct alignas(256) aligned {
    std::array<char, 2000> bytes{};
  };
  const auto misalignment = [value = aligned()] {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(&value);
    return address % alignof(aligned);
  };
  EXPECT_EQ(pool.submit(misalignment).get(), 0);
  pool.post([misalignment] { EXPECT_EQ(misalignment(), 0); });
  pool.post(get_forty_two);
}

TEST(future, is_empty_after_get) {
  thread_pool pool(make_silent_options(1, 1));
  auto result = pool.submit(noop_task);
  result.get();
  EXPECT_FALSE(result.valid());
  EXPECT_THROW(result.get(), std::future_error);
}

TEST(future, frees_captures_before_the_result_is_visible) {
  thread_pool pool(make_silent_options(1, 1));
  const auto capture = std::make_shared<int>();
  auto result = pool.submit([capture] {});
  result.wait();
  EXPECT_EQ(capture.use_count(), 1);
}

TEST(future, outlives_its_pool) {
  future<int> result = thread_pool(make_silent_options(1, 1)).submit(get_forty_two);
  EXPECT_FALSE(result.cancel());
  EXPECT_EQ(result.get_for(0s), 42);
}

TEST(future, timed_get_cancels_a_queued_task_and_frees_its_captures_and_slot) {
  thread_pool pool(make_silent_options(1, 1));
  const blocking_latch latch(pool);
  const auto capture = std::make_shared<int>();
  auto result = pool.submit([capture] { ADD_FAILURE(); });
  EXPECT_THROW(result.get_for(1ms), timeout_error);
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_EQ(pool.submit(get_forty_two).get_for(1ms, -1), -1);
  EXPECT_THROW(pool.submit(noop_task).get_until(std::chrono::system_clock::now()), timeout_error);
  EXPECT_EQ(pool.metrics().timed_out, 3);
  EXPECT_EQ(pool.metrics().cancelled, 3);
}

TEST(future, extreme_timeouts_do_not_overflow) {
  thread_pool pool(make_silent_options(1, 4));
  EXPECT_EQ(pool.submit(get_forty_two).get_for(std::chrono::hours::max()), 42);
  EXPECT_EQ(pool.submit(get_forty_two).get_until(std::chrono::system_clock::time_point::max()), 42);
  EXPECT_EQ(pool.submit(std::chrono::duration<double>(1e300), get_forty_two).get(), 42);
  EXPECT_THROW(pool.submit(std::chrono::hours::min(), get_forty_two).get(), timeout_error);
}

TEST(future, a_poll_does_not_cancel) {
  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch(pool);
  auto result = pool.submit([] { return this_task::deadline().has_value(); });
  EXPECT_EQ(result.wait_for(1ms), std::future_status::timeout);
  EXPECT_FALSE(result.is_ready());
  latch.open();
  EXPECT_FALSE(result.get());
}

TEST(future, a_fallback_does_not_hide_an_exception) {
  thread_pool pool(make_silent_options(1, 1));
  auto result = pool.submit([]() -> int { throw timeout_error("the task's own"); });
  EXPECT_THROW(result.get_for(test_timeout, 0), timeout_error);
}

TEST(future, a_worker_runs_the_queued_task_that_it_waits_for) {
  thread_pool pool(make_silent_options(1, 4));
  const std::function<int(int)> fibonacci = [&](int n) {
    if (n < 2)
      return n;
    auto smaller = pool.submit([&, n] { return fibonacci(n - 2); });
    return smaller.get() + pool.submit([&, n] { return fibonacci(n - 1); }).get();
  };
  EXPECT_EQ(pool.submit([&] { return fibonacci(15); }).get(), 610);
}

TEST(future, a_timed_wait_on_a_worker_never_runs_the_task) {
  thread_pool pool(make_silent_options(1, 8));
  const auto parent = [&pool] {
    const auto submit_child = [&pool] { return pool.submit([] { ADD_FAILURE(); }); };
    auto polled = submit_child();
    EXPECT_EQ(polled.wait_for(1ms), std::future_status::timeout);
    EXPECT_THROW(wait_within(polled, 1ms), timeout_error);
    EXPECT_THROW(polled.get_for(1ms), timeout_error);
    EXPECT_THROW(get_within(submit_child(), 1ms), timeout_error);
    EXPECT_TRUE(std::get<0>(get_all(1ms, submit_child())).timed_out());
  };
  pool.submit(parent).get();
}

TEST(future, errors_that_nobody_reads_reach_the_handler_once) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(1, 8)));
  {
    const blocking_latch latch(pool);
    pool.post(make_throwing_task("posted"));
    (void)pool.submit(make_throwing_task("dropped before"));
  }
  pool.wait_idle();
  EXPECT_EQ(errors.entries(), (strings{"posted", "dropped before"}));
  pool.submit(make_throwing_task("dropped after")).wait();
  EXPECT_THROW(pool.submit(make_throwing_task("read")).get(), std::runtime_error);
  EXPECT_EQ(errors.entries(), (strings{"posted", "dropped before", "dropped after"}));
  EXPECT_EQ(pool.metrics().failed, 4);
}

TEST(future, the_default_handler_logs_one_line) {
  testing::internal::CaptureStderr();
  thread_pool({"orders", 1, 1}).post(1h, [] { throw std::runtime_error("no\nstock"); });
  EXPECT_NE(testing::internal::GetCapturedStderr().find(
                "poolguard: pool 'orders': unhandled exception: no stock\n"),
            std::string::npos);
}

TEST(fan_out, keeps_what_arrived_and_cancels_the_rest) {
  thread_pool pool(make_silent_options(1, 4));
  auto fast = pool.submit([] { return std::make_unique<int>(1); });
  auto broken = pool.submit([] { throw std::runtime_error("broken"); });
  const blocking_latch latch(pool);
  auto [value, error, late] = get_all(1ms, fast, broken, pool.submit(get_forty_two));
  EXPECT_EQ(*std::move(value).value(), 1);
  EXPECT_FALSE(error.timed_out());
  EXPECT_EQ(get_message(error.error()), "broken");
  EXPECT_TRUE(late.timed_out());
  EXPECT_EQ(late.value_or(-1), -1);
  EXPECT_THROW(late.value(), timeout_error);
  EXPECT_EQ(pool.metrics().queued, 0);
}

TEST(fan_out, takes_a_vector) {
  thread_pool pool(make_silent_options(2, 10));
  std::vector<future<int>> futures(10);
  for (int index = 0; index < 10; ++index)
    futures[index] = pool.submit([index] { return index; });
  const auto results = get_all(test_timeout, std::move(futures));
  for (int index = 0; index < 10; ++index)
    EXPECT_EQ(results.at(index).value(), index);
}

} // namespace
} // namespace poolguard::test
