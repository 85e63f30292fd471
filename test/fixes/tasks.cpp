// The fixes of dangling-task-capture, timeout-without-cancel and unsafe-shutdown.
// RUN: %apply %s
#include "Inputs/support.h"
#include <atomic>
#include <future>
#include <poolguard/adapters/asio.hpp>
#include <poolguard/thread_pool.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

using namespace std::chrono_literals;
static std::atomic<size_t> Sum{0};
static Gate Later, Stalled;
static poolguard::thread_pool Pool({"pool", 1, 100});

static void captures(int Id, std::string Name) {
  Pool.post([] { Later.pass(); });
  Pool.post([&Id, &Name] { Sum += Id + Name.size(); }); // safe: dangling-task-capture
  // FIXED: Pool.post([Id, Name] {
  Pool.post([&] { Sum += Id; }); // safe: dangling-task-capture
  // FIXED: Pool.post([&, Id] {
  Pool.post([=, &Id] { Sum += Id; }); // safe: dangling-task-capture
  // FIXED: Pool.post([=] {
  for (int I = 0; I < 3; ++I)
    Pool.post([&I] { Sum += I; }); // safe: dangling-task-capture
  std::vector<int> Items{100};
  Pool.post([&Items] { Sum += Items[0]; }); // unsafe: dangling-task-capture
  // FIXED: Pool.post([Items]() mutable {
}

// A copy would not compile, or would part the task from the code that it talks to.
void sharesState() {
  std::atomic<int> Counter{0};
  Pool.post([&Counter] { Sum += Counter; }); // unfixed: dangling-task-capture
  int Result = 0;
  Pool.post([&Result] { Result = 1; }); // unfixed: dangling-task-capture
  bool Stop = false;
  Pool.post([&Stop] { Sum += Stop; }); // unfixed: dangling-task-capture
  Stop = true;
}

static int cancels() {
  auto Late = Pool.submit([] { return ++Sum; });
  if (Late.wait_for(1ms) == std::future_status::timeout) // unsafe: timeout-without-cancel
    return -1;
  // FIXED: Late.cancel();
  // FIXED-NEXT: return -1;
  return Late.get();
}

static int cancelsOtherwise() {
  auto Late = Pool.submit([] { return ++Sum; });
  if (Late.wait_for(1ms) == std::future_status::ready) { // unsafe: timeout-without-cancel
    return Late.get();
  }
  return -1;
}

// Without the fix this never returns: the future's destructor waits for the task.
static bool leavesAsync() {
  auto Late = std::async(std::launch::async, [] { Stalled.pass(); });
  if (Late.wait_for(1ms) != std::future_status::ready) { // unsafe: timeout-without-cancel
    return false;
  }
  return true;
}

static void slowly() {
  for (volatile int I = 0; I < 1'000'000; I = I + 1) {
  }
  ++Sum;
}

static int dropsBacklog(bool Early) {
  poolguard::asio_thread_pool Local({"local", 1, 100}); // unsafe: unsafe-shutdown
  for (int I = 0; I < 10; ++I)
    asio::post(Local, slowly);
  if (Early)
    return 1;
  return 0;
}

// One fix bounds the pool and the other joins it, and neither gets in the other's way.
static void standalone(int Count) {
  asio::thread_pool Plain(2); // unsafe: unbounded-queue, shared: unnamed-thread, unsafe: unsafe-shutdown
  for (int I = 0; I < Count; ++I)
    asio::post(Plain, [] { ++Sum; });
}

inline void onSystemPool() {
  asio::post(asio::system_executor(), [] { usleep(1); }); // unsafe: io-on-shared-pool
  // FIXED: static poolguard::asio_thread_pool onSystemPool_io_pool(
  // FIXED: asio::post(onSystemPool_io_pool, []
}

class WithoutDestructor {
public:
  void work() { asio::post(Workers, slowly); }

private:
  poolguard::asio_thread_pool Workers{{"workers", 1, 100}}; // unsafe: unsafe-shutdown
};
// FIXED: ~WithoutDestructor() { Workers.join(); }

struct WithDestructor {
  ~WithDestructor() { ++Sum; }
  void work() { asio::post(Helpers, slowly); }
  poolguard::asio_thread_pool Helpers{{"helpers", 1, 100}}; // unsafe: unsafe-shutdown
};

void bounded(int Count) {
  standalone(Count);
  assert(Sum.exchange(0) == 5000);
}

int main(int Count, char **) {
  bounded(5000 * Count);
  captures(10, "a string too long to be stored inline");
  assert(cancels() == -1 && cancelsOtherwise() == -1 && !leavesAsync());
  Later.open();
  Stalled.open();
  Pool.drain();
  assert(Sum.exchange(0) == 170);

  dropsBacklog(true);
  dropsBacklog(false);
  {
    WithoutDestructor First;
    WithDestructor Second;
    for (int I = 0; I < 10; ++I) {
      First.work();
      Second.work();
    }
  }
  assert(Sum.exchange(0) == 41);
}
