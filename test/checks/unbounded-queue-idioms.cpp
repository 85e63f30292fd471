// Less common ways to limit a queue, and to drain one.
// RUN: %expect unbounded-queue %s
#include "Inputs/vendor/libraries.h"
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <queue>
#include <semaphore>
#include <thread>
using namespace std::chrono_literals;
using Job = std::function<void()>;
using Lock = std::unique_lock<std::mutex>;

#define WORKER                                                                                     \
  std::mutex m;                                                                                    \
  std::condition_variable cv, room;                                                                \
  std::deque<Job> q;                                                                               \
  std::thread t{[this] {                                                                           \
    for (Lock l(m);; q.pop_front(), done())                                                        \
      cv.wait(l, [&] { return !q.empty(); });                                                      \
  }};

struct ByLibrarySemaphore {
  vendor::Semaphore s;
  void done() { s.post(); }
  void post(Job j) {
    s.wait();
    Lock l(m);
    q.push_back(j);
  }
  WORKER
};
struct ByLibraryTryWait {
  vendor::Semaphore s;
  void done() { s.post(); }
  bool post(Job j) {
    if (!s.try_wait())
      return false;
    Lock l(m);
    q.push_back(j);
    return true;
  }
  WORKER
};
struct Resizes {
  void done() {}
  void post(Job j) {
    Lock l(m);
    q.push_back(j);
    if (q.size() > 100)
      q.resize(100);
  }
  WORKER
};
struct TrimsInHelper {
  void done() {}
  void post(Job j) {
    Lock l(m);
    q.push_back(j);
    trim();
  }
  void trim() {
    while (q.size() > 100)
      q.pop_front();
  }
  WORKER
};
struct KeepsOnlyTheLatest {
  void done() {}
  void post(Job j) {
    Lock l(m);
    q.clear();
    q.push_back(j);
  }
  WORKER
};
struct ByErrorCode {
  void done() {}
  std::error_code admit() {
    if (q.size() >= 64)
      return std::make_error_code(std::errc::no_buffer_space);
    return {};
  }
  std::error_code post(Job j) {
    Lock l(m);
    if (auto e = admit())
      return e;
    q.push_back(j);
    return {};
  }
  WORKER
};
struct Status {
  bool good;
  bool ok() const { return good; }
};
struct ByStatus {
  void done() {}
  Status admit() {
    if (q.size() >= 64)
      return {false};
    return {true};
  }
  void post(Job j) {
    Lock l(m);
    Status s = admit();
    if (!s.ok())
      return;
    q.push_back(j);
  }
  WORKER
};
struct ByPolicy {
  void done() {}
  std::function<bool(size_t)> admit;
  void post(Job j) {
    Lock l(m);
    if (!admit(q.size()))
      return;
    q.push_back(j);
  }
  WORKER
};
struct ByAtomicFlag {
  std::atomic_flag busy;
  void done() { busy.clear(); }
  void post(Job j) {
    if (busy.test_and_set())
      return;
    Lock l(m);
    q.push_back(j);
  }
  WORKER
};
struct CountsByAssignment {
  size_t n = 0;
  void done() { n = n - 1; }
  void post(Job j) {
    Lock l(m);
    if (n >= 9)
      return;
    q.push_back(j);
    n = n + 1;
  }
  WORKER
};
struct MirrorsItsLength {
  std::atomic<size_t> depth;
  void done() { depth = q.size(); }
  void post(Job j) {
    if (depth >= 9)
      return;
    Lock l(m);
    q.push_back(j);
    depth = q.size();
  }
  WORKER
};
struct ResetsWhenFull {
  void done() {}
  void post(Job j) {
    Lock l(m);
    if (q.size() >= 9)
      q = {};
    q.push_back(j);
  }
  WORKER
};
struct SwapsWhenFull {
  void done() {}
  void post(Job j) {
    Lock l(m);
    if (q.size() >= 9)
      std::deque<Job>().swap(q);
    q.push_back(j);
  }
  WORKER
};
struct ByDistance {
  void done() {}
  void post(Job j) {
    Lock l(m);
    if (std::distance(q.begin(), q.end()) >= 9)
      return;
    q.push_back(j);
  }
  WORKER
};
struct FlushesWhenFull {
  void done() {}
  void post(Job j) {
    Lock l(m);
    q.push_back(j);
    if (q.size() >= 9) {
      l.unlock();
      flush();
    }
  }
  void flush() {
    Lock l(m);
    room.wait(l, [&] { return q.empty(); });
  }
  WORKER
};
struct WaitsOnASemaphore {
  void done() {}
  void call(Job j) {
    std::binary_semaphore s{0};
    {
      Lock l(m);
      q.push_back([&] {
        j();
        s.release();
      });
    }
    s.acquire();
  }
  WORKER
};
struct ByBuiltIns {
  int n = 0;
  void done() { __atomic_fetch_sub(&n, 1, 5); }
  void post(Job j) {
    if (__sync_add_and_fetch(&n, 1) > 9)
      return;
    Lock l(m);
    q.push_back(j);
  }
  WORKER
};
struct ByShortCircuit {
  void done() {}
  bool post(Job j) {
    Lock l(m);
    return q.size() < 9 && (q.push_back(j), true);
  }
  WORKER
};
template <class T> struct Chan {
  std::mutex m;
  std::condition_variable c;
  std::queue<T> q;
  void push(T v) {
    Lock l(m);
    q.push(std::move(v));
  }
  T pop() {
    Lock l(m);
    c.wait(l, [&] { return !q.empty(); });
    T v = std::move(q.front());
    q.pop();
    return v;
  }
};
struct Buf {};
void fill(Buf *);
void flush(Buf *);
struct PassesBuffersRound {
  Chan<Buf *> spare, filled;
  std::thread a, b;
  PassesBuffersRound() {
    for (int i = 0; i < 4; ++i)
      spare.push(new Buf);
    a = std::thread([this] {
      for (;;) {
        Buf *x = spare.pop();
        fill(x);
        filled.push(x);
      }
    });
    b = std::thread([this] {
      for (;;) {
        Buf *x = filled.pop();
        flush(x);
        spare.push(x);
      }
    });
  }
};
struct WaitsForItsAnswer {
  Chan<int> ask;
  Chan<long> answer;
  std::thread a{[this] {
    for (;;)
      answer.push(ask.pop());
  }};
  long call(int x) {
    ask.push(x);
    return answer.pop();
  }
};
struct StopsFillingWhenLong {
  std::string part;
  void done() {}
  void add(std::string s) {
    if (part.size() > 4096)
      q.push_back([p = std::move(part)] {});
    if (q.size() > 25)
      return;
    part += s;
  }
  WORKER
};
struct PollsItsLastTask {
  std::future<void> last;
  void done() {}
  void post(Job j) {
    if (last.valid() && last.wait_for(0s) != std::future_status::ready)
      return;
    auto t = std::make_shared<std::packaged_task<void()>>(j);
    last = t->get_future();
    q.push_back([t] { (*t)(); });
  }
  WORKER
};
struct WaitsForItsLastTask {
  std::future<void> last;
  void done() {}
  void post(Job j) {
    if (last.valid())
      last.get();
    auto t = std::make_shared<std::packaged_task<void()>>(j);
    last = t->get_future();
    q.push_back([t] { (*t)(); });
  }
  WORKER
};
struct ByState {
  enum S { Idle, Queued };
  std::atomic<S> st;
  void done() { st = Idle; }
  void post(Job j) {
    if (st == Queued)
      return;
    st = Queued;
    q.push_back(j);
  }
  WORKER
};
struct OnlyLocks {
  vendor::Mutex gate;
  void done() {}
  void post(Job j) {
    gate.enter();
    q.push_back(j);
    gate.leave();
  }
  WORKER // expect
};
struct OnlyWakesForTheFirst {
  void done() {}
  void post(Job j) {
    q.push_back(j);
    if (q.size() > 1)
      return;
    cv.notify_one();
  }
  WORKER // expect
};
struct OnlyKeepsAHighWaterMark {
  void done() {}
  size_t high = 0;
  void post(Job j) {
    Lock l(m);
    q.push_back(j);
    if (q.size() > high)
      high = q.size();
  }
  WORKER // expect
};
struct OnlyWakesWhenEmpty {
  void done() {}
  void post(Job j) {
    Lock l(m);
    bool was = q.empty();
    q.push_back(j);
    if (was)
      cv.notify_one();
  }
  WORKER // expect
};
struct DrainsBySplicing {
  std::mutex m;
  std::condition_variable c;
  std::list<Job> q; // expect
  std::thread t{[this] {
    for (;;) {
      std::list<Job> b;
      {
        Lock l(m);
        c.wait(l, [&] { return !q.empty(); });
        b.splice(b.end(), q);
      }
      for (auto &j : b)
        j();
    }
  }};
  void add(Job j) {
    Lock l(m);
    q.push_back(j);
  }
};
struct WaitsOnACount {
  std::mutex m;
  std::condition_variable c;
  size_t pending = 0;
  std::queue<Job> q; // expect
  std::thread t{[this] {
    for (;;) {
      Lock l(m);
      c.wait(l, [&] { return pending > 0; });
      --pending;
      auto j = q.front();
      q.pop();
      l.unlock();
      j();
    }
  }};
  void add(Job j) {
    Lock l(m);
    q.push(j);
    ++pending;
  }
};
struct LooksWithAFreeFunction {
  std::mutex m;
  std::condition_variable c;
  std::vector<int> q; // expect
  std::thread t{[this] {
    for (;;) {
      Lock l(m);
      c.wait(l, [&] { return !std::empty(q); });
      q.erase(q.begin());
    }
  }};
  void add(int x) {
    Lock l(m);
    q.push_back(x);
  }
};
struct Permits {
  void take() const {
    Lock l(m);
    while (left == 0)
      cv.wait(l);
    --left;
  }
  mutable std::mutex m;
  mutable std::condition_variable cv;
  mutable int left = 8;
};
struct Permit {
  explicit Permit(const Permits &of) : from(&of) { from->take(); }
  const Permits *from;
};
struct ByAGuardWithAPointer {
  Permits permits;
  void done() { ++permits.left; }
  void post(Job j) {
    Permit held(permits);
    q.push_back(j);
  }
  WORKER
};
struct Session {
  void join() { own.join(); }
  std::thread own;
};
struct Reaper {
  std::vector<Session *> finished;
  void add(Session *s) { finished.push_back(s); }
  std::thread t{[this] {
    for (std::vector<Session *> batch;; std::this_thread::sleep_for(1s)) {
      batch.swap(finished);
      for (Session *s : batch)
        s->join();
    }
  }};
};
struct FreesItsMemory {
  std::vector<int> offsets;
  void add(int offset) { offsets.push_back(offset); }
  std::thread t{[this] {
    for (;; std::this_thread::sleep_for(1s))
      std::vector<int>().swap(offsets);
  }};
};
struct FreeList {
  std::mutex m;
  std::condition_variable cv;
  std::queue<Buf *> idle;
  std::thread t;
  explicit FreeList(int count) {
    for (int i = 0; i < count; ++i)
      idle.push(new Buf);
    t = std::thread([this] {
      for (Lock l(m);; idle.pop()) {
        cv.wait(l, [&] { return !idle.empty(); });
        fill(idle.front());
      }
    });
  }
  void giveBack(Buf *used) { idle.push(used); }
};
