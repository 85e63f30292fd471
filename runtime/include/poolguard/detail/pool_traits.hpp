// How an adapter makes its pool behave like the one that it replaces.
#pragma once

#include <poolguard/thread_name.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace poolguard::detail {

/// A worker's thread. Destroying it without join() detaches it.
class worker_thread {
public:
  worker_thread() = default;
  worker_thread(const worker_thread &) = delete;
  worker_thread &operator=(const worker_thread &) = delete;
  virtual ~worker_thread() = default;

  virtual void join() = 0;
  /// Sets the name from another thread, where the thread type supports that.
  virtual void set_name(const std::string & /*name*/) {}
  virtual void interrupt() {}
};

/// For a `Thread` with the interface of std::thread.
template <class Thread> class basic_worker_thread : public worker_thread {
public:
  explicit basic_worker_thread(std::function<void()> entry) : thread_(std::move(entry)) {}
  ~basic_worker_thread() override {
    if (thread_.joinable())
      thread_.detach();
  }

  void join() override { thread_.join(); }
  void set_name(const std::string &name) override { poolguard::name_thread(thread_, name); }

protected:
  Thread &get_thread() noexcept { return thread_; }

private:
  Thread thread_;
};

template <class WorkerThread>
std::unique_ptr<worker_thread> start_worker_thread(std::function<void()> entry) {
  return std::make_unique<WorkerThread>(std::move(entry));
}

/// The defaults are those of thread_pool itself.
struct pool_traits {
  /// Null selects std::thread.
  std::unique_ptr<worker_thread> (*start_thread)(std::function<void()> entry) = nullptr;
  /// Each worker is started by a submit that finds no free one, and exits after `keep_alive`.
  bool starts_workers_on_demand = false;
  /// A posted task's exception calls std::terminate(), unless the options set `on_error`.
  bool terminates_on_exception = false;
  bool accepts_own_tasks_when_closed = true;
  /// If false, the destructor returns at once and the workers finish the queue on their own.
  bool joins_in_destructor = true;
};

} // namespace poolguard::detail
