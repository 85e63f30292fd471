// To lose nothing, a full queue makes the submitter wait. Then the database slows down.
#include "support.hpp"

#include <poolguard/thread_pool.hpp>

#include <atomic>
#include <stdexcept>

namespace {

using namespace example;

constexpr int requests = 40, workers = 2, capacity = 8;
thread_local std::string trace_id;

struct report {
  peak parked;
  std::atomic<long> writes, traced, errors, alerts;
};

void write_audit_row(report &seen) {
  std::this_thread::sleep_for(30ms);
  seen.traced += trace_id.empty() ? 0 : 1;
  if (++seen.writes % 10 == 0)
    throw std::runtime_error("constraint violated");
}

template <class Pool> void measure(Pool &pool, report &seen) {
  serve(requests, 1ms, [&] {
    trace_id = "4bf92f35";
    const auto start = clock::now();
    (void)pool.submit([&seen] { write_audit_row(seen); });
    seen.parked.note(milliseconds_since(start));
  });
}

void before(report &seen) {
  naive_pool pool(workers, capacity);
  measure(pool, seen);
  pool.submit([] {}).get();
}

void after(report &seen) {
  std::mutex mutex;
  std::vector<poolguard::task> dead_letters; // a real service would bound this, or use a disk
  poolguard::thread_pool pool(
      {.name = "audit",
       .threads = workers,
       .capacity = capacity,
       .on_full = poolguard::when_full::call([&](poolguard::task work, const auto &) {
         const std::lock_guard lock(mutex);
         dead_letters.push_back(std::move(work));
       }),
       .context = {poolguard::carry([]() -> auto & { return trace_id; })},
       .on_error = [&seen](auto, const auto &) { ++seen.errors; },
       .on_alert = [&seen](auto, const auto &) { ++seen.alerts; }});
  measure(pool, seen);
  for (poolguard::task &work : dead_letters)
    work();
}

} // namespace

int main() {
  report old, now;
  before(old);
  after(now);
  heading("The clever handler");
  row("longest that a request thread was parked, ms", old.parked.value(), now.parked.value());
  row("rows attempted", old.writes, now.writes);
  row("rows that carry the trace id", old.traced, now.traced);
  row("of 4 failed writes, reported", old.errors, now.errors);
  row("alerts", old.alerts, now.alerts);
  return promise("every row is attempted with its trace id, and every failure is reported",
                 now.writes == requests && now.traced == requests && now.errors == requests / 10);
}
