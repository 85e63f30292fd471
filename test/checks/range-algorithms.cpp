// RUN: %expect unbounded-queue,unbounded-threads %s
// A range algorithm is a function object, and means what the classic function does.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>
#include <vector>

class Keys {
public:
  void addUnguarded(int Key) { Unguarded.push_back(Key); }
  void addBelowLimit(int Key) {
    if (std::ranges::size(Limited) < 100)
      Limited.push_back(Key);
  }
  void addIfAbsent(int Key) {
    if (std::ranges::find(Distinct, Key) == Distinct.end())
      Distinct.push_back(Key);
  }

private:
  void consume(std::deque<int> &Pending) {
    for (;;) {
      std::unique_lock Lock(Mutex);
      NotEmpty.wait(Lock, [&] { return !std::ranges::empty(Pending); });
      Pending.pop_front();
    }
  }
  std::mutex Mutex;
  std::condition_variable NotEmpty;
  std::deque<int> Unguarded; // expect
  std::deque<int> Limited, Distinct;
  std::jthread First{[this] { consume(Unguarded); }};
  std::jthread Second{[this] { consume(Limited); }};
  std::jthread Third{[this] { consume(Distinct); }};
};

void startForEach(const std::vector<int> &Ids) {
  std::ranges::for_each(Ids, [](int Id) {
    std::thread([Id] {}).detach(); // expect
  });
}
