// RUN: %apply %s
#include "Inputs/classic_pool.h"
#include "Inputs/support.h"

static ThreadPool Shared(4);

static bool slowlyOn(const char *Pool) { return usleep(1) == 0 && threadNameHas(Pool); }
static bool isTrue(std::future<bool> Result) {
  while (Result.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {}
  return Result.get();
}

static bool load() {
  std::future<bool> Result = Shared.schedule([] { return slowlyOn("load_io"); }); // unsafe: io-on-shared-pool
  // FIXED: static poolguard::enqueue_pool load_io_pool(
  // FIXED: std::future<bool> Result = load_io_pool.enqueue([]
  return isTrue(std::move(Result));
}

// Hazard: editing a wrapper would move its other callers.
template <class F> std::future<bool> in_background(F Work) { return Shared.schedule(Work); }
// FIXED: std::future<bool> in_background(F Work) { return Shared.schedule(Work); }
// FIXED: template <class F> std::future<bool> in_background_on(poolguard::enqueue_pool &pool, F Work) { return pool.enqueue(Work); }

static bool save(bool Really) {
  if (Really)
    return isTrue(in_background([] { return slowlyOn("save_io"); })); // unsafe: io-on-shared-pool
  return false;
}

int main() {
  assert(load() && save(true));
  assert(isTrue(in_background([] { return threadName() == "classic"; })));
}
