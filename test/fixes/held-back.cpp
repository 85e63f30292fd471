// Code that the obvious fix would break.
// RUN: %apply --option=poolguard-unbounded-queue.Capacity=4 %s -ltbb
#include "Inputs/support.h"
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <mutex>
#include <pthread.h>
#include <tbb/concurrent_queue.h>
#include <thread>

namespace net = boost::asio;
static std::mutex Guarded;
static pthread_spinlock_t Spinning;

// On its submitter, each of these tasks would never end.
static void waitsForItsSubmitter(int Count) {
  std::atomic<bool> Go{false};
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  for (int I = 0; I < Count; ++I)
    net::post(Pool, [&] {
      while (!Go)
        std::this_thread::yield();
    });
  Go = true;
  Pool.join();
}
static void underASpinLock(int Count) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  pthread_spin_lock(&Spinning);
  for (int I = 0; I < Count; ++I)
    net::post(Pool, [] { pthread_spin_lock(&Spinning), pthread_spin_unlock(&Spinning); });
  pthread_spin_unlock(&Spinning);
  Pool.join();
}
template <class F> static void exclusively(F Work) {
  std::lock_guard Hold(Guarded);
  Work();
}
static void inALockedCallback(int Count) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  for (int I = 0; I < Count; ++I)
    exclusively([&] { net::post(Pool, [] { exclusively([] {}); }); });
  Pool.join();
}
static std::unique_lock<std::mutex> hold() { return std::unique_lock(Guarded); }
static void underAReturnedGuard(int Count) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  for (int I = 0; I < Count; ++I) {
    auto Held = hold();
    net::post(Pool, [] { hold(); });
  }
  Pool.join();
}
static void begin() { Guarded.lock(); }
static void betweenHelpers(int Count) {
  net::thread_pool Pool(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Pool({"Pool", 2, 4, poolguard::when_full::wait(
  begin();
  for (int I = 0; I < Count; ++I)
    net::post(Pool, [] { hold(); });
  Guarded.unlock();
  Pool.join();
}
struct RunsAnything {
  ~RunsAnything() { Pool.join(); }
  void run(std::function<void()> Work) { net::post(Pool, std::move(Work)); }
  net::thread_pool Pool{2}; // unsafe: unbounded-queue, shared: unnamed-thread
};

// A static member's type is spelled twice.
struct Statics {
  static net::thread_pool Sized;     // unsafe: unbounded-queue
  static net::thread_pool Defaulted; // unsafe: unbounded-queue
  static void handle(int) {
    net::post(Sized, [] {});
    net::post(Defaulted, [] {});
  }
};
net::thread_pool Statics::Sized(2);  // shared: unnamed-thread
net::thread_pool Statics::Defaulted; // shared: unnamed-thread
// FIXED: poolguard::boost_asio_thread_pool Statics::Sized({"Sized", 2, 4,
// FIXED: poolguard::boost_asio_thread_pool Statics::Defaulted{

struct ComparesItsPool {
  ~ComparesItsPool() { Pool->join(); }
  bool owns(net::thread_pool *Other) const { return Pool.get() == Other; }
  void handle(int) { net::post(*Pool, [] {}); }
  std::unique_ptr<net::thread_pool> Pool = std::make_unique<net::thread_pool>(2); // unfixed: unbounded-queue, unfixed: unnamed-thread
};

// With no worker, a push that waits for room waits for ever.
struct MayHaveNoWorker {
  explicit MayHaveNoWorker(bool Enabled) {
    if (Enabled)
      Worker = std::thread([this] {
        pthread_setname_np(pthread_self(), "worker");
        for (int Item;;)
          Items.pop(Item);
      });
  }
  void add(int Item) { Items.push(Item); }
  tbb::concurrent_bounded_queue<int> Items; // unsafe: unbounded-queue
  std::thread Worker;
};
struct MayStopEarly {
  MayStopEarly() {
    Worker = std::thread([this] {
      pthread_setname_np(pthread_self(), "worker");
      for (int Item; !Halted;)
        Items.pop(Item);
    });
  }
  void halt() { Halted = true; }
  void add(int Item) { Items.push(Item); }
  tbb::concurrent_bounded_queue<int> Items; // unsafe: unbounded-queue
  std::atomic<bool> Halted{false};
  std::thread Worker;
};

// Its handle may be empty by the time that its starter could name it.
struct DetachesItself {
  void start() { Own = std::thread(&DetachesItself::run, this); } // safe: unnamed-thread
  // FIXED: Own = std::thread(poolguard::named(
  void run() { Own.detach(); }
  void runHere() { run(); }
  std::thread Own;
};

void replace(std::shared_ptr<int> &Owner) { Owner.reset(); }
void copies(net::thread_pool &Pool) {
  auto Count = std::atomic<int>{0};
  net::post(Pool, [&] { return Count + 1; }); // unfixed: dangling-task-capture
  auto Owner = std::make_shared<int>();
  net::post(Pool, [&] { replace(Owner); }); // unfixed: dangling-task-capture
  int Aliased = 1;
  int *Alias = &Aliased;
  net::post(Pool, [&Aliased] { return Aliased; }); // unsafe: dangling-task-capture
  *Alias = 2;
}

int main(int Count, char **) {
  pthread_spin_init(&Spinning, PTHREAD_PROCESS_PRIVATE);
  waitsForItsSubmitter(Count);
  underASpinLock(Count);
  inALockedCallback(Count);
  underAReturnedGuard(Count);
  betweenHelpers(Count);
}
