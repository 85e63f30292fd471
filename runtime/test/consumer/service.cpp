// Instantiates the interface in C++17, 20 and 23.
#include <poolguard/adapters/bs.hpp>
#include <poolguard/adapters/enqueue.hpp>
#include <poolguard/parallel.hpp>
#include <poolguard/registry.hpp>
#include <poolguard/sizing.hpp>
#include <poolguard/task_group.hpp>
#include <poolguard/thread_pool.hpp>

#include <array>
#include <memory>

namespace {
thread_local int user = 0;
} // namespace

int main(int argc, char **) {
  using namespace std::chrono_literals;
  const int threads = argc + 1; // a signed variable must not be a narrowing error
  poolguard::pool_options options{"orders", threads, 200, poolguard::when_full::caller_runs()};
  options.context = {poolguard::carry([]() -> auto & { return user; })};
  poolguard::thread_pool pool(options);
  poolguard::enqueue_pool classic({"classic", poolguard::threads_for(0), 10});
  poolguard::bs_thread_pool bs{{"bs", 1, 10}};

  user = 1;
  pool.post([large = std::array<char, 100>()] { return large[0]; });
  auto [carried, moved, empty] = poolguard::get_all(
      1min, pool.submit([] { return user; }), pool.submit([] { return std::make_unique<int>(2); }),
      pool.submit(1min, [] {}));
  empty.value();
  int sum = carried.value_or(0) + *moved.value() + pool.submit([] { return 4; }).get_for(1min, 0) +
            classic.enqueue([](int n) { return n; }, 8).get() +
            bs.submit_task([] { return 16; }).get();
  poolguard::task_group group(pool);
  sum += group.submit([] { return 16; }).then(pool, [](int half) { return 2 * half; }).get();
  poolguard::parallel_for_each(pool, std::array{64}, [&sum](int item) { sum += item; });
  sum += pool.post_every(1h, [] {}).cancel() ? 128 : 0;
#if __cplusplus >= 202002L
  poolguard::thread_pool designated({.name = "designated", .threads = threads, .capacity = 0});
  sum += designated.submit([](const std::stop_token &stop) { return stop.stop_requested(); }).get();
#endif
  return sum == 255 ? 0 : 1;
}
