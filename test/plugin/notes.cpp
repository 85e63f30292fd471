// RUN: %tidy --config={} --checks=-*,poolguard-io-on-shared-pool %s -- -std=c++20 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=note:
#include <oneapi/tbb/task_group.h>
#include <unistd.h>

inline void flush(int File) { fsync(File); }
template <class F> void background(tbb::task_group &Group, F Work) { Group.run(Work); }
void save(tbb::task_group &Group) {
  background(Group, [] { flush(3); });
  // CHECK: :[[@LINE-1]]:3: warning: the task blocks in 'fsync' on a thread of oneTBB's shared workers, which is shared; a slow dependency starves unrelated tasks [poolguard-io-on-shared-pool]
  // CHECK: :[[@LINE-4]]:76: note: it is submitted here
  // CHECK: :[[@LINE-3]]:26: note: 'flush' is called here
  // CHECK: :[[@LINE-7]]:31: note: 'fsync' blocks here
  // CHECK: :[[@LINE-5]]:3: note: run it on a separate bounded pool
  background(Group, [] { flush(4); }); // NOLINT(poolguard-io-on-shared-pool)
}
