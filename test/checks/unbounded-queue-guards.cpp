// Ways to hold a queue short without comparing its size, and look-alikes that do not.
// RUN: %expect unbounded-queue %s
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <thread>
#include <utility>
using Lock = std::unique_lock<std::mutex>;
struct Item {
  int key = 0, bytes = 0;
  bool queued = false;
};
void serve(Item *);

#define WORKER                                                                                     \
  std::mutex gate;                                                                                 \
  std::condition_variable changed;                                                                 \
  std::thread worker{[this] {                                                                      \
    for (Lock hold(gate);; q.pop_front()) {                                                        \
      changed.wait(hold, [&] { return !q.empty(); });                                              \
      serve(q.front());                                                                            \
    }                                                                                              \
  }};
#define QUEUE(NAME) struct NAME { std::deque<Item *> q; WORKER
#define PUSH q.push_back(item)

QUEUE(Room) size_t left() const { return 9 - q.size(); } void add(Item *item) { if (left()) PUSH; } };
QUEUE(Cases) void add(Item *item) { switch (q.size() / 100) { case 0: PUSH; } } };
QUEUE(Distance) void add(Item *item) { if (q.end() - q.begin() > 9) return; PUSH; } };
QUEUE(Bytes) void add(Item *item) { int all = 0; for (Item *each : q) all += each->bytes; if (all > 4096) return; PUSH; } };
QUEUE(Logs) void add(Item *item) { int all = 0; for (Item *each : q) all += each->bytes; if (all > 4096) puts("long"); PUSH; } }; // expect
QUEUE(Twins) void add(Item *item) { for (Item *each : q) if (each->key == item->key) return; PUSH; } };
QUEUE(OwnKey) void add(Item *item) { if (item->key < 0) return; PUSH; } }; // expect

QUEUE(Exchanges) void add(Item *item) { if (!std::exchange(item->queued, true)) PUSH; } };
QUEUE(Busy) std::atomic_flag busy; void add(Item *item) { if (!busy.test_and_set()) PUSH; } };
QUEUE(Closed) std::atomic_flag closed; void add(Item *item) { if (!closed.test()) PUSH; } }; // expect

QUEUE(Resizes) void add(Item *item) { PUSH; q.resize(std::min<size_t>(q.size(), 9)); } };
QUEUE(Erases) void add(Item *item) { std::erase(q, item); PUSH; } };
QUEUE(Replaces) void add(Item *item) { auto old = std::exchange(q, {}); PUSH; } };
QUEUE(Sorts) void add(Item *item) { PUSH; std::sort(q.begin(), q.end()); } }; // expect
QUEUE(TakesBack) void add(Item *item) { PUSH; try { serve(nullptr); } catch (...) { q.pop_back(); } } }; // expect

QUEUE(Flushes) void flush() { Lock hold(gate); changed.wait(hold, [&] { return q.empty(); }); } void add(Item *item) { PUSH; flush(); } };
