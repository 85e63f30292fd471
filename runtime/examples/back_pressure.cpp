// A producer outruns its consumers. A bigger queue only stores more delay.
#include "support.hpp"

#include <poolguard/sizing.hpp>
#include <poolguard/thread_pool.hpp>

#include <atomic>

namespace {

using namespace example;

constexpr int items = 600, workers = 4;

struct report {
  peak delay, held, processed;
};

template <class Pool> void produce(Pool &pool, report &seen) {
  std::atomic<int> done = 0;
  std::vector<decltype(pool.submit([] {}))> results;
  results.reserve(items);
  for (int index = 0; index < items; ++index) {
    seen.held.note(index - done);
    results.push_back(pool.submit([&, made = clock::now()] {
      seen.delay.note(milliseconds_since(made));
      std::this_thread::sleep_for(4ms);
      seen.processed.note(++done);
    }));
  }
  for (auto &result : results)
    result.get();
}

} // namespace

int main() {
  report old, now;
  naive_pool roomy(workers, 100'000);
  produce(roomy, old);

  // Caller-runs suits this producer: it holds no lock and is no event loop.
  poolguard::thread_pool bounded({.name = "ingest",
                                  .threads = workers,
                                  .capacity = poolguard::capacity_for(1000, 20ms),
                                  .on_full = poolguard::when_full::caller_runs(),
                                  .on_alert = nullptr});
  produce(bounded, now);

  heading("No back-pressure");
  row("most items held in memory", old.held.value(), now.held.value());
  row("longest time in the queue, ms", old.delay.value(), now.delay.value());
  row("items processed", old.processed.value(), now.processed.value());
  const auto places = static_cast<long>(workers + bounded.metrics().capacity);
  return promise("every item is processed, and no more are held than the pool has places",
                 now.processed.value() == items && now.held.value() <= places);
}
