// RUN: %expect io-on-shared-pool %s
// RUN: echo 'CheckOptions: {poolguard-io-on-shared-pool.IoPools: "Mixed;app::Everything"}' > %t.yaml
// RUN: %tidy --config-file=%t.yaml --checks=-*,poolguard-io-on-shared-pool %s -- -std=c++20 \
// RUN:   | FileCheck %s --implicit-check-not="thread of 'Mixed'"
// CHECK: thread of oneTBB's shared workers
#include "Inputs/pools.h"
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>
#include <sstream>
#include <sys/eventfd.h>
#include <unistd.h>

inline void load(int) { std::ifstream("data").get(); }
inline int square(int N) { return N * N; }
struct Loader {
  void operator()(int I) const { load(I); }
  void one() { load(1); }
};

void forms(tbb::task_group &Group, Loader &Object) {
  tbb::parallel_for(0, 9, load); // expect: on a thread of oneTBB's shared workers
  tbb::parallel_for(0, 9, Loader()); // expect
  tbb::parallel_for(0, 9, [](auto I) { load(I); }); // expect
  Group.run(std::bind(&Loader::one, &Object)); // expect
  Group.run([] { usleep(10); }); // expect: the task blocks in
  Group.run([] { std::filesystem::directory_iterator("."); }); // expect
  Job Stored = [] { load(1); };
  Group.run([Stored] { Stored(); }); // expect
}
template <class F> void background(tbb::task_group &Group, F Work) {
  Group.run([Work] { Work(); });
}
void twoDeep(tbb::task_group &Group, Job Work) { background(Group, Work); }
void throughWrappers(tbb::task_group &Group) {
  background(Group, [] { load(1); }); // expect
  background(Group, [] { square(1); });
  twoDeep(Group, [] { load(1); }); // expect
  twoDeep(Group, [] { square(1); });
}
void loadThen(tbb::task_group &Group, Job Done) {
  Group.run([Done] { load(1), Done(); }); // expect
}
void wrapperDoesTheIo(tbb::task_group &Group) { loadThen(Group, [] {}); }

struct Source {
  virtual int next() = 0;
};
struct FromDisk : Source {
  int next() override { return load(0), 0; }
};
struct FromMemory : Source {
  int next() override { return 1; }
};
inline int twice(Source &From) { return From.next() + From.next(); }
void virtualCalls(Source &Any) {
  tbb::parallel_for(0, 9, [&](int) { twice(Any); }); // expect
  FromMemory Memory;
  tbb::parallel_for(0, 9, [&](int) { twice(Memory); });
}

inline FromDisk &opened() {
  static FromDisk *Instance = (load(0), new FromDisk);
  return *Instance;
}
void onlyTheFirstTask() { tbb::parallel_for(0, 9, [](int) { opened(); }); }

void logging(Crew &Private) {
  tbb::parallel_for(0, 9, [](int I) {
    std::cerr << I << '\n';
    std::fprintf(stderr, "%d", I);
    std::fwrite("x", 1, 1, stdout);
    write(2, "x", 1);
    std::ofstream("log", std::ios::out | std::ios::app) << I;
    std::string Line;
    std::istringstream Text("a");
    std::getline(Text, Line);
  });
  tbb::parallel_for(0, 9, [&](int I) { Private.post([I] { load(I); }); });
}

Crew Mixed(4), IoOnly(4);
inline Crew &shared() {
  static Crew Instance(4);
  return Instance;
}
void projectsGlobals() {
  Mixed.post([] { load(1); }); // expect: thread of 'Mixed'
  Mixed.post([] { square(2); });
  IoOnly.post([] { load(1); });
  IoOnly.submit([] { load(2); });
  shared().submit([] { load(1); }); // expect
  shared().submit([] { return square(2); });
  Crew Local(2);
  Local.post([] { load(1); });
  Local.post([] { square(2); });
}

enum class Medium { Memory, Disk, Both };
inline void loadIf(bool Wanted) {
  if (!Wanted)
    return;
  load(0);
}
inline void loadFrom(Medium Which) {
  switch (Which) {
  case Medium::Memory:
    break;
  case Medium::Both:
    puts("both");
  default:
    load(0);
  }
}
inline void loadAtTop(int Depth) { Depth < 1 && (load(0), true); }
inline void loadNamed(const char *Path) {
  if (Path)
    load(0);
}
inline void loadLater(int Tries) {
  while (true)
    if (Tries-- == 0)
      return load(0);
}
void ruledOutByArguments() {
  tbb::parallel_for(0, 9, [](int) { loadIf(false); });
  tbb::parallel_for(0, 9, [](int) { loadIf(true); }); // expect
  tbb::parallel_for(0, 9, [](int) { loadFrom(Medium::Memory); });
  tbb::parallel_for(0, 9, [](int) { loadFrom(Medium::Both); }); // expect
  tbb::parallel_for(0, 9, [](int) { loadFrom(Medium::Disk); }); // expect
  tbb::parallel_for(0, 9, [](int) { loadAtTop(1); });
  tbb::parallel_for(0, 9, [](int) { loadAtTop(0); }); // expect
  tbb::parallel_for(0, 9, [](int) { loadNamed(nullptr); });
  tbb::parallel_for(0, 9, [](int) { loadLater(3); }); // expect
}
struct WakesItsLoop {
  int Bell = eventfd(0, 0), Socket = dup(3);
  void run() {
    tbb::parallel_for(0, 9, [this](int) { write(Bell, "\1\0\0\0\0\0\0", 8); });
    tbb::parallel_for(0, 9, [this](int) { write(Socket, "x", 1); }); // expect
    tbb::parallel_for(0, 9, [](int) { std::this_thread::sleep_for(std::chrono::seconds(0)); });
  }
};
inline void loadIfPatient(std::chrono::milliseconds Time) {
  if (Time == std::chrono::milliseconds(1))
    return;
  load(0);
}
inline void chooseFile(const char *&Path) { Path = "data"; }
inline void loadAny(const char *Path) {
  chooseFile(Path);
  if (Path)
    load(0);
}
void onlySeemsRuledOut() {
  tbb::parallel_for(0, 9, [](int) { loadIfPatient(std::chrono::seconds(1)); }); // expect
  tbb::parallel_for(0, 9, [](int) { loadAny(nullptr); });                       // expect
}

void opensOnFirstUse() {
  tbb::parallel_for(0, 9, [](int) { static std::ifstream Table("data"); });
}
