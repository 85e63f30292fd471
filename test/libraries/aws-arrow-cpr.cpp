// REQUIRES: aws-arrow-and-cpr
// RUN: %expect io-on-shared-pool,io-without-deadline,nested-wait,unbounded-queue,unbounded-threads,untimed-wait %s %headers
#include <arrow/util/thread_pool.h>
#include <aws/core/utils/threading/DefaultExecutor.h>
#include <aws/core/utils/threading/PooledThreadExecutor.h>
#include <cpr/api.h>
#include <unistd.h>
using namespace Aws::Utils::Threading;
void upload(int Id);

class Uploader {
public:
  void addUnbounded(int Id) { Unbounded.Submit(upload, Id); }
  bool addBounded(int Id) { return Bounded.Submit(upload, Id); }
  void addOnThread(int Id) {
    PerTask.Submit(upload, Id); // expect: a thread is started for each item
  }

private:
  PooledThreadExecutor Unbounded{4}; // expect: unbounded queue
  PooledThreadExecutor Bounded{4, OverflowPolicy::REJECT_IMMEDIATELY};
  DefaultExecutor PerTask;
};

class Scanner {
public:
  void add(int Id) { (void)Workers->Spawn([Id] { upload(Id); }); }

private:
  std::shared_ptr<arrow::internal::ThreadPool> Workers = // expect: unbounded queue
      arrow::internal::ThreadPool::Make(4).ValueOrDie();
};
void useCpuPool(arrow::Future<int> Count) {
  arrow::internal::ThreadPool *Pool = arrow::internal::GetCpuThreadPool();
  (void)Pool->Spawn([] { fsync(3); }); // expect: Arrow's CPU pool
  (void)Pool->Spawn([Pool] {
    Pool->Submit([] { return 1; })->Wait(); // expect: a task of the same pool
  });
  if (Count.Wait(1.0))
    (void)Count.result();
}

void request(cpr::ThreadPool &Pool) {
  Pool.Submit([] {
    cpr::Get(cpr::Url("a"), cpr::ConnectTimeout(100)); // expect: 'Get' has no timeout
  });
  Pool.Submit([] { cpr::Get(cpr::Url("a"), cpr::Timeout(100)); });
  Pool.Submit([] {
    cpr::Session Session;
    Session.Post(); // expect: 'Post' has no timeout
  });
  Pool.Submit([] {
    cpr::Session Session;
    Session.SetTimeout(100);
    Session.Post();
  });
  (void)cpr::async([] { return cpr::Get(cpr::Timeout(100)); }).get(); // expect: has no timeout and can block
}
