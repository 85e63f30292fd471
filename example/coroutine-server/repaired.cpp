// The order server of faulty.cpp, without its outages.

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <curl/curl.h>
#include <poolguard/adapters/boost_asio.hpp>
#include <print>

namespace asio = boost::asio;
using asio::awaitable, asio::use_awaitable, asio::ip::tcp;
using namespace std::chrono_literals;

bool call_backend(const std::string &url) {
  CURL *handle = curl_easy_init();
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, 300L);
  CURLcode result = curl_easy_perform(handle);
  curl_easy_cleanup(handle);
  return result == CURLE_OK;
}

void log_error(const std::exception_ptr &error) {
  try {
    if (error)
      std::rethrow_exception(error);
  } catch (const std::exception &caught) {
    std::println(stderr, "order failed: {}", caught.what());
  }
}

class Prices {
public:
  explicit Prices(poolguard::thread_pool &pool) : pool_(pool) {}

  awaitable<int> get_price(int item) {
    co_return co_await poolguard::async_submit(pool_, 300ms, [item] { return 100 + item % 7; }, use_awaitable);
  }

private:
  poolguard::thread_pool &pool_;
};

class Stock {
public:
  Stock(poolguard::thread_pool &pool, std::string backend) : pool_(pool), backend_(std::move(backend)) {}

  awaitable<bool> is_available(int item) {
    auto query = [url = backend_ + "/stock/" + std::to_string(item)] { return call_backend(url); };
    co_return co_await poolguard::async_submit(pool_, 300ms, std::move(query), use_awaitable);
  }

private:
  poolguard::thread_pool &pool_;
  std::string backend_;
};

class Audit {
public:
  /// Throws poolguard::rejected_error when the queue is full.
  void record_order(int item) {
    writers_.post([item] { std::println(stderr, "order for item {}", item); });
  }

  poolguard::thread_pool receipts{{.name = "receipts", .threads = 1, .capacity = 256}};

private:
  poolguard::thread_pool writers_{{.name = "audit", .threads = 1, .capacity = 256}};
};

class Server {
public:
  explicit Server(const std::string &backend) : prices_(compute_pool_), stock_(backend_pool_, backend) {}

  void run() {
    tcp::acceptor listener(loop_, {asio::ip::address_v4::loopback(), 0});
    std::println("{}", listener.local_endpoint().port());
    std::fflush(stdout);
    asio::co_spawn(loop_, accept_clients(std::move(listener)), log_error);
    loop_.run();
  }

private:
  static constexpr int max_order_count = 64;

  awaitable<void> accept_clients(tcp::acceptor listener) {
    for (;;)
      asio::co_spawn(loop_, serve_client(co_await listener.async_accept(use_awaitable)), asio::detached);
  }

  awaitable<void> serve_client(tcp::socket client) {
    for (std::string input;;) {
      std::size_t length = co_await asio::async_read_until(client, asio::dynamic_buffer(input), '\n', use_awaitable);
      std::string request = input.substr(0, length - 1);
      input.erase(0, length);
      bool is_accepted = request == "ping" || try_start_order(request);
      co_await asio::async_write(client, asio::buffer(is_accepted ? "ok\n" : "no\n", 3), use_awaitable);
    }
  }

  bool try_start_order(std::string request) {
    if (order_count_ >= max_order_count)
      return false;
    ++order_count_;
    asio::co_spawn(loop_, place_order(std::move(request)), [this](const std::exception_ptr &error) {
      --order_count_;
      log_error(error);
    });
    return true;
  }

  awaitable<void> place_order(std::string request) {
    int item = std::stoi(request);
    if (!co_await stock_.is_available(item))
      throw std::runtime_error("the item is not available");
    int price = co_await prices_.get_price(item);
    audit_.record_order(item);
    audit_.receipts.post([price] { std::println(stderr, "receipt for {}", price); });
    co_await asio::steady_timer(loop_, 10ms).async_wait(use_awaitable);
    std::println(stderr, "confirmed {}", request);
  }

  asio::io_context loop_;
  poolguard::thread_pool compute_pool_{{.name = "prices", .threads = 2, .capacity = 64}};
  poolguard::thread_pool backend_pool_{{.name = "stock", .threads = 8, .capacity = 16}};
  Prices prices_;
  Stock stock_;
  Audit audit_;
  int order_count_ = 0;
};

int main(int argument_count, char **arguments) {
  if (argument_count != 2)
    return std::println(stderr, "usage: repaired BACKEND_URL"), 2;
  curl_global_init(CURL_GLOBAL_DEFAULT);
  Server(arguments[1]).run();
}
