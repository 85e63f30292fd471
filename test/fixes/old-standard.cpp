// Hazards: the runtime's pools need C++17, and a timeout that the project has not chosen is a guess.
// RUN: %apply %s -std=c++11
#include "Inputs/classic_pool.h"
#include "Inputs/support.h"

static ThreadPool Shared(2);

static int both(int Id) {
  auto Fetched = Shared.schedule([Id] { return usleep(1) + Id; }); // unfixed: io-on-shared-pool
  auto Computed = Shared.schedule([Id] { return Id; });
  int Sum = Fetched.get(); // unsafe: untimed-wait
  // FIXED: poolguard::get_within(Fetched, std::chrono::seconds(30));
  return Sum + Computed.get(); // unsafe: untimed-wait
}

static int fromAsync(int Id) {
  auto Result = std::async(std::launch::async, [Id] { return Id; });
  int Own = both(Id);
  return Own + Result.get(); // unfixed: untimed-wait
}

int main() { assert(fromAsync(1) == 3); }
