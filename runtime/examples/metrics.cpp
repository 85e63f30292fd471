// Usage: runtime-example-metrics [PORT [IDLE_POOL_NAME...]]
// Serves the metrics of an overloaded pool on loopback until standard input ends.
#include <poolguard/prometheus.hpp>
#include <poolguard/thread_name.hpp>
#include <poolguard/thread_pool.hpp>

#include <prometheus/exposer.h>

#include <iostream>
#include <list>
#include <thread>

int main(int argc, char **argv) {
  using namespace std::chrono_literals;

  poolguard::thread_pool orders({.name = "orders",
                                 .threads = 2,
                                 .capacity = 10,
                                 .on_full = poolguard::when_full::discard_oldest()});
  std::list<poolguard::thread_pool> others;
  for (int index = 2; index < argc; ++index)
    others.emplace_back(poolguard::pool_options{.name = argv[index], .threads = 1, .capacity = 1});

  prometheus::Exposer exposer(std::string("127.0.0.1:") + (argc > 1 ? argv[1] : "9464"));
  const auto collector = std::make_shared<poolguard::prometheus_collector>();
  exposer.RegisterCollectable(collector);
  std::cout << "Serving http://127.0.0.1:" << exposer.GetListeningPorts().front()
            << "/metrics; press Enter to stop.\n"
            << std::flush;

  const std::jthread load([&orders](const std::stop_token &stop) {
    poolguard::name_this_thread("load");
    for (; !stop.stop_requested(); std::this_thread::sleep_for(2ms))
      orders.post([] { std::this_thread::sleep_for(20ms); });
  });
  std::cin.get();
}
