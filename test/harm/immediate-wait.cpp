// The task needs something that its caller does next, and the caller never gets there.
// RUN: %expect immediate-wait %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-immediate-wait --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <latch>

int main() {
  std::latch Configured(1);
#ifdef FAULTY
  std::async(std::launch::async, [&] { Configured.wait(); }); // expect
#else
  auto Running = std::async(std::launch::async, [&] { Configured.wait(); });
#endif
  Configured.count_down();
}
