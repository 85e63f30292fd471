// RUN: %expect pool-sizing %s
#include "Inputs/pools.h"
#include <Poco/ThreadPool.h>
#include <boost/asio/thread_pool.hpp>
#include <climits>
#include <oneapi/tbb/concurrent_queue.h>

void homemade(unsigned Count) {
  Crew None(0); // expect: has no threads
  constexpr unsigned Cores = 1;
  auto Half = std::make_unique<Crew>(Cores / 2); // expect
  Crew Some(2), Unknown(Count);
}
void libraries(tbb::concurrent_bounded_queue<Job> &Jobs, int Most) {
  Poco::ThreadPool Inverted(8, 4); // expect: maximum of 4 threads is below its minimum of 8
  Poco::ThreadPool DefaultMaximum("io", 32); // expect: maximum of 16
  Poco::ThreadPool Fine(2, 8), Unknown(8, Most);
  Jobs.set_capacity(INT_MAX); // expect: too large to be a bound
  Jobs.set_capacity(4096);
}
struct Roomy {
  std::deque<Job> Jobs;
  void add(Job J) {
    if (Jobs.size() < 100'000'000) // expect: too large
      Jobs.push_back(J);
  }
  std::thread Worker{[this] {
    for (;; std::this_thread::yield())
      if (!Jobs.empty())
        Jobs.front()(), Jobs.pop_front();
  }};
};
static void serialIfNone(int Count) {
  if (Count == 0)
    return;
  boost::asio::thread_pool Pool(Count);
}
static void takesAnyCount(int Count) {
  boost::asio::thread_pool Pool(Count); // expect: has no threads
}
void asksForNone() {
  serialIfNone(0);
  takesAnyCount(0);
}
