// RUN: %expect immediate-wait %s
#include "Inputs/pools.h"
using namespace std::chrono_literals;
inline int one() { return 1; }
void other();

struct Wide {
  Crew Pool{4};
  int chained() { return Pool.submit(one).get(); } // expect: waited on as soon as
  int nextStatement() {
    auto Result = Pool.submit(one); // expect
    return 1 + Result.get();
  }
  int inALoop(int Count) {
    int Sum = 0;
    for (int I = 0; I < Count; ++I)
      Sum += Pool.submit(one).get(); // expect
    return Sum;
  }
  int worksMeanwhile() {
    auto Result = Pool.submit(one);
    other();
    return Result.get();
  }
  int worksInTheSameStatement() {
    auto Result = Pool.submit(one);
    return one() + Result.get();
  }
  int two() {
    auto First = Pool.submit(one);
    auto Second = Pool.submit(one);
    return Second.get() + First.get();
  }
  bool timed() { return Pool.submit(one).wait_for(1s) == std::future_status::ready; }
};
struct Serial {
  Crew Owner{1};
  int hop() { return Owner.submit(one).get(); }
};
void temporary() { std::async(std::launch::async, one); } // expect: the call is synchronous
int asyncThenGet() { return std::async(std::launch::async, one).get(); } // expect
int sizeOutOfSight(Crew &Pool, int Count) {
  int Sum = Pool.submit(one).get();
  for (int I = 0; I < Count; ++I)
    Sum += Pool.submit(one).get(); // expect
  return Sum;
}

template <class F, class G> auto both(Crew &Pool, F First, G Second) {
  auto Started = std::async(std::launch::async, First);
  return Pool.submit([Second, Started = Started.share()] { return Second(); });
}
void awaitsTwoStages() {
  Crew Pool(4);
  both(Pool, [] { return 1; }, [] { return 2; }).wait();
}

int leavesThePolicyOpen(std::launch Policy) { return std::async(Policy, one).get(); }
