// Home-made pools for the tests that are about something else.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

using Job = std::function<void()>;

class Crew {
public:
  explicit Crew(unsigned Count) {
    for (unsigned I = 0; I < Count; ++I)
      Threads.emplace_back([this] { serve(); });
  }
  ~Crew() {
    {
      std::lock_guard Hold(Gate);
      Closing = true;
    }
    Changed.notify_all();
    for (std::thread &Each : Threads)
      Each.join();
  }
  void post(Job Next) {
    std::lock_guard Hold(Gate);
    Jobs.push_back(std::move(Next));
    Changed.notify_all();
  }
  template <class F> auto submit(F Work) {
    auto Packed = std::make_shared<std::packaged_task<decltype(Work())()>>(std::move(Work));
    auto Result = Packed->get_future();
    post([Packed] { (*Packed)(); });
    return Result;
  }
  void drain() {
    std::unique_lock Hold(Gate);
    Changed.wait(Hold, [this] { return Jobs.empty(); });
  }

private:
  void serve() {
    while (true) {
      std::unique_lock Hold(Gate);
      Changed.wait(Hold, [this] { return Closing || !Jobs.empty(); });
      if (Jobs.empty())
        return;
      Job Next = std::move(Jobs.front());
      Jobs.pop_front();
      Hold.unlock();
      Next();
    }
  }
  std::mutex Gate;
  std::condition_variable Changed;
  std::deque<Job> Jobs;
  bool Closing = false;
  std::vector<std::thread> Threads;
};

/// Each Tag gives a pool class of its own.
template <int Tag> class Desk {
public:
  Desk() : Clerk([this] { serve(); }) {}
  bool offer(const Job &Next) {
    std::lock_guard Hold(Gate);
    if (Closing || Jobs.size() >= 16)
      return false;
    Jobs.push_back(Next);
    return true;
  }
  void postWhenRoom(Job Next) {
    std::unique_lock Hold(Gate);
    Changed.wait(Hold, [this] { return Jobs.size() < 16; });
    Jobs.push_back(std::move(Next));
  }
  std::size_t backlog() const { return Jobs.size(); }

private:
  void serve() {
    for (;;) {
      std::unique_lock Hold(Gate);
      Changed.wait(Hold, [this] { return !Jobs.empty(); });
      Job Next = std::move(Jobs.front());
      Jobs.pop_front();
      Hold.unlock();
      Next();
    }
  }
  std::mutex Gate;
  std::condition_variable Changed;
  std::deque<Job> Jobs;
  bool Closing = false;
  std::jthread Clerk;
};
