// Queues that are kept in order of priority or of time, or that wake their worker in other ways.
// RUN: %expect unbounded-queue %s
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <queue>
#include <thread>
using namespace std::chrono_literals;
using Job = std::function<void()>;
using Lock = std::unique_lock<std::mutex>;
using Clock = std::chrono::steady_clock;

struct ByPriority {
  std::multimap<int, Job> jobs; // expect
  std::mutex gate;
  std::condition_variable changed;
  std::thread worker{[this] {
    for (Lock hold(gate);;) {
      changed.wait(hold, [&] { return !jobs.empty(); });
      Job next = jobs.begin()->second;
      jobs.erase(jobs.begin());
      next();
    }
  }};
  void add(int priority, Job job) { jobs.emplace(priority, job); }
};

struct SleepsUntilDue {
  std::multimap<Clock::time_point, Job> timers;
  std::mutex gate;
  std::condition_variable changed;
  std::thread worker{[this] {
    for (Lock hold(gate);;) {
      changed.wait(hold, [&] { return !timers.empty(); });
      changed.wait_until(hold, timers.begin()->first);
      timers.begin()->second();
      timers.erase(timers.begin());
    }
  }};
  void add(Clock::time_point when, Job job) { timers.emplace(when, job); }
};

struct LooksAtTheClock {
  struct Timer {
    Clock::time_point due;
    Job job;
    bool operator<(const Timer &other) const { return due > other.due; }
  };
  std::priority_queue<Timer> timers;
  std::thread worker{[this] {
    for (;; std::this_thread::sleep_for(10ms))
      while (!timers.empty() && timers.top().due <= Clock::now()) {
        timers.top().job();
        timers.pop();
      }
  }};
  void add(Timer timer) { timers.push(timer); }
};

struct DropsWhatIsStale {
  struct Request {
    Clock::time_point expires;
    Job job;
  };
  std::deque<Request> requests; // expect
  std::mutex gate;
  std::condition_variable changed;
  std::thread worker{[this] {
    for (Lock hold(gate);;) {
      changed.wait(hold, [&] { return !requests.empty(); });
      Request next = requests.front();
      requests.pop_front();
      if (Clock::now() < next.expires)
        next.job();
    }
  }};
  void add(Request request) { requests.push_back(request); }
};

struct WaitsOnACount {
  std::deque<Job> jobs; // expect
  std::atomic<int> count{0};
  std::thread worker{[this] {
    for (;; --count) {
      count.wait(0);
      jobs.front()();
      jobs.pop_front();
    }
  }};
  void add(Job job) {
    jobs.push_back(job);
    ++count;
  }
};
