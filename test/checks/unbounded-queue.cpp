// RUN: %expect unbounded-queue %s
// RUN: %expect unbounded-queue %s -stdlib=libc++
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <limits>
#include <list>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <queue>
#include <semaphore>
#include <set>
#include <string>
#include <thread>
#include <vector>
using Job = std::function<void()>;
using Lock = std::unique_lock<std::mutex>;
void log(const char *);
void consume(const std::string &);

// A worker that drains 'Jobs'. Each class below differs only in how it adds to them.
#define WORKER(AFTER)                                                                              \
  std::mutex Gate;                                                                                 \
  std::condition_variable Changed;                                                                 \
  std::thread Worker{[this] {                                                                      \
    for (;;) {                                                                                     \
      Lock Hold(Gate);                                                                             \
      Changed.wait(Hold, [this] { return !Jobs.empty(); });                                        \
      Job Next = std::move(Jobs.front());                                                          \
      Jobs.pop_front();                                                                            \
      Next();                                                                                      \
      AFTER;                                                                                       \
    }                                                                                              \
  }}

struct NoGuard {
  std::deque<Job> Jobs; // expect: 'Jobs' has an unbounded queue
  void add(Job J) { Jobs.push_back(J); }
  WORKER();
};
struct OnlyWarns {
  std::deque<Job> Jobs; // expect
  void add(Job J) {
    if (Jobs.size() > 100)
      log("long queue");
    Jobs.push_back(J);
  }
  WORKER();
};
struct OnlyChecksClosing {
  std::list<Job> Jobs; // expect
  bool Closing = false;
  bool add(Job J) {
    if (Closing || !J)
      return false;
    Jobs.emplace_back(std::move(J));
    return true;
  }
  void close() { Closing = true; }
  WORKER();
};
struct OneOfTwoPushes {
  std::deque<Job> Jobs; // expect
  void add(Job J) {
    if (Jobs.size() < 8)
      Jobs.push_back(J);
  }
  void addUrgent(Job J) { Jobs.push_front(J); }
  WORKER();
};
struct GrowsItsThreads {
  std::deque<Job> Jobs; // expect
  std::vector<std::thread> Extra;
  int Idle = 0, Pending = 0;
  void add(Job J) {
    if (Idle == 0 && Extra.size() < 8)
      Extra.emplace_back([] {});
    ++Pending;
    Jobs.push_back(J);
  }
  WORKER((++Idle, --Pending));
};

