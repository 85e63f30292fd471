// RUN: %expect unnamed-thread %s
// RUN: %expect unnamed-thread %s -stdlib=libc++
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <pthread.h>
#include <string>
#include <sys/prctl.h>
#include <thread>
#include <vector>
using Thread = std::thread;
bool running();
void step(int);
inline void work() {
  while (running())
    step(1);
}
inline void nameSelf(const std::string &Name) { pthread_setname_np(pthread_self(), Name.c_str()); }
inline void nameOther(Thread &T, const char *Name) { pthread_setname_np(T.native_handle(), Name); }

void forms(std::vector<Thread> &All, std::optional<std::jthread> &Maybe) {
  Thread Plain(work); // expect: thread has no name
  std::jthread Joining([] { work(); }); // expect
  All.emplace_back(work); // expect
  All.push_back(Thread(work)); // expect
  auto Owned = std::make_unique<Thread>(work); // expect
  auto *Raw = new Thread(std::bind(work)); // expect
  Maybe.emplace(work); // expect
#define SPAWN(F) Thread(F).detach()
  SPAWN(work); // expect
}
struct Functor {
  void operator()() const { work(); }
};
struct Member {
  void loop() { work(); }
  Thread Runner{&Member::loop, this}; // expect
};
void functor() { Thread(Functor()).join(); } // expect
template <class T> void each(T) { Thread([] { work(); }).join(); } // expect
void instantiate() { each(1), each('c'); }
void oneOfTwo() {
  Thread First(work);
  Thread Second(work); // expect
  nameOther(First, "first");
}
void namesOnlyItsChild() {
  Thread Outer([] { // expect
    Thread Inner(work);
    nameOther(Inner, "inner");
  });
}
template <class F> Thread spawn(F Work) { return Thread(Work); } // expect
void throughWrapper() { spawn([] { work(); }).join(); }
void callsCallbackLater(std::function<void()> Tick) {
  Thread([Tick] { // expect
    while (running())
      Tick();
  }).detach();
}

void tooLong() {
  Thread Self([] { nameSelf("sixteen-bytes-xx"); }); // expect: fails and the thread has no name
  Thread Cut([] { prctl(PR_SET_NAME, "sixteen-bytes-xx"); }); // expect: truncates it
  Thread Parent(work); // expect: longer than 15 bytes
  nameOther(Parent, "sixteen-bytes-xx");
  Thread Fits([] { nameSelf("fifteen-bytes-x"); });
  Thread Shortened([] {
    std::string Name = "sixteen-bytes-xx";
    Name.resize(15);
    nameSelf(Name);
  });
}

void named(std::vector<Thread> &All) {
  Thread Self([] { nameSelf("self"), work(); });
  All.emplace_back(work);
  pthread_setname_np(All.back().native_handle(), "last");
  Thread Empty, Moved = std::move(Self);
  auto Async = std::async(std::launch::async, work);
}
void namedInALaterLoop() {
  std::vector<Thread> All;
  for (int I = 0; I < 4; ++I)
    All.push_back(Thread(work));
  for (Thread &Each : All)
    nameOther(Each, "worker");
}
struct NameGuard {
  explicit NameGuard(const char *Name) { prctl(PR_SET_NAME, Name); }
};
void byGuard() { Thread([] { NameGuard Name("guard"); work(); }).join(); }
struct Service {
  virtual void prepare() = 0;
  void begin() { Runner = Thread([this] { prepare(), work(); }); }
  Thread Runner;
};
struct Indexer : Service {
  void prepare() override { nameSelf("indexer"); }
};
struct NamedLater {
  void begin() { Runner = std::make_unique<Thread>(work); }
  void label() { nameOther(*Runner, "later"); }
  std::unique_ptr<Thread> Runner;
};
template <class F> Thread spawnNamed(const char *Name, F Work) {
  return Thread([=] { nameSelf(Name), Work(); });
}
void namedByWrapper() { spawnNamed("wrapped", work).join(); }
void *trampoline(void *) { return work(), nullptr; }
void posix(std::vector<pthread_t> &Ids) {
  pthread_t First, Second;
  pthread_create(&First, nullptr, trampoline, nullptr);
  pthread_create(&Second, nullptr, trampoline, nullptr); // expect
  pthread_setname_np(First, "first");
  pthread_create(&Ids[0], nullptr, trampoline, nullptr);
  pthread_setname_np(Ids[0], "element");
}

// What is out of sight may do the naming.
void elsewhere();
void setThreadName(const char *);
void setThreadName(Thread &, const char *);
void outOfSight(std::function<void()> Hook) {
  Thread Entry(elsewhere);
  Thread HandsOver([] { step(1); });
  Thread Helper([] { setThreadName("helper"); work(); });
  Thread Hooked([Hook] { Hook(); work(); });
  Thread Parent(work);
  setThreadName(Parent, "parent");
}
void log(const char *);
void log(int Level, const char *);
void onlyLogsFirst() {
  Thread Sentence([] { log("the worker has started"); work(); }); // expect
  Thread Level([] { log(1, "started"); work(); }); // expect
}
struct Looper {
  virtual void loop() {
    while (running())
      step(1);
  }
  void begin() { Thread(&Looper::loop, this).detach(); } // expect
};
struct OtherLooper : Looper {
  void loop() override;
};
struct RenamesForAWhile {
  explicit RenamesForAWhile(const char *Name) { prctl(PR_SET_NAME, Name); }
  ~RenamesForAWhile() { prctl(PR_SET_NAME, "main"); }
};
void inheritsItsName() {
  RenamesForAWhile Name("child");
  Thread(work).detach();
}
