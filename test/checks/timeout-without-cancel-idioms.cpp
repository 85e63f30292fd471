// Less common ways to stop a late task, and look-alikes that do not.
// RUN: %expect timeout-without-cancel %s
#include "Inputs/pools.h"
#include "Inputs/vendor/libraries.h"
#include <atomic>
#include <cstdio>
using namespace std::chrono_literals;
constexpr auto ready = std::future_status::ready;
void use(int);
int calc(int);

int sharesItsDeadline(Crew &c) {
  auto end = std::chrono::steady_clock::now() + 1s;
  auto f = c.submit([end] {
    while (std::chrono::steady_clock::now() < end)
      use(1);
    return 1;
  });
  if (f.wait_until(end) != ready)
    return 0;
  return f.get();
}
int stopsInALibraryGuard(Crew &c) {
  auto stop = std::make_shared<std::atomic<bool>>();
  vendor::Cleanup g([&] { *stop = true; });
  auto f = c.submit([stop] {
    while (!*stop)
      use(1);
    return 1;
  });
  if (f.wait_for(1s) != ready)
    return 0;
  return f.get();
}
struct Cancel {
  std::shared_ptr<std::atomic<bool>> s = std::make_shared<std::atomic<bool>>();
  ~Cancel() { *s = true; }
};
int stopsInAGuard(Crew &c) {
  Cancel g;
  auto f = c.submit([s = g.s] {
    while (!*s)
      use(1);
    return 1;
  });
  if (f.wait_for(1s) != ready)
    return 0;
  return f.get();
}
int threadIsAskedToStop() {
  std::promise<int> p;
  auto f = p.get_future();
  std::jthread t([&](std::stop_token s) {
    while (!s.stop_requested())
      use(1);
    p.set_value(1);
  });
  if (f.wait_for(1s) != ready)
    return 0;
  return f.get();
}
struct Token {
  std::shared_ptr<std::atomic<bool>> s;
  void cancel() const { *s = true; }
};
int cancelsThroughAConstMethod(Crew &c, Token t) {
  auto f = c.submit([t] {
    while (!*t.s)
      use(1);
    return 1;
  });
  if (f.wait_for(1s) != ready) {
    t.cancel();
    return 0;
  }
  return f.get();
}
int callsAHook(Crew &c, std::function<void()> cancel) {
  auto f = c.submit([] {
    use(1);
    return 1;
  });
  if (f.wait_for(1s) != ready) {
    cancel();
    return 0;
  }
  return f.get();
}
int callsALambda(Crew &c) {
  auto stop = std::make_shared<std::atomic<bool>>();
  auto quit = [&] { *stop = true; };
  auto f = c.submit([stop] {
    while (!*stop)
      use(1);
    return 1;
  });
  if (f.wait_for(1s) != ready) {
    quit();
    return 0;
  }
  return f.get();
}
void joinsAnyway() {
  std::promise<void> up;
  auto f = up.get_future();
  std::thread t([&] { up.set_value(); });
  if (f.wait_for(1s) != ready)
    std::puts("slow");
  t.join();
}
struct OnlyCounts {
  Crew c{4};
  long timeouts = 0;
  int q(int x) {
    auto f = c.submit([this, x] { return calc(x); });
    if (f.wait_for(1s) != ready) { // expect
      ++timeouts;
      return -1;
    }
    return f.get();
  }
};
struct OnlyFallsBack {
  Crew c{4};
  int fallback(int);
  int q(int x) {
    auto f = c.submit([this, x] { return calc(x); });
    if (f.wait_for(1s) != ready) // expect
      return fallback(x);
    return f.get();
  }
};

void watchesItsCaller(Crew &c) {
  auto alive = std::make_shared<int>();
  auto f = c.submit([weak = std::weak_ptr(alive)] {
    while (!weak.expired())
      calc(1);
  });
  f.wait_for(1s);
}
void keepsItselfAlive(Crew &c) {
  auto alive = std::make_shared<int>();
  auto f = c.submit([alive] {
    while (alive)
      calc(1);
  });
  f.wait_for(1s); // expect
}
void watchesSomeoneElse(Crew &c, const std::shared_ptr<int> &server) {
  auto f = c.submit([weak = std::weak_ptr(server)] {
    while (weak.lock())
      calc(1);
  });
  f.wait_for(1s); // expect
}
void pollsAPromiseThatBreaks(Crew &c) {
  std::promise<void> present;
  auto f = c.submit([gone = present.get_future().share()] {
    while (gone.wait_for(0s) != ready)
      calc(1);
  });
  f.wait_for(1s);
}
void hasADeadlineOfItsOwn(Crew &c) {
  auto f = c.submit([] {
    for (auto end = std::chrono::steady_clock::now() + 1s; std::chrono::steady_clock::now() < end;)
      calc(1);
  });
  f.wait_for(2s);
}
void stopsInADeleter(Crew &c) {
  auto stop = std::make_shared<std::atomic<bool>>();
  std::shared_ptr<void> guard(nullptr, [stop](void *) { *stop = true; });
  auto f = c.submit([stop] {
    while (!*stop)
      calc(1);
  });
  f.wait_for(1s);
}
void stopsBeforeLookingAtTheOutcome(Crew &c) {
  std::stop_source source;
  auto f = c.submit([token = source.get_token()] { return calc(token.stop_requested()); });
  auto status = f.wait_for(1s);
  source.request_stop();
  if (status == ready)
    use(f.get());
}
