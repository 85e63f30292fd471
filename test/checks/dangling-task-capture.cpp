// RUN: %expect dangling-task-capture %s
#include "Inputs/pools.h"
#include <atomic>
#include <latch>
#include <string>
using namespace std::chrono_literals;
void use(const std::string &);
void fill(std::string *);
bool flag();

void returnsAtOnce(Crew &Pool, std::string Given) {
  std::string Text;
  Pool.post([&Text] { use(Text); }); // expect: refers to 'Text'
  Pool.post([&] { use(Given); }); // expect: refers to 'Given'
  Pool.post(std::bind(use, std::cref(Text))); // expect
  std::thread(fill, &Text).detach(); // expect
}
void timesOut(Crew &Pool) {
  std::string Text;
  auto Done = Pool.submit([&] { fill(&Text); }); // expect
  if (Done.wait_for(1s) != std::future_status::ready)
    return;
  use(Text);
}
void leavesEarly(Crew &Pool) {
  std::string Text;
  auto Done = Pool.submit([&] { fill(&Text); }); // expect
  if (flag())
    throw 1;
  Done.get();
}
void loopVariable(Crew &Pool) {
  std::vector<std::future<void>> All;
  for (int I = 0; I < 4; ++I) {
    std::string Text = std::to_string(I);
    All.push_back(Pool.submit([&] { use(Text); })); // expect
  }
  for (auto &Done : All)
    Done.get();
}
auto returnsTheFuture(std::string Text) { return std::async(std::launch::async, [&] { use(Text); }); } // expect
void poolOutlivesIt() {
  Crew Pool(2);
  std::string Text;
  Pool.post([&] { use(Text); }); // expect
}

void poolGoesFirst() {
  std::string Text;
  Crew Pool(2);
  Pool.post([&] { use(Text); });
}
void notItsStorage(Crew &Pool, const std::string &Given, std::vector<std::string> &All, std::shared_ptr<std::string> Shared) {
  std::string Text;
  static std::string Kept;
  Pool.post([Text, &Given] { use(Text), use(Given), use(Kept); });
  for (std::string &Each : All)
    Pool.post([&Each] { use(Each); });
  Pool.post(std::bind(use, std::cref(*Shared)));
}
void waits(Crew &Pool) {
  std::string Text;
  std::vector<std::future<void>> All;
  for (int I = 0; I < 4; ++I)
    All.push_back(Pool.submit([&] { use(Text); }));
  for (auto &Done : All)
    try {
      Done.get();
    } catch (...) {
    }
}
void waitsAtOnce(Crew &Pool, std::string Text) { Pool.submit([&] { use(Text); }).get(); }
void drains(Crew &Pool, std::string Text) {
  Pool.post([&] { use(Text); });
  Pool.drain();
}
void countsDown(Crew &Pool) {
  std::latch Done(1);
  Pool.post([&] { Done.count_down(); });
  Done.wait();
}
void spins(Crew &Pool) {
  std::atomic<bool> Done{false};
  Pool.post([&] { Done = true; });
  while (!Done)
    std::this_thread::yield();
}
void sameCondition(Crew &Pool, bool Parallel, std::string Text) {
  std::future<void> Done;
  if (Parallel)
    Done = Pool.submit([&] { use(Text); });
  if (Parallel)
    Done.get();
}
void destructorsJoin(std::string Text) {
  auto Async = std::async(std::launch::async, [&] { use(Text); });
  std::jthread Joining([&] { use(Text); });
  std::vector<std::jthread> Many;
  Many.emplace_back([&] { use(Text); });
}
void refused(Desk<0> &Pool) {
  std::promise<void> Done;
  if (!Pool.offer([&] { Done.set_value(); }))
    return;
  Done.get_future().wait();
}
template <class F> void runAndWait(Crew &Pool, F Work) { Pool.submit(Work).get(); }
void wrapperWaits(Crew &Pool, std::string Text) { runAndWait(Pool, [&] { use(Text); }); }
void waitElsewhere(bool &Done);
template <class F> void callAndWait(Crew &Pool, F Work) {
  bool Done = false;
  Pool.post([&] { Work(), Done = true; });
  waitElsewhere(Done);
}
void waitsOutOfSight(Crew &Pool, std::string Text) { callAndWait(Pool, [&] { use(Text); }); }
