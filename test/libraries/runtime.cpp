// RUN: %expect all %s -I%root/runtime/include
#include <future>
#include <mutex>
#include <poolguard/adapters/enqueue.hpp>
#include <poolguard/parallel.hpp>
#include <poolguard/task_group.hpp>
#include <poolguard/thread_name.hpp>
#include <poolguard/thread_pool.hpp>
#include <poolguard/timed_wait.hpp>
#include <stdexcept>
#include <thread>
#include <vector>
using namespace std::chrono_literals;
using poolguard::thread_pool, poolguard::when_full;
inline int load(int Id) { return Id > 0 ? Id : throw std::invalid_argument("id"); }
thread_local int Trace, Tenant;

struct Service {
  thread_pool Pool{{.name = "orders", .threads = 8, .capacity = 200,
                    .context = {poolguard::carry([]() -> auto & { return Trace; })}}};
  int timed(int Id) { return Pool.submit([Id] { return load(Id); }).get_for(300ms); }
  int untimed(poolguard::future<int> Order) { return Order.get(); } // expect: has no timeout
  void errorsAreLogged(int Id) { (void)Pool.submit([Id] { return load(Id); }); }
  void carries(int Id) {
    Trace = Tenant = Id;
    Pool.post([] { load(Trace); });
    Pool.post([] { load(Tenant); }); // expect: 'Tenant' is set by the submitter
  }
  void polls(int Id) {
    auto Late = Pool.submit([Id] { return load(Id); }), Cancelled = Pool.submit([Id] { return load(Id); });
    if (Cancelled.wait_for(1s) != std::future_status::ready)
      Cancelled.cancel();
    Late.wait_for(1s); // expect: is not cancelled
  }
  int borrows(int Id) { return Pool.submit([&Id] { return load(Id); }).get_for(1s); } // expect: refers to 'Id'
  void spins(int Id) {
    while (!Pool.try_post([Id] { load(Id); })) // expect: retried with no limit
      ;
  }
};
struct CallerRuns {
  poolguard::enqueue_pool Pool{{"batch", 4, 64, when_full::caller_runs()}};
  std::mutex Gate;
  std::future<int> locked(int Id) {
    std::lock_guard Hold(Gate);
    return Pool.enqueue(load, Id); // expect: inline while a lock is held
  }
  int timed(int Id) { return poolguard::get_within(Pool.enqueue(load, Id), 1s); }
};
void sizes(std::shared_future<void> Room) {
  thread_pool None({.name = "a", .threads = 0, .capacity = 1}); // expect: has no threads
  thread_pool Huge({.name = "b", .threads = 1, .capacity = 1'000'000'000}); // expect: too large
  thread_pool Never({.name = "c", .threads = 1, .capacity = 1'000'000'000, .max_threads = 8, .grow = poolguard::growth::after_queue_fills}); // expect: never reached
  thread_pool Blocks({"d", 1, 1, when_full::call([=](poolguard::task, const poolguard::pool_metrics &) {
                        Room.wait(); // expect: with no limit; submitting threads block
                      })});
}
void names() {
  std::thread Wrapped(poolguard::named("a-name-that-is-shortened", load), 1);
  std::thread Self([] { poolguard::name_this_thread("a-name-that-is-shortened"); });
  std::thread Parent(load, 1);
  poolguard::name_thread(Parent, "parent");
}

struct Pipeline {
  thread_pool Pool{{.name = "pipeline", .threads = 2, .capacity = 8}};
  int waitsForGroup(int Id) {
    poolguard::task_group Group(Pool);
    auto Order = Group.submit([&Id] { return load(Id); });
    Group.wait();
    return Order.get();
  }
  void leavesGroupEarly(int Id) {
    poolguard::task_group Group(Pool);
    Group.submit([&Id] { return load(Id); });
  }
  void declaresLocalAfterGroup(int Id) {
    poolguard::task_group Group(Pool);
    std::vector<int> Ids{Id};
    Group.submit([&Ids] { return load(Ids[0]); }); // expect: refers to 'Ids'
  }
  void runsLoop(std::vector<int> Ids, int Offset) {
    Tenant = Offset;
    poolguard::parallel_for_each(Pool, Ids, [&Offset](int Id) { load(Id + Offset); });
    poolguard::parallel_for_each(Pool, Ids, [](int Id) { load(Id + Tenant); }); // expect: 'Tenant' is set by the submitter
  }
  void nestsLoops(std::vector<std::vector<int>> Rows) {
    poolguard::parallel_for_each(Pool, Rows, [this](auto &Row) { poolguard::parallel_for_each(Pool, Row, load); });
  }
  poolguard::future<int> chains(poolguard::future<int> Order, int Offset) {
    return Order.then(Pool, [&Offset](int Id) { return Id + Offset; }); // expect: refers to 'Offset'
  }
  void startsTimers(int Id) {
    Pool.post_after(1s, [Id] { load(Id); });
    Pool.post_after(1s, [&Id] { load(Id); }); // expect: refers to 'Id'
    Pool.post_every(1s, [&Id] { load(Id); }); // expect: refers to 'Id'
  }
};
