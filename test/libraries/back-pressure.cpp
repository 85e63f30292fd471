// Ways to limit a library's pool, and IO on a shared one that holds nothing up.
// RUN: %expect unbounded-queue,io-on-shared-pool,dangling-task-capture %s
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <fstream>
#include <functional>
#include <latch>
#include <tbb/concurrent_queue.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>
using Job = std::function<void()>;

namespace asio = boost::asio;
void use(int);
int crunch(int x) { return x; }
void slurp(std::string p) { std::ifstream f(p); }
int pollsItsLoop() {
  asio::io_context io;
  int x = 0;
  asio::post(io, [&] { x = 1; });
  io.poll();
  return x;
}
struct ByABoundedQueue {
  asio::thread_pool p{2};
  tbb::concurrent_bounded_queue<int> tokens;
  ByABoundedQueue() { tokens.set_capacity(4); }
  ~ByABoundedQueue() { p.join(); }
  void run(Job j) {
    tokens.push(1);
    asio::post(p, [this, j] {
      j();
      int t;
      tokens.pop(t);
    });
  }
};
struct ByUseCount {
  asio::thread_pool p{2};
  std::shared_ptr<int> tok = std::make_shared<int>();
  ~ByUseCount() { p.join(); }
  void run(Job j) {
    if (tok.use_count() > 64)
      return (void)std::puts("x");
    asio::post(p, [t = tok, j] { j(); });
  }
};
struct ByAGuardThatCounts {
  asio::thread_pool p{2};
  struct Slot {
    std::atomic<int> &n;
    Slot(std::atomic<int> &n) : n(n) { ++n; }
    ~Slot() { --n; }
  };
  std::atomic<int> n;
  ~ByAGuardThatCounts() { p.join(); }
  bool run(Job j) {
    if (n > 64)
      return false;
    asio::post(p, [s = std::make_shared<Slot>(n), j] { j(); });
    return true;
  }
};
void inBatches(std::vector<int> &v) {
  asio::thread_pool p(4);
  for (size_t b = 0; b < v.size(); b += 64) {
    std::latch l(64);
    for (size_t i = b; i < b + 64; ++i)
      asio::post(p, [&] { l.count_down(); });
    l.wait();
  }
  p.join();
}
void loadsOnce(std::vector<std::string> &v) {
  tbb::parallel_for_each(v, [](std::string &p) {
    static std::once_flag o;
    std::call_once(o, [] { slurp("tbl"); });
  });
}
void writesBeforeAborting() {
  tbb::parallel_for(0, 10, [](int i) {
    if (i < 0) {
      std::ofstream f("crash.txt");
      abort();
    }
  });
}
