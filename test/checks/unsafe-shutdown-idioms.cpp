// Less common ways to see a pool's work through, and for a worker not to join itself.
// RUN: %expect unsafe-shutdown %s
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <unistd.h>
using Job = std::function<void()>;
using Lock = std::unique_lock<std::mutex>;

struct LeavesAtOnce {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::thread t{[this] {
    for (;;) {
      Lock l(m);
      cv.wait(l, [&] { return stop || !q.empty(); });
      if (stop)
        return;
      auto j = q.front();
      q.pop();
      l.unlock();
      j();
    }
  }};
  std::queue<Job> q; // expect
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~LeavesAtOnce() {
    {
      Lock l(m);
      stop = true;
    }
    cv.notify_all();
    t.join();
  }
};
struct CountsItsTasks {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  int pending = 0;
  std::queue<Job> q;
  std::thread t{[this] {
    for (;;) {
      Lock l(m);
      cv.wait(l, [&] { return stop || !q.empty(); });
      if (stop && pending == 0)
        return;
      auto j = q.front();
      q.pop();
      --pending;
      l.unlock();
      j();
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
    ++pending;
  }
  ~CountsItsTasks() {
    {
      Lock l(m);
      stop = true;
    }
    cv.notify_all();
    t.join();
  }
};
struct ContinuesAfterATask {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::queue<Job> q;
  std::thread t{[this] {
    for (;;) {
      Job j;
      {
        Lock l(m);
        cv.wait(l, [&] { return stop || !q.empty(); });
        if (!q.empty()) {
          j = q.front();
          q.pop();
        }
      }
      if (j) {
        j();
        continue;
      }
      if (stop)
        return;
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~ContinuesAfterATask() {
    {
      Lock l(m);
      stop = true;
    }
    cv.notify_all();
    t.join();
  }
};
struct DrainsBeforeLooking {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::queue<Job> q;
  std::thread t{[this] {
    Lock l(m);
    for (;;) {
      while (!q.empty()) {
        auto j = q.front();
        q.pop();
        l.unlock();
        j();
        l.lock();
      }
      if (stop)
        return;
      cv.wait(l);
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~DrainsBeforeLooking() {
    {
      Lock l(m);
      stop = true;
    }
    cv.notify_all();
    t.join();
  }
};
struct LooksOnlyWhenEmpty {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::queue<Job> q;
  std::thread t{[this] {
    for (;;) {
      Lock l(m);
      while (q.empty()) {
        if (stop)
          return;
        cv.wait(l);
      }
      auto j = q.front();
      q.pop();
      l.unlock();
      j();
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~LooksOnlyWhenEmpty() {
    {
      Lock l(m);
      stop = true;
    }
    cv.notify_all();
    t.join();
  }
};
struct IsStoppedByATask {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::queue<Job> q;
  std::thread t{[this] {
    while (!stop) {
      Lock l(m);
      cv.wait(l, [&] { return !q.empty(); });
      auto j = q.front();
      q.pop();
      l.unlock();
      j();
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~IsStoppedByATask() {
    post([this] { stop = true; });
    t.join();
  }
};
struct DrainsInAnInnerLoop {
  std::mutex m;
  std::condition_variable cv;
  bool stop = false;
  std::queue<Job> q;
  std::thread t{[this] {
    while (!stop) {
      Lock l(m);
      cv.wait(l, [&] { return stop || !q.empty(); });
      while (!q.empty()) {
        auto j = q.front();
        q.pop();
        j();
      }
    }
  }};
  void post(Job j) {
    Lock l(m);
    q.push(j);
  }
  ~DrainsInAnInnerLoop() {
    {
      Lock l(m);
      stop = true;
    }
    t.join();
  }
};

struct SaysThatItIsTheWorker {
  static thread_local bool inside;
  std::thread t{[this] {
    inside = true;
    stop();
  }};
  void stop() {
    if (!inside)
      t.join();
  }
};
struct HasStoppedAlready {
  std::atomic<bool> running{true};
  std::thread t{[this] {
    running = false;
    stop();
  }};
  void stop() {
    if (running.exchange(false))
      t.join();
  }
};
struct StopsItself {
  bool running = true;
  std::thread t{[this] { stop(); }};
  void stop() {
    if (!running)
      return;
    running = false;
    t.join(); // expect
  }
};

using boost::asio::thread_pool;
void work();
void spins() {
  thread_pool pool(2);
  std::atomic<bool> done{false};
  post(pool, [&] { done = true; });
  while (!done)
    work();
}
void waitsForASignal() {
  thread_pool pool(2);
  post(pool, work);
  pause();
}
void neverDeletes() { post(*new thread_pool(2), work); }
void keepsForGood() {
  auto *pool = new thread_pool(2);
  post(*pool, work);
}
void deletes() {
  auto *pool = new thread_pool(2); // expect
  post(*pool, work);
  delete pool;
}
void owns() {
  auto pool = std::make_unique<thread_pool>(2); // expect
  post(*pool, work);
}
auto handsOn() {
  auto pool = std::make_unique<thread_pool>(2);
  post(*pool, work);
  return pool;
}
void joinsInADeleter() {
  std::shared_ptr<thread_pool> pool(new thread_pool(2), [](thread_pool *last) {
    last->join();
    delete last;
  });
  post(*pool, work);
}
