// RUN: %expect blocking-on-event-loop,dangling-task-capture,io-without-deadline,lost-task-error,nested-wait,thread-local-context,unbounded-queue %s -I%root/runtime/include
// Asio's coroutines and completion handlers, Beast's operations, and the runtime on an event loop.
#include <utility>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <curl/curl.h>
#include <deque>
#include <fstream>
#include <poolguard/adapters/boost_asio.hpp>
#include <thread>
#include <unistd.h>

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable, asio::co_spawn, asio::detached, asio::use_awaitable, asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

void storeRow(const std::string &Row);
void logError(std::exception_ptr Error);
int fetchPrice() {
  CURL *Handle = curl_easy_init();
  curl_easy_setopt(Handle, CURLOPT_TIMEOUT, 1L);
  return curl_easy_perform(Handle);
}

namespace blocking {
struct Server {
  asio::io_context Loop;
  asio::thread_pool Backends{2};
  poolguard::thread_pool Bounded{{.name = "backends", .threads = 2, .capacity = 8}};

  awaitable<int> priceInline() {
    co_return fetchPrice(); // expect: blocks in 'curl_easy_perform' on an event loop
  }
  awaitable<int> priceOnPool() { co_return fetchPrice(); }
  awaitable<void> serve(tcp::socket Peer) {
    co_await priceInline();
    co_await co_spawn(Backends, priceOnPool(), use_awaitable);
    co_await poolguard::async_submit(Bounded, fetchPrice, use_awaitable);
    Bounded.submit(fetchPrice).get_for(1s); // expect: 'get_for' blocks
    asio::write(Peer, asio::buffer("ok"));  // expect: 'write' blocks
    co_await asio::async_write(Peer, asio::buffer("ok"), use_awaitable);
    std::ofstream("cache").write("ok", 2);
    co_await asio::post(asio::bind_executor(Backends, use_awaitable));
    fetchPrice();
  }
  awaitable<void> listen(tcp::acceptor Listener) {
    for (;;)
      co_spawn(co_await asio::this_coro::executor, serve(co_await Listener.async_accept(use_awaitable)), logError);
  }
  void run() {
    fetchPrice();
    co_spawn(Loop, listen(tcp::acceptor(Loop)), logError);
    Loop.run();
  }
};

// Its spawner is in another file.
awaitable<void> echoSlowly(tcp::socket Peer) {
  co_await asio::async_write(Peer, asio::buffer("ok"), use_awaitable);
  sleep(1); // expect: 'sleep' blocks
}

class Session : public std::enable_shared_from_this<Session> {
public:
  void readRequest() {
    http::async_read(Stream, Buffer, Request, boost::beast::bind_front_handler(&Session::onRead, shared_from_this()));
  }
  void readDatagrams() {
    Datagrams.async_wait(asio::ip::udp::socket::wait_read, [this](error_code) { onDatagram(); });
  }
  void closeLater() {
    Timer.async_wait([this](error_code) {
      Reaper.join();
      if (char Bytes[8]; Upstream.available() >= sizeof Bytes)
        asio::read(Upstream, asio::buffer(Bytes));
      asio::write(Upstream, asio::buffer("ok")); // expect: 'write' blocks
      if (Reply.wait_for(std::chrono::seconds::zero()) == std::future_status::ready)
        Reply.get();
      Reply.wait_for(1s); // expect: 'wait_for' blocks
    });
  }
  void stopLater(asio::io_context &Loop) {
    Timer.async_wait([&Loop](error_code) {
      fsync(3);
      Loop.stop();
    });
  }

private:
  void onRead(error_code, std::size_t) {
    system("convert"); // expect: 'system' blocks
    Indexers.get_executor().execute([] {});
    readRequest();
  }
  void onDatagram() {
    char Bytes[8];
    Datagrams.receive(asio::buffer(Bytes));
    Datagrams.send(asio::buffer(Bytes));
    tcp::resolver(Timer.get_executor()).resolve("example.org", "80"); // expect: 'resolve' blocks
  }
  boost::beast::tcp_stream Stream;
  boost::beast::flat_buffer Buffer;
  http::request<http::string_body> Request;
  asio::ip::udp::socket Datagrams;
  asio::steady_timer Timer;
  tcp::socket Upstream;
  std::thread Reaper;
  std::future<int> Reply;
  asio::thread_pool Indexers{2}; // expect: unbounded queue
};

// With no socket, and a thread of its own, it is a worker.
struct Journal {
  asio::io_context Queue;
  asio::steady_timer Timer{Queue};
  std::jthread Worker{[this] { Queue.run(); }};
  void flush() {
    asio::post(Queue, [] { fsync(3); });
    Timer.async_wait([](error_code) { fsync(3); });
  }
};
struct RemoteJournal {
  asio::io_context Loop;
  tcp::socket Replica{Loop};
  std::jthread Worker{[this] { Loop.run(); }};
  void flush() {
    asio::post(Loop, [] { fsync(3); }); // expect: 'fsync' blocks
  }
};
} // namespace blocking

