// RUN: %expect unbounded-queue %s
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <queue>
#include <thread>
#include <vector>
inline long total_due(long net, int percent) { return net + net * percent / 100; }

namespace faulty {
class InvoiceCrew {
public:
  explicit InvoiceCrew(unsigned n) { while (n--) clerks_.emplace_back([this](std::stop_token st) { serve(st); }); }
  template <class F, class... A> auto hand_over(F f, A... a) {
    auto job = std::make_shared<std::packaged_task<std::invoke_result_t<F, A...>()>>(std::bind(f, a...));
    auto result = job->get_future();
    std::lock_guard hold(gate_);
    tray_.emplace([job] { (*job)(); });
    changed_.notify_all();
    return result;
  }
private:
  void serve(std::stop_token st) {
    for (std::unique_lock hold(gate_); changed_.wait(hold, st, [this] { return !tray_.empty(); }); hold.lock()) {
      auto job = std::move(tray_.front());
      tray_.pop();
      hold.unlock();
      job();
    }
  }
  std::mutex gate_;
  std::condition_variable_any changed_;
  std::queue<std::function<void()>> tray_; // expect
  std::vector<std::jthread> clerks_;
};
std::future<long> bill(InvoiceCrew& crew, long net) { return crew.hand_over(total_due, net, 19); }
} // namespace faulty

namespace repaired {
class InvoiceCrew {
public:
  explicit InvoiceCrew(unsigned n) { while (n--) clerks_.emplace_back([this](std::stop_token st) { serve(st); }); }
  template <class F, class... A> auto hand_over(F f, A... a) {
    auto job = std::make_shared<std::packaged_task<std::invoke_result_t<F, A...>()>>(std::bind(f, a...));
    auto result = job->get_future();
    std::unique_lock hold(gate_);
    changed_.wait(hold, [this] { return tray_.size() < 256; });
    tray_.emplace([job] { (*job)(); });
    changed_.notify_all();
    return result;
  }
private:
  void serve(std::stop_token st) {
    for (std::unique_lock hold(gate_); changed_.wait(hold, st, [this] { return !tray_.empty(); }); hold.lock()) {
      auto job = std::move(tray_.front());
      tray_.pop();
      changed_.notify_all();
      hold.unlock();
      job();
    }
  }
  std::mutex gate_;
  std::condition_variable_any changed_;
  std::queue<std::function<void()>> tray_;
  std::vector<std::jthread> clerks_;
};
std::future<long> bill(InvoiceCrew& crew, long net) { return crew.hand_over(total_due, net, 19); }
} // namespace repaired
