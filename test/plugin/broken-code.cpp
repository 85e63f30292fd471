// A call that does not compile may be the one that does the naming.
// RUN: not %tidy --config={} --checks=-*,poolguard-* %s -- | FileCheck %s --implicit-check-not=warning:
#include <pthread.h>
#include <thread>

void work() {
  pthread_setname_np(pthread_self(), Misspelt);
  // CHECK: :[[@LINE-1]]:{{.*}} error: use of undeclared identifier
}
void start() { std::thread(work).join(); }