namespace spawning {
awaitable<void> storeAfterDelay(std::string Row) {
  co_await asio::steady_timer(co_await asio::this_coro::executor, 1s).async_wait(use_awaitable);
  storeRow(Row);
}
awaitable<std::string> readRow(tcp::socket &Peer);
struct PerMessage {
  asio::io_context Loop; // expect: unbounded queue
  awaitable<void> serve(tcp::socket Peer) {
    for (;;)
      co_spawn(Loop, storeAfterDelay(co_await readRow(Peer)), logError);
  }
};
struct Sequential {
  asio::io_context Loop;
  awaitable<void> serve(tcp::socket Peer) {
    for (;;)
      co_await co_spawn(Loop, storeAfterDelay(co_await readRow(Peer)), use_awaitable);
  }
  void start(tcp::socket Peer) { co_spawn(Loop, serve(std::move(Peer)), logError); }
};
struct Bound {
  asio::thread_pool Writers{2}; // expect: unbounded queue
  void add(std::string Row) {
    asio::post(asio::bind_executor(Writers, [Row] { storeRow(Row); }));
  }
};
} // namespace spawning

namespace own_loop {
awaitable<int> computeScore() { co_return 1; }
awaitable<void> waitBlocking() {
  co_spawn(co_await asio::this_coro::executor, computeScore(), asio::use_future).get(); // expect: a task of the same pool
}
void run() {
  asio::io_context Loop;
  co_spawn(Loop, waitBlocking(), logError);
  auto Score = co_spawn(Loop, computeScore(), asio::use_future);
  Loop.run();
  Score.get();
}
} // namespace own_loop

namespace errors {
awaitable<void> book(int Amount) {
  if (Amount < 0)
    throw std::invalid_argument("Amount");
  co_return;
}
awaitable<void> bookAndHandle(int Amount) try { co_await book(Amount); } catch (...) { logError(std::current_exception()); }
awaitable<void> bookIndirectly(int Amount) { co_await book(Amount); }
void start(asio::io_context &Loop, int Amount) {
  co_spawn(Loop, bookIndirectly(Amount), detached);        // expect: is discarded
  co_spawn(Loop, book(Amount), [](std::exception_ptr) {}); // expect: is discarded
  co_spawn(Loop, book(Amount), logError);
  co_spawn(Loop, book(Amount), [](std::exception_ptr Error) { logError(Error); });
  co_spawn(Loop, bookAndHandle(Amount), detached);
}
} // namespace errors

namespace references {
awaitable<void> send(const std::string &Row) {
  storeRow(Row);
  co_return;
}
struct Sender {
  std::string Row;
  awaitable<void> run() { co_await send(Row); }
};
void spawnLocal(asio::io_context &Loop, std::string Row) {
  co_spawn(Loop, send(Row), detached); // expect: refers to 'Row'
}
void spawnTemporary(asio::io_context &Loop) {
  co_spawn(Loop, send("row"), detached); // expect: refers to a temporary
  Loop.run();
}
void spawnClosure(asio::io_context &Loop, std::string Row) {
  co_spawn(Loop, [Row]() -> awaitable<void> { co_await send(Row); }(), detached); // expect: refers to a temporary
  co_spawn(Loop, [Row]() -> awaitable<void> { co_await send(Row); }, detached);
}
void spawnMethod(asio::io_context &Loop) {
  Sender Local;
  co_spawn(Loop, Local.run(), detached); // expect: refers to 'Local'
}
void spawnAndRun(asio::io_context &Loop, std::string Row) {
  co_spawn(Loop, send(Row), detached);
  Loop.run();
}
awaitable<void> spawnAndAwait(asio::thread_pool &Pool, std::string Row) {
  co_await co_spawn(Pool, send(Row), use_awaitable);
  co_await co_spawn(Pool, send("row"), use_awaitable);
}
void registerHandler(asio::steady_timer &Timer, std::string Row) {
  Timer.async_wait([&Row](error_code) { storeRow(Row); }); // expect: refers to 'Row'
}
} // namespace references

void readOnPool(asio::thread_pool &Pool, tcp::socket &Peer, tcp::socket &Polled) {
  asio::post(Pool, [&] {
    char Bytes[8];
    asio::read(Peer, asio::buffer(Bytes)); // expect: 'read' has no timeout
    if (Polled.available())
      Polled.read_some(asio::buffer(Bytes));
  });
}

namespace posted_consumer {
struct Service {
  void post(const std::function<void()> &Task) { asio::post(Loop, Task); }
  asio::io_context &Loop;
};
class Destination {
public:
  void send(std::string Row) {
    enqueue(Row);
    scheduleNext();
  }

private:
  void enqueue(const std::string &Row) { Rows.push_back(Row); }
  void scheduleNext() { Executor.post(std::bind(&Destination::sendNext, this)); }
  void sendNext() {
    if (Rows.empty())
      return;
    storeRow(Rows.front());
    Rows.pop_front();
  }
  Service Executor;
  std::deque<std::string> Rows; // expect: unbounded queue
};
} // namespace posted_consumer
