// Tasks that one pool rejects and another runs.
#include "support.hpp"

namespace poolguard::test {
namespace {

when_full forward_to(thread_pool &target) {
  return when_full::call([&target](task work, auto &) { target.post(std::move(work)); });
}

struct forwarding : testing::Test {
  thread_pool overflow{make_silent_options(1, 2)};
  thread_pool middle{make_silent_options(1, 0, forward_to(overflow))};
  thread_pool primary{make_silent_options(1, 0, forward_to(middle))};
  blocking_latch primary_latch{primary}, middle_latch{middle};
};

TEST_F(forwarding, a_worker_of_the_last_pool_runs_the_task_that_it_waits_for) {
  auto parent = primary.submit([this] { return primary.submit([] { return 1; }).get(); });
  EXPECT_EQ(parent.get_for(test_timeout), 1);
}

TEST_F(forwarding, a_waiting_worker_runs_a_task_that_is_forwarded_later) {
  std::promise<task> rejected;
  thread_pool source(make_silent_options(
      1, 0, when_full::call([&](task work, auto &) { rejected.set_value(std::move(work)); })));
  const blocking_latch latch(source);
  auto parent = overflow.submit([&] { return source.submit([] { return 1; }).get(); });
  task work = rejected.get_future().get();
  EXPECT_EQ(parent.wait_for(2ms), std::future_status::timeout);
  overflow.submit(std::move(work)).get();
  EXPECT_EQ(parent.get_for(test_timeout), 1);
}

TEST_F(forwarding, a_cancel_or_a_timeout_frees_the_slot) {
  const blocking_latch latch(overflow);
  EXPECT_TRUE(primary.submit(noop_task).cancel());
  EXPECT_THROW(primary.submit(noop_task).get_for(1ms), timeout_error);
  EXPECT_EQ(overflow.metrics().queued, 0);
  EXPECT_EQ(overflow.metrics().cancelled, 2);
}

TEST_F(forwarding, the_deadline_still_applies) {
  const auto limit = std::chrono::steady_clock::now() + 1h;
  EXPECT_EQ(primary.submit(limit, this_task::deadline).get(), limit);
  EXPECT_THROW(primary.submit(0s, [] { ADD_FAILURE(); }).get(), timeout_error);
}

TEST_F(forwarding, stopping_the_last_pool_stops_and_cancels_its_tasks) {
  std::latch has_started(1);
  auto running = primary.submit([&has_started] {
    has_started.count_down();
    wait_for_stop();
  });
  has_started.wait();
  auto queued = primary.submit(noop_task);
  overflow.stop_now();
  running.get();
  EXPECT_THROW(queued.get(), cancelled_error);
}

} // namespace
} // namespace poolguard::test
