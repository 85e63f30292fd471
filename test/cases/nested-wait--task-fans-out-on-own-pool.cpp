// RUN: %expect nested-wait %s
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <functional>
#include <future>
#include <memory>
#include <vector>

class Workforce {
 public:
  explicit Workforce(unsigned hands) : threads_(hands) {}
  std::future<int> assign(std::function<int()> fn) {
    auto job = std::make_shared<std::packaged_task<int()>>(std::move(fn));
    auto result = job->get_future();
    boost::asio::post(threads_, [job] { (*job)(); });
    return result;
  }

 private:
  boost::asio::thread_pool threads_;
};
inline int count_shelf(int aisle, int shelf) { return aisle * 7 + shelf; }

namespace faulty {
class Stocktake {
 public:
  int count_store(int aisles) {
    std::vector<std::future<int>> parts;
    for (int a = 0; a < aisles; ++a) parts.push_back(staff_.assign([this, a] { return count_aisle(a); }));
    int total = 0;
    for (auto& part : parts) total += part.get();
    return total;
  }

 private:
  int count_aisle(int aisle) {
    std::vector<std::future<int>> shelves;
    for (int s = 0; s < 6; ++s) shelves.push_back(staff_.assign(std::bind(count_shelf, aisle, s)));
    int total = 0;
    for (auto& shelf : shelves) total += shelf.get();  // expect
    return total;
  }
  Workforce staff_{2};
};
}  // namespace faulty

namespace repaired {
class Stocktake {
 public:
  int count_store(int aisles) {
    std::vector<std::future<int>> parts;
    for (int a = 0; a < aisles; ++a) parts.push_back(leads_.assign([this, a] { return count_aisle(a); }));
    int total = 0;
    for (auto& part : parts) total += part.get();
    return total;
  }

 private:
  int count_aisle(int aisle) {
    std::vector<std::future<int>> shelves;
    for (int s = 0; s < 6; ++s) shelves.push_back(counters_.assign(std::bind(count_shelf, aisle, s)));
    int total = 0;
    for (auto& shelf : shelves) total += shelf.get();
    return total;
  }
  Workforce counters_{2};
  Workforce leads_{2};
};
}  // namespace repaired
