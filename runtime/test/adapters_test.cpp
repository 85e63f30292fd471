#define BOOST_THREAD_VERSION 5

#include "adapter_comparison.hpp"

#include <poolguard/adapters/boost_thread.hpp>
#include <poolguard/adapters/bs.hpp>
#include <poolguard/adapters/enqueue.hpp>
#include <poolguard/thread_name.hpp>
#include <poolguard/timed_wait.hpp>

#include <boost/thread/executors/basic_thread_pool.hpp>
#include <boost/thread/future.hpp>
#include <boost/thread/thread.hpp>

namespace poolguard::test {
namespace {

struct counter {
  int add(int amount) { return total += amount; }
  int total = 0;
};

TEST(enqueue_pool, returns_standard_futures_and_drains) {
  counter sum;
  {
    enqueue_pool pool(make_silent_options(1, 10));
    std::future<int> first = pool.enqueue(&counter::add, &sum, 2);
    EXPECT_EQ(first.get(), 2);
    EXPECT_THROW(pool.enqueue([] { throw std::logic_error("kept"); }).get(), std::logic_error);
    pool.enqueue([](counter &target) { target.add(3); }, std::ref(sum));
  }
  EXPECT_EQ(sum.total, 5);
}

TEST(enqueue_pool, tasks_do_not_inherit_a_deadline) {
  enqueue_pool legacy(make_silent_options(1, 1));
  thread_pool modern(make_silent_options(1, 1));
  EXPECT_FALSE(modern.submit(1h, [&] { return legacy.enqueue(this_task::deadline).get(); }).get());
}

TEST(bs_thread_pool, has_the_names_of_versions_3_to_5) {
  bs_thread_pool pool(make_silent_options(1, 10));
  counter sum;
  blocking_latch latch(pool.pool());
  pool.detach_task([&] { sum.add(1); });
  pool.push_task(&counter::add, &sum, 2);
  std::future<int> third = pool.submit(&counter::add, &sum, 4);
  std::future<int> fourth = pool.submit_task([&] { return sum.add(8); });
  EXPECT_EQ(pool.get_thread_count(), 1);
  EXPECT_EQ(pool.get_tasks_running(), 1);
  EXPECT_EQ(pool.get_tasks_queued(), 4);
  EXPECT_FALSE(pool.wait_for(1ms));
  latch.open();
  pool.wait();
  EXPECT_EQ(pool.get_tasks_total(), 0);
  EXPECT_EQ(third.get(), 7);
  EXPECT_EQ(fourth.get(), 15);
}

TEST(boost_thread_pool, serves_async_and_continuations) {
  boost_thread_pool pool(make_silent_options(1, 10));
  auto answer = boost::async(pool, [] { return 21; }).then(pool, [](boost::future<int> half) {
    return half.get() * 2;
  });
  EXPECT_EQ(get_within(answer, boost::chrono::seconds(60)), 42);
  pool.close();
  EXPECT_THROW(pool.submit(noop_task), boost::sync_queue_is_closed);
  pool.join();
}

TEST(boost_thread_pool, a_caller_can_run_queued_tasks) {
  boost_thread_pool pool(make_silent_options(1, 10));
  const blocking_latch latch(pool.pool());
  int runs = 0;
  for (int index = 0; index < 3; ++index)
    pool.submit([&runs] { ++runs; });
  EXPECT_TRUE(pool.reschedule_until([&] { return runs == 2; }));
  EXPECT_TRUE(pool.try_executing_one());
  EXPECT_FALSE(pool.try_executing_one());
  EXPECT_EQ(pool.pool().metrics().completed, 3);
}

TEST(boost_thread_pool, behaves_as_the_original) {
  const pool_pair pools = make_pool_pair<boost::basic_thread_pool, boost_thread_pool>(
      [](auto &pool, auto function) { pool.submit(std::move(function)); });
  EXPECT_EQ(pools.run_both(count_initial_threads), "exit 3");
  EXPECT_EQ(pools.run_both(check_late_signal_mask), "exit 0");
  EXPECT_EQ(pools.run_both(count_tasks_finished_by_destructor), "exit 4");
  EXPECT_EQ(pools.run_both(throw_from_task), aborted);
  EXPECT_EQ(pools.run_original(exit_from_task), aborted);
  EXPECT_EQ(pools.run_adapter(exit_from_task), "exit 3");
  // The destructor interrupts one task on each worker, and drops the rest.
  EXPECT_EQ(pools.run_both([](const pool_factory &make_pool) {
    std::atomic<int> started_count = 0;
    post_function post = make_pool(2);
    for (int index = 0; index < 5; ++index)
      post([&started_count] {
        ++started_count;
        boost::this_thread::sleep_for(boost::chrono::hours(1));
      });
    post = nullptr;
    return started_count.load();
  }),
            "exit 2");
}

TEST(boost_thread_pool, join_waits_for_tasks_that_submit_tasks) {
  boost_thread_pool pool(make_silent_options(2, 10));
  std::atomic<int> depth = 0;
  std::function<void()> recurse = [&] {
    if (++depth < 100)
      pool.submit(recurse);
  };
  pool.submit(recurse);
  pool.join();
  EXPECT_EQ(depth, 100);
}

TEST(boost_thread_pool, an_explicit_error_handler_prevents_termination) {
  synchronized_log<std::string> errors;
  boost_thread_pool pool(record_errors(errors, make_silent_options(1, 1)));
  pool.submit([] { throw std::runtime_error("escapes"); });
  pool.join();
  EXPECT_EQ(errors.entries(), strings{"escapes"});
}

TEST(helpers, take_other_libraries_futures_and_threads) {
  boost::promise<int> never;
  EXPECT_THROW(wait_within(never.get_future(), boost::chrono::milliseconds(1)), timeout_error);

  thread_pool pool(make_silent_options(1, 1));
  blocking_latch latch(pool);
  EXPECT_THROW(get_within(pool.submit(noop_task), 1ms), timeout_error);
  EXPECT_EQ(pool.metrics().cancelled, 1);

  boost::thread thread(latch.task());
  EXPECT_TRUE(name_thread(thread, "boost", 1));
  latch.open();
  thread.join();
  EXPECT_FALSE(name_thread(thread, "gone"));
}

} // namespace
} // namespace poolguard::test
