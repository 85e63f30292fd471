// Its own program, because it replaces operator new.
#include "support.hpp"

#include <array>
#include <cstdlib>

namespace {
std::atomic<std::size_t> allocations;
} // namespace

void *operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void *operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  return std::aligned_alloc(static_cast<std::size_t>(alignment), size);
}
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }
void operator delete(void *block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void *block, std::size_t, std::align_val_t) noexcept { std::free(block); }

namespace poolguard::test {
namespace {

constexpr std::size_t tasks = 1000;

template <class Action> std::size_t count_allocations(const Action &action) {
  thread_pool pool(make_silent_options(2, 2 * tasks));
  blocking_latch(pool, 2).open(); // lets the workers finish starting
  pool.wait_idle();
  const std::size_t before = allocations;
  for (std::size_t index = 0; index < tasks; ++index)
    action(pool);
  pool.wait_idle();
  return allocations - before;
}

TEST(allocation, none_for_a_small_post) {
  const auto post_both = [bytes = std::array<char, task::inline_size>(),
                          shared = std::make_shared<int>()](thread_pool &pool) {
    pool.post([bytes] { return bytes[0]; });
    pool.post([shared] {});
  };
  EXPECT_EQ(count_allocations(post_both), 0);
}

TEST(allocation, one_for_a_large_submit) {
  const auto submit = [bytes = std::array<char, 4000>()](thread_pool &pool) {
    pool.submit([bytes] { return bytes[0]; }).get();
  };
  EXPECT_EQ(count_allocations(submit), tasks);
}

TEST(allocation, small_submits_reuse_their_memory) {
  const auto submit = [](thread_pool &pool) { pool.submit(noop_task).get(); };
  EXPECT_LT(count_allocations(submit), tasks / 5);
}

} // namespace
} // namespace poolguard::test
