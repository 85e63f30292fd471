// Usage: runtime-stress [ACCEPTED_TASKS [SEED]]
//
// Each round creates a pool with random sizes under the next policy, and races submits, cancels,
// resizes and a shutdown. It then checks that every task ran or was reported, exactly once.
#include "api_round.hpp"
#include "pool_round.hpp"

#include <string>

int main(int argc, char **argv) {
  using namespace poolguard::stress;
  const std::size_t target_count = argc > 1 ? std::stoull(argv[1]) : 10'000'000;
  const std::size_t seed = argc > 2 ? std::stoull(argv[2]) : 1;
  std::size_t accepted_count = 0, round = 0;
  for (; accepted_count < target_count || round % policy_count != 0; ++round) {
    accepted_count += pool_round(seed * 1'000'003 + round, round % policy_count).run();
    accepted_count += api_round(seed * 1'000'003 + round, round % policy_count).run();
  }
  std::printf("seed %zu: %zu tasks accepted in %zu rounds; each ran or was reported once\n", seed,
              accepted_count, 2 * round);
}
