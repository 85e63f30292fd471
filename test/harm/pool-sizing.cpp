// Half of one core is no threads.
// RUN: %expect pool-sizing %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-pool-sizing --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"

int main() {
  constexpr unsigned Cores = 1;
#ifdef FAULTY
  Crew Pool(Cores / 2); // expect
#else
  Crew Pool(Cores / 2 + 1);
#endif
  Pool.submit([] {}).get();
}
