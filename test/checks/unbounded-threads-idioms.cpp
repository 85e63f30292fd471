// Loops that only look as if they started a thread for each item, and one that does.
// RUN: %expect unbounded-threads %s
#include <array>
#include <future>
#include <pthread.h>
#include <sys/socket.h>
#include <thread>
#include <vector>
void use(int);


void overAnArray(const std::array<int, 4> &v) {
  std::vector<std::jthread> ts;
  for (int i : v)
    ts.emplace_back([i] { use(i); });
}
void overABuiltInArray(int (&v)[4]) {
  std::vector<std::jthread> ts;
  for (int i : v)
    ts.emplace_back([i] { use(i); });
}
void stridesAnIterator(std::vector<int> &v, size_t chunk) {
  std::vector<std::jthread> ts;
  for (auto it = v.begin(); it < v.end(); it += chunk)
    ts.emplace_back([] {});
}
void takesSlices(size_t n, size_t chunk) {
  std::vector<std::jthread> ts;
  size_t b = 0;
  while (b < n) {
    size_t e = std::min(n, b + chunk);
    ts.emplace_back([] {});
    b = e;
  }
}
void refusesLongInput(std::vector<int> &v) {
  if (v.size() > 8)
    throw 1;
  std::vector<std::jthread> ts;
  for (int i : v)
    ts.emplace_back([i] { use(i); });
}
void reusesItsSlots(std::vector<int> &v) {
  std::array<std::future<void>, 4> fs;
  size_t k = 0;
  for (int i : v)
    fs[k++ % 4] = std::async(std::launch::async, use, i);
}
void *serve(void *);
void detachedByAttribute(int listener) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  for (pthread_t id;;)
    pthread_create(&id, &attributes, serve, new int(accept(listener, nullptr, nullptr))); // expect
}

void onceAnInterval(int socket) {
  for (time_t last = 0;;) {
    int client = accept(socket, nullptr, nullptr);
    time_t now = time(nullptr);
    if (now - last < 60)
      continue;
    last = now;
    std::thread([client] { use(client); }).detach();
  }
}

void startsOnFirstUse(int v) { static bool started = (std::thread([v] { use(v); }).detach(), true); }
void watchdog(int seconds) { std::thread([seconds] { use(seconds); std::abort(); }).detach(); }
void mayAbort(int v) { std::thread([v] { if (v) std::abort(); }).detach(); } // expect
struct TakesASlot {
  std::array<std::atomic<bool>, 16> busy;
  void serve(int listener) {
    for (;;) {
      int peer = accept(listener, nullptr, nullptr), slot = -1;
      for (int i = 0; i < 16 && slot < 0; ++i)
        if (!busy[i].exchange(true))
          slot = i;
      if (slot >= 0)
        std::thread([=, this] { use(peer), busy[slot] = false; }).detach();
    }
  }
};
auto defersTheRest(const std::vector<int> &v) {
  std::vector<std::future<void>> all;
  for (int i : v)
    all.push_back(std::async(i % 1000 ? std::launch::deferred : std::launch::async, use, i));
  return all;
}
auto keepsItsPolicyInAVariable(const std::vector<int> &v) {
  std::vector<std::future<void>> all;
  auto policy = std::launch::async;
  for (int i : v)
    all.push_back(std::async(policy, use, i)); // expect
  return all;
}
namespace {
template <int Tag> struct Group {
  std::vector<std::thread> threads;
  void spawn(int v) {
    if constexpr (Tag)
      threads.emplace_back(use, v); // expect
    else
      threads.emplace_back(use, v);
  }
  void join() {
    for (std::thread &each : threads)
      each.join();
  }
};
void joinsItsOwn(Group<0> &group, int v) { group.spawn(v); group.join(); }
void leavesThem(Group<1> &group, int v) { group.spawn(v); }
} // namespace
void roundsThatJoin(const std::vector<int> &v) {
  Group<0> group;
  for (int i : v)
    joinsItsOwn(group, i);
}
void roundsThatDoNot(const std::vector<int> &v) {
  Group<1> group;
  for (int i : v)
    leavesThem(group, i);
}
