// The queue is full, so the task runs on a submitter that holds the task's lock.
// RUN: %expect caller-runs-hazard %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-caller-runs-hazard --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"

std::mutex Gate;
std::deque<Job> Jobs(1);
void execute(Job Work) {
  if (Jobs.size() >= 1)
    Work();
  else
    Jobs.push_back(Work);
}
int main() {
  std::unique_lock Hold(Gate);
#ifndef FAULTY
  Hold.unlock();
#endif
  execute([] { std::lock_guard Again(Gate); }); // expect
}
