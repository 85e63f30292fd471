// The timeout fires, and the future's destructor waits for a task that never ends.
// RUN: %expect timeout-without-cancel %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-timeout-without-cancel --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 1 %t.faulty; test $? = 124
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <stop_token>

int main() {
  std::stop_source Stop;
  auto Search = std::async(std::launch::async, [Token = Stop.get_token()] {
    while (!Token.stop_requested())
      std::this_thread::yield();
  });
  if (Search.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) { // expect
#ifndef FAULTY
    Stop.request_stop();
#endif
  }
}
