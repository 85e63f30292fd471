// Offloading a blocking call from an Asio coroutine: async_submit against co_spawn onto Asio's
// pool.
#include "overload.hpp"

#include <poolguard/adapters/boost_asio.hpp>
#include <poolguard/sizing.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>

#include <malloc.h>

namespace bench {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

class poolguard_backend {
public:
  /// The queue holds what the workers can serve in half of the timeout.
  explicit poolguard_backend(int worker_count)
      : pool_({.name = "bench",
               .threads = worker_count,
               .capacity = poolguard::capacity_for(
                   worker_count / std::chrono::duration<double>(mean_run_time).count(),
                   request_timeout / 2),
               .on_alert = [](auto, const auto &) {}}) {}

  template <class F> asio::awaitable<int> call(poolguard::deadline limit, F function) {
    return poolguard::async_submit(pool_, limit, std::move(function), asio::use_awaitable);
  }
  void stop() { pool_.drain(); }

private:
  poolguard::thread_pool pool_;
};

class asio_backend {
public:
  explicit asio_backend(int worker_count) : pool_(worker_count) {}

  template <class F> asio::awaitable<int> call(poolguard::deadline /*limit*/, F function) {
    return asio::co_spawn(pool_, invoke(std::move(function)), asio::use_awaitable);
  }
  void stop() { pool_.join(); }

private:
  template <class F> static asio::awaitable<int> invoke(F function) { co_return function(); }

  asio::thread_pool pool_;
};

template <class Backend>
asio::awaitable<void> call_repeatedly(Backend &backend, int call_count, clock::duration run_time) {
  for (int index = 0; index < call_count; ++index)
    co_await backend.call({}, [run_time] {
      if (run_time > 0s)
        spin_for(run_time);
      return 1;
    });
}

template <class Backend>
void measure_round_trips(benchmark::State &state, int coroutine_count, clock::duration run_time) {
  constexpr int call_count = 2000;
  asio::io_context loop;
  Backend backend(2);
  for ([[maybe_unused]] auto iteration : state) {
    for (int index = 0; index < coroutine_count; ++index)
      asio::co_spawn(loop, call_repeatedly(backend, call_count / coroutine_count, run_time),
                     [](const std::exception_ptr &error) {
                       if (error)
                         std::rethrow_exception(error);
                     });
    loop.restart();
    loop.run();
  }
  report_rate(state, "k calls/s", call_count / 1e3);
}

struct message {
  enum class kind : std::int64_t { ping, request, success, failure, end };
  kind type;
  clock::time_point send_time;
};

void send_message(tcp::socket &socket, message sent) {
  asio::write(socket, asio::buffer(&sent, sizeof sent));
}

/// One event loop thread, which answers pings itself and calls the backend for each request.
template <class Backend> class server {
public:
  explicit server(tcp::socket &client) {
    tcp::acceptor acceptor(loop_, {asio::ip::address_v4::loopback(), 0});
    client.connect(acceptor.local_endpoint());
    acceptor.accept(socket_);
    client.set_option(tcp::no_delay(true));
    socket_.set_option(tcp::no_delay(true));
    asio::co_spawn(loop_, read_messages(), asio::detached);
    thread_ = std::jthread([this] { loop_.run(); });
  }
  ~server() {
    thread_.join();
    backend_.stop();
  }

private:
  asio::awaitable<void> read_messages() {
    for (message received{}; received.type != message::kind::end;) {
      co_await asio::async_read(socket_, asio::buffer(&received, sizeof received),
                                asio::use_awaitable);
      if (received.type == message::kind::request)
        asio::co_spawn(loop_, handle_request(received), asio::detached);
      else
        send_message(socket_, received);
    }
    is_stopping_ = true;
  }

  asio::awaitable<void> handle_request(message request) {
    auto query = [this, body = std::vector<char>(std::size_t{16} * 1024, 1)] {
      if (!is_stopping_)
        std::this_thread::sleep_for(mean_run_time);
      return int{body.back()};
    };
    try {
      co_await backend_.call(request_timeout, std::move(query));
      request.type = message::kind::success;
    } catch (const std::runtime_error &) {
      request.type = message::kind::failure;
    }
    if (!is_stopping_)
      send_message(socket_, request);
  }

  std::atomic<bool> is_stopping_ = false;
  asio::io_context loop_{1};
  tcp::socket socket_{loop_};
  Backend backend_{overload_worker_count};
  std::jthread thread_;
};

/// Every tenth request is followed by a ping.
template <class Backend> void measure_server(benchmark::State &state) {
  for ([[maybe_unused]] auto iteration : state) {
    asio::io_context client_context;
    tcp::socket client(client_context);
    const server<Backend> service(client);
    const auto initial_heap_size = static_cast<double>(mallinfo2().uordblks);
    const auto start_time = clock::now();
    int request_count = 0, in_time_count = 0;
    std::vector<double> ping_latencies;
    peak_by_half heap_growth;
    std::jthread receiver([&] {
      for (message reply{}; reply.type != message::kind::end;) {
        asio::read(client, asio::buffer(&reply, sizeof reply));
        if (reply.type == message::kind::success)
          in_time_count += clock::now() - reply.send_time <= request_timeout ? 1 : 0;
        else if (reply.type == message::kind::ping)
          ping_latencies.push_back(get_microseconds_since(reply.send_time) / 1e3);
      }
    });
    std::mt19937 random(1);
    generate_load(start_time, 3, random, [&](clock::time_point arrival_time) {
      send_message(client, {message::kind::request, arrival_time});
      if (++request_count % 10 == 0)
        send_message(client, {message::kind::ping, clock::now()});
      if (request_count % 100 == 0)
        heap_growth.record(arrival_time - start_time,
                           (static_cast<double>(mallinfo2().uordblks) - initial_heap_size) /
                               0x1p20);
    });
    send_message(client, {message::kind::end, {}});
    receiver.join();

    report_goodput(state, in_time_count * mean_run_time);
    heap_growth.report(state, "heap MiB");
    const int ping_count = request_count / 10;
    state.counters["% pings answered"] =
        100.0 * static_cast<double>(ping_latencies.size()) / ping_count;
    state.counters["slowest ping, ms"] = std::ranges::max(ping_latencies);
  }
}

template <class Backend> bool register_async_scenarios(const std::string &pool_name) {
  add_benchmark("async_call:1", pool_name, measure_round_trips<Backend>, 1, 0us);
  add_benchmark("async_call:8", pool_name, measure_round_trips<Backend>, 8, 0us);
  add_benchmark("async_call:1,50us", pool_name, measure_round_trips<Backend>, 1, 50us);
  add_benchmark("server", pool_name, measure_server<Backend>)->Iterations(1)->Repetitions(1);
  return true;
}

const bool is_registered = register_async_scenarios<poolguard_backend>("poolguard") &&
                           register_async_scenarios<asio_backend>("asio");

} // namespace
} // namespace bench