struct Rejects {
  std::deque<Job> Jobs;
  void add(Job J) {
    if (Jobs.size() >= 8)
      throw 1;
    Jobs.push_back(J);
  }
  WORKER();
};
struct DropsOldest {
  std::deque<Job> Jobs;
  void add(Job J) {
    if (Jobs.size() == 8)
      Jobs.pop_front();
    Jobs.push_back(J);
  }
  WORKER();
};
struct TrimsAfter {
  std::deque<Job> Jobs;
  void add(Job J) {
    Jobs.push_back(J);
    while (Jobs.size() > 8)
      Jobs.pop_front();
  }
  WORKER();
};
struct ByPredicate {
  std::deque<Job> Jobs;
  bool full() const { return Jobs.size() >= 8; }
  void add(Job J) {
    const bool NoRoom = full();
    if (NoRoom)
      return;
    Jobs.push_back(J);
  }
  WORKER();
};
struct ByHelperThatWaits {
  std::deque<Job> Jobs;
  void makeRoom(Lock &Hold) {
    while (Jobs.size() >= 8)
      Changed.wait(Hold);
  }
  void add(Job J) {
    Lock Hold(Gate);
    makeRoom(Hold);
    Jobs.push_back(J);
  }
  WORKER();
};
struct ByBytes {
  std::deque<Job> Jobs;
  std::atomic<std::size_t> Bytes{0};
  bool add(Job J, std::size_t Size) {
    if (Bytes.fetch_add(Size) + Size > 4096)
      return Bytes -= Size, false;
    Jobs.push_back(J);
    return true;
  }
  WORKER(Bytes -= 1);
};
struct ByTokens {
  std::deque<Job> Jobs;
  int Tokens = 8;
  void add(Job J) {
    if (!Tokens)
      return;
    --Tokens;
    Jobs.push_back(J);
  }
  WORKER(++Tokens);
};
struct BySemaphore {
  std::deque<Job> Jobs;
  std::counting_semaphore<8> Room{8};
  void add(Job J) { Room.acquire(), Jobs.push_back(J); }
  WORKER(Room.release());
};
struct ByCaller {
  std::deque<Job> Jobs;
  void add(Job J) {
    if (Jobs.size() < 8)
      append(J);
  }
  WORKER();

private:
  void append(Job J) { Jobs.push_back(J); }
};
struct ByBusyFlag {
  std::deque<Job> Jobs;
  std::atomic<bool> Busy{false};
  void add(Job J) {
    if (!Busy.exchange(true))
      Jobs.push_back(J);
  }
  WORKER(Busy = false);
};
struct ByName {
  std::deque<Job> Jobs;
  std::set<int> Queued;
  void add(int Key, Job J) {
    if (Queued.insert(Key).second)
      Jobs.push_back(J);
  }
  WORKER();
};
struct GuardOutOfSight {
  std::deque<Job> Jobs;
  bool admit() const;
  void add(Job J) {
    if (admit())
      Jobs.push_back(J);
  }
  WORKER();
};
struct WaiterList {
  std::deque<Job> Jobs;
  void call(Job J) {
    Lock Hold(Gate);
    bool Done = false;
    Jobs.push_back([&] { J(), Done = true; });
    Changed.wait(Hold, [&] { return Done; });
  }
  WORKER(Changed.notify_all());
};
struct CallsAndWaits {
  std::deque<Job> Jobs;
  int call(int Request) {
    std::promise<int> Reply;
    Jobs.push_back([&] { Reply.set_value(Request); });
    return Reply.get_future().get();
  }
  WORKER();
};
struct FansOutAndWaits {
  std::deque<Job> Jobs; // expect
  int call(int Request) {
    std::promise<int> Price, Stock;
    Jobs.push_back([&] { Price.set_value(Request); });
    Jobs.push_back([&] { Stock.set_value(Request); });
    return Price.get_future().get() + Stock.get_future().get();
  }
  WORKER();
};
namespace {
struct FixedFew {
  std::deque<Job> Jobs;
  void add(Job J) { Jobs.push_back(J); }
  WORKER();
};
} // namespace
void threeTasks(const Job &J) {
  FixedFew Pool;
  for (int I = 0; I < 3; ++I)
    Pool.add(J);
}
struct NoWorker {
  std::deque<std::string> History;
  void add(const std::string &Line) { History.push_back(Line); }
  void flush() {
    for (; !History.empty(); History.pop_front())
      consume(History.front());
  }
};

// Each instance of a queue class chooses its own limit.
template <class T> class Channel {
public:
  explicit Channel(std::size_t Limit = 0) : Limit(Limit) {}
  void put(T Item) {
    Lock Hold(Gate);
    Changed.wait(Hold, [&] { return Limit == 0 || Items.size() < Limit; });
    Items.push(std::move(Item));
  }
  std::optional<T> take() {
    Lock Hold(Gate);
    Changed.wait(Hold, [&] { return Closed || !Items.empty(); });
    if (Items.empty())
      return std::nullopt;
    T Item = std::move(Items.front());
    Items.pop();
    return Item;
  }

private:
  std::size_t Limit;
  bool Closed = false;
  std::mutex Gate;
  std::condition_variable Changed;
  std::queue<T> Items;
};
struct Instances {
  Channel<std::string> ByDefault; // expect: 'ByDefault'
  Channel<std::string> Largest{std::numeric_limits<std::size_t>::max()}; // expect: 'Largest'
  Channel<std::string> Limited{64};
  Channel<std::string> NeverFed;
  static void drain(Channel<std::string> &From) {
    while (auto Line = From.take())
      consume(*Line);
  }
  std::thread A{drain, std::ref(ByDefault)}, B{drain, std::ref(Largest)}, C{drain, std::ref(Limited)},
      D{drain, std::ref(NeverFed)};
  void add(const std::string &Line) { ByDefault.put(Line), Largest.put(Line), Limited.put(Line); }
};
Instances Instance;
class OptionalLimit {
public:
  explicit OptionalLimit(std::size_t Limit = 0) : Limit(Limit) {}
  bool add(Job J) {
    if (Limit > 0 && Jobs.size() >= Limit)
      return false;
    Jobs.push_back(J);
    return true;
  }

private:
  std::size_t Limit;
  std::deque<Job> Jobs;
  WORKER();
};
void twoPools(const std::vector<Job> &All) {
  OptionalLimit Open; // expect: 'Open'
  OptionalLimit Capped(32);
  for (const Job &J : All)
    Open.add(J), Capped.add(J);
}

