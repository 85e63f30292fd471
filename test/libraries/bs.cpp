// Neither Debian nor conda-forge has BS::thread_pool, so a stand-in declares what version 5 does.
// RUN: %expect all %s -isystem %S/Inputs
#include <BS_thread_pool.hpp>
#include <pthread.h>
#include <stdexcept>

struct Service {
  BS::thread_pool<> Pool{4, [] { pthread_setname_np(pthread_self(), "worker"); }}; // expect: has an unbounded queue
  void handle(int Request) { Pool.detach_task([Request] {}); }
};
struct Throttled {
  BS::thread_pool<> Pool{4}; // expect: threads have no name
  void handle(int Request) {
    if (Pool.get_tasks_queued() < 64)
      Pool.detach_task([Request] {});
  }
};
int drained(BS::thread_pool<> &Pool) {
  auto Result = Pool.submit_task([] { return 1; });
  Pool.wait();
  return Result.get();
}
void ownPool(BS::thread_pool<> &Pool) {
  Pool.detach_task([&] { Pool.wait(); }); // expect: all the tasks of the same pool
  auto Lost = Pool.submit_task([] { throw std::runtime_error("lost"); }); // expect: is never read
}
