// Boost 1.81's future.hpp has a slip in a template that Clang 22 rejects unless parsing is delayed.
// RUN: %expect all %s -std=c++17 -fdelayed-template-parsing
#define BOOST_THREAD_VERSION 5
#include <boost/lockfree/queue.hpp>
#include <boost/thread.hpp>
#include <boost/thread/concurrent_queues/sync_bounded_queue.hpp>
#include <boost/thread/concurrent_queues/sync_queue.hpp>
#include <boost/thread/executors/basic_thread_pool.hpp>
#include <functional>
#include <pthread.h>
using Job = std::function<void()>;
inline void name() { pthread_setname_np(pthread_self(), "worker"); }
inline void work() {}

void threads(boost::thread_group &Group) {
  boost::thread(work).join(); // expect: thread has no name
  Group.create_thread(work); // expect: thread has no name
  Group.create_thread(name);
}
int futures(boost::future<int> A, boost::future<int> B, boost::future<int> C, boost::shared_future<int> D) {
  if (B.wait_for(boost::chrono::seconds(1)) == boost::future_status::ready)
    return B.get();
  if (D.is_ready())
    return D.get();
  auto Next = C.then([](boost::future<int> Done) { return Done.get(); });
  return A.get(); // expect: has no timeout
}
struct Pooled {
  boost::basic_thread_pool Pool{4, [](boost::basic_thread_pool &) { name(); }}; // expect: has an unbounded queue
  void handle(int) { Pool.submit(work); }
  ~Pooled() { Pool.join(); }
};
void unnamed() { boost::basic_thread_pool Pool(4); } // expect: threads have no name
struct Queues {
  boost::sync_queue<Job> Open; // expect: has an unbounded queue
  boost::sync_bounded_queue<Job> Bounded{8};
  boost::thread First{[this] {
    for (name();;)
      Open.pull()();
  }};
  boost::thread Second{[this] {
    for (name();;)
      Bounded.pull_front()();
  }};
  void add(Job J) { Open.push(J); }
  void addOrWait(Job J) {
    if (Bounded.try_push_back(J) != boost::queue_op_status::success)
      Bounded.push_back(J); // expect: with no limit; submitting threads block
  }
};
void spins(boost::lockfree::queue<Job *> &Jobs, Job *J) {
  while (!Jobs.bounded_push(J)) // expect: retried with no limit
    ;
}

int firstOfMany(std::vector<boost::future<int>> &All) { return boost::wait_for_any(All.begin(), All.end())->get(); }
int byState(boost::future<int> Result) { return Result.get_state() == boost::future_state::ready ? Result.get() : 0; }
int bothAtOnce(boost::future<int> A, boost::future<int> B) {
  auto Both = boost::when_all(std::move(A), std::move(B));
  if (Both.wait_for(boost::chrono::seconds(1)) != boost::future_status::ready)
    return 0;
  auto Results = Both.get();
  return std::get<0>(Results).get();
}
void grows(boost::lockfree::queue<Job *> &Jobs, Job *J) { Jobs.push(J); }
void fixed(boost::lockfree::queue<Job *, boost::lockfree::capacity<64>> &Jobs, Job *J) {
  Jobs.push(J); // expect: a rejected task is dropped
}

void dropQueuedTasks() {
  boost::basic_thread_pool Senders(2, [](auto &) { pthread_setname_np(pthread_self(), "sender"); }); // expect: destroyed without being drained
  Senders.submit([] {});
}
std::vector<boost::future<int>> deferPages(const std::vector<int> &Indexes) {
  std::vector<boost::future<int>> Pages;
  for (int Index : Indexes)
    Pages.push_back(boost::async(boost::launch::deferred, [Index] { return Index; }));
  return Pages;
}
