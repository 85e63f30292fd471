#include "adapter_comparison.hpp"

#include <poolguard/adapters/tbb.hpp>

#include <oneapi/tbb/task_arena.h>

namespace poolguard::test {
namespace {

/// Reserves no slot for the submitter, so that the argument is the number of workers.
struct original_arena : tbb::task_arena {
  explicit original_arena(int thread_count) : task_arena(thread_count, 0) {}
};

TEST(tbb_arena, behaves_as_the_original) {
  const pool_pair pools = make_pool_pair<original_arena, tbb_arena>(
      [](auto &arena, auto function) { arena.enqueue(std::move(function)); });
  EXPECT_EQ(pools.run_both(count_initial_threads), "exit 0");
  EXPECT_EQ(pools.run_both(check_late_signal_mask), "exit 1");
  EXPECT_EQ(pools.run_both(throw_from_task), aborted);
  EXPECT_EQ(pools.run_adapter(exit_from_task), "exit 3"); // the original may crash
  EXPECT_EQ(pools.run_both(post_after_fork), "exit 7");
  EXPECT_EQ(pools.run_both([](const pool_factory &make_pool) -> int {
    static const post_function post = make_pool(1);
    static std::latch has_started(1);
    post([] {
      has_started.count_down();
      block_indefinitely();
    });
    has_started.wait();
    std::exit(4);
  }),
            "exit 4");
  EXPECT_EQ(pools.run_both([](const pool_factory &make_pool) -> int {
    std::latch is_destroyed(1);
    post_function post = make_pool(1);
    post([&is_destroyed] { is_destroyed.wait(); });
    post([] { _exit(6); });
    post = nullptr;
    is_destroyed.count_down();
    block_indefinitely();
  }),
            "exit 6");
}

} // namespace
} // namespace poolguard::test
