// DEFINE: %{options} = --option=poolguard-unbounded-queue.Capacity=4 --option=poolguard-unbounded-queue.WaitForRoomMs=20
// RUN: %apply %{options} %s
#include "Inputs/support.h"
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <mutex>
#include <optional>

namespace net = boost::asio;
static std::atomic<int> Done{0}, OnCaller{0};
static int Many = 50;

// With the workers held up, all that does not fit runs on the submitter, and nothing is lost.
static void runsOnCaller(int Count) {
  static Gate Held;
  boost::asio::thread_pool uploads(2); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: poolguard::boost_asio_thread_pool uploads({"uploads", 2, 4, poolguard::when_full::caller_runs()});
  for (int I = 0; I < Count; ++I)
    net::post(uploads, [] {
      if (threadNameHas("uploads"))
        Held.pass();
      else
        ++OnCaller;
      ++Done;
    });
  Held.open();
  uploads.join();
  assert(Done == Count && OnCaller >= Count - 6);
}

class Members {
public:
  explicit Members(unsigned Threads)
      : Sized(Threads /* workers */), // shared: unnamed-thread
        Owned(std::make_unique<net::thread_pool>(Threads + 1)) {} // shared: unnamed-thread
  // FIXED: Sized({"Sized", Threads, 4, poolguard::when_full::caller_runs()} /* workers */),
  // FIXED: Owned(std::make_unique<poolguard::boost_asio_thread_pool>(poolguard::pool_options{"Owned", Threads + 1, 4,
  ~Members() {
    Sized.join();
    Braced.join();
    Owned->join();
  }
  void handle(int Count) {
    for (int I = 0; I < Count; ++I) {
      net::post(Sized, [] { ++Done; });
      net::post(Braced.get_executor(), [] { ++Done; });
      net::post(*Owned, [] { ++Done; });
    }
  }

private:
  using Pool = net::thread_pool;
  ::boost::asio::thread_pool Sized;        // safe: unbounded-queue
  Pool Braced{3};                          // safe: unbounded-queue, shared: unnamed-thread
  std::unique_ptr<net::thread_pool> Owned; // safe: unbounded-queue
};

static void defaultSize(int Count) {
  net::thread_pool thread_pool; // safe: unbounded-queue, shared: unnamed-thread
  // FIXED: thread_pool{{[{][{]}}"thread_pool", 2 * std::thread::hardware_concurrency(), 4,
  for (int I = 0; I < Count; ++I)
    net::post(thread_pool, [] { ++Done; });
  thread_pool.join();
}

// Hazard: one thread keeps the tasks apart.
static void serialiser(int Count) {
  static Gate Held;
  net::thread_pool Journal(1); // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Journal({"Journal", 1, 4, poolguard::when_full::wait(std::chrono::milliseconds(20))});
  assert(throws<std::runtime_error>([&] {
    for (int I = 0; I < Count; ++I)
      net::post(Journal, [] { Held.pass(); });
  }));
  Held.open();
  Journal.join();
}

// Hazard: a caller further up holds a lock, on some paths.
static std::mutex Mutex;
struct Locked {
  void handle(int Id, bool Exclusive) {
    std::unique_lock<std::mutex> Lock(Mutex, std::defer_lock);
    if (Exclusive)
      Lock.lock();
    submit(Id);
  }
  ~Locked() { Writers.join(); }

private:
  void submit(int Id) {
    net::post(Writers, [Id] { Done += Id; });
  }
  net::thread_pool Writers{2}; // unsafe: unbounded-queue, shared: unnamed-thread
  // FIXED: Writers{{[{][{]}}"Writers", 2, 4, poolguard::when_full::wait(
};

// Hazard: the task has state of its own thread.
static void perThread(int Count) {
  net::thread_pool Parsers(2); // unsafe: unbounded-queue, shared: unnamed-thread
  for (int I = 0; I < Count; ++I)
    net::post(Parsers, [] {
      thread_local int Parsed = 0;
      Done += ++Parsed;
    });
  Parsers.join();
}

// Each of these has a use that the new type would not survive.
static void takesPool(net::thread_pool &Given) { Given.join(); }
static void escapes(int Count) {
  net::thread_pool Passed(2);  // unfixed: unbounded-queue, unfixed: unnamed-thread
  net::thread_pool Spelled(2); // unfixed: unbounded-queue, unfixed: unnamed-thread
  net::thread_pool Hidden(2);  // unfixed: unbounded-queue, unfixed: unnamed-thread
  net::thread_pool::executor_type Executor = Spelled.get_executor();
  for (int I = 0; I < Count; ++I) {
    net::post(Passed, [] {});
    net::post(Executor, [] {});
    net::post(Hidden, [] {});
  }
#ifdef ANOTHER_PLATFORM
  Hidden.attach();
#endif
  takesPool(Passed);
  Spelled.join();
  Hidden.join();
}

// The system's pool, and a pool that is dropped with its backlog.
static std::promise<bool> Slept;
static void sleepsOnSystemPool() {
  boost::asio::post([] { // unsafe: io-on-shared-pool
    usleep(1);
    Slept.set_value(threadNameHas("sleeps"));
  });
  assert(Slept.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
}

static void manyThings(int Count) {
  runsOnCaller(Count);
  Done = 0;
  Members(2).handle(Count);
  defaultSize(Count);
  assert(Done == 4 * Count);
  serialiser(Count);
  escapes(Count);
}

void fewThings(int Count) {
  Locked Service;
  for (int I = 0; I < Count; ++I)
    Service.handle(I, I % 2);
  perThread(Count);
}

int main(int Count, char **) {
  manyThings(Many + Count);
  fewThings(Count);
  sleepsOnSystemPool();
}
