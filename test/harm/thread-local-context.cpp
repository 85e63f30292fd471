// The work is booked to no tenant.
// RUN: %expect thread-local-context %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-thread-local-context --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 120 %t.faulty; test $? = 1
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"

thread_local int Tenant;
int main() {
  Crew Pool(1);
  Tenant = 7;
#ifdef FAULTY
  return Pool.submit([] { return Tenant; }).get() != 7; // expect
#else
  return Pool.submit([Copy = Tenant] { return Copy; }).get() != 7;
#endif
}
