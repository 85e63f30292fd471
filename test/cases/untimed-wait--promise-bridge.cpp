// RUN: %expect untimed-wait %s
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

class SeatDirectory {
 public:
  void AsyncFreeSeats(int show, std::function<void(std::vector<int>)> done);
  void AsyncHold(int seat, std::function<void(bool)> done);
};

namespace faulty {
class BoxOffice {
 public:
  std::vector<int> FreeSeats(int show) {
    std::vector<int> seats;
    std::promise<void> answered;
    directory_->AsyncFreeSeats(show, [&](std::vector<int> found) {
      seats = std::move(found);
      answered.set_value();
    });
    answered.get_future().get();  // expect
    return seats;
  }
  bool Hold(int seat) {
    auto outcome = std::make_shared<std::promise<bool>>();
    directory_.get()->AsyncHold(seat, [outcome](bool ok) { outcome->set_value(ok); });
    return outcome->get_future().get();  // expect
  }

 private:
  std::unique_ptr<SeatDirectory> directory_;
};
}  // namespace faulty

namespace repaired {
class BoxOffice {
 public:
  std::optional<std::vector<int>> FreeSeats(int show) {
    auto answered = std::make_shared<std::promise<std::vector<int>>>();
    auto seats = answered->get_future();
    directory_->AsyncFreeSeats(show, [answered](std::vector<int> found) { answered->set_value(std::move(found)); });
    if (seats.wait_for(kPatience) != std::future_status::ready) return std::nullopt;
    return seats.get();
  }
  bool Hold(int seat) {
    auto outcome = std::make_shared<std::promise<bool>>();
    auto held = outcome->get_future();
    directory_.get()->AsyncHold(seat, [outcome](bool ok) { outcome->set_value(ok); });
    return held.wait_for(kPatience) == std::future_status::ready && held.get();
  }

 private:
  static constexpr std::chrono::seconds kPatience{5};
  std::unique_ptr<SeatDirectory> directory_;
};
}  // namespace repaired
