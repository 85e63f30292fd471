// RUN: %expect unbounded-queue %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/thread/concurrent_queues/sync_bounded_queue.hpp>
#include <functional>
#include <string>
#include <thread>
#include <vector>

struct Reading { std::string meter; std::vector<double> samples; };
struct Feed { std::function<void(const Reading&)> on_reading; };
void archive(const Reading& reading);

namespace faulty {
class MeterArchiver {
public:
  explicit MeterArchiver(Feed& feed) {
    feed.on_reading = std::bind(&MeterArchiver::accept, this, std::placeholders::_1);
  }

private:
  void accept(const Reading& reading) { defer([reading] { archive(reading); }); }
  template <typename Fn> void defer(Fn&& fn) { boost::asio::post(writers_, std::forward<Fn>(fn)); }

  // The argument limits the threads, not the backlog.
  boost::asio::thread_pool writers_{4}; // expect
};
} // namespace faulty

namespace repaired {
class MeterArchiver {
public:
  explicit MeterArchiver(Feed& feed) {
    for (int i = 0; i < 4; ++i) writers_.emplace_back([this] { drain(); });
    feed.on_reading = std::bind(&MeterArchiver::accept, this, std::placeholders::_1);
  }
  ~MeterArchiver() { backlog_.close(); }

private:
  void accept(const Reading& reading) { defer([reading] { archive(reading); }); }
  template <typename Fn> void defer(Fn&& fn) { backlog_.push_back(std::function<void()>(std::forward<Fn>(fn))); }
  void drain() {
    std::function<void()> next;
    while (backlog_.wait_pull_front(next) == boost::queue_op_status::success) next();
  }

  boost::sync_bounded_queue<std::function<void()>> backlog_{512};
  std::vector<std::jthread> writers_;
};
} // namespace repaired
