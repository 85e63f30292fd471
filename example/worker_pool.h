#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

/// The pool that most projects have: a queue, a lock and some threads.
class WorkerPool {
public:
  explicit WorkerPool(unsigned threads) {
    for (unsigned i = 0; i < threads; ++i) {
      workers_.emplace_back([this] {
        while (std::function<void()> job = take())
          job();
      });
    }
  }

  ~WorkerPool() {
    {
      std::lock_guard lock(mutex_);
      closing_ = true;
    }
    changed_.notify_all();
    for (std::thread &worker : workers_)
      worker.join();
  }

  template <class Function> auto enqueue(Function function) {
    auto job = std::make_shared<std::packaged_task<decltype(function())()>>(std::move(function));
    auto result = job->get_future();
    std::lock_guard lock(mutex_);
    jobs_.push([job] { (*job)(); });
    changed_.notify_one();
    return result;
  }

private:
  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty())
      return nullptr;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::queue<std::function<void()>> jobs_;
  bool closing_ = false;
  std::vector<std::thread> workers_;
};
