// RUN: %apply %s -fdelayed-template-parsing -lboost_thread -lboost_chrono -lPocoFoundation
#define BOOST_THREAD_PROVIDES_EXECUTORS
#define BOOST_THREAD_PROVIDES_FUTURE_CONTINUATION
#define BOOST_THREAD_USES_MOVE
#include "../libraries/Inputs/BS_thread_pool.hpp"
#include "Inputs/support.h"
#include <Poco/ActiveResult.h>
#include <atomic>
#include <boost/thread/concurrent_queues/sync_bounded_queue.hpp>
#include <boost/thread/executors/basic_thread_pool.hpp>
#include <boost/thread/future.hpp>
#include <thread>

static std::atomic<int> Done{0};

static void withBoost(int Count) {
  boost::basic_thread_pool Pool(2); // safe: unbounded-queue, shared: unnamed-thread
  for (int I = 0; I < Count; ++I)
    Pool.submit([] { ++Done; });
  Pool.close();
  Pool.join();
}

// To BS, no threads means one for each core.
static void withBs(int Count, int Threads) {
  auto Pool = std::make_unique<BS::thread_pool<>>(Threads); // safe: unbounded-queue, shared: unnamed-thread
  // FIXED: std::make_unique<poolguard::bs_thread_pool>(poolguard::pool_options{"Pool", Threads ? static_cast<std::size_t>(Threads) : std::thread::hardware_concurrency(),
  for (int I = 0; I < Count; ++I)
    Pool->detach_task([] { ++Done; });
  Pool->wait();
}

int fromBoost(boost::shared_future<int> Result) {
  return Result.get(); // unsafe: untimed-wait
  // FIXED: poolguard::get_within(Result, boost::chrono::seconds(30));
}

void fromPoco(Poco::ActiveResult<int> &Result) {
  Result.wait(); // unsafe: untimed-wait
  // FIXED: Result.wait(30000);
}

static void offer(boost::sync_bounded_queue<std::function<void()>> &Jobs, std::function<void()> Job) {
  if (Jobs.try_push_back(Job) != boost::queue_op_status::success)
    Jobs.push_back(Job); // unsafe: blocking-reject-handler
}

int main(int Count, char **) {
  withBoost(5000 * Count);
  withBs(5000 * Count, Count - 1);
  assert(Done == 10000);

  static boost::promise<int> Answer;
  boost::shared_future<int> Pending = Answer.get_future().share();
  std::thread Answerer([] {
    pthread_setname_np(pthread_self(), "answerer");
    Answer.set_value(42);
  });
  assert(fromBoost(Pending) == 42);
  Answerer.join();
  boost::sync_bounded_queue<std::function<void()>> Jobs(1);
  offer(Jobs, [] {});
  offer(Jobs, [] { Done = 0; });
  assert(Done == 0);
}
