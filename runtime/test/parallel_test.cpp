#include "support.hpp"

#include <poolguard/parallel.hpp>

#include <generator>
#include <list>
#include <random>
#include <ranges>
#include <sstream>

namespace poolguard::test {
namespace {

TEST(parallel_for_each, runs_each_item_once_within_the_thread_limit_and_without_rejection) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const int thread_count = 1 + static_cast<int>(random() % 4);
    const when_full policy = std::array{when_full::reject(), when_full::discard(),
                                        when_full::discard_oldest()}[random() % 3];
    thread_pool pool(make_silent_options(thread_count, random() % 3, policy));
    std::vector<std::vector<int>> rows(random() % 20, std::vector<int>(random() % 500));
    std::atomic<int> running_count = 0;
    parallel_for_each(pool, rows, [&](std::vector<int> &row) {
      parallel_for_each(pool, row, [&](int &run_count) {
        EXPECT_LE(++running_count, thread_count);
        EXPECT_TRUE(pool.running_in_this_thread());
        ++run_count;
        --running_count;
      });
    });
    for (const std::vector<int> &row : rows)
      ASSERT_EQ(row, std::vector(row.size(), 1)) << "seed " << seed;
    ASSERT_EQ(pool.metrics().rejected, 0) << "seed " << seed;
  }
}

TEST(parallel_for_each, accepts_any_kind_of_range) {
  thread_pool pool(make_silent_options(2, 0));
  const auto sum_items = [&pool](auto &&range) {
    std::atomic<int> sum = 0;
    parallel_for_each(pool, range, [&sum](int item) { sum += item; });
    return sum.load();
  };
  const int array[] = {1, 2, 3};
  std::istringstream text("1 2 3 4");
  EXPECT_EQ(sum_items(array), 6);
  EXPECT_EQ(sum_items(std::list<int>(1000, 2)), 2000);
  EXPECT_EQ(sum_items(std::views::iota(1, 101)), 5050);
  EXPECT_EQ(sum_items(std::views::istream<int>(text)), 10);

  const auto generate_items = []() -> std::generator<std::unique_ptr<int>> {
    co_yield std::make_unique<int>(5);
  };
  int received = 0;
  parallel_for_each(pool, generate_items(), [&](std::unique_ptr<int> item) { received = *item; });
  EXPECT_EQ(received, 5);
}

TEST(parallel_for_each, uses_every_worker_including_those_that_become_free) {
  thread_pool pool(make_silent_options(3, 0));
  std::latch all_running(3);
  parallel_for_each(pool, std::array{1, 2, 3}, [&](int) { all_running.arrive_and_wait(); });

  blocking_latch latch(pool, 2);
  std::latch both_running(2);
  parallel_for_each(pool, std::array{0, 1, 2}, [&](int item) {
    if (item > 0)
      return both_running.arrive_and_wait();
    latch.open();
    EXPECT_TRUE(wait_until([&] { return pool.metrics().active == 1; }));
  });
}

TEST(parallel_for_each, rethrows_after_the_running_items_have_ended) {
  thread_pool pool(make_silent_options(2, 0));
  std::latch both_running(2);
  bool has_other_ended = false;
  const auto run_loop = [&] {
    parallel_for_each(pool, std::views::iota(0, 1000), [&](int item) {
      ASSERT_LT(item, 2);
      both_running.arrive_and_wait();
      if (item == 0)
        throw std::runtime_error("first");
      has_other_ended = wait_until([&] { return pool.metrics().completed == 1; });
    });
  };
  EXPECT_EQ(get_thrown_message(run_loop), "first");
  EXPECT_TRUE(has_other_ended);
}

TEST(parallel_for_each, waits_for_a_full_pool_or_runs_on_the_caller_by_policy) {
  thread_pool pool(make_silent_options(1, 0)),
      caller_runs(make_silent_options(1, 0, when_full::caller_runs()));
  blocking_latch latch(pool), caller_runs_latch(caller_runs);
  int sum = 0;
  const auto run_loop = [&sum](thread_pool *target) {
    parallel_for_each(*target, std::array{1, 2}, [&sum](int item) { sum += item; });
  };
  run_loop(&caller_runs);
  auto blocked = std::async(std::launch::async, run_loop, &pool);
  EXPECT_EQ(blocked.wait_for(2ms), std::future_status::timeout);
  latch.open();
  blocked.get();
  EXPECT_EQ(sum, 6);
  pool.close();
  EXPECT_EQ(get_reject_reason([&] { run_loop(&pool); }), reject_reason::shut_down);
}

TEST(parallel_for_each, throws_if_the_caller_or_the_pool_is_stopped) {
  thread_pool requests(make_silent_options(1, 1)), pool(make_silent_options(1, 1));
  std::latch has_started(1);
  const auto limit = std::chrono::steady_clock::now() + 1h;
  auto request = requests.submit(limit, [&] {
    const auto wait_in_item = [&](int) {
      EXPECT_EQ(this_task::deadline(), limit);
      has_started.count_down();
      wait_for_stop();
    };
    EXPECT_THROW(parallel_for_each(pool, std::array{1, 2}, wait_in_item), cancelled_error);
  });
  has_started.wait();
  request.cancel();
  request.wait();
  EXPECT_THROW(parallel_for_each(pool, std::array{1, 2}, [&](int) { pool.stop_now(); }),
               cancelled_error);
}

} // namespace
} // namespace poolguard::test
