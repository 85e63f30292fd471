// REQUIRES: folly-and-taskflow
// RUN: %apply %s -std=c++20 %extra %folly-libraries
#include "Inputs/support.h"
#include <folly/MPMCQueue.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/executors/GlobalExecutor.h>
#include <folly/futures/Future.h>

static std::atomic<int> Done{0};

static void batch(int Count) {
  auto Resizers = std::make_shared<folly::CPUThreadPoolExecutor>( // safe: unbounded-queue
      2, std::make_shared<folly::NamedThreadFactory>("resize"));
  for (int I = 0; I < Count; ++I)
    Resizers->add([] { ++Done; });
  Resizers->join();
}

static bool fetch() {
  auto Reply = folly::via(folly::getGlobalCPUExecutor(), [] { // unsafe: io-on-shared-pool
    return usleep(1) == 0 && threadNameHas("fetch_io");
  });
  ++Done;
  return std::move(Reply).get(); // unsafe: untimed-wait
  // FIXED: return std::move(Reply).get(std::chrono::seconds(30));
}

static void offer(folly::MPMCQueue<std::function<void()>> &Jobs, std::function<void()> Job) {
  if (!Jobs.write(std::move(Job)))
    Jobs.blockingWrite(std::move(Job)); // unsafe: blocking-reject-handler
}

int main(int Count, char **) {
  batch(5000 * Count);
  assert(fetch() && Done == 5001);
  folly::MPMCQueue<std::function<void()>> Jobs(1);
  offer(Jobs, [] {});
  offer(Jobs, [] { Done = 0; });
  assert(Done == 0);
}
