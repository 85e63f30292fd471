#include "adapter_comparison.hpp"

#include <poolguard/adapters/folly.hpp>

#include <folly/coro/BlockingWait.h>
#include <folly/coro/Task.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/executors/SerialExecutor.h>
#include <folly/futures/Future.h>

namespace poolguard::test {
namespace {

TEST(folly, runs_futures_and_serial_executors) {
  folly_executor executor(make_silent_options(2, 200));
  auto doubled = folly::via(&executor, [] { return 21; }).thenValue([](int n) { return n * 2; });
  EXPECT_EQ(std::move(doubled).get(test_timeout), 42);

  int runs = 0;
  {
    auto serial = folly::SerialExecutor::create(folly::getKeepAliveToken(executor));
    for (int index = 0; index < 100; ++index)
      serial->add([&runs, index] { EXPECT_EQ(runs++, index); });
  }
  executor.join();
  EXPECT_EQ(runs, 100);
}

TEST(folly, a_full_pool_fails_the_future) {
  folly_executor executor(make_silent_options(1, 0));
  const blocking_latch latch(executor.pool());
  EXPECT_THROW(executor.add(noop_task), rejected_error);
  EXPECT_THROW(folly::via(&executor, noop_task).get(), rejected_error);
}

TEST(folly, carries_the_request_context) {
  folly_executor executor(make_silent_options(1, 1));
  const folly::RequestContextScopeGuard request;
  const folly::RequestContext *seen = nullptr;
  executor.addWithPriority([&seen] { seen = folly::RequestContext::try_get(); }, 1);
  executor.join();
  EXPECT_EQ(seen, folly::RequestContext::try_get());
}

TEST(folly, resizes_and_stops) {
  folly_executor executor(make_silent_options(1, 1));
  executor.setNumThreads(3);
  EXPECT_EQ(executor.numThreads(), 3);
  executor.stop();
  executor.add([] { ADD_FAILURE(); });
  EXPECT_EQ(executor.pool().metrics().rejected, 1);
}

TEST(folly, behaves_as_the_original) {
  const pool_pair pools = make_pool_pair<folly::CPUThreadPoolExecutor, folly_executor>(
      [](auto &executor, auto function) { executor.add(std::move(function)); });
  EXPECT_EQ(pools.run_both(count_initial_threads), "exit 0");
  EXPECT_EQ(pools.run_both(check_late_signal_mask), "exit 1");
  EXPECT_EQ(pools.run_both(count_tasks_finished_by_destructor), "exit 1");
  EXPECT_EQ(pools.run_both(throw_from_task), "exit 5");
  EXPECT_EQ(pools.run_both(post_after_fork), "exit 7");
  EXPECT_EQ(pools.run_adapter(exit_from_task), "exit 3"); // the original deadlocks
}

folly::coro::Task<int> await_future(future<int> awaited) {
  const auto thread_id = std::this_thread::get_id();
  const int value = co_await std::move(awaited);
  EXPECT_EQ(std::this_thread::get_id(), thread_id);
  co_return value;
}

TEST(folly, a_coroutine_awaits_and_cancels_a_future) {
  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch(pool);
  const folly::CancellationSource source;
  source.requestCancellation();
  EXPECT_THROW(folly::coro::blockingWait(folly::coro::co_withCancellation(
                   source.getToken(), await_future(pool.submit([] { return 1; })))),
               folly::OperationCancelled);
  EXPECT_EQ(pool.metrics().cancelled, 1);
  EXPECT_THROW(folly::coro::blockingWait(await_future(pool.submit(1ms, [] { return 1; }))),
               timeout_error);
  latch.open();
  EXPECT_EQ(folly::coro::blockingWait(await_future(pool.submit([] { return 1; }))), 1);
}

} // namespace
} // namespace poolguard::test
