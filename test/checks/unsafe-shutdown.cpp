// RUN: %expect unsafe-shutdown %s
#include "Inputs/pools.h"
#include <atomic>
bool flag();

#define POOL(LEAVE)                                                                                \
  std::mutex Gate;                                                                                 \
  std::condition_variable Changed;                                                                 \
  bool Closing = false;                                                                            \
  void add(Job J) { Jobs.push_back(J); }                                                           \
  std::thread Worker{[this] {                                                                      \
    for (std::unique_lock Hold(Gate);;) {                                                          \
      Changed.wait(Hold, [this] { return Closing || !Jobs.empty(); });                             \
      if (LEAVE)                                                                                   \
        return;                                                                                    \
      Job Next = Jobs.front();                                                                     \
      Jobs.pop_front();                                                                            \
      Next();                                                                                      \
    }                                                                                              \
  }}

struct Drops {
  std::deque<Job> Jobs; // expect: destroyed without being drained
  POOL(Closing);
  ~Drops() { Closing = true, Worker.join(); }
};
struct Drains {
  std::deque<Job> Jobs;
  POOL(Closing && Jobs.empty());
  ~Drains() { Closing = true, Worker.join(); }
};
struct Clears {
  std::deque<Job> Jobs;
  POOL(Closing);
  ~Clears() { Closing = true, Jobs.clear(), Worker.join(); }
};
struct StopsOnRequest {
  std::deque<Job> Jobs;
  POOL(Closing);
  void abort() { Closing = true, Worker.join(); }
};

struct JoinsItself {
  std::thread Worker;
  void stop() { Worker.join(); } // expect: wait for itself
  void start() {
    Worker = std::thread([this] {
      if (flag())
        stop();
    });
  }
};
struct AsksWhoItIs {
  std::thread Worker;
  void stop() {
    if (Worker.get_id() != std::this_thread::get_id())
      Worker.join();
  }
  void start() { Worker = std::thread([this] { stop(); }); }
};
struct JoinsAnother {
  std::thread First, Second;
  void start() { Second = std::thread([this] { First.join(); }); }
};
struct TaskStopsItsPool {
  std::deque<Job> Jobs;
  POOL(Closing && Jobs.empty());
  void shutDown() { Closing = true, Worker.join(); } // expect
};
void fromATask(TaskStopsItsPool &Pool, TaskStopsItsPool &Other) { Pool.add([&] { Pool.shutDown(); }); }
