// RUN: %apply --option=poolguard-untimed-wait.TimeoutMs=2000 %s
#include "Inputs/support.h"
#include <future>
#include <poolguard/adapters/enqueue.hpp>
#include <vector>

static poolguard::enqueue_pool Pool({"pool", 4, 100});
static Gate Stalled;
static int twice(int Value) { return 2 * Value; }

static int byValue(int Id, std::string Name) {
  auto Shared = std::make_shared<int>(1);
  auto First = Pool.enqueue([Id, Shared] { return Id + *Shared; });
  auto Second = Pool.enqueue([Name] { return Name; });
  std::shared_future<int> Third = Pool.enqueue(twice, Id);
  Third.wait(); // safe: untimed-wait
  // FIXED: poolguard::wait_within(Third, std::chrono::seconds(2));
  // clang-format off
  int Sum = std::move( First ) . /* now */ get ( ) ; // safe: untimed-wait
  // clang-format on
  // FIXED: int Sum = poolguard::get_within(std::move( First ), std::chrono::seconds(2)) ;
  return Sum + static_cast<int>(Second.get().size()); // safe: untimed-wait
}

#define GET(Future) Future.get()
static void inMacros() {
  auto Argument = Pool.enqueue(twice, 1), Body = Pool.enqueue(twice, 2);
  assert(Argument.get() == 2); // safe: untimed-wait
  assert(GET(Body) == 4);      // unfixed: untimed-wait
}

// Hazard: a template's other instance has a task that holds a pointer.
template <class Value> static bool anyOf(Value Given) {
  auto First = Pool.enqueue([Given] { return !!Given; });
  auto Second = Pool.enqueue([] { return false; });
  return Second.get() || First.valid(); // unsafe: untimed-wait
}

// Nothing is known of the task.
int throughPointer(std::future<int> *Pending) {
  return Pending->get(); // unsafe: untimed-wait
  // FIXED: return poolguard::get_within(*Pending, std::chrono::seconds(2));
}

// Hazard: the destructor of std::async's future would wait on, so the task moves too.
static int fromAsync(int Id) {
  std::future<int> Late = std::async(std::launch::async, [Id] {
    Stalled.pass();
    return Id;
  });
  auto Soon = std::async(twice, Id);
  // FIXED: std::future<int> Late = fromAsync_tasks_pool.enqueue([Id] {
  // FIXED: auto Soon = fromAsync_tasks2_pool.enqueue(twice, Id);
  int Sum = Soon.get();    // unsafe: untimed-wait
  return Sum + Late.get(); // unsafe: untimed-wait
}

// Hazard: a throw would leave a task with a reference into a dead frame.
static int borrows() {
  int Local = 1;
  auto Reader = Pool.enqueue([&Local] { return Local; });
  auto Other = Pool.enqueue([] { return 1; });
  int Sum = Other.get();     // unfixed: untimed-wait
  return Sum + Reader.get(); // unfixed: untimed-wait
}

template <class F> static int runAndWait(F Work) {
  auto Result = Pool.enqueue(Work);
  twice(1);
  return Result.get(); // unfixed: untimed-wait
}

static int borrowsInOtherWays() {
  int Local = 1;
  auto Earlier = Pool.enqueue([] { return 0; });
  int Sum = Pool.enqueue([&] { return Local; }).get(); // unfixed: untimed-wait
  return Sum + runAndWait([&] { return Local; });
}

static int holdsPointer(const int *Callers) {
  auto First = Pool.enqueue([Callers] { return *Callers; });
  auto Second = Pool.enqueue([] { return 0; });
  int Sum = Second.get();   // unsafe: untimed-wait
  return Sum + First.get(); // unsafe: untimed-wait
}

void later(std::function<void()>);
inline void callbackBorrows() {
  std::promise<void> Answered;
  later([&] { Answered.set_value(); });
  Answered.get_future().get(); // unfixed: untimed-wait
}

// Hazard: a throw would end the program.
struct Finisher {
  ~Finisher() { Pending.wait(); } // unfixed: untimed-wait
  std::future<int> Pending;
};

static int besideThread(std::future<int> Pending) {
  std::thread Helper([] { pthread_setname_np(pthread_self(), "helper"); });
  int Result = Pending.get(); // unfixed: untimed-wait
  Helper.join();
  return Result;
}

int main() {
  assert(byValue(1, "abc") == 5 && borrows() == 2 && borrowsInOtherWays() == 2);
  inMacros();
  auto Pending = Pool.enqueue(twice, 2);
  static const int Seven = 7;
  assert(throughPointer(&Pending) == 4 && holdsPointer(&Seven) == 7);
  assert(anyOf(1) && anyOf(&Seven));
  const Finisher Last{Pool.enqueue(twice, 1)};
  assert(besideThread(Pool.enqueue(twice, 1)) == 2);
  assert(throws<std::runtime_error>([] { fromAsync(1); }));
  Stalled.open();
}
