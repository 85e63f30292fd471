#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <pthread.h>
#include <queue>
#include <thread>
#include <vector>

class ThreadPool {
public:
  explicit ThreadPool(size_t Threads) {
    for (size_t I = 0; I < Threads; ++I)
      Workers.emplace_back([this] {
        pthread_setname_np(pthread_self(), "classic");
        for (;;) {
          std::unique_lock<std::mutex> Lock(Mutex);
          Changed.wait(Lock, [this] { return Closing || !Tasks.empty(); });
          if (Closing && Tasks.empty())
            return;
          std::function<void()> Task = std::move(Tasks.front());
          Tasks.pop();
          Lock.unlock();
          Task();
        }
      });
  }
  ~ThreadPool() {
    {
      std::lock_guard<std::mutex> Lock(Mutex);
      Closing = true;
    }
    Changed.notify_all();
    for (std::thread &Worker : Workers)
      Worker.join();
  }

  template <class F, class... Args>
  auto schedule(F &&Function, Args &&...Arguments)
      -> std::future<decltype(Function(Arguments...))> {
    auto Task = std::make_shared<std::packaged_task<decltype(Function(Arguments...))()>>(
        std::bind(std::forward<F>(Function), std::forward<Args>(Arguments)...));
    auto Result = Task->get_future();
    std::lock_guard<std::mutex> Lock(Mutex);
    Tasks.emplace([Task] { (*Task)(); });
    Changed.notify_one();
    return Result;
  }

private:
  std::mutex Mutex;
  std::condition_variable Changed;
  std::queue<std::function<void()>> Tasks;
  bool Closing = false;
  std::vector<std::thread> Workers;
};
