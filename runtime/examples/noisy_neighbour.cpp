// Slow exports and fast requests share one pool, and a stack dump cannot tell whose threads are
// whose.
#include "support.hpp"

#include <poolguard/registry.hpp>

#include <pthread.h>

namespace {

using namespace example;

struct report {
  long latency;
  std::string export_thread;
};

std::string run_export() {
  std::this_thread::sleep_for(200ms);
  char name[16] = {};
  pthread_getname_np(pthread_self(), name, sizeof name);
  return name;
}

template <class Pool> report measure(Pool &exports, Pool &requests) {
  auto first = exports.submit(run_export);
  for (int more = 0; more < 7; ++more)
    (void)exports.submit(run_export);
  const auto start = clock::now();
  requests.submit([] { std::this_thread::sleep_for(1ms); }).get();
  return {milliseconds_since(start), first.get()};
}

report before() {
  naive_pool shared(4);
  return measure(shared, shared);
}

report after() {
  poolguard::pool_registry pools;
  pools.add({.name = "exports", .threads = 2, .capacity = 20});
  pools.add({.name = "requests", .threads = 2, .capacity = 200});
  return measure(pools.at("exports"), pools.at("requests"));
}

} // namespace

int main() {
  const report old = before(), now = after();
  heading("The noisy neighbour");
  row("a 1 ms request behind eight exports, ms", old.latency, now.latency);
  row("an export's thread in top", old.export_thread, now.export_thread);
  return promise("an export runs on a thread of its own pool, named after it",
                 now.export_thread.starts_with("exports-"));
}
