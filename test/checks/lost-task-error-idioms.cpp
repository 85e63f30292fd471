// Refusals that lose nothing, and scratch space that nobody inherits.
// RUN: %expect lost-task-error,thread-local-context %s
#include "Inputs/pools.h"
#include <string>
void use(int);


void leavesItInTheList(Desk<2> &d, std::deque<Job> &js) {
  while (!js.empty()) {
    if (!d.offer(js.front()))
      return;
    js.pop_front();
  }
}
struct SkipsATick {
  Desk<3> d;
  void tick() {
    if (d.backlog() > 4)
      return;
    (void)d.offer([] {});
  }
};
thread_local int tl;
thread_local std::string scratch;
int readTl() { return tl; }
void usesScratch(Crew &c, std::string s) {
  c.post([s] {
    scratch = s;
    use(scratch.size());
  });
}
void h3b(std::string s) {
  scratch = s;
  use(scratch.size());
}

void terminatesInstead(Crew &c, std::string s) { c.submit([s]() noexcept { use(std::stoi(s)); }); }
void parsesALiteral(Crew &c) { c.submit([] { use(std::stoi("12")); }); }
void parsesInput(Crew &c, std::string s) { c.submit([s] { use(std::stoi(s)); }); } // expect

thread_local int recent[16];
int peek() { return recent[0]; }
void remember(int key) {
  int seen = recent[key % 16];
  if (seen == key)
    return;
  recent[key % 16] = key;
}
void fillsACache(Crew &c, int key) { c.post([key] { remember(key); }); }
thread_local int engineSeed;
int seed() { return engineSeed; }
void makeEngine(int from) { engineSeed = from; }
void setsUpEachThreadOnce(Crew &c, int from) {
  c.post([from] {
    thread_local bool made = false;
    if (!made)
      makeEngine(from), made = true;
  });
}
