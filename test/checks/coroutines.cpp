// RUN: %expect blocking-on-event-loop,dangling-task-capture,io-on-shared-pool,lost-task-error,nested-wait,thread-local-context,unbounded-queue %s
// User-defined task types and awaiters, read through their promises.
#include "Inputs/pools.h"
#include <coroutine>
#include <exception>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <utility>

void storeRow(const std::string &Row);
void chargeUser(int User);
void logError(std::exception_ptr Error);

/// Starts at once, and nothing waits for it.
struct DetachedTask {
  struct promise_type {
    DetachedTask get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { logError(std::current_exception()); }
  };
};

struct SilentTask {
  struct promise_type {
    SilentTask get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    constexpr void unhandled_exception() {}
  };
};

/// Starts when it is awaited or resumed.
struct LazyTask {
  struct promise_type {
    LazyTask get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { Error = std::current_exception(); }
    std::exception_ptr Error;
    std::coroutine_handle<> Parent;
  };
  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> Parent) {
    Handle.promise().Parent = Parent;
    return Handle;
  }
  void await_resume() {}
  std::coroutine_handle<promise_type> Handle;
};

struct ResumeOn {
  Crew &Pool;
  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> Coroutine) {
    Pool.post([Coroutine] { Coroutine.resume(); });
  }
  void await_resume() {}
};

void spawnOn(Crew &Pool, LazyTask Work) {
  Pool.post([Handle = Work.Handle] { Handle.resume(); });
}

namespace backlog {
class Ingest {
public:
  DetachedTask acceptRow(std::string Row) {
    co_await ResumeOn{Writers};
    storeRow(Row);
  }

private:
  Crew Writers{2}; // expect: unbounded queue
};

// The loop is suspended until each of its items has run.
class Batch {
public:
  LazyTask storeAll(std::vector<std::string> Rows) {
    for (const std::string &Row : Rows) {
      co_await ResumeOn{Writers};
      storeRow(Row);
    }
  }

private:
  Crew Writers{2};
};

LazyTask storeLater(std::string Row) {
  storeRow(Row);
  co_return;
}
class Spawner {
public:
  void acceptRow(std::string Row) { spawnOn(Writers, storeLater(Row)); }

private:
  Crew Writers{2}; // expect: unbounded queue
};
} // namespace backlog

namespace references {
Crew Workers(2);
DetachedTask sendByReference(const std::string &Row) {
  co_await ResumeOn{Workers};
  storeRow(Row);
}
DetachedTask copyBeforeSuspension(const std::string &Row) {
  std::string Copy = Row;
  co_await ResumeOn{Workers};
  storeRow(Copy);
}
LazyTask sendLazily(const std::string &Row) {
  storeRow(Row);
  co_return;
}
void sendLocal() {
  std::string Row = "a";
  sendByReference(Row); // expect: refers to 'Row'
}
void sendTemporary() {
  sendByReference(std::to_string(1)); // expect: refers to a temporary
}
void sendCopy() {
  std::string Row = "a";
  copyBeforeSuspension(Row);
}
void spawnLocal() {
  std::string Row = "a";
  spawnOn(Workers, sendLazily(Row)); // expect: refers to 'Row'
}
LazyTask awaitLocal() {
  std::string Row = "a";
  co_await sendLazily(Row);
}
} // namespace references

namespace shared_pool {
Crew Shared(2), Disk(1);
int Total;
void addToTotal() {
  Shared.post([] { ++Total; });
}
DetachedTask flushOnSharedPool() {
  co_await ResumeOn{Shared}; // expect: blocks in 'fsync'
  fsync(3);
}
DetachedTask flushBeforeSwitch() {
  fsync(3);
  co_await ResumeOn{Shared};
  ++Total;
}
DetachedTask flushAfterSecondSwitch() {
  co_await ResumeOn{Shared};
  ++Total;
  co_await ResumeOn{Disk};
  fsync(3);
}
LazyTask moveToDisk() { co_await ResumeOn{Disk}; }
DetachedTask flushAfterNestedSwitch() {
  co_await ResumeOn{Shared};
  co_await moveToDisk();
  fsync(3);
}
LazyTask flushLazily() {
  fsync(3);
  co_return;
}
void spawnFlush() {
  spawnOn(Shared, flushLazily()); // expect: blocks in 'fsync'
}
void spawnFlushFromTask() {
  Shared.post([] { spawnOn(Disk, flushLazily()); });
}
} // namespace shared_pool

namespace own_pool {
Crew Workers(2);
DetachedTask waitAfterSwitch() {
  co_await ResumeOn{Workers};
  Workers.submit([] {}).get(); // expect: waits for a task of the same pool
}
DetachedTask waitBeforeSwitch() {
  Workers.submit([] {}).get();
  co_await ResumeOn{Workers};
}
} // namespace own_pool

namespace errors {
void checkAmount(int Amount) {
  if (Amount < 0)
    throw std::invalid_argument("Amount");
}
SilentTask bookSilently(int Amount) { // expect: empty 'unhandled_exception'
  checkAmount(Amount);
  co_return;
}
DetachedTask bookAndLog(int Amount) {
  checkAmount(Amount);
  co_return;
}
SilentTask bookAndHandle(int Amount) {
  try {
    checkAmount(Amount);
  } catch (...) {
    logError(std::current_exception());
  }
  co_return;
}
SilentTask startLoggingTask(int Amount) {
  bookAndLog(Amount);
  co_return;
}
} // namespace errors

namespace context {
thread_local int CurrentUser;
struct UserScope {
  explicit UserScope(int User) : Previous(CurrentUser) { CurrentUser = User; }
  ~UserScope() { CurrentUser = Previous; }
  int Previous;
};
struct Event {
  bool await_ready() const;
  void await_suspend(std::coroutine_handle<>);
  void await_resume();
};
LazyTask waitForEvent() { co_await Event(); }
LazyTask computeInline() { co_return; }
LazyTask readAfterSuspension(int User) {
  UserScope Scope(User);
  co_await Event();
  chargeUser(CurrentUser); // expect: held across a suspension
}
LazyTask holdGuardAcrossChild(int User) {
  UserScope Scope(User);
  co_await waitForEvent(); // expect: held across a suspension
}
LazyTask holdGuardWithoutSuspension(int User) {
  UserScope Scope(User);
  co_await computeInline();
  chargeUser(CurrentUser);
}
LazyTask endGuardBeforeSuspension(int User) {
  {
    UserScope Scope(User);
    chargeUser(CurrentUser);
  }
  co_await Event();
}
LazyTask setAgainAfterSuspension(int User) {
  CurrentUser = User;
  co_await Event();
  CurrentUser = User;
  chargeUser(CurrentUser);
}
} // namespace context
