// Each of these trips two checks when they run apart, and one when they run together.
// RUN: %expect nested-wait,immediate-wait,untimed-wait,lost-task-error,dangling-task-capture,timeout-without-cancel %s
// RUN: %tidy --config={} --checks=-*,poolguard-untimed-wait %s -- -std=c++20 | grep -c warning: | grep -x 2
#include "../checks/Inputs/pools.h"

struct Service {
  Crew Pool{4};
  void nested() { Pool.post([this] { Pool.submit([] {}).get(); }); } // expect: [poolguard-nested-wait]
  void immediate() { Pool.submit([] {}).get(); } // expect: [poolguard-immediate-wait]
  void discarded() { std::async(std::launch::async, [] { throw 1; }); } // expect: [poolguard-immediate-wait]
  void abandoned(int Id) {
    auto Reply = Pool.submit([&] { return Id; }); // expect: [poolguard-dangling-task-capture]
    Reply.wait_for(std::chrono::seconds(1));
  }
};
