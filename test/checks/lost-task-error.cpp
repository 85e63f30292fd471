// RUN: %expect lost-task-error %s
#include "Inputs/pools.h"
#include <oneapi/tbb/concurrent_queue.h>
#include <stdexcept>
#include <string>
void log(const char *);
inline void check(int N) {
  if (N < 0)
    throw std::invalid_argument("negative");
}

void futures(Crew &Pool, int N, const std::string &Text) {
  Pool.submit([N] { check(N); }); // expect: is never read
  auto Unused = Pool.submit([Text] { return std::stoi(Text); }); // expect
  std::vector<std::future<void>> Kept;
  Kept.reserve(1);
  Kept.push_back(Pool.submit([N] { check(N); })); // expect
  auto OnlyWaited = Pool.submit([N] { check(N); }); // expect
  OnlyWaited.wait();
  Pool.submit([N] { // expect
    try {
      check(N);
    } catch (...) {
      throw;
    }
  });

  Pool.submit([N] { return N + 1; });
  Pool.submit([N] {
    try {
      check(N);
    } catch (const std::exception &) {
      log("failed");
    }
  });
  auto Read = Pool.submit([N] { check(N); });
  Read.get();
}
std::future<void> handedOn(Crew &Pool) { return Pool.submit([] { check(-1); }); }

using Queue = tbb::concurrent_bounded_queue<Job>;
void refusals(Desk<0> &Pool, Queue &Jobs, Job J, int &Dropped) {
  Pool.offer(J); // expect: a rejected task is dropped
  Jobs.try_push(J); // expect
  if (!Jobs.try_push(J))
    ++Dropped;
  if (!Pool.offer(J))
    log("dropped");
}
struct Drops {
  std::deque<Job> Jobs;
  int Dropped = 0;
  void silently(Job J) {
    if (Jobs.size() >= 8)
      return; // expect: dropped with no log or count
    Jobs.push_back(J);
  }
  void oldestSilently(Job J) {
    if (Jobs.size() >= 8)
      Jobs.pop_front(); // expect
    Jobs.push_back(J);
  }
  bool counting(Job J) {
    if (Jobs.size() >= 8) {
      ++Dropped;
      return false;
    }
    Jobs.push_back(J);
    return true;
  }
  void ignoresACountedRefusal(Job J) { counting(J); }
};
struct KeepsThemInMembers {
  std::vector<std::future<void>> Forgotten, Collected;
  void add(Crew &Pool, int N) {
    Forgotten.push_back(Pool.submit([N] { check(N); })); // expect
    Collected.push_back(Pool.submit([N] { check(N); }));
  }
  void finish() {
    for (auto &Each : Collected)
      Each.get();
  }
};
