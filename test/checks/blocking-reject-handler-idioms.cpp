// Less common ways to limit retries, and to report a full queue.
// RUN: %expect blocking-reject-handler %s
#include "Inputs/pools.h"
#include "Inputs/vendor/libraries.h"
#include <cstdio>
#include <semaphore>
#include <unistd.h>
using namespace std::chrono_literals;
using Lock = std::unique_lock<std::mutex>;
void log(const char *);

using Clk = std::chrono::steady_clock;
void nap() { std::this_thread::sleep_for(1ms); }
struct Backoff {
  int n = 0;
  bool next() {
    if (n >= 5)
      return false;
    ++n;
    nap();
    return true;
  }
  void waitOrThrow() {
    if (n++ > 5)
      throw 1;
    nap();
  }
  bool spent() const { return n >= 5; }
  void step() {
    ++n;
    nap();
  }
};
bool helperCounts(Desk<1> &d, Job j) {
  Backoff b;
  while (!d.offer(j))
    if (!b.next())
      return false;
  return true;
}
void helperThrows(Desk<1> &d, Job j) {
  Backoff b;
  while (!d.offer(j))
    b.waitOrThrow();
}
void helperIsAsked(Desk<1> &d, Job j) {
  Backoff b;
  while (!d.offer(j) && !b.spent())
    b.step();
}
void countSetsAFlag(Desk<1> &d, Job j) {
  bool late = false;
  int n = 0;
  while (!late && !d.offer(j)) {
    if (++n > 3)
      late = true;
    nap();
  }
}
void libraryClock(Desk<1> &d, Job j, vendor::Time end) {
  while (!d.offer(j)) {
    if (vendor::now() > end)
      return;
    nap();
  }
}
void libraryTicks(Desk<1> &d, Job j, long end) {
  while (!d.offer(j) && vendor::ticks() < end)
    nap();
}
void countsByAssignment(Desk<1> &d, Job j) {
  int n = 3;
  while (!d.offer(j)) {
    n = n - 1;
    if (!n)
      return;
    nap();
  }
}
void asksACallback(Desk<1> &d, Job j, std::function<bool()> again) {
  while (!d.offer(j)) {
    if (!again())
      return;
    nap();
  }
}
void recursesUntilADeadline(Desk<1> &d, Job j, Clk::time_point end) {
  if (d.offer(j))
    return;
  if (Clk::now() > end)
    return;
  nap();
  recursesUntilADeadline(d, j, end);
}
struct Link {
  Desk<1> d;
  Link *next;
  void put(Job j) {
    if (!d.offer(j))
      next->put(j);
  }
};
void walksAChain(Link *l, Job j) {
  while (l && !l->d.offer(j))
    l = l->next;
}
void doublesItsDelay(Desk<1> &d, Job j) {
  auto w = 1ms;
  while (!d.offer(j)) {
    if (w == 64ms)
      return;
    std::this_thread::sleep_for(w);
    w = w * 2;
  }
}
void usesUpItsDelays(Desk<1> &d, Job j) {
  std::vector<int> delays{1, 2};
  while (!d.offer(j)) {
    if (delays.empty())
      return;
    usleep(delays.back());
    delays.pop_back();
  }
}
void retriesOnce(Desk<1> &d, Job j) {
  bool retried = false;
  while (!d.offer(j)) {
    if (retried)
      return;
    retried = true;
    nap();
  }
}
void neverGoesRound(Desk<1> &d, Job j, std::future<void> &cancel) {
  while (!d.offer(j)) {
    j();
    return;
  }
}
struct Deadline {
  Clk::time_point at;
  void check() const {
    if (Clk::now() > at)
      throw 1;
  }
};
void deadlineThrows(Desk<1> &d, Job j, Deadline dl) {
  while (!d.offer(j)) {
    dl.check();
    nap();
  }
}
void capsOnlyItsDelay(Desk<1> &d, Job j) {
  auto w = 1ms;
  while (!d.offer(j)) {
    std::this_thread::sleep_for(w); // expect
    if (w < 1s)
      w *= 2;
  }
}
void countsOnlyToLog(Desk<1> &d, Job j) {
  int n = 0;
  while (!d.offer(j)) { // expect
    if (++n % 100 == 0)
      std::puts("slow");
    nap();
  }
}
void neverAsksItsHelper(Desk<1> &d, Job j) {
  Backoff b;
  while (!d.offer(j)) // expect
    b.step();
}
struct Backlog {
  std::mutex m;
  std::condition_variable ne, nf;
  std::deque<Job> q;
  size_t cap = 8;
  bool offer(Job &j) {
    Lock l(m);
    if (q.size() >= cap)
      return false;
    q.push_back(std::move(j));
    return true;
  }
  bool offerFor(Job &j, std::chrono::milliseconds d) {
    Lock l(m);
    if (!nf.wait_for(l, d, [&] { return q.size() < cap; }))
      return false;
    q.push_back(std::move(j));
    return true;
  }
  void put(Job j) {
    Lock l(m);
    nf.wait(l, [&] { return q.size() < cap; });
    q.push_back(std::move(j));
  }
  bool full() {
    Lock l(m);
    return q.size() == cap;
  }
  Job take() {
    Lock l(m);
    ne.wait(l, [&] { return !q.empty(); });
    Job j = q.front();
    q.pop_front();
    return j;
  }
};
struct Executor {
  Backlog q;
  std::thread t{[this] {
    for (;;)
      q.take()();
  }};
  std::function<void(Job, Executor &)> rej;
  void exec(Job j) {
    if (!q.offer(j))
      rej(std::move(j), *this);
  }
};
void repeatsATimedOffer(Executor &p, Job j) {
  while (!p.q.offerFor(j, 10ms)) // expect
    log("full");
}
void successSetsAFlag(Executor &p, Job j) {
  bool sent = false;
  while (!sent) {
    if (p.q.offer(j))
      sent = true;
    else
      std::this_thread::sleep_for(1ms); // expect
  }
}
struct ByPermits {
  std::counting_semaphore<> slots{8};
  Crew c{2};
  void a(Job j) {
    if (!slots.try_acquire()) {
      log("full");
      slots.acquire();
    }
    c.post([=, this] {
      j();
      slots.release();
    });
  }
  bool tryPost(Job j) {
    if (!slots.try_acquire())
      return false;
    c.post([=, this] {
      j();
      slots.release();
    });
    return true;
  }
  void post(Job j) {
    while (!tryPost(j))
      usleep(1); // expect
  }
};
struct ByErrorNumber {
  std::mutex m;
  std::deque<Job> q;
  int put(Job j) {
    Lock l(m);
    if (q.size() >= 9)
      return -11;
    q.push_back(j);
    return 0;
  }
};
void retriesWhileNegative(ByErrorNumber &w, Job j) {
  while (w.put(j) < 0)
    usleep(1); // expect
}

struct MeasuresAnotherList {
  std::vector<Job> stages;
  Crew crew{2};
  void run(std::size_t inputs) {
    if (inputs == stages.size())
      crew.submit(stages[0]).get();
  }
};
