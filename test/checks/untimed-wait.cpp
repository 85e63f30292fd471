// RUN: %expect untimed-wait %s
// RUN: %expect untimed-wait %s -stdlib=libc++
#include "Inputs/pools.h"
#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
using namespace std::chrono_literals;
using Status = std::future_status;
using Future = std::future<int>;
Future start();
bool flag();

int plain(Future F) { return F.get(); } // expect: has no timeout
int temporary() { return start().get(); } // expect: has no timeout
int shared(const std::shared_future<int> &F) { return F.get(); } // expect
int throughPointer(std::unique_ptr<Future> F) { return F.get()->get(); } // expect
int validProvesNothing(Future F) { return F.valid() ? F.get() : 0; } // expect
#define AWAIT(F) (F).get()
int inMacro(Future F) { return AWAIT(F); } // expect
template <class T> T once(std::future<T> F) { return F.get(); } // expect
void instantiate(std::future<long> A, std::future<char> B) { once(std::move(A)), once(std::move(B)); }
int resultIgnored(Future F) {
  F.wait_for(1s);
  return F.get(); // expect
}
int onlyLogged(Future F) {
  if (F.wait_for(1s) == Status::timeout)
    flag();
  return F.get(); // expect
}
int wrongBranch(Future F) { return F.wait_for(1s) != Status::ready ? F.get() : 0; } // expect
int otherFuture(Future A, Future B) { return A.wait_for(1s) == Status::ready ? B.get() : 0; } // expect
int onePathOnly(Future F) {
  if (flag() && F.wait_for(1s) != Status::ready)
    return 0;
  return F.get(); // expect
}
int eitherCondition(Future F) { return flag() || F.wait_for(1s) == Status::ready ? F.get() : 0; } // expect
int replaced(Future F) {
  if (F.wait_for(1s) != Status::ready)
    return 0;
  F = start();
  return F.get(); // expect
}
int replacedLocal() {
  Future F = start();
  if (F.wait_for(1s) != Status::ready)
    return 0;
  F = start();
  return F.get(); // expect
}
int retriesRunOut(Future F) {
  for (int Try = 0; Try < 3; ++Try)
    if (F.wait_for(1s) == Status::ready)
      break;
  return F.get(); // expect
}
int twoElements(std::vector<Future> &All) {
  All[0].wait(); // expect
  return All[1].get(); // expect
}
int waitThenGet(Future F) {
  F.wait(); // expect
  return F.get();
}
int waitAllThenGet(std::vector<Future> &All) {
  int Sum = 0;
  for (Future &F : All)
    F.wait(); // expect
  for (Future &F : All)
    Sum += F.get();
  return Sum;
}

