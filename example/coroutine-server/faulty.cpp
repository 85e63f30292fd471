// An order server with five outages. README.md says where each one is.

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/asio/write.hpp>
#include <curl/curl.h>
#include <poolguard/thread_pool.hpp>
#include <print>

namespace asio = boost::asio;
using asio::awaitable, asio::use_awaitable, asio::ip::tcp;
using namespace std::chrono_literals;

thread_local std::string current_request;

struct RequestScope {
  explicit RequestScope(std::string request) : previous(current_request) { current_request = request; }
  ~RequestScope() { current_request = previous; }
  std::string previous;
};

bool call_backend(const std::string &url) {
  CURL *handle = curl_easy_init();
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, 100L);
  CURLcode result = curl_easy_perform(handle);
  curl_easy_cleanup(handle);
  return result == CURLE_OK;
}

class Prices {
public:
  explicit Prices(asio::any_io_executor executor) : executor_(std::move(executor)) {}

  int get_price(int item) {
    auto price = asio::post(executor_, asio::use_future([item] { return 100 + item % 7; }));
    return price.get();
  }

private:
  asio::any_io_executor executor_;
};

class Stock {
public:
  Stock(asio::any_io_executor executor, std::string backend)
      : executor_(std::move(executor)), backend_(std::move(backend)) {}

  bool is_available(int item) {
    std::string url = backend_ + "/stock/" + std::to_string(item);
    auto reply = asio::post(executor_, asio::use_future([url] { return call_backend(url); }));
    if (reply.wait_for(300ms) != std::future_status::ready)
      return false;
    return reply.get();
  }

private:
  asio::any_io_executor executor_;
  std::string backend_;
};

class Audit {
public:
  void record_order(int item) {
    while (!writers_.try_post([item] { std::println(stderr, "order for item {}", item); }))
      std::this_thread::sleep_for(1ms);
  }

  poolguard::thread_pool receipts{{.name = "receipts",
                                   .threads = 1,
                                   .capacity = 100'000'000,
                                   .on_full = poolguard::when_full::caller_runs()}};

private:
  poolguard::thread_pool writers_{{.name = "audit", .threads = 1, .capacity = 16}};
};

class Server {
public:
  explicit Server(const std::string &backend)
      : prices_(workers_.get_executor()), stock_(workers_.get_executor(), backend) {}
  ~Server() { workers_.join(); }

  void run() {
    tcp::acceptor listener(loop_, {asio::ip::address_v4::loopback(), 0});
    std::println("{}", listener.local_endpoint().port());
    std::fflush(stdout);
    asio::co_spawn(loop_, accept_clients(std::move(listener)), asio::detached);
    loop_.run();
  }

private:
  awaitable<void> accept_clients(tcp::acceptor listener) {
    for (;;)
      asio::co_spawn(loop_, serve_client(co_await listener.async_accept(use_awaitable)), asio::detached);
  }

  awaitable<void> serve_client(tcp::socket client) {
    for (std::string input;;) {
      std::size_t length = co_await asio::async_read_until(client, asio::dynamic_buffer(input), '\n', use_awaitable);
      std::string request = input.substr(0, length - 1);
      input.erase(0, length);
      if (request != "ping")
        asio::co_spawn(loop_, place_order(request), asio::detached);
      co_await asio::async_write(client, asio::buffer("ok\n", 3), use_awaitable);
    }
  }

  awaitable<void> place_order(std::string request) {
    RequestScope scope(request);
    int item = std::stoi(request);
    if (!stock_.is_available(item))
      throw std::runtime_error("the item is not available");
    int price = prices_.get_price(item);
    audit_.record_order(item);
    audit_.receipts.post([price] { std::println(stderr, "receipt for {}", price); });
    co_await asio::steady_timer(loop_, 10ms).async_wait(use_awaitable);
    std::println(stderr, "confirmed {}", current_request);
  }

  asio::io_context loop_;
  asio::thread_pool workers_{2};
  Prices prices_;
  Stock stock_;
  Audit audit_;
};

int main(int argument_count, char **arguments) {
  if (argument_count != 2)
    return std::println(stderr, "usage: faulty BACKEND_URL"), 2;
  curl_global_init(CURL_GLOBAL_DEFAULT);
  Server(arguments[1]).run();
}