// Other ways to drain.
struct SwapsOut {
  std::vector<std::string> Lines; // expect
  std::mutex Gate;
  void add(std::string Line) { Lines.push_back(std::move(Line)); }
  void run() {
    while (true) {
      std::vector<std::string> Batch;
      Batch.swap(Lines);
      for (const std::string &Line : Batch)
        consume(Line);
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
  std::thread Worker{&SwapsOut::run, this};
};
struct Command {
  virtual void execute() = 0;
};
class Posix {
public:
  Posix() { pthread_create(&Id, nullptr, &Posix::enter, this); }
  void add(Command *Next) { Commands.push(Next); }

private:
  static void *enter(void *Self) { return static_cast<Posix *>(Self)->run(), nullptr; }
  Command *next() {
    while (Commands.empty())
      pthread_cond_wait(&Changed, &Gate);
    Command *First = Commands.front();
    Commands.pop();
    return First;
  }
  void run() {
    while (Command *Next = next())
      Next->execute();
  }
  pthread_t Id;
  pthread_mutex_t Gate;
  pthread_cond_t Changed;
  std::queue<Command *> Commands; // expect
};
std::queue<int> Requests; // expect
std::mutex RequestGate;
std::condition_variable RequestAdded;
int receive();
int main() {
  std::thread Worker([] {
    for (Lock Hold(RequestGate);; Requests.pop())
      RequestAdded.wait(Hold, [] { return !Requests.empty(); });
  });
  while (int Next = receive())
    Requests.push(Next);
}
struct Timers {
  struct Entry {
    std::chrono::steady_clock::time_point Due;
    Job Work;
    bool operator<(const Entry &Other) const { return Other.Due < Due; }
  };
  std::priority_queue<Entry> Heap;
  std::mutex Gate;
  std::condition_variable Changed;
  void add(Entry Next) { Heap.push(Next); }
  std::thread Worker{[this] {
    for (Lock Hold(Gate);;) {
      if (Heap.empty())
        Changed.wait(Hold);
      else if (Changed.wait_until(Hold, Heap.top().Due) == std::cv_status::timeout)
        Heap.top().Work(), Heap.pop();
    }
  }};
};
struct Monitor {
  void wait();
};
struct WaitsOutOfSight {
  std::deque<Job> Jobs; // expect
  Monitor Changed;
  void add(Job J) { Jobs.push_back(J); }
  std::thread Worker{[this] {
    for (;; Jobs.pop_front()) {
      while (Jobs.empty())
        Changed.wait();
      Jobs.front()();
    }
  }};
};
class OneQueueEach {
  struct Lane {
    std::deque<Job> Jobs;
    std::thread Runner;
    std::condition_variable Changed;
    void serve(Lock Hold) {
      for (;; Jobs.pop_front())
        Changed.wait(Hold, [this] { return !Jobs.empty(); });
    }
  };
  std::vector<std::unique_ptr<Lane>> Lanes;

public:
  void grow() {
    auto Next = std::make_unique<Lane>(); // expect
    Next->Runner = std::thread(&Lane::serve, Next.get(), Lock());
    Lanes.push_back(std::move(Next));
  }
  void add(std::size_t Key, Job J) { Lanes[Key % Lanes.size()]->Jobs.push_back(J); }
};
