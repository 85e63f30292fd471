// A task fails, and the program never learns of it.
// RUN: %expect lost-task-error %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-lost-task-error --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 120 %t.faulty; test $? = 1
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <stdexcept>

int main() {
  Crew Pool(1);
  try {
    auto Outcome = Pool.submit([] { throw std::runtime_error("disk full"); }); // expect
#ifdef FAULTY
    Outcome.wait();
#else
    Outcome.get();
#endif
  } catch (const std::runtime_error &) {
    return 0;
  }
  return 1;
}
