#include "support.hpp"

namespace poolguard::test {
namespace {

TEST(when_full, reject_throws_and_frees_the_task) {
  thread_pool pool(make_silent_options(1, 0));
  const blocking_latch latch(pool);
  const auto capture = std::make_shared<int>();
  EXPECT_EQ(get_reject_reason([&] { pool.post([capture] {}); }), reject_reason::full);
  EXPECT_EQ(get_reject_reason([&] { (void)pool.submit([capture] {}); }), reject_reason::full);
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_EQ(pool.metrics().rejected, 2);
}

TEST(when_full, try_forms_ignore_the_policy_and_leave_a_task_with_the_caller) {
  thread_pool pool(make_silent_options(1, 0, when_full::caller_runs()));
  blocking_latch latch(pool);
  int runs = 0;
  task work([&runs] { ++runs; });
  // NOLINTBEGIN(bugprone-use-after-move): that it is not moved is the point
  EXPECT_FALSE(pool.try_post(std::move(work)));
  EXPECT_FALSE(pool.try_post(1h, std::move(work)));
  EXPECT_FALSE(pool.try_submit([&runs] { ++runs; }));
  EXPECT_EQ(runs, 0);
  work();
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_EQ(runs, 1);
  latch.open();
  pool.wait_idle();
  EXPECT_EQ(pool.try_submit([] { return 7; }).value().get(), 7);
}

TEST(when_full, caller_runs_routes_results_and_errors_as_a_worker_would) {
  synchronized_log<std::string> errors;
  thread_pool pool(record_errors(errors, make_silent_options(1, 0, when_full::caller_runs())));
  const blocking_latch latch(pool);
  EXPECT_EQ(pool.submit(std::this_thread::get_id).get(), std::this_thread::get_id());
  EXPECT_THROW(pool.submit([] { throw std::runtime_error("read"); }).get(), std::runtime_error);
  pool.post([] { throw std::runtime_error("plain"); });
  pool.post(1h, [] { throw std::runtime_error("timed"); });
  EXPECT_EQ(errors.entries(), (strings{"plain", "timed"}));
  EXPECT_EQ(pool.metrics().caller_runs, 4);
}

TEST(when_full, discard_fails_the_new_future) {
  thread_pool pool(make_silent_options(1, 1, when_full::discard()));
  blocking_latch latch(pool);
  auto kept = pool.submit([] { return 1; });
  auto dropped = pool.submit([] { return 2; });
  EXPECT_EQ(get_reject_reason([&] { dropped.get(); }), reject_reason::discarded);
  latch.open();
  EXPECT_EQ(kept.get(), 1);
  EXPECT_EQ(pool.metrics().discarded, 1);
}

TEST(when_full, discard_oldest_fails_the_oldest_live_future) {
  thread_pool pool(make_silent_options(1, 2, when_full::discard_oldest()));
  blocking_latch latch(pool);
  pool.submit(noop_task).cancel();
  auto oldest = pool.submit([] { return 1; });
  auto middle = pool.submit([] { return 2; });
  auto newest = pool.submit([] { return 3; });
  EXPECT_EQ(get_reject_reason([&] { oldest.get(); }), reject_reason::discarded);
  latch.open();
  EXPECT_EQ(middle.get() + newest.get(), 5);
  EXPECT_EQ(pool.metrics().discarded, 1);
}

TEST(when_full, discard_oldest_without_a_queue_drops_the_new_task) {
  thread_pool pool(make_silent_options(1, 0, when_full::discard_oldest()));
  const blocking_latch latch(pool);
  EXPECT_EQ(get_reject_reason([&] { pool.submit(noop_task).get(); }), reject_reason::discarded);
}

TEST(when_full, wait_gives_up_at_its_timeout_or_the_deadline_of_the_task) {
  thread_pool brief(make_silent_options(1, 0, when_full::wait(1ms)));
  thread_pool patient(make_silent_options(1, 0, when_full::wait(24h)));
  const blocking_latch first(brief), second(patient);
  EXPECT_EQ(get_reject_reason([&] { brief.post(noop_task); }), reject_reason::full);
  EXPECT_EQ(get_reject_reason([&] { patient.post(1ms, noop_task); }), reject_reason::full);
}

TEST(when_full, wait_admits_every_producer_in_the_end) {
  thread_pool pool(make_silent_options(1, 1, when_full::wait(test_timeout)));
  {
    std::jthread producers[4];
    for (std::jthread &producer : producers)
      producer = std::jthread([&pool] {
        for (int index = 0; index < 200; ++index)
          pool.post(noop_task);
      });
  }
  pool.drain();
  EXPECT_EQ(pool.metrics().completed, 800);
}

TEST(when_full, wait_ends_when_the_pool_grows_or_closes) {
  thread_pool pool(make_silent_options(1, 0, when_full::wait(24h)));
  const blocking_latch latch(pool);
  auto first = std::async(std::launch::async, [&] { pool.post(noop_task); });
  EXPECT_EQ(first.wait_for(5ms), std::future_status::timeout);
  pool.set_capacity(1);
  first.get();
  auto second = std::async(std::launch::async, [&] { pool.post(noop_task); });
  EXPECT_EQ(second.wait_for(5ms), std::future_status::timeout);
  pool.close();
  EXPECT_EQ(get_reject_reason([&] { second.get(); }), reject_reason::shut_down);
}

TEST(when_full, a_handler_may_run_forward_or_drop_the_task) {
  std::vector<task> dead_letters;
  thread_pool pool(
      make_silent_options(1, 0, when_full::call([&](task work, const pool_metrics &state) {
                            EXPECT_EQ(state.active, 1);
                            dead_letters.push_back(std::move(work));
                          })));
  thread_pool overflow(make_silent_options(1, 1));
  const blocking_latch latch(pool);
  auto replayed = pool.submit([] { return 1; });
  auto forwarded = pool.submit([] { return 2; });
  auto dropped = pool.submit([] { return 3; });
  auto cancelled = pool.submit([] { ADD_FAILURE(); });
  EXPECT_TRUE(cancelled.cancel());

  dead_letters.at(0)();
  overflow.post(std::move(dead_letters.at(1)));
  dead_letters.at(3)();
  dead_letters.clear();
  EXPECT_EQ(replayed.get(), 1);
  EXPECT_EQ(forwarded.get(), 2);
  EXPECT_EQ(get_reject_reason([&] { dropped.get(); }), reject_reason::discarded);
  EXPECT_THROW(cancelled.get(), cancelled_error);
}

} // namespace
} // namespace poolguard::test
