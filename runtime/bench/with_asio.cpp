#include "scenarios.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>

namespace {

class pool {
public:
  explicit pool(int worker_count) : pool_(worker_count) {}
  template <class F> void post(F function) { boost::asio::post(pool_, std::move(function)); }
  template <class F> auto submit(F function) {
    return boost::asio::post(pool_, boost::asio::use_future(std::move(function)));
  }

private:
  boost::asio::thread_pool pool_;
};

const bool is_registered = bench::register_scenarios<pool>("asio");

} // namespace
