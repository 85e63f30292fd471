// DEFINE: %{options} = --option=poolguard-unbounded-queue.Capacity=4 --option=poolguard-unbounded-queue.WaitForRoomMs=20
// RUN: %apply %{options} %s  -ltbb
#include "Inputs/support.h"
#include <atomic>
#include <functional>
#include <mutex>
#include <tbb/concurrent_queue.h>
#include <tbb/task_arena.h>
#include <thread>
#include <vector>

using Job = std::function<void()>;
using Queue = tbb::concurrent_bounded_queue<Job>;
static std::atomic<int> Done{0};
static Gate Held;
struct Wide;
struct Narrow;

// Its workers take nothing until the gate opens.
template <class Tag> class Crew {
public:
  explicit Crew(int Threads) : Threads(Threads) {
    Jobs.set_capacity(2);
    for (int I = 0; I < Threads; ++I)
      Workers.emplace_back([this] {
        pthread_setname_np(pthread_self(), "crew");
        Held.pass();
        for (Job Next; Jobs.pop(Next), Next;)
          Next();
      });
  }
  ~Crew() {
    for (int I = 0; I < Threads; ++I)
      Jobs.push(Job());
    for (std::thread &Worker : Workers)
      Worker.join();
  }
  bool offer(const Job &Next) { return Jobs.try_push(Next); }
  void insist(Job Next) {
    if (!Jobs.try_push(Next))
      Jobs.push(std::move(Next)); // unsafe: blocking-reject-handler
  }

private:
  int Threads;
  Queue Jobs;
  std::vector<std::thread> Workers;
};

static void retries(Crew<Wide> &Pool) {
  const Job Next = [] { ++Done; };
  while (!Pool.offer(Next)) {
    std::this_thread::yield(); // unsafe: blocking-reject-handler
  }
  // FIXED: if (!Pool.offer(Next))
  // FIXED-NEXT: Next();
}

// Hazard: the submitter holds a lock.
static void retriesUnderLock(Crew<Wide> &Pool) {
  static std::mutex Mutex;
  std::lock_guard<std::mutex> Lock(Mutex);
  Job Next = [] { ++Done; };
  while (!Pool.offer(Next)) // unsafe: blocking-reject-handler
    ;
  // FIXED: for (const auto give_up_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(20); !Pool.offer(Next);)
}

// Hazard: one thread keeps the tasks apart.
static void retriesSerially(Crew<Narrow> &Pool) {
  Job Next = [] { ++Done; };
  while (!Pool.offer(Next))
    usleep(100); // unsafe: blocking-reject-handler
}

static void retriesInOtherLoops(Crew<Wide> &Pool) {
  Job Next = [] { ++Done; };
  for (;;) { // unsafe: blocking-reject-handler
    if (Pool.offer(Next))
      break;
  }
}

// The other way to be unbounded: a TBB queue that was given no capacity.
class Mailer {
public:
  Mailer()
      : Worker([this] {
          pthread_setname_np(pthread_self(), "mailer");
          for (Job Next; Mail.pop(Next), Next;)
            Next();
        }) {}
  ~Mailer() {
    assert(Mail.capacity() == 4);
    Mail.push(Job());
    Worker.join();
  }
  void send(Job Next) { Mail.push(Next); }

private:
  Queue Mail;
  // FIXED: bool Mail_is_bounded = (Mail.set_capacity(4), true);
  std::thread Worker;
};

static void mails(int Count) {
  {
    Mailer Post; // safe: unbounded-queue
    for (int I = 0; I < Count; ++I)
      Post.send([] { ++Done; });
  }
  assert(Done == Count);
}

static void spins(int Count) {
  tbb::concurrent_queue<Job> Backlog; // safe: unbounded-queue
  // FIXED: tbb::concurrent_bounded_queue<Job> Backlog;
  // FIXED-NEXT: Backlog.set_capacity(4);
  std::thread Worker([&Backlog] {
    pthread_setname_np(pthread_self(), "spinner");
    for (Job Next;;) {
      if (!Backlog.try_pop(Next))
        std::this_thread::yield();
      else if (Next)
        Next();
      else
        return;
    }
  });
  for (int I = 0; I < Count; ++I)
    Backlog.push([] { ++Done; });
  Backlog.push(nullptr);
  Worker.join();
  assert(Done == Count);
}

// Its workers are proved to do nothing but call pure tasks.
class Calculator {
public:
  Calculator() {
    Jobs.set_capacity(2);
    for (int Index = 0; Index < 2; ++Index)
      Workers.emplace_back([this] {
        pthread_setname_np(pthread_self(), "calculator");
        for (Job Next; Jobs.pop(Next), Next;)
          Next();
      });
  }
  ~Calculator() {
    Jobs.push(Job());
    Jobs.push(Job());
    for (std::thread &Worker : Workers)
      Worker.join();
  }
  void submit(const Job &Next) {
    while (!Jobs.try_push(Next))
      std::this_thread::yield(); // safe: blocking-reject-handler
  }

private:
  Queue Jobs;
  std::vector<std::thread> Workers;
};

static void calculate(int Count) {
  Calculator Pool;
  for (int Index = 0; Index < Count; ++Index)
    Pool.submit([] { ++Done; });
}

static void refusals() {
  {
    Crew<Wide> Pair(2);
    Crew<Narrow> Single(1);
    for (int I = 0; I < 5; ++I)
      retries(Pair);
    Pair.insist([] { ++Done; });
    assert(Done == 4);
    assert(throws<std::runtime_error>([&] { retriesUnderLock(Pair); }));
    assert(throws<std::runtime_error>([&] { retriesInOtherLoops(Pair); }));
    retriesSerially(Single);
    retriesSerially(Single);
    assert(throws<std::runtime_error>([&] { retriesSerially(Single); }));
    Held.open();
  }
  assert(Done == 8);
}

inline void sleepsOnTbb() {
  tbb::this_task_arena::enqueue([] { usleep(1); }); // unsafe: io-on-shared-pool
  // FIXED: sleepsOnTbb_io_pool.enqueue([]
}

int main(int Count, char **) {
  mails(20 * Count);
  Done = 0;
  spins(20 * Count);
  Done = 0;
  refusals();
  calculate(100);
  assert(Done == 108);
}
