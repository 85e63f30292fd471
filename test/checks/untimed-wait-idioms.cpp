// Indirect proofs that a future is ready.
// RUN: %expect untimed-wait %s
#include "Inputs/pools.h"
#include "Inputs/vendor/libraries.h"
#include <algorithm>
#include <coroutine>
#include <map>
#include <optional>
#include <ranges>
#include <semaphore>
using namespace std::chrono_literals;
using F = std::future<int>;
constexpr auto ready = std::future_status::ready;
void use(int);
F start();

void foundByAlgorithm(std::vector<F> &fs) {
  auto it = std::ranges::find_if(fs, [](F &f) { return f.wait_for(0s) == ready; });
  if (it != fs.end())
    use(it->get());
}
void assertedEqual() {
  F f = start();
  ASSERT_EQ(f.wait_for(1s), ready);
  use(f.get());
}
void assertedTrue() {
  F f = start();
  ASSERT_TRUE(f.wait_for(1s) == ready);
  use(f.get());
}
void assertedLater() {
  F f = start();
  auto st = f.wait_for(1s);
  ASSERT_EQ(st, ready);
  use(f.get());
}
void allReady(std::vector<F> &fs) {
  if (!std::ranges::all_of(fs, [](F &f) { return f.wait_for(1s) == ready; }))
    return;
  for (auto &f : fs)
    use(f.get());
}
void partitioned(std::vector<F> &fs) {
  auto mid = std::partition(fs.begin(), fs.end(), [](F &f) { return f.wait_for(0s) != ready; });
  for (auto it = mid; it != fs.end(); ++it)
    use(it->get());
}
struct Awaiter {
  F f;
  bool await_ready() { return f.wait_for(0s) == ready; }
  void await_suspend(std::coroutine_handle<>);
  int await_resume() { return f.get(); }
};
void keysNoted(std::map<int, F> &m) {
  std::vector<int> done;
  for (auto &e : m)
    if (e.second.wait_for(0s) == ready)
      done.push_back(e.first);
  for (int id : done)
    use(m[id].get());
}
void movedToAnotherList(std::vector<F> &fs) {
  std::vector<F> done;
  for (auto &f : fs)
    if (f.wait_for(0s) == ready)
      done.push_back(std::move(f));
  for (auto &f : done)
    use(f.get());
}
void throughPointers(F a, F b) {
  auto d = std::chrono::steady_clock::now() + 1s;
  for (F *f : {&a, &b})
    if (f->wait_until(d) != ready)
      return;
  use(a.get() + b.get());
}
void accumulated(F a, F b) {
  bool ok = true;
  ok &= a.wait_for(1s) == ready;
  ok &= b.wait_for(1s) == ready;
  if (ok)
    use(a.get() + b.get());
}
void counted(std::vector<F> &fs) {
  size_t n = 0;
  for (auto &f : fs)
    if (f.wait_for(1s) == ready)
      ++n;
  if (n != fs.size())
    return;
  for (auto &f : fs)
    use(f.get());
}
void flagged(std::vector<F> &fs) {
  bool late = false;
  for (auto &f : fs)
    if (f.wait_for(1s) != ready) {
      late = true;
      break;
    }
  if (late)
    return;
  for (auto &f : fs)
    use(f.get());
}
void require(bool ok, const char *m) {
  if (!ok)
    throw std::runtime_error(m);
}
int required(F f) {
  require(f.wait_for(1s) == ready, "late");
  return f.get();
}
void fill(std::promise<int> &p) { p.set_value(2); }
int fulfilledByHelper() {
  std::promise<int> p;
  auto f = p.get_future();
  fill(p);
  return f.get();
}
F made(int v) {
  std::promise<int> p;
  p.set_value(v);
  return p.get_future();
}
int madeReady() { return made(1).get(); }
int poolReset() {
  auto c = std::make_unique<Crew>(4);
  auto f = c->submit([] { return 1; });
  c.reset();
  return f.get();
}
struct KeepsOutcomeInMember {
  F f;
  bool have = false;
  void poll() {
    have = f.wait_for(0s) == ready;
    if (have)
      use(f.get());
  }
};
void triesCounted(F f) {
  int n = 0;
  while (f.wait_for(1s) != ready && n < 5)
    ++n;
  if (n == 5)
    return;
  use(f.get());
}
void filtered(std::vector<F> &fs) {
  for (auto &f : fs | std::views::filter([](F &f) { return f.wait_for(0s) == ready; }))
    use(f.get());
}
int joinedByMemberPointer() {
  std::vector<std::thread> ts;
  std::vector<F> fs;
  for (int i = 0; i < 3; ++i) {
    std::packaged_task<int()> t([] { return 1; });
    fs.push_back(t.get_future());
    ts.emplace_back(std::move(t));
  }
  std::for_each(ts.begin(), ts.end(), std::mem_fn(&std::thread::join));
  return fs[0].get();
}
enum class Outcome { Ok, Late };
Outcome awaitIt(F &f) { return f.wait_for(1s) == ready ? Outcome::Ok : Outcome::Late; }
void byEnumerator(F f) {
  if (awaitIt(f) == Outcome::Ok)
    use(f.get());
}
std::error_code awaitEc(F &f) {
  if (f.wait_for(1s) != ready)
    return std::make_error_code(std::errc::timed_out);
  return {};
}
void byErrorCode(F f) {
  if (auto ec = awaitEc(f))
    return;
  use(f.get());
}
void inATuple(std::tuple<int, F> &t) {
  if (std::get<1>(t).wait_for(1s) == ready)
    use(std::get<1>(t).get());
}
struct Request {
  F &reply();
};
void throughAnAccessor(Request &r) {
  if (r.reply().wait_for(1s) == ready)
    use(r.reply().get());
}
void pollsAnotherObject(Request &r, Request &other) {
  if (r.reply().wait_for(1s) == ready)
    use(other.reply().get()); // expect
}
void waitsInAlgorithm(std::vector<F> &fs) {
  std::ranges::for_each(fs, [](auto &f) { f.wait(); }); // expect
}
void statusOnlyLogged(F f) {
  auto s = f.wait_for(1s);
  if (s != ready)
    std::puts("slow");
  use(f.get()); // expect
}

