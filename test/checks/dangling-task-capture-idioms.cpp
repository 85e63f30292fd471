// Less common ways to outlast a task.
// RUN: %expect dangling-task-capture %s
#include "Inputs/pools.h"
#include "Inputs/vendor/libraries.h"
#include <algorithm>
#include <atomic>
#include <coroutine>
#include <optional>
#include <unistd.h>
using namespace std::chrono_literals;
using Lock = std::unique_lock<std::mutex>;
void use(int);


void joinsByMemberPointer() {
  std::vector<std::thread> ts;
  int x = 0;
  for (int i = 0; i < 4; ++i)
    ts.emplace_back([&] { use(x); });
  std::for_each(ts.begin(), ts.end(), std::mem_fn(&std::thread::join));
}
void joinsByRangeAlgorithm() {
  std::vector<std::thread> ts;
  int x = 0;
  for (int i = 0; i < 4; ++i)
    ts.emplace_back([&] { use(x); });
  std::ranges::for_each(ts, &std::thread::join);
}
void joinsInALambda() {
  std::vector<std::thread> ts;
  int x = 0;
  for (int i = 0; i < 4; ++i)
    ts.emplace_back([&] { use(x); });
  std::ranges::for_each(ts, [](auto &t) { t.join(); });
}
void clearsItsThreads() {
  std::vector<std::jthread> ts;
  int x = 0;
  for (int i = 0; i < 4; ++i)
    ts.emplace_back([&] { use(x); });
  ts.clear();
}
void resetsItsFuture() {
  std::future<void> f;
  int x = 0;
  f = std::async(std::launch::async, [&] { use(x); });
  use(1);
  f = {};
}
void resetsItsPool() {
  auto c = std::make_unique<Crew>(2);
  int x = 0;
  c->post([&] { use(x); });
  c.reset();
}
void deletesItsPool() {
  auto *c = new Crew(2);
  int x = 0;
  c->post([&] { use(x); });
  delete c;
}
void drainsInALibraryGuard(Crew &c) {
  int x = 0;
  vendor::Cleanup g([&] { c.drain(); });
  c.post([&] { use(x); });
}
void libraryEvent(Crew &c) {
  int x = 0;
  vendor::Notification n;
  c.post([&] {
    use(x);
    n.notify();
  });
  n.await();
}
void waitsOnAFlag(Crew &c) {
  std::atomic_flag f;
  c.post([&] {
    f.test_and_set();
    f.notify_one();
  });
  f.wait(false);
}
void readsAPipe(Crew &c, int fd) {
  int x = 0;
  c.post([&x, fd] {
    x = 1;
    write(fd, "", 1);
  });
  char b;
  read(fd, &b, 1);
  use(x);
}
void watchesACount(Crew &c) {
  std::atomic<int> left{1};
  c.post([&] { --left; });
  while (left > 0)
    use(0);
}
void resetsItsThread() {
  std::optional<std::jthread> t;
  int x = 0;
  t.emplace([&] { use(x); });
  use(1);
  t.reset();
}
void callsAHook(Crew &c, std::function<void()> waitAll) {
  int x = 0;
  c.post([&] { use(x); });
  waitAll();
}
struct Task {
  struct promise_type {
    Task get_return_object();
    std::suspend_never initial_suspend();
    std::suspend_never final_suspend() noexcept;
    void return_void();
    void unhandled_exception();
  };
};
struct Event {
  bool await_ready();
  void await_suspend(std::coroutine_handle<>);
  void await_resume();
  void set();
};
Task suspends(Crew &c) {
  int x = 0;
  Event e;
  c.post([&] {
    use(x);
    e.set();
  });
  co_await e;
}
void getsByMemberPointer(Crew &c) {
  int x = 0;
  std::vector<std::future<void>> fs;
  fs.push_back(c.submit([&] { use(x); }));
  std::for_each(fs.begin(), fs.end(), std::mem_fn(&std::future<void>::get));
}
struct Gate {
  std::mutex m;
  std::condition_variable cv;
  bool up = false;
  void open() { up = true; }
  void pass() {
    Lock l(m);
    cv.wait(l, [&] { return up; });
  }
};
void waitsInAHelperIfQueued(Crew &c, bool queued) {
  Gate g;
  c.post([&] { g.open(); });
  if (queued)
    g.pass();
}
void conditionTimesOut(Crew &c) {
  std::mutex m;
  std::condition_variable cv;
  bool done = false;
  c.post([&] { // expect
    Lock l(m);
    done = true;
    cv.notify_one();
  });
  Lock l(m);
  if (!cv.wait_for(l, 1s, [&] { return done; }))
    return;
}

void drainsInADeleter(Crew &c) {
  int x = 0;
  std::shared_ptr<void> guard(nullptr, [&](void *) { c.drain(); });
  c.post([&] { use(x); });
}
void drainsTooLate(Crew &c) {
  std::shared_ptr<void> guard(nullptr, [&](void *) { c.drain(); });
  int x = 0;
  c.post([&] { use(x); }); // expect
}
struct Drainer {
  void operator()(Crew *c) const { c->drain(); }
};
void drainsInADeleterClass(Crew &c) {
  int x = 0;
  std::unique_ptr<Crew, Drainer> guard(&c);
  c.post([&] { use(x); });
}
struct PollsToTheEnd {
  std::future<void> &f;
  ~PollsToTheEnd() {
    while (f.wait_for(1s) != std::future_status::ready)
      use(0);
  }
};
void pollsInAGuard(Crew &c) {
  int x = 0;
  auto f = c.submit([&] { use(x); });
  PollsToTheEnd guard{f};
}
struct Permit {
  std::mutex m;
  bool revoked = false;
};
void revokesUnderALock(Crew &c) {
  int x = 0;
  auto permit = std::make_shared<Permit>();
  c.post([&x, permit] {
    Lock hold(permit->m);
    if (!permit->revoked)
      use(x);
  });
  Lock hold(permit->m);
  permit->revoked = true;
}
void revokesWithNoLock(Crew &c) {
  int x = 0;
  auto permit = std::make_shared<Permit>();
  c.post([&x, permit] { use(permit->revoked ? 0 : x); }); // expect
  permit->revoked = true;
}
void pollsUntilNoneIsLeft(Crew &c) {
  int x = 0;
  std::vector<std::future<void>> all;
  all.push_back(c.submit([&] { use(x); }));
  while (!all.empty())
    if (all.back().wait_for(1s) == std::future_status::ready)
      all.pop_back();
}

void neverUsesItsCapture(Crew &c) {
  int x = 0;
  c.post([&x] { use(1); });
}
void meetsAtAnArrayOfEnds() {
  int x = 0, ends[2];
  pipe(ends);
  std::thread([&] { ++x, write(ends[1], "", 1); }).detach();
  char sign;
  read(ends[0], &sign, 1);
}
