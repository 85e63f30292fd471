// Queues that no thread's own loop drains, instances of one class, and guards of another queue.
// RUN: %expect unbounded-queue %s
#include "Inputs/pools.h"
#include <list>
#include <queue>
int readSample();
bool hasInput();
void drawSample(int);

struct UiSignal {
  void connect(std::function<void()>);
  void emit();
};
template <size_t Capacity> class Plotter {
public:
  Plotter() {
    Changed.connect([this] { drawAll(); });
    Sampler = std::jthread([this] {
      for (;;) {
        int Sample = readSample();
        std::lock_guard Lock(Mutex);
        if constexpr (Capacity > 0)
          if (Samples.size() >= Capacity)
            continue;
        Samples.push(Sample);
        Changed.emit();
      }
    });
  }

private:
  void drawAll() {
    std::lock_guard Lock(Mutex);
    for (; !Samples.empty(); Samples.pop())
      drawSample(Samples.front());
  }
  UiSignal Changed;
  std::mutex Mutex;
  std::queue<int> Samples; // expect
  std::jthread Sampler;
};
template class Plotter<0>;
template class Plotter<64>;

namespace main_thread {
std::mutex Mutex;
std::condition_variable Changed;
std::deque<int> Samples; // expect
void sampleForever() {
  for (;;) {
    int Sample = readSample();
    std::lock_guard Lock(Mutex);
    Samples.push_back(Sample);
  }
}
void drawForever() {
  std::jthread Sampler(sampleForever);
  for (;;) {
    std::unique_lock Lock(Mutex);
    Changed.wait(Lock, [] { return !Samples.empty(); });
    drawSample(Samples.front());
    Samples.pop_front();
  }
}
} // namespace main_thread

Crew RequestPool(4); // expect: 'RequestPool' has an unbounded queue
Crew ExportPool(1);  // expect: 'ExportPool' has an unbounded queue
Crew StartupPool(2);
void serve() {
  StartupPool.post([] {});
  while (hasInput()) {
    RequestPool.post([] {});
    ExportPool.post([] {});
  }
}

Crew MailPool(1); // expect
Crew PricePool(1);
void waitsOnAnotherPool() {
  while (hasInput()) {
    PricePool.submit(readSample).get();
    MailPool.post([] {});
  }
}

Crew ReceiptPool(1); // expect
void testsAnotherQueue(Desk<0> &Audits) {
  while (hasInput())
    if (Audits.offer([] {}))
      ReceiptPool.post([] {});
}

class Facade {
public:
  void post(Job Task) { Hidden->post(Task); }

private:
  struct Implementation {
    void post(Job Task) { Tasks.push_back(Task); }
    std::mutex Mutex;
    std::condition_variable Changed;
    std::deque<Job> Tasks;
    std::thread Worker{[this] {
      for (std::unique_lock Lock(Mutex);; Tasks.pop_front()) {
        Changed.wait(Lock, [this] { return !Tasks.empty(); });
        Tasks.front()();
      }
    }};
  };
  std::unique_ptr<Implementation> Hidden = std::make_unique<Implementation>();
};
void replay() {
  Facade Replayers; // expect: 'Replayers'
  while (hasInput())
    Replayers.post([] {});
}

struct WithoutDuplicates {
  void add(Job *Task) {
    for (auto Other = Tasks.begin(); Other != Tasks.end(); ++Other)
      if (*Other == Task)
        return;
    Tasks.push_back(Task);
  }
  std::mutex Mutex;
  std::condition_variable Changed;
  std::list<Job *> Tasks;
  std::thread Worker{[this] {
    for (std::unique_lock Lock(Mutex);; Tasks.pop_front()) {
      Changed.wait(Lock, [this] { return !Tasks.empty(); });
      (*Tasks.front())();
    }
  }};
};
