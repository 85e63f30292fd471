// RUN: %expect unbounded-queue,nested-wait %s
#include <deque>
#include <functional>
#include <thread>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <absl/synchronization/blocking_counter.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>

using Job = std::function<void()>;

template <bool HasCapacity> class Pool {
public:
  void schedule(Job Task) {
    absl::MutexLock Lock(&Mutex);
    if constexpr (HasCapacity)
      Mutex.Await(absl::Condition(this, &Pool::hasFreeCapacity));
    Tasks.push_back(std::move(Task));
  }

private:
  bool hasTask() const { return !Tasks.empty(); }
  bool hasFreeCapacity() const { return Tasks.size() < 64; }
  void runWorker() {
    for (;;) {
      Mutex.LockWhen(absl::Condition(this, &Pool::hasTask));
      Job Task = std::move(Tasks.front());
      Tasks.pop_front();
      Mutex.Unlock();
      Task();
    }
  }
  absl::Mutex Mutex;
  std::deque<Job> Tasks;
  std::jthread Worker{[this] { runWorker(); }};
};
struct Service {
  Pool<false> Unbounded; // expect: unbounded queue
  Pool<true> Bounded;
  void handle(int Id) {
    Unbounded.schedule([Id] {});
    Bounded.schedule([Id] {});
  }
};

Service Instance;

void waitInTask(boost::asio::thread_pool &Workers) {
  boost::asio::post(Workers, [&] {
    absl::Notification Done;
    boost::asio::post(Workers, [&] { Done.Notify(); });
    Done.WaitForNotification(); // expect: a task of the same pool
  });
  boost::asio::post(Workers, [&] {
    absl::BlockingCounter Remaining(1);
    boost::asio::post(Workers, [&] { Remaining.DecrementCount(); });
    Remaining.Wait(); // expect: a task of the same pool
  });
  boost::asio::post(Workers, [&] {
    absl::Notification Done;
    boost::asio::post(Workers, [&] { Done.Notify(); });
    Done.WaitForNotificationWithTimeout(absl::Seconds(1));
  });
}
