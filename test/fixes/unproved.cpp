// Only what is proved harmless is safe. Each function differs from `computeBatch` in one way.
// RUN: %apply --option=poolguard-unbounded-queue.Capacity=4 --option=poolguard-untimed-wait.TimeoutMs=9000 %s -std=c++20
#include <atomic>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <cassert>
#include <cmath>
#include <functional>
#include <future>
#include <latch>
#include <mutex>
#include <poll.h>
#include <vector>

namespace net = boost::asio;
static std::atomic<long> Sum;
static std::mutex Mutex;

static long computeRoot(long Value) { return Value < 2 ? Value : std::lround(std::sqrt(Value)) + computeRoot(Value / 64); }

void computeBatch(std::vector<long> &Values, std::size_t TaskCount) {
  long Total = 0;
  net::thread_pool Pool(std::thread::hardware_concurrency()); // safe: unbounded-queue, shared: unnamed-thread
  for (std::size_t Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [&, Index] {
      const long Root = Values[Index] = computeRoot(Values[Index]);
      Sum += Root;
      std::lock_guard Lock(Mutex);
      Total += Root;
    });
  Pool.join();
  assert(Total == Sum);
}

void writeWithUnknownThreadCount(int TaskCount, unsigned ThreadCount) {
  long Digest = 0;
  net::thread_pool Pool(ThreadCount); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", ThreadCount, 4, poolguard::when_full::wait(
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [&Digest, Index] { Digest = Digest * 3 + Index; });
  Pool.join();
}

void shareTwoResources(int TaskCount, std::vector<int> &FreeList) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [&FreeList] {
      std::lock_guard Lock(Mutex);
      FreeList.pop_back();
    });
  Pool.join();
}

static std::latch Start(1);
template <int Depth> void waitBelow() {
  if constexpr (Depth == 0)
    Start.wait();
  else
    waitBelow<Depth - 1>();
}
void waitInDeepCallee(int TaskCount) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [] { waitBelow<40>(); });
  Start.count_down();
  Pool.join();
}

void callStoredCallable(int TaskCount, const std::function<void()> &Hook) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [&Hook] { Hook(); });
  Pool.join();
}

void exitFromTask(int TaskCount) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [] { std::exit(3); });
  Pool.join();
}

void submitFromPollLoop(pollfd *Descriptor) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  while (poll(Descriptor, 1, -1) > 0)
    net::post(Pool, [] { ++Sum; });
  Pool.join();
}

void returnBeforeJoin(int TaskCount, bool IsCancelled) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  for (int Index = 0; Index < TaskCount; ++Index)
    net::post(Pool, [] { ++Sum; });
  if (IsCancelled)
    return Pool.stop();
  Pool.join();
}

struct Server {
  ~Server() { Pool.join(); }
  net::awaitable<void> handleRequest(int) {
    net::post(Pool, [] { ++Sum; });
    co_return;
  }
  net::thread_pool Pool{2}; // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool{{[{][{]}}"Pool", 2, 4, poolguard::when_full::wait(
};

// The tasks would wait for each other on a pool, so there is no fix.
int countLeaves(int Depth) {
  if (Depth == 0)
    return 1;
  auto Left = std::async(std::launch::async, countLeaves, Depth - 1);
  const int RightCount = countLeaves(Depth - 1);
  return RightCount + Left.get(); // unfixed: untimed-wait
}

// After a timeout the callback would refer to a destroyed promise.
static std::vector<std::function<void()>> Callbacks;
static void appendCallback(net::io_context &Loop, const std::function<void()> &Callback) {
  net::post(Loop, [Callback] { Callbacks.push_back(Callback); });
}
void flushCallbacks(net::io_context &Loop) {
  std::promise<void> Flushed;
  appendCallback(Loop, [&Flushed] { Flushed.set_value(); });
  Flushed.get_future().wait(); // unfixed: untimed-wait
}

// The exception would reach a destructor.
static void waitForResult(std::future<void> &Result) { Result.wait(); } // unfixed: untimed-wait
struct Flusher {
  ~Flusher() { waitForResult(Pending); }
  std::future<void> Pending;
};

int main(int ArgumentCount, char **) {
  std::vector<long> Values(500, 81);
  computeBatch(Values, 500 * ArgumentCount);
  assert(Sum == 5000 && countLeaves(4) == 16);
}
