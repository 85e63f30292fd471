// What C++23 adds to the language and the library.
// RUN: %expect all %s -std=c++23
#include <condition_variable>
#include <deque>
#include <flat_map>
#include <functional>
#include <future>
#include <oneapi/tbb/parallel_for.h>
#include <print>
#include <pthread.h>
#include <thread>
#include <unistd.h>
using namespace std::chrono_literals;
inline void nameMe() { pthread_setname_np(pthread_self(), "worker"); }

struct Pool {
  std::deque<std::move_only_function<void()>> Jobs;
  std::mutex Gate;
  std::condition_variable Changed;
  std::jthread Worker{[this] { nameMe(), serve(); }};
  void serve(this Pool &Self) {
    for (std::unique_lock Hold(Self.Gate);; Self.Jobs.pop_front()) {
      Self.Changed.wait(Hold, [&] { return !Self.Jobs.empty(); });
      Self.Jobs.front()();
    }
  }
  void post(this auto &Self, std::move_only_function<void()> Job) {
    std::lock_guard Hold(Self.Gate);
    Self.Jobs.push_back(std::move(Job));
  }
};
void floods(int Count) {
  Pool Local; // expect: 'Local' has an unbounded queue
  for (int I = 0; I < Count; ++I)
    Local.post([] {});
}

struct Reply {
  std::future<int> Pending;
  bool isIn(this const Reply &Self) { return Self.Pending.wait_for(1s) == std::future_status::ready; }
  int polled(this Reply &Self) { return Self.isIn() ? Self.Pending.get() : 0; }
  int unpolled(this Reply &Self) { return Self.Pending.get(); } // expect: has no timeout
};

struct Step {
  void operator()(this const Step &, bool Sleeps, bool Logs = true) {
    if (Sleeps)
      sleep(1);
    if (Logs)
      std::println("stepped");
  }
};
void argumentsKeepTheirPlaces() {
  tbb::parallel_for(0, 9, [](int) static { Step()(false, true); });
  tbb::parallel_for(0, 9, [](int) static { Step()(true, false); }); // expect: the task blocks in
  auto Maybe = [](this auto, bool Sleeps, bool) { Sleeps ? void(sleep(1)) : void(); };
  tbb::parallel_for(0, 9, [=](int) { Maybe(false, true); });
  tbb::parallel_for(0, 9, [=](int) { Maybe(true, false); }); // expect: the task blocks in
}

constexpr void prepare() {
  if consteval {
    return;
  } else {
    nameMe();
  }
}
void namesAtRunTime() { std::jthread Named([] { prepare(); }); }

enum class Lane { Slow, Fast };
void byLane(const std::flat_map<Lane, int> &Lanes, const std::flat_map<int, int> &Keys) {
  std::vector<std::jthread> Threads;
  for (auto Each : Lanes)
    Threads.emplace_back(nameMe);
  for (auto Each : Keys)
    Threads.emplace_back(nameMe); // expect: for each item
}