int notTimedOut(Future F) { return F.wait_for(1s) == Status::timeout ? 0 : F.get(); }
int reversed(Future F) { return Status::ready == F.wait_for(1s) ? F.get() : 0; }
int throws(Future F) {
  if (!(F.wait_until(std::chrono::steady_clock::now() + 1s) == Status::ready))
    throw std::runtime_error("late");
  return F.get();
}
int aborts(Future F) {
  if (F.wait_for(1s) != Status::ready)
    std::abort();
  return F.get();
}
int polls(Future F) {
  while (F.wait_for(10ms) != Status::ready)
    flag();
  return F.get();
}
int pollsWithStatus(Future F) {
  Status Now;
  do
    Now = F.wait_for(10ms);
  while (Now != Status::ready);
  return F.get();
}
int pollsForever(Future F) {
  for (;;)
    if (F.wait_for(10ms) == Status::ready)
      break;
  return F.get();
}
int flagVariable(Future F) {
  bool Done = false;
  for (int Try = 0; Try < 3 && !Done; ++Try)
    if (F.wait_for(1s) == Status::ready)
      Done = true;
  return Done ? F.get() : 0;
}
int switches(Future F) {
  switch (F.wait_for(1s)) {
  case Status::ready:
    return F.get();
  default:
    return 0;
  }
}
int switchesAway(Future F) {
  switch (F.wait_for(1s)) {
  case Status::timeout:
  case Status::deferred:
    return 0;
  case Status::ready:
    break;
  }
  return F.get();
}
int initStatement(Future F) {
  if (auto Now = F.wait_for(1s); Now == Status::ready)
    return F.get();
  return 0;
}
#define REQUIRE(C) do { if (!(C)) return -1; } while (0)
int macroGuard(Future F) {
  REQUIRE(F.wait_for(1s) == Status::ready);
  return F.get();
}
template <class T> bool isReady(const T &F) { return F.wait_for(0s) == Status::ready; }
int helperProves(Future F) { return isReady(F) ? F.get() : 0; }
void ensure(Future &F) {
  if (F.wait_for(1s) != Status::ready)
    throw std::runtime_error("late");
}
int helperThrows(Future F) {
  ensure(F);
  return F.get();
}
int lambdaProves(Future F) {
  auto Ready = [&] { return F.wait_for(0s) == Status::ready; };
  return Ready() ? F.get() : 0;
}
bool provedElsewhere(const Future &);
int helperOutOfSight(Future F) { return provedElsewhere(F) ? F.get() : 0; }
static int take(Future &F) { return F.get(); }
int callerProves(Future F) { return isReady(F) ? take(F) : 0; }
int moved(Future F) {
  if (!isReady(F))
    return 0;
  Future Other = std::move(F);
  return Other.get();
}
void reap(std::vector<Future> &All, std::map<int, Future> &ByKey) {
  for (auto It = All.begin(); It != All.end(); ++It)
    if (isReady(*It))
      It->get();
  for (auto &[Key, F] : ByKey)
    if (isReady(F))
      F.get();
  if (auto It = std::find_if(All.begin(), All.end(), [](Future &F) { return isReady(F); }); It != All.end())
    It->get();
}
int oneDeadlineForAll(std::vector<Future> &All) {
  auto Deadline = std::chrono::steady_clock::now() + 1s;
  for (Future &F : All)
    if (F.wait_until(Deadline) != Status::ready)
      return 0;
  return All.front().get();
}
int allOf(std::vector<Future> &All) {
  return std::all_of(All.begin(), All.end(), [](Future &F) { return isReady(F); }) ? All.back().get() : 0;
}
class Holder {
  std::optional<Future> Pending;
  bool done() const { return Pending && Pending->wait_for(0s) == Status::ready; }

public:
  int result() { return done() ? Pending->get() : 0; }
};
int fulfilledHere() {
  std::promise<int> Promise;
  Future F = Promise.get_future();
  Promise.set_value(1);
  return F.get();
}
int ranHere() {
  std::packaged_task<int()> Work([] { return 1; });
  Future F = Work.get_future();
  Work();
  return F.get();
}
int threadJoined() {
  std::promise<int> Promise;
  std::thread Worker([&] { Promise.set_value(1); });
  Worker.join();
  return Promise.get_future().get();
}
int poolDrained(Crew &Pool) {
  Future F = Pool.submit([] { return 1; });
  Pool.drain();
  return F.get();
}
int poolDestroyed() {
  Future F;
  {
    Crew Pool(2);
    F = Pool.submit([] { return 1; });
  }
  return F.get();
}
int poolNotDrained(Crew &Pool) {
  Future F = Pool.submit([] { return 1; });
  return F.get(); // expect
}
int deferred() { return std::async(std::launch::deferred, [] { return 1; }).get(); }
struct NotAFuture {
  int get();
};
int sameName(NotAFuture F, std::shared_ptr<int> P) { return F.get() + *P.get(); }
struct PoolElsewhere {
  ~PoolElsewhere();
  Future submit();
  void drain();
};
int drainOutOfSight(PoolElsewhere &Pool) {
  Future F = Pool.submit();
  Pool.drain();
  return F.get();
}
int noDrain(PoolElsewhere &Pool) { return Pool.submit().get(); } // expect
class HandWrittenFuture {
public:
  void setValue(int Result) {
    std::lock_guard Lock(Mutex);
    Value = Result;
    IsReady = true;
    Changed.notify_all();
  }
  int getValue() {
    std::unique_lock Lock(Mutex);
    while (!IsReady)
      Changed.wait(Lock); // expect
    return Value;
  }
  bool waitUntil(std::chrono::steady_clock::time_point Deadline) {
    std::unique_lock Lock(Mutex);
    return Changed.wait_until(Lock, Deadline, [this] { return IsReady; });
  }

private:
  std::mutex Mutex;
  std::condition_variable Changed;
  bool IsReady = false;
  int Value = 0;
};
