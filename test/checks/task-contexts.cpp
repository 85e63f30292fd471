// What a task inherits from its pool: the worker's handler, the other users, the thread's identity.
// RUN: %expect lost-task-error,io-on-shared-pool,nested-wait,pool-sizing,caller-runs-hazard %s
#include "Inputs/pools.h"
#include <algorithm>
#include <stdexcept>
#include <unistd.h>
bool isValid();
void validate() {
  if (!isValid())
    throw std::runtime_error("invalid");
}
void formatError() {
  if (!isValid())
    throw std::length_error("message too long");
}
void rethrowError() { throw; }

struct DiscardsExceptions {
  void post(Job Task) { Tasks.push_back(Task); }
  std::mutex Mutex;
  std::condition_variable Changed;
  std::deque<Job> Tasks;
  std::thread Worker{[this] {
    for (std::unique_lock Lock(Mutex);; Tasks.pop_front()) {
      Changed.wait(Lock, [this] { return !Tasks.empty(); });
      try {
        Tasks.front()();
      } catch (...) {
      }
    }
  }};
};
void postThrowingTasks(DiscardsExceptions &Pool) {
  Pool.post([] { validate(); }); // expect: empty handler
  Pool.post([] {
    try {
      validate();
    } catch (...) {
      formatError();
    }
  });
  Pool.post([] { // expect: empty handler
    try {
      validate();
    } catch (...) {
      rethrowError();
    }
  });
}

struct Journal {
  explicit Journal(Crew &Pool) : Pool(Pool) {}
  void flush() { Pool.post([] { fsync(3); }); } // expect: blocks in 'fsync'
  Crew &Pool;
};
struct Backup {
  explicit Backup(Crew &Pool) : Pool(Pool) {}
  void flush() { Pool.post([] { fsync(4); }); }
  Crew &Pool;
};
struct Counter {
  explicit Counter(Crew &Pool) : Pool(Pool) {}
  void increment() { Pool.post([this] { ++Count; }); }
  Crew &Pool;
  int Count = 0;
};
void injectPools() {
  Crew SharedPool(4), DiskPool(1);
  Journal Writes(SharedPool);
  Backup Copies(DiskPool);
  Counter Requests(SharedPool);
  Writes.flush(), Copies.flush(), Requests.increment();
}

std::thread::id MainThreadId;
struct SplitOptions {
  void resolve() {
    if (std::this_thread::get_id() != MainThreadId)
      IsSerial = true;
  }
  bool IsSerial = false;
};
void splitUnlessNested(Crew &Pool, SplitOptions Options) {
  Options.resolve();
  if (!Options.IsSerial)
    Pool.submit(isValid).get();
}
void nestWaits(Crew &Pool) {
  Pool.post([&Pool] { splitUnlessNested(Pool, {}); });
  Pool.post([&Pool] { Pool.submit(isValid).get(); }); // expect: the same pool
}

void reserveOneCore() {
  Crew AllButOne(std::thread::hardware_concurrency() - 1); // expect: on a machine with 1 core
  Crew AtLeastOne(std::max(2U, std::thread::hardware_concurrency()) - 1);
}

std::mutex StateMutex;
void forkAndJoin(Desk<0> &Pool, Job Task, std::future<void> &Completion) {
  if (!Pool.offer(Task))
    Task();
  Completion.wait();
}
void forkOnly(Desk<0> &Pool, Job Task) {
  if (!Pool.offer(Task))
    Task();
}
void forkUnderLock(Desk<0> &Pool, std::future<void> &Completion) {
  std::lock_guard Lock(StateMutex);
  forkAndJoin(Pool, isValid, Completion);
  forkOnly(Pool, isValid); // expect: while a lock is held
}
