// RUN: %expect unbounded-queue,unbounded-threads,dangling-task-capture %s
// Queues, producers and waits that are reached through a subclass, a factory or a helper.
#include "Inputs/pools.h"
#include <chrono>

void handleItem(int Item);
void sendRequest(int Id);

namespace subclass {
template <class T> struct ItemQueue : std::deque<T> {
  void add(T Item) { this->push_back(Item); }
};
class Processor {
public:
  static Processor *getInstance() {
    if (!Instance) {
      auto *Created = new Processor;
      Created->start();
      Instance = Created;
    }
    return Instance;
  }
  void addUnguarded(int Item) { Unguarded->add(Item); }
  void addGuarded(int Item) {
    if (Guarded->size() < 64)
      Guarded->add(Item);
  }

private:
  void start() {
    Guarded->add(1);
    std::thread([this] { consume(*Unguarded); }).detach();
    std::thread([this] { consume(*Guarded); }).detach();
  }
  void consume(ItemQueue<int> &Items) {
    for (;;) {
      std::unique_lock Lock(Mutex);
      NotEmpty.wait(Lock, [&] { return !Items.empty(); });
      handleItem(Items.front());
      Items.pop_front();
    }
  }
  static inline Processor *Instance = nullptr;
  std::mutex Mutex;
  std::condition_variable NotEmpty;
  ItemQueue<int> *Unguarded = new ItemQueue<int>; // expect: unbounded queue
  ItemQueue<int> *Guarded = new ItemQueue<int>;
};
void handleRequest(int Item) {
  Processor::getInstance()->addUnguarded(Item);
  Processor::getInstance()->addGuarded(Item);
}
} // namespace subclass

namespace timeouts {
// A caller that gives up leaves its task queued, so its wait does not limit the backlog.
class Client {
public:
  void callWithTimeout(int Id) {
    auto Reply = Abandoning.submit([Id] { sendRequest(Id); });
    if (Reply.wait_for(std::chrono::seconds(1)) == std::future_status::ready)
      Reply.get();
  }
  void callAndWait(int Id) {
    auto Reply = Waiting.submit([Id] { sendRequest(Id); });
    Reply.get();
  }

private:
  Crew Abandoning{2}; // expect: unbounded queue
  Crew Waiting{2};
};
} // namespace timeouts

namespace registered_function {
struct Message {
  bool isComplete() const;
  bool readPart() const;
};
void registerHandler(void (*Handler)(std::shared_ptr<Message>));
void onUpdate(std::shared_ptr<Message> Update) {
  std::thread([Update] { // expect: a thread is started for each
    if (Update->isComplete())
      while (Update->readPart())
        handleItem(0);
  }).detach();
}
void registerHandlers() { registerHandler(onUpdate); }
} // namespace registered_function

namespace future_set {
class TaskSet {
public:
  ~TaskSet() { waitForAll(); }
  void add(std::future<void> Result) { Results.push_back(std::move(Result)); }
  void waitForOne(std::size_t Index) { Results[Index].wait(); }
  void waitForAll() {
    for (std::future<void> &Result : Results)
      Result.wait();
  }

private:
  std::vector<std::future<void>> Results;
};
struct Decoder {
  bool readLine();
  bool decodeRest() { return readLine(); }
  bool leaveBetweenWaits(Crew &Pool) {
    TaskSet Tasks;
    bool IsValid = true;
    for (int Index = 0; Index < 8; ++Index)
      Tasks.add(Pool.submit([&IsValid] { IsValid = false; })); // expect: refers to 'IsValid'
    for (int Index = 0; Index < 8; ++Index) {
      Tasks.waitForOne(Index);
      if (!IsValid)
        return false;
    }
    return true;
  }
  bool leaveAfterUnrelatedCall(Crew &Pool) {
    TaskSet Tasks;
    bool IsValid = true;
    Tasks.add(Pool.submit([&IsValid] { IsValid = false; })); // expect: refers to 'IsValid'
    if (!decodeRest())
      return false;
    Tasks.waitForAll();
    return IsValid;
  }
  bool declareSetLast(Crew &Pool) {
    bool IsValid = true;
    TaskSet Tasks;
    Tasks.add(Pool.submit([&IsValid] { IsValid = false; }));
    return decodeRest();
  }
};
} // namespace future_set

namespace timers {
struct Timer {
  std::chrono::steady_clock::time_point Due;
};
// The clock paces this producer, and not the input.
class Backups {
public:
  void schedule(Timer Next) { Timers.push_back(Next); }

private:
  void fireTimers() {
    for (;;) {
      std::unique_lock Lock(Mutex);
      Changed.wait(Lock, [this] { return !Timers.empty(); });
      Changed.wait_until(Lock, Timers.front().Due);
      Timers.pop_front();
      Writers.post([] { handleItem(0); });
    }
  }
  std::mutex Mutex;
  std::condition_variable Changed;
  std::deque<Timer> Timers;
  Crew Writers{1};
  std::jthread Clock{[this] { fireTimers(); }};
};
Backups Instance;
} // namespace timers