struct SaysWhenItIsDone {
  F f;
  std::atomic<bool> done{false}, wanted{false};
  void begin() {
    f = std::async(std::launch::async, [this] {
      done = true;
      return 1;
    });
  }
  void tick() {
    if (done)
      use(f.get());
  }
  void spin() {
    while (!done.load())
      use(0);
    use(f.get());
  }
  void onAnotherFlag() {
    if (wanted)
      use(f.get()); // expect
  }
};

int brokenPromise() {
  F f;
  {
    std::promise<int> p;
    f = p.get_future();
  }
  return f.get();
}
void keep(std::promise<int>);
int promiseHandedOn() {
  F f;
  {
    std::promise<int> p;
    f = p.get_future();
    keep(std::move(p));
  }
  return f.get(); // expect
}
struct TakesItOut {
  std::optional<F> pending;
  void resets() {
    if (pending->wait_for(0s) != ready)
      return;
    F done = std::move(*pending);
    pending.reset();
    use(done.get());
  }
  void replaces() {
    if (pending->wait_for(0s) != ready)
      return;
    F &done = *pending;
    pending = start();
    use(done.get()); // expect
  }
};
int pollsABinding(std::pair<int, F> entry) {
  auto &[key, f] = entry;
  return f.wait_for(1s) == ready ? entry.second.get() : key;
}
int toldBySemaphore(Crew &c, bool minds) {
  std::promise<int> p;
  F f = p.get_future();
  std::binary_semaphore done(0);
  c.post([&] { p.set_value(1), done.release(); });
  if (minds)
    return done.try_acquire_for(1s) ? f.get() : 0;
  (void)done.try_acquire_for(1s);
  return f.get(); // expect
}
int deferredByAVariable() {
  auto policy = std::launch::deferred;
  return std::async(policy, [] { return 1; }).get();
}
