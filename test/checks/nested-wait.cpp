// RUN: %expect nested-wait %s
#include "Inputs/pools.h"
#include <latch>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>
using namespace std::chrono_literals;
inline int one() { return 1; }

void samePool(Crew &Pool) {
  Pool.post([&] { Pool.submit(one).get(); }); // expect: waits for a task of the same pool
}
void otherPool(Crew &Outer, Crew &Inner) {
  Outer.post([&] { Inner.submit(one).get(); });
}
void byPromise(Crew &Pool) {
  Pool.post([&] {
    std::promise<int> Answer;
    Pool.post([&] { Answer.set_value(1); });
    Answer.get_future().get(); // expect
  });
}
void byLatch(Crew &Pool) {
  Pool.post([&] {
    std::latch Done(1);
    Pool.post([&] { Done.count_down(); });
    Done.wait(); // expect
  });
}
struct Store {
  Crew &Pool;
  int read() { return Pool.submit(one).get(); } // expect
};
struct Front {
  Front(Crew &Pool, Store &Data) : Pool(Pool), Data(Data) {}
  void serve() { Pool.post([this] { Data.read(); }); }
  Crew &Pool;
  Store &Data;
};
void injected() {
  Crew Shared(4);
  Store Data{Shared};
  Front(Shared, Data).serve();
}
struct Layer {
  Crew Pool{2};
  int call() { return Pool.submit(one).get(); }
};
struct TwoInstances {
  Layer Upper, Lower;
  void run() { Upper.Pool.post([this] { Lower.call(); }); }
};
struct TwoOwned {
  std::unique_ptr<Crew> Upper = std::make_unique<Crew>(2), Lower = std::make_unique<Crew>(2);
  void fine() { Upper->post([this] { Lower->submit(one).get(); }); }
  void stuck() { Lower->post([this] { Lower->submit(one).wait(); }); } // expect
};
struct Cycle {
  Crew Left{2}, Right{2};
  void there() { Left.post([this] { Right.submit(one).get(); }); } // expect: whose tasks wait for it in turn
  void back() { Right.post([this] { Left.submit(one).get(); }); } // expect
};
struct WaitsForRoom {
  Desk<0> Pool;
  void run() { Pool.postWhenRoom([this] { Pool.postWhenRoom([] {}); }); } // expect: free capacity in the same pool
};
WaitsForRoom Instance;
void harmless(Crew &Pool, tbb::task_group &Group) {
  Pool.post([&] { Pool.post(one); });
  Pool.post([] { std::async(std::launch::async, one).get(); });
  Pool.post([&] {
    auto Inner = Pool.submit(one);
    if (Inner.wait_for(1s) == std::future_status::ready)
      Inner.get();
  });
  std::thread([&] { Pool.submit(one).get(); }).join();
  Group.run([] {
    tbb::task_group Inner;
    Inner.run([] {});
    Inner.wait();
    tbb::parallel_for(0, 9, [](int) {});
  });
}
struct WaitGroup {
  void done() { --Left, Changed.notify_all(); }
  void wait() {
    std::unique_lock Hold(Gate);
    Changed.wait(Hold, [this] { return Left == 0; }); // expect
  }
  int Left;
  std::mutex Gate;
  std::condition_variable Changed;
};
void byHomemadeLatch(Crew &Pool) {
  Pool.post([&] {
    WaitGroup Parts{1};
    Pool.post([&] { Parts.done(); });
    Parts.wait();
  });
}
void drainsAPoolOfItsOwn(Crew &Pool) {
  Pool.post([] {
    Crew Private(2);
    Private.post([&] { Private.post(one); });
    Private.drain();
  });
}
void splitsOnlyAtTheTop(Crew &Pool, int Depth) {
  if (Depth > 0)
    return;
  auto Half = Pool.submit([&Pool] { splitsOnlyAtTheTop(Pool, 1); });
  one();
  Half.wait();
}
