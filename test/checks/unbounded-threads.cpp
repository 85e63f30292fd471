// RUN: %expect unbounded-threads %s
#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <semaphore>
#include <string>
#include <sys/socket.h>
#include <thread>
#include <vector>
using Items = std::vector<std::string>;
void handle(int);
void process(const std::string &);

void perItem(const Items &All) {
  std::vector<std::thread> Threads;
  for (const std::string &Item : All)
    Threads.emplace_back(process, Item); // expect: a thread is started for each item or request
  for (std::size_t I = 0; I < All.size(); ++I) {
    std::thread One(process, All[I]); // expect
    Threads.push_back(std::move(One));
  }
  for (auto It = All.begin(); It != All.end(); ++It)
    std::thread(process, *It).detach(); // expect
}
void perConnection(int Listener) {
  for (;;)
    std::thread(handle, accept(Listener, nullptr, nullptr)).detach(); // expect
}
void perRequest(std::string Request) { std::thread(process, Request).detach(); } // expect
static void spawn(int Socket) { std::thread(handle, Socket).detach(); } // expect
void throughHelper(int Listener) {
  while (true)
    spawn(accept(Listener, nullptr, nullptr));
}

void fixedCounts(unsigned Count, const Items &All) {
  std::vector<std::thread> Threads;
  for (unsigned I = 0; I < Count; ++I)
    Threads.emplace_back(handle, I);
  while (Threads.size() < Count)
    Threads.emplace_back(handle, 0);
  for (int Port : {80, 443})
    Threads.emplace_back(handle, Port);
  for (std::size_t I = 0; I < std::min<std::size_t>(All.size(), Count); ++I)
    Threads.emplace_back(handle, I);
}
void fillsItsThreads(std::vector<std::thread> &Threads) {
  for (std::thread &Each : Threads)
    Each = std::thread(handle, 0);
}
void oneChunkPerThread(const Items &All, unsigned Count) {
  std::vector<Items> Chunks(Count);
  std::vector<std::thread> Threads;
  for (const Items &Chunk : Chunks)
    Threads.emplace_back([&] { process(Chunk[0]); });
}
void oneAtATime(const Items &All) {
  for (const std::string &Item : All) {
    std::thread One(process, Item);
    One.join();
    auto Other = std::async(std::launch::async, process, Item);
  }
}
void inBatches(const Items &All) {
  std::vector<std::future<void>> Running;
  for (const std::string &Item : All) {
    Running.push_back(std::async(std::launch::async, process, Item));
    if (Running.size() == 8)
      Running.clear();
  }
}
std::counting_semaphore<8> Slots{8};
void bySemaphore(const Items &All) {
  for (const std::string &Item : All) {
    Slots.acquire();
    std::thread([Item] { process(Item), Slots.release(); }).detach();
  }
}
std::atomic<int> Active;
void byCount(int Listener) {
  for (;;) {
    int Socket = accept(Listener, nullptr, nullptr);
    if (Active >= 64)
      continue;
    ++Active;
    std::thread([Socket] { handle(Socket), --Active; }).detach();
  }
}
void startsAService(int Port) {
  std::thread([Port] {
    for (;;)
      handle(Port);
  }).detach();
}
std::future<void> callerHoldsTheFuture(std::string Item) { return std::async(std::launch::async, process, Item); }
struct KeepsEveryThread {
  std::vector<std::jthread> Threads;
  void onMessage(const std::string &Text) { Threads.emplace_back(process, Text); } // expect
};
void onRequest(std::function<void(const std::string *)>);
void registersACallback() {
  onRequest([](const std::string *Text) { std::thread(process, *Text).detach(); }); // expect
}
struct Admission {
  bool enter() { return Open < 100 && ++Open; }
  int Open = 0;
} Connections;
struct Connection {
  explicit Connection(int Socket) : Socket(Socket) {
    if (!Connections.enter())
      throw Socket;
  }
  int Socket;
};
void byAConstructorThatThrows(int Listener) {
  for (;;) {
    Connection Peer(accept(Listener, nullptr, nullptr));
    std::thread([Peer] { handle(Peer.Socket); }).detach();
  }
}
void byAlgorithm(const Items &All) {
  std::vector<std::thread> Threads;
  std::for_each(All.begin(), All.end(), [&](auto &Item) { Threads.emplace_back(process, Item); }); // expect
}
void strides(const Items &All, std::size_t Count) {
  std::vector<std::thread> Threads;
  for (std::size_t I = 0, Step = All.size() / Count + 1; I < All.size(); I += Step)
    Threads.emplace_back(handle, I);
}
