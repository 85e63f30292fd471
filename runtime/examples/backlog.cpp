// A handler fans out three calls and waits for each. Then one dependency slows down.
#include "support.hpp"

#include <poolguard/thread_pool.hpp>

#include <atomic>

namespace {

using namespace example;

constexpr int requests = 120, workers = 8, capacity = 30;
constexpr auto gap = 5ms;

/// A call that holds its request's payload for as long as it is queued.
auto call(std::chrono::milliseconds latency) {
  return [latency, payload = std::vector<char>(std::size_t{100} * 1024)] {
    std::this_thread::sleep_for(poolguard::this_task::io_timeout(latency));
    return payload.size();
  };
}

struct report {
  peak queued, handlers, latency;

  void measure(const std::function<void()> &handle) {
    std::atomic<int> inside = 0;
    serve(requests, gap, [&] {
      const auto start = clock::now();
      handlers.note(++inside);
      handle();
      --inside;
      latency.note(milliseconds_since(start));
    });
  }
};

void before(report &seen) {
  naive_pool pool(workers);
  seen.measure([&] {
    auto user = pool.submit(call(2ms));
    auto stock = pool.submit(call(2ms));
    auto price = pool.submit(call(150ms));
    seen.queued.note(pool.queued());
    user.get();
    stock.get();
    price.get();
  });
}

void after(report &seen) {
  poolguard::thread_pool pool({.name = "orders",
                               .threads = workers,
                               .capacity = capacity,
                               .on_full = poolguard::when_full::discard(),
                               .on_alert = nullptr});
  seen.measure([&] {
    auto user = pool.submit(call(2ms));
    auto stock = pool.submit(call(2ms));
    auto price = pool.submit(call(150ms));
    seen.queued.note(pool.metrics().queued);
    poolguard::get_all(60ms, user, stock, price); // gives whichever arrived, and cancels the rest
  });
}

} // namespace

int main() {
  report old, now;
  before(old);
  after(now);
  heading("The backlog");
  row("most queued calls, 100 KiB each", old.queued.value(), now.queued.value());
  row("most request threads waiting", old.handlers.value(), now.handlers.value());
  row("slowest answer, ms", old.latency.value(), now.latency.value());
  return promise("the queue stays within its capacity", now.queued.value() <= capacity);
}
