// A task that does not run is reported once: through its future, or else to on_error.
#include "support.hpp"

namespace poolguard::test {
namespace {

const std::string expired = "a task of pool 'test' missed its deadline",
                  discarded = "pool 'test' was full and discarded the task",
                  cancelled = "a task of pool 'test' was cancelled";

struct drop_reporting : testing::Test {
  pool_options make_options(count capacity, when_full policy = when_full::reject()) {
    return record_errors(errors, make_silent_options(1, capacity, std::move(policy)));
  }
  synchronized_log<std::string> errors;
};

TEST_F(drop_reporting, covers_expired_tasks) {
  thread_pool pool(make_options(1));
  pool.post(0s, noop_task);
  pool.wait_idle();
  EXPECT_EQ(errors.entries(), strings{expired});
  const blocking_latch latch(pool);
  pool.post(0s, noop_task);
  (void)pool.submit(0s, noop_task); // evicts the previous task
  pool.post(noop_task);
  EXPECT_EQ(errors.entries(), strings(3, expired));
}

TEST_F(drop_reporting, covers_discarded_tasks) {
  for (const when_full &policy : {when_full::discard(), when_full::discard_oldest()}) {
    thread_pool pool(make_options(1, policy));
    const blocking_latch latch(pool);
    for (int round = 0; round < 2; ++round) {
      pool.post(noop_task);
      pool.post(1h, noop_task);
      (void)pool.submit(noop_task);
    }
  }
  EXPECT_EQ(errors.entries(), strings(10, discarded));
}

TEST_F(drop_reporting, covers_tasks_from_stop_now_unless_they_are_run) {
  thread_pool pool(make_options(4));
  const blocking_latch latch(pool);
  pool.post(noop_task);
  pool.post(noop_task);
  pool.post(1h, noop_task);
  (void)pool.submit(noop_task);
  pool.stop_now().at(0)();
  EXPECT_EQ(errors.entries(), strings(3, cancelled));
}

TEST_F(drop_reporting, covers_a_future_that_is_waited_on_but_not_read) {
  thread_pool pool(make_options(1));
  auto result = pool.submit(0s, noop_task);
  result.wait();
  EXPECT_EQ(errors.entries(), strings{});
  result = {};
  EXPECT_EQ(errors.entries(), strings{expired});
}

TEST_F(drop_reporting, skips_what_the_caller_already_knows) {
  thread_pool pool(make_options(1)), handled(make_options(0, when_full::call([](task, auto &) {})));
  {
    const blocking_latch latch(pool), handled_latch(handled);
    pool.submit(noop_task).cancel();
    EXPECT_THROW(pool.submit(0s, noop_task).get(), timeout_error);
    EXPECT_EQ(pool.submit([] { return 1; }).get_for(0s, 2), 2);
    get_all(0s, pool.submit(noop_task));
    pool.post(noop_task);
    EXPECT_THROW(pool.post(1h, noop_task), rejected_error);
    EXPECT_THROW((void)pool.submit(noop_task), rejected_error);
    EXPECT_FALSE(pool.try_post(1h, noop_task));
    EXPECT_FALSE(pool.try_submit(noop_task));
    handled.post(noop_task);
    handled.post(1h, noop_task);
  }
  pool.drain();
  EXPECT_EQ(errors.entries(), strings{});
}

TEST_F(drop_reporting, reports_a_forwarded_task_once) {
  thread_pool overflow(make_options(0, when_full::discard()));
  thread_pool primary(make_options(
      0, when_full::call([&overflow](task work, auto &) { overflow.post(std::move(work)); })));
  const blocking_latch primary_latch(primary), overflow_latch(overflow);
  primary.post(noop_task);
  primary.post(1h, noop_task);
  (void)primary.submit(noop_task);
  EXPECT_THROW(primary.submit(noop_task).get(), rejected_error);
  EXPECT_EQ(errors.entries(), strings(3, discarded));
}

TEST_F(drop_reporting, a_handler_that_posts_to_the_full_pool_does_not_recurse) {
  std::optional<thread_pool> pool;
  int call_count = 0;
  pool_options options = make_silent_options(1, 0, when_full::discard());
  options.on_error = [&](auto, const auto &) {
    ++call_count;
    pool->post(noop_task);
  };
  const blocking_latch latch(pool.emplace(options));
  testing::internal::CaptureStderr();
  pool->post(noop_task);
  EXPECT_TRUE(testing::internal::GetCapturedStderr().contains(discarded));
  EXPECT_EQ(call_count, 1);
}

TEST_F(drop_reporting, the_default_handler_counts_many_drops_in_few_lines) {
  testing::internal::CaptureStderr();
  {
    thread_pool pool(make_silent_options(1, 0, when_full::discard()));
    const blocking_latch latch(pool);
    for (int index = 0; index < 1000; ++index)
      pool.post(noop_task);
  }
  std::istringstream log(testing::internal::GetCapturedStderr());
  int line_count = 0, drop_count = 0;
  for (std::string line; std::getline(log, line); ++line_count)
    drop_count += std::stoi(line.substr(line.find("dropped ") + 8));
  EXPECT_EQ(drop_count, 1000);
  EXPECT_LT(line_count, 100);
}

} // namespace
} // namespace poolguard::test
