// Tasks that were accepted never run.
// RUN: %expect unsafe-shutdown %s -DFAULTY 
// RUN: %tidy --config={} --checks=-*,poolguard-unsafe-shutdown --warnings-as-errors=* %s -- -std=c++20
// RUN: clang++ -std=c++20 -w -pthread  %s -DFAULTY -o %t.faulty 
// RUN: clang++ -std=c++20 -w -pthread  %s -o %t.repaired 
// RUN: timeout 120 %t.faulty; test $? = 1
// RUN: timeout 120 %t.repaired
#include "../checks/Inputs/pools.h"
#include <atomic>

class Writer {
public:
  ~Writer() {
    {
      std::lock_guard Hold(Gate);
      Closing = true;
    }
    Closing.notify_all();
    Worker.join();
  }
  void post(Job Work) {
    std::lock_guard Hold(Gate);
    Jobs.push_back(Work);
  }

private:
  std::mutex Gate;
  std::condition_variable Changed;
  std::atomic<bool> Closing{false};
  std::deque<Job> Jobs; // expect
  std::thread Worker{[this] {
    // The worker is late: it first looks at the queue once the pool is closing.
    Closing.wait(false);
    for (std::unique_lock Hold(Gate);; Jobs.pop_front()) {
      Changed.wait(Hold, [this] { return Closing || !Jobs.empty(); });
#ifdef FAULTY
      if (Closing)
#else
      if (Closing && Jobs.empty())
#endif
        return;
      Jobs.front()();
    }
  }};
};
int Written;
int main() {
  Writer().post([] { ++Written; });
  return Written != 1;
}
