// RUN: %expect blocking-reject-handler %s
#include "Inputs/pools.h"
#include <atomic>
#include <oneapi/tbb/concurrent_queue.h>
#include <optional>
#include <stdexcept>
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Queue = tbb::concurrent_bounded_queue<Job>;
void log(const char *);

void spins(Desk<0> &Pool, Job J) {
  while (!Pool.offer(J)) // expect: retried with no limit
    ;
}
void sleeps(Desk<0> &Pool, Job J, const std::atomic<bool> &Stop) {
  while (!Stop && Pool.offer(J) == false)
    std::this_thread::sleep_for(1ms); // expect
}
void breaksOnSuccess(Desk<0> &Pool, Job J) {
  for (;;) {
    if (Pool.offer(J))
      break;
    std::this_thread::sleep_for(1ms); // expect
  }
}
void keepsAFlag(Desk<0> &Pool, Job J) {
  bool Taken = false;
  do { // expect
    Taken = Pool.offer(J);
  } while (!Taken);
}
void backsOffForEver(Desk<0> &Pool, Job J) {
  for (int Attempt = 1; !Pool.offer(J); ++Attempt)
    std::this_thread::sleep_for(Attempt * 1ms); // expect
}
void pollsTheSize(Desk<0> &Pool, Job J) {
  while (Pool.backlog() > 8)
    std::this_thread::sleep_for(1ms); // expect
  Pool.postWhenRoom(J);
}
void resubmits(Desk<0> &Pool, Job J) {
  if (!Pool.offer(J))
    resubmits(Pool, J); // expect: resubmitted with no limit
}
void fallsBackToWaiting(Desk<0> &Pool, Job J) {
  if (!Pool.offer(J))
    Pool.postWhenRoom(J); // expect: with no limit; submitting threads block
}
void fallsBackToPush(Queue &Jobs, Job J) {
  if (Jobs.try_push(J))
    return;
  log("full");
  Jobs.push(J); // expect
}
struct Full : std::runtime_error {
  using runtime_error::runtime_error;
};
void submitOrThrow(Desk<1> &Pool, const Job &J) {
  if (!Pool.offer(J))
    throw Full("full");
}
void catchesAndRetries(Desk<1> &Pool, Job J) {
  while (true) {
    try {
      submitOrThrow(Pool, J);
      return;
    } catch (const Full &) {
      std::this_thread::sleep_for(1ms); // expect
    }
  }
}
struct Policy {
  virtual void rejected(Queue &Jobs, Job J) = 0;
};
struct Blocks : Policy {
  void rejected(Queue &Jobs, Job J) override { Jobs.push(J); } // expect
};
struct RunsIt : Policy {
  void rejected(Queue &, Job J) override { J(); }
};
void viaPolicy(Queue &Jobs, Policy &WhenFull, Job J) {
  if (!Jobs.try_push(J))
    WhenFull.rejected(Jobs, J);
}

bool counts(Desk<0> &Pool, Job J) {
  for (int Left = 3; !Pool.offer(J); std::this_thread::sleep_for(1ms))
    if (--Left == 0)
      return false;
  return true;
}
bool hasADeadline(Desk<0> &Pool, Job J) {
  const auto Deadline = Clock::now() + 1s;
  while (!Pool.offer(J)) {
    if (Clock::now() >= Deadline)
      return false;
    std::this_thread::yield();
  }
  return true;
}
struct Budget {
  Clock::time_point End;
  bool spent() const { return Clock::now() > End; }
};
void deadlineInHelper(Desk<0> &Pool, Job J, Budget Time) {
  while (!Pool.offer(J) && !Time.spent())
    std::this_thread::yield();
}
void resubmitsAFewTimes(Desk<0> &Pool, Job J, int Left) {
  if (!Pool.offer(J) && Left > 0)
    resubmitsAFewTimes(Pool, J, Left - 1);
}
void pausesOnce(Desk<0> &Pool, Job J) {
  if (!Pool.offer(J)) {
    std::this_thread::sleep_for(1ms);
    Pool.offer(J);
  }
}
void movesOn(Desk<0> &Pool, std::function<Job()> Next) {
  while (true)
    if (!Pool.offer(Next()))
      std::this_thread::sleep_for(1ms);
}
void callerRunsATaskThatWaits(Desk<0> &Pool, std::future<int> &Result) {
  Job J = [&] { Result.get(); };
  if (!Pool.offer(J))
    J();
}
void waitsForIdle(Desk<0> &Pool) {
  while (Pool.backlog() > 0)
    std::this_thread::sleep_for(1ms);
}
void plainBackPressure(Desk<0> &Pool, Queue &Jobs, Job J) { Pool.postWhenRoom(J), Jobs.push(J); }
void notATaskQueue(tbb::concurrent_bounded_queue<int> &Samples) {
  while (!Samples.try_push(1))
    ;
}
struct StopsWorkers {
  Queue Jobs;
  ~StopsWorkers() {
    while (!Jobs.try_push(Job()))
      std::this_thread::yield();
  }
};
enum class Outcome { Stopped = 1, Accepted, Full };
inline Outcome tryPost(Desk<2> &Pool, const Job &J) {
  if (!Pool.offer(J))
    return Outcome::Full;
  return Outcome::Accepted;
}
void byEnumerator(Desk<2> &Pool, Queue &Spill, Job J) {
  while (tryPost(Pool, J) != Outcome::Accepted)
    std::this_thread::yield(); // expect
  while (tryPost(Pool, J) == Outcome::Stopped)
    std::this_thread::yield();
  switch (tryPost(Pool, J)) {
  case Outcome::Full:
    Spill.push(J); // expect
    break;
  default:
    Spill.push(Job([] {}));
  }
}
inline std::optional<int> ticket(Desk<3> &Pool, const Job &J) {
  if (!Pool.offer(J))
    return std::nullopt;
  return 1;
}
void byOptional(Desk<3> &Pool, Job J) {
  while (!ticket(Pool, J).has_value())
    std::this_thread::yield(); // expect
}
struct CountsItsTasks {
  Crew Pool{2};
  std::atomic<int> InFlight{0};
  void submit(Job J) {
    while (InFlight.load() >= 64)
      std::this_thread::sleep_for(1ms); // expect
    ++InFlight;
    Pool.post([=, this] { J(), --InFlight; });
  }
};
struct Monitor {
  virtual void wait(int) { layer(); }
  void layer() { Changed.wait(*Hold); }
  std::condition_variable Changed;
  std::unique_lock<std::mutex> *Hold;
};
struct WrapsItsCondition {
  std::deque<Job> Jobs;
  Monitor *Room;
  void submit(Job J) {
    while (Jobs.size() >= 8)
      Room->wait(0);
    Jobs.push_back(J);
  }
};
struct Ring {
  bool offer(const Job &J) {
    std::lock_guard Hold(Gate);
    if ((Tail + 1) % 64 == Head)
      return false;
    Slots[Tail] = J;
    Tail = (Tail + 1) % 64;
    return true;
  }
  Job Slots[64];
  unsigned Head = 0, Tail = 0;
  std::mutex Gate;
};
void spinsOnARing(Ring &Pool, Job J) {
  while (!Pool.offer(J))
    std::this_thread::yield(); // expect
}
