// RUN: %expect all %s
#include <algorithm>
#include <execution>
#include <functional>
#include <future>
#include <oneapi/tbb.h>
#include <pthread.h>
#include <thread>
#include <unistd.h>
using Job = std::function<void()>;
inline void name() { pthread_setname_np(pthread_self(), "worker"); }

void sharedWorkers(std::vector<int> &Files, tbb::task_arena &Arena) {
  auto Flush = [](int File) { fsync(File); };
  tbb::parallel_for_each(Files, Flush); // expect: oneTBB's shared workers
  tbb::parallel_invoke([] {}, [] { fsync(3); }); // expect
  Arena.enqueue([] { fsync(3); }); // expect
  std::for_each(std::execution::par, Files.begin(), Files.end(), Flush); // expect: parallel algorithms
  std::for_each(std::execution::seq, Files.begin(), Files.end(), Flush);
}
void aStandardFutureHoldsTheWorker(tbb::task_arena &Arena) {
  Arena.enqueue([&] {
    std::promise<void> Done;
    Arena.enqueue([&] { Done.set_value(); });
    Done.get_future().wait(); // expect: waits for a task of the same pool
  });
}
void groupWaits(int Local) {
  tbb::task_group Group;
  Group.run([&] { ++Local; });
  Group.wait();
}
struct Queues {
  tbb::concurrent_queue<Job> Open; // expect: 'Open' has an unbounded queue
  tbb::concurrent_bounded_queue<Job> NoCapacity; // expect: 'NoCapacity'
  tbb::concurrent_bounded_queue<Job> Bounded;
  Queues() { Bounded.set_capacity(8); }
  static void drain(tbb::concurrent_bounded_queue<Job> *From) {
    name();
    for (Job Next;; Next())
      From->pop(Next);
  }
  std::jthread A{drain, &NoCapacity}, B{drain, &Bounded}, C{[this](std::stop_token Stop) {
    name();
    for (Job Next; !Stop.stop_requested();)
      if (Open.try_pop(Next))
        Next();
  }};
  void add(Job J) { Open.push(J), NoCapacity.push(J), Bounded.push(J); }
};

void flushInGraph() {
  tbb::flow::graph Graph;
  tbb::flow::function_node<int> Flusher(Graph, tbb::flow::unlimited, [](int File) { fsync(File); }); // expect: blocks in 'fsync'
  tbb::flow::function_node<int, int> Doubler(Graph, tbb::flow::unlimited, [](int Value) { return 2 * Value; });
  Graph.wait_for_all();
}
void flushDeferred() {
  tbb::task_group Tasks;
  Tasks.run(Tasks.defer([] { fsync(3); })); // expect: blocks in 'fsync'
  Tasks.run_and_wait([] {});
}
void leaveGroup() {
  tbb::task_group Tasks; // expect: destroyed without being drained
  Tasks.run([] {});
}
