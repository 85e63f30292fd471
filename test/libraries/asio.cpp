// RUN: %expect all %s -DLIBRARY=boost::asio
// RUN: %expect all %s -DLIBRARY=::asio -DSTANDALONE
#ifdef STANDALONE
#include <asio.hpp>
#else
#include <utility>

#include <boost/asio.hpp>
#endif
#include <mutex>
#include <pthread.h>
#include <semaphore>
#include <thread>
#include <unistd.h>
namespace net = LIBRARY;
inline void compute(int) {}
inline void serve(net::thread_pool &Pool) { pthread_setname_np(pthread_self(), "net"), Pool.attach(); }

// No threads of its own: named ones attach to it.
struct Flooded {
  net::thread_pool Pool{0}; // expect: has an unbounded queue
  std::jthread Worker{serve, std::ref(Pool)};
  ~Flooded() { Pool.join(); }
  void handle(int Request) { net::post(net::make_strand(Pool.get_executor()), [=] { compute(Request); }); }
};
struct Throttled {
  net::thread_pool Pool{4}; // expect: the pool's threads have no name
  std::counting_semaphore<64> Room{64};
  ~Throttled() { Pool.join(); }
  void handle(int Request) {
    Room.acquire();
    net::post(Pool, [=, this] { compute(Request), Room.release(); });
  }
};
void neverJoined() {
  net::thread_pool Pool(0); // expect: destroyed without being drained
  std::jthread Worker(serve, std::ref(Pool));
  net::post(Pool, [] { compute(1); });
}
void noThreads() { net::thread_pool Pool(0); } // expect: has no threads
void systemPool() {
  net::post([] { usleep(1); }); // expect: Asio's system pool
  net::post(net::system_executor(), [] { usleep(1); }); // expect: Asio's system pool
  net::dispatch([] { usleep(1); });
}
void futures(net::thread_pool &Pool) {
  auto Result = net::post(Pool, net::use_future([] { return 1; }));
  Pool.join();
  Result.get();
}
void dispatches(net::thread_pool &Pool, std::mutex &Gate) {
  std::lock_guard Hold(Gate);
  net::dispatch(Pool, [] {}); // expect: inline while a lock is held
  net::post(Pool, [] {});
}
struct LoopAsPool {
  net::io_context Loop; // expect: has an unbounded queue
  std::vector<std::thread> Threads;
  void start(int Count) {
    for (int I = 0; I < Count; ++I)
      Threads.emplace_back([this] { pthread_setname_np(pthread_self(), "loop"), Loop.run(); });
  }
  void handle(int Request) { net::post(Loop, [=] { compute(Request); }); }
};
struct PlainLoop {
  net::io_context Loop;
  void handle(int Request) { net::post(Loop, [=] { compute(Request); }); }
};
struct Listener {
  net::ip::tcp::acceptor Acceptor;
  void accept() {
    Acceptor.async_accept([this](auto, net::ip::tcp::socket) {
      std::thread([] { pthread_setname_np(pthread_self(), "peer"); }).detach(); // expect: for each item or request
      accept();
    });
  }
};

// A handler runs once, unless it starts its operation again.
#define PEER \
  net::ip::tcp::socket Socket; \
  std::jthread Worker{serve, std::ref(Pool)}; \
  char Bytes[8]; \
  void start() { read(); }
struct ReadsOnce {
  net::thread_pool Pool{0};
  PEER ~ReadsOnce() { Pool.join(); }
  void read() {
    Socket.async_read_some(net::buffer(Bytes), [this](auto, int Size) { net::post(Pool, [=] { compute(Size); }); });
  }
};
struct ReadsWhenTheTaskIsDone {
  net::thread_pool Pool{0};
  PEER ~ReadsWhenTheTaskIsDone() { Pool.join(); }
  void read() {
    Socket.async_read_some(net::buffer(Bytes), [this](auto, int) { net::post(Pool, [this] { read(); }); });
  }
};
struct ReadsAfterReplying {
  net::thread_pool Pool{0}; // expect: has an unbounded queue
  PEER ~ReadsAfterReplying() { Pool.join(); }
  void read() {
    Socket.async_read_some(net::buffer(Bytes), [this](auto, int Size) {
      net::post(Pool, [=] { compute(Size); });
      net::async_write(Socket, net::buffer(Bytes), [this](auto, int) { read(); });
    });
  }
};
void startsOneThreadLater(net::steady_timer &Timer) {
  Timer.async_wait([](auto) { std::thread([] { pthread_setname_np(pthread_self(), "late"); }).detach(); });
}
struct LoopWithNoMoreThreads {
  net::io_context Loop;
  std::vector<std::thread> Threads;
  void start() {
    int Count = 0;
    for (int I = 0; I < Count; ++I)
      Threads.emplace_back([this] { pthread_setname_np(pthread_self(), "loop"), Loop.run(); });
  }
  void handle(int Request) { net::post(Loop, [=] { compute(Request); }); }
};
inline void forkAndJoin(int Depth) {
  thread_local net::thread_pool Own(2); // expect: the pool's threads have no name
  net::post(Own, [=] { Depth ? forkAndJoin(Depth - 1) : compute(0); });
  Own.wait();
}

#ifndef STANDALONE
int blocksItsCaller(net::thread_pool &Pool) {
  int Result = 0;
  net::require(Pool.executor(), net::execution::blocking.always).execute([&] { Result = 1; });
  return Result;
}
#endif
