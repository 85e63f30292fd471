// The two helpers, in C++11 and with nothing linked.
#include <poolguard/thread_name.hpp>
#include <poolguard/timed_wait.hpp>

#include <cstdio>
#include <cstdlib>
#include <future>
#include <memory>
#include <thread>

namespace {

void check(bool holds, const char *claim) {
  if (!holds) {
    std::fprintf(stderr, "failed: %s\n", claim);
    std::abort();
  }
}

std::string name_of(pthread_t thread) {
  char name[16] = {};
  pthread_getname_np(thread, name, sizeof name);
  return name;
}

struct flusher {
  void run(std::unique_ptr<int> marker) {
    seen = name_of(pthread_self()) + std::to_string(*marker);
  }
  std::string seen;
};

void check_names() {
  flusher target;
  std::thread(poolguard::named("flusher", &flusher::run), &target, std::unique_ptr<int>(new int(1)))
      .join();
  check(target.seen == "flusher1", "named() names the thread and passes its arguments");

  std::promise<void> done;
  const std::future<void> released = done.get_future();
  std::thread waiter([&released] { released.wait(); });
  check(poolguard::name_thread(waiter, "a-very-long-thread-name", 12), "naming by object");
  check(name_of(waiter.native_handle()) == "a-very-long--12", "a long name keeps its number");
  check(poolguard::name_thread(waiter.native_handle(), "handle"), "naming by handle");
  check(name_of(waiter.native_handle()) == "handle", "the handle's thread has the name");
  done.set_value();
  waiter.join();

  poolguard::name_this_thread("main", 0U);
  check(name_of(pthread_self()) == "main-0", "naming from inside");
}

void check_waits() {
  const std::chrono::milliseconds moment(1);
  std::promise<int> promise;
  const std::shared_future<int> shared = promise.get_future().share();
  int timeouts = 0;
  try {
    poolguard::get_within(shared, moment);
  } catch (const poolguard::timeout_error &) {
    ++timeouts;
  }
  try {
    poolguard::wait_within(shared, -moment);
  } catch (const poolguard::timeout_error &) {
    ++timeouts;
  }
  check(timeouts == 2, "a late future throws");
  promise.set_value(1);
  check(&poolguard::get_within(shared, moment) == &shared.get(), "a reference stays a reference");

  const auto slow = [moment] { std::this_thread::sleep_for(moment * 5); };
  poolguard::get_within(std::async(std::launch::async, slow), std::chrono::hours::max());

  bool ran = false;
  poolguard::wait_within(std::async(std::launch::deferred, [&ran] { ran = true; }), moment);
  check(ran, "a deferred future runs");
}

} // namespace

int main() {
  check_names();
  check_waits();
}
