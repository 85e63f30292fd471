// future::then() and co_await.
#include "plain_coroutine.hpp"
#include "support.hpp"

namespace poolguard::test {
namespace {

struct continuation : testing::Test {
  synchronized_log<std::string> errors;
  thread_pool second{record_errors(errors, make_silent_options(1, 1))};
  thread_pool first{record_errors(errors, make_silent_options(1, 1))};
};

TEST_F(continuation, receives_the_value_on_its_own_pool) {
  int target = 0;
  auto result = first.submit([] { return std::make_unique<int>(2); })
                    .then(second,
                          [&](std::unique_ptr<int> value) -> int & {
                            EXPECT_TRUE(second.running_in_this_thread());
                            return target = *value;
                          })
                    .then(first, [](int &value) { value *= 3; })
                    .then(first, [&target] { return target + 1; });
  EXPECT_EQ(result.get(), 7);
}

TEST_F(continuation, an_error_skips_it_and_is_reported_once) {
  const auto skipped = [] { ADD_FAILURE(); };
  auto result = first.submit(make_throwing_task("read")).then(second, skipped).then(first, skipped);
  EXPECT_EQ(get_thrown_message([&] { result.get(); }), "read");
  EXPECT_THROW(first.submit(0s, noop_task).then(second, skipped).get(), timeout_error);
  (void)first.submit(make_throwing_task("unread")).then(second, skipped);
  first.wait_idle();
  EXPECT_EQ(errors.entries(), strings{"unread"});
  EXPECT_EQ(second.metrics().submitted, 0);
}

TEST_F(continuation, a_full_or_closed_pool_fails_its_future) {
  const blocking_latch latch(second);
  second.post(noop_task);
  const auto run_chain = [&] { first.submit(noop_task).then(second, noop_task).get(); };
  EXPECT_EQ(get_reject_reason(run_chain), reject_reason::full);
  (void)first.submit(noop_task).then(second, noop_task);
  first.wait_idle();
  EXPECT_EQ(errors.entries(), strings{"pool 'test' is full"});
  second.close();
  EXPECT_EQ(get_reject_reason(run_chain), reject_reason::shut_down);
  EXPECT_EQ(second.metrics().rejected, 3);
}

TEST_F(continuation, the_policy_of_a_full_pool_applies) {
  thread_pool caller_runs(make_silent_options(1, 0, when_full::caller_runs()));
  thread_pool discarding(make_silent_options(1, 0, when_full::discard()));
  const blocking_latch first_latch(caller_runs), second_latch(discarding);
  EXPECT_EQ(first.submit(noop_task).then(caller_runs, [] { return 1; }).get(), 1);
  EXPECT_EQ(get_reject_reason([&] { first.submit(noop_task).then(discarding, noop_task).get(); }),
            reject_reason::discarded);
}

TEST_F(continuation, a_timeout_or_a_cancel_reaches_the_predecessor) {
  std::latch has_started(1);
  bool has_ended = false;
  auto running = first
                     .submit([&] {
                       has_started.count_down();
                       wait_for_stop();
                       has_ended = true;
                     })
                     .then(second, [] { ADD_FAILURE(); });
  has_started.wait();
  EXPECT_THROW(first.submit([] { ADD_FAILURE(); }).then(second, noop_task).get_for(1ms),
               timeout_error);
  EXPECT_EQ(first.metrics().queued, 0);
  EXPECT_TRUE(running.cancel());
  running.wait();
  EXPECT_TRUE(has_ended);
  EXPECT_EQ(errors.entries(), strings{});
}

TEST_F(continuation, a_waiting_worker_runs_every_link_on_its_pool) {
  const auto parent = [&] {
    const auto increment = [](int value) { return value + 1; };
    return first.submit([] { return 1; }).then(second, increment).then(first, increment).get();
  };
  EXPECT_EQ(first.submit(parent).get(), 3);
}

TEST_F(continuation, a_long_chain_does_not_overflow_the_stack) {
  constexpr int link_count = 100'000;
  const auto make_chain = [this](auto head) {
    future<int> chain = first.submit(head);
    for (int index = 0; index < link_count; ++index)
      chain = chain.then(first, [](int value) { return value + 1; });
    return chain;
  };
  // The only worker builds each chain, so that its head is still queued.
  const auto run_chains = [&] {
    EXPECT_EQ(make_chain([] { return 0; }).get(), link_count);
    EXPECT_THROW(make_chain([]() -> int { throw std::logic_error("head"); }).get(),
                 std::logic_error);
    future<int> late = make_chain([] { return 0; });
    EXPECT_THROW(late.get_for(0s), timeout_error);
    late.wait();
  };
  first.submit(run_chains).get();
  EXPECT_EQ(errors.entries(), strings{});
}

TEST_F(continuation, a_draining_pool_runs_its_own_chains) {
  auto result = first.submit([&] { return wait_until([&] { return first.closed(); }); })
                    .then(first, [](bool is_closed) { return is_closed; });
  first.drain();
  EXPECT_TRUE(result.get());
}

plain_coroutine<int> make_awaiting_coroutine(future<int> awaited) { co_return co_await awaited; }

std::future<int> await_future(future<int> awaited) {
  return make_awaiting_coroutine(std::move(awaited)).start();
}

TEST_F(continuation, a_coroutine_receives_the_value_or_the_error) {
  blocking_latch latch(first);
  auto suspended = await_future(first.submit([] { return 1; }));
  EXPECT_EQ(suspended.wait_for(0s), std::future_status::timeout);
  latch.open();
  EXPECT_EQ(suspended.get(), 1);
  EXPECT_THROW(await_future(first.submit([]() -> int { throw std::logic_error("thrown"); })).get(),
               std::logic_error);
}

TEST_F(continuation, a_coroutine_resumes_at_the_deadline_while_the_workers_are_blocked) {
  const blocking_latch latch;
  const auto block = [wait = latch.task()] { return wait(), 1; };
  EXPECT_THROW(await_future(first.submit(2ms, block)).get(), timeout_error);
  EXPECT_THROW(await_future(first.submit(2ms, block)).get(), timeout_error);
}

TEST_F(continuation, destroying_a_suspended_coroutine_drops_its_future) {
  blocking_latch latch(first);
  auto coroutine = make_awaiting_coroutine(
      first.submit(1h, []() -> int { throw std::runtime_error("unread"); }));
  auto result = coroutine.start();
  coroutine.handle.destroy();
  latch.open();
  first.wait_idle();
  EXPECT_THROW(result.get(), std::future_error);
  EXPECT_EQ(errors.entries(), strings{"unread"});
}

} // namespace
} // namespace poolguard::test
