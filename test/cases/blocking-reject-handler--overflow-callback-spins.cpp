// RUN: %expect blocking-reject-handler %s
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

class Kitchen {
 public:
  using Order = std::function<void()>;
  using RejectHandler = std::function<void(Kitchen&, Order)>;
  explicit Kitchen(RejectHandler on_reject) : on_reject_(std::move(on_reject)) {}

  bool TrySubmit(const Order& order) {
    std::lock_guard lock(mu_);
    if (rail_.size() >= kRailLength) return false;
    rail_.push_back(order);
    changed_.notify_all();
    return true;
  }
  void Submit(Order order) {
    if (!TrySubmit(order)) on_reject_(*this, std::move(order));
  }
  // Plain back-pressure: the caller asked to wait for room.
  void SubmitWhenRoom(Order order) {
    std::unique_lock lock(mu_);
    changed_.wait(lock, [this] { return rail_.size() < kRailLength; });
    rail_.push_back(std::move(order));
    changed_.notify_all();
  }

 private:
  void Cook(std::stop_token stop) {
    std::unique_lock lock(mu_);
    while (changed_.wait(lock, stop, [this] { return !rail_.empty(); })) {
      Order order = std::move(rail_.front());
      rail_.pop_front();
      changed_.notify_all();
      lock.unlock();
      order();
      lock.lock();
    }
  }
  static constexpr std::size_t kRailLength = 32;
  RejectHandler on_reject_;
  std::mutex mu_;
  std::condition_variable_any changed_;
  std::deque<Order> rail_;
  std::jthread cook_{[this](std::stop_token stop) { Cook(stop); }};
};
void Plate(int table);

namespace faulty {
void HoldUntilRoom(Kitchen& kitchen, Kitchen::Order order) {
  while (!kitchen.TrySubmit(order)) {}  // expect
}
struct Bistro {
  void Seat(int table) { kitchen.Submit([this, table] { kitchen.Submit([table] { Plate(table); }); }); }
  Kitchen kitchen{&HoldUntilRoom};
};
}  // namespace faulty

namespace repaired {
void CookItYourself(Kitchen&, Kitchen::Order order) { order(); }
struct Bistro {
  void Seat(int table) { kitchen.Submit([this, table] { kitchen.Submit([table] { Plate(table); }); }); }
  Kitchen kitchen{&CookItYourself};
};
}  // namespace repaired
