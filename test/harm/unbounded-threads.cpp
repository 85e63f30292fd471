// A burst of items becomes as many threads.
// RUN: %expect unbounded-threads %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-unbounded-threads --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 120 %t.faulty; test $? = 1
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <filesystem>
#include <latch>
#include <sstream>

long threadsWhileBusy(const std::vector<int> &Items) {
  std::latch Release(1);
  std::vector<std::jthread> Threads;
#ifdef FAULTY
  for (int Item : Items)
    Threads.emplace_back([&] { Release.wait(); }); // expect
#else
  for (int Lane = 0; Lane < 4; ++Lane)
    Threads.emplace_back([&] { Release.wait(); });
#endif
  long Count = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  Release.count_down();
  return Count;
}
int main() {
  std::istringstream Input(std::string(200, 'x'));
  std::vector<int> Items;
  for (char Next; Input >> Next;)
    Items.push_back(Next);
  return threadsWhileBusy(Items) > 100;
}
