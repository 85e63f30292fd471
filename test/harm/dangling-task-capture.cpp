// The caller times out, and the task then reads its dead frame.
// RUN: %expect dangling-task-capture %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-dangling-task-capture --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread -fsanitize=address %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread -fsanitize=address %s -o %t.repaired 
// RUN: not timeout 120 %t.faulty 2>&1 | grep stack-use-after
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <latch>

std::latch CallerLeft(1);
void handle(Crew &Pool, int Request) {
#ifdef FAULTY
  auto Reply = Pool.submit([&Request] { return CallerLeft.wait(), Request; }); // expect
#else
  auto Reply = Pool.submit([Request] { return CallerLeft.wait(), Request; });
#endif
  Reply.wait_for(std::chrono::milliseconds(1));
}
int main() {
  Crew Pool(1);
  handle(Pool, 1);
  CallerLeft.count_down();
}
