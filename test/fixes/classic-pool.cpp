// RUN: %apply --option=poolguard-unbounded-queue.Capacity=4 %s
#include "Inputs/classic_pool.h"
#include "Inputs/support.h"
#include <atomic>

static std::atomic<int> Sum{0};
static void add(int Amount) { Sum += Amount; }

static void batch(int Count) {
  ThreadPool Adders(3); // safe: unbounded-queue
  // FIXED: poolguard::enqueue_pool Adders({"Adders", 3, 4, poolguard::when_full::caller_runs()});
  for (int I = 0; I < Count; ++I)
    Adders.schedule(add, 2);
  // FIXED: Adders.enqueue(add, 2);
}

int main(int Count, char **) {
  batch(Count * 100);
  assert(Sum == 200);
}
