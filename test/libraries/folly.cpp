// REQUIRES: folly-and-taskflow
// RUN: %expect all %s %extra
#include <folly/coro/BlockingWait.h>
#include <folly/coro/Task.h>
#include <folly/executors/Async.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/executors/GlobalExecutor.h>
#include <folly/executors/ThreadedExecutor.h>
#include <folly/executors/task_queue/LifoSemMPMCQueue.h>
#include <folly/futures/Future.h>
#include <folly/io/async/EventBase.h>
#include <unistd.h>
using namespace std::chrono_literals;
using Executor = folly::CPUThreadPoolExecutor;

struct Pools {
  Executor Default{4}; // expect: 'Default' has an unbounded queue
  Executor Priorities{4, 2}; // expect: 'Priorities'
  Executor Sized{4, 1, 100};
  Executor WithQueue{4, std::make_unique<folly::LifoSemMPMCQueue<Executor::CPUTask>>(100)};
  ~Pools() { Default.join(), Priorities.join(), Sized.join(), WithQueue.join(); }
  void handle(int) { Default.add([] {}), Priorities.add([] {}), Sized.add([] {}), WithQueue.add([] {}); }
  void retries(int) {
    while (true) {
      try {
        return Sized.add([] {});
      } catch (const folly::QueueFullException &) {
        std::this_thread::yield(); // expect: retried with no limit
      }
    }
  }
};
void dropsItsQueue() {
  Executor Pool(2); // expect: destroyed without being drained
  Pool.add([] {});
}
void globalPool() {
  folly::getGlobalCPUExecutor()->add([] { fsync(3); }); // expect: folly's global CPU executor
  folly::via(folly::getGlobalCPUExecutor(), [] { fsync(3); }); // expect
}
int waits(folly::SemiFuture<int> A, folly::SemiFuture<int> B, folly::Future<int> C, folly::Future<int> D) {
  int Sum = std::move(A).get(); // expect: has no timeout
  Sum += std::move(B).get(1s);
  Sum += std::move(C).within(1s).thenValue([](int N) { return N; }).get();
  D.wait(1s);
  return D.isReady() ? std::move(D).get() : Sum;
}

namespace continuations {
folly::Future<int> flushOnGlobalPool(folly::SemiFuture<int> Opened) {
  return std::move(Opened)
      .via(folly::getGlobalCPUExecutor())
      .thenValue([](int File) { return File; })
      .thenValue([](int File) { return fsync(File); }); // expect: blocks in 'fsync'
}
folly::Future<int> flushOnOwnPool(folly::SemiFuture<int> Opened, Executor &Disk) {
  return std::move(Opened)
      .via(folly::getGlobalCPUExecutor())
      .thenValue([](int File) { return File; })
      .via(&Disk)
      .thenValue([](int File) { return fsync(File); });
}
folly::Future<int> flushAsync() {
  return folly::async([] { return fsync(3); }); // expect: blocks in 'fsync'
}
int readIfReady(folly::Future<int> Price) { return Price.poll() ? std::move(Price).get() : 0; }
void startThread(folly::ThreadedExecutor &Threads, int Id) {
  Threads.add([Id] {}); // expect: a thread is started for each
}
} // namespace continuations

namespace coroutines {
using folly::coro::blockingWait, folly::coro::co_withExecutor, folly::coro::Task;
Task<int> flush(int File) { co_return fsync(File); }
Task<int> count(const std::string &Text) { co_return Text.size(); }
Task<void> check(int Amount) {
  if (Amount < 0)
    throw std::invalid_argument("Amount");
  co_return;
}
Task<int> flushOnLoop() {
  co_return fsync(3); // expect: 'fsync' blocks on an event loop
}
Task<int> offloadFlush(Executor &Disk) { co_return co_await co_withExecutor(&Disk, flush(3)); }
Task<int> waitForOwnPool(Executor &Pool) {
  co_return blockingWait(co_withExecutor(&Pool, flush(3))); // expect: a task of the same pool
}
void start(folly::EventBase &Loop, Executor &Pool, std::string Text) {
  co_withExecutor(folly::getGlobalCPUExecutor(), flush(3)).start(); // expect: blocks in 'fsync'
  co_withExecutor(&Loop, flushOnLoop()).start();
  co_withExecutor(&Loop, offloadFlush(Pool)).start();
  co_withExecutor(&Pool, waitForOwnPool(Pool)).start();
  co_withExecutor(&Pool, check(rand())).start(); // expect: exception is discarded
  co_withExecutor(&Pool, count(Text)).start(); // expect: refers to 'Text'
  Loop.runInEventBaseThread([] { blockingWait(check(1)); }); // expect: 'blockingWait' blocks on an event loop
}
int countAndWait(Executor &Pool, std::string Text) { return blockingWait(co_withExecutor(&Pool, count(Text))); }
class Ingest {
public:
  void add(int File) { co_withExecutor(&Writers, flush(File)).start(); }
  ~Ingest() { Writers.join(); }

private:
  Executor Writers{2}; // expect: unbounded queue
};
struct Timeout : folly::AsyncTimeout {
  void timeoutExpired() noexcept override {
    sleep(1); // expect: 'sleep' blocks on an event loop
  }
};
} // namespace coroutines

struct WithQueueFactory {
  Executor Workers{2, Executor::makeLifoSemQueue()}; // expect: unbounded queue
  ~WithQueueFactory() { Workers.join(); }
  void add(int Id) {
    Workers.add([Id] {});
  }
};
