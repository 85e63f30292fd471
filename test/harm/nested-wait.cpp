// Both workers wait for tasks that no worker is left to run.
// RUN: %expect nested-wait %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-nested-wait --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <latch>

int main() {
  std::latch BothBusy(2);
  Crew Inner(2), Outer(2);
  for (int I = 0; I < 2; ++I)
    Outer.post([&] {
      BothBusy.arrive_and_wait();
#ifdef FAULTY
      Outer.submit([] {}).get(); // expect
#else
      Inner.submit([] {}).get();
#endif
    });
}
