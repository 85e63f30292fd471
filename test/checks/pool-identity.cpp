// Pools that only look shared, and waits that only look nested.
// RUN: %expect io-on-shared-pool,nested-wait %s
#include "Inputs/pools.h"
#include <fstream>
#include <map>
#include <unistd.h>


int crunch(int x) { return x * 2; }
std::string slurp(std::string p) {
  std::ifstream f(p);
  std::string s;
  std::getline(f, s);
  return s;
}
namespace shared {
Crew g(4);
struct S {
  Crew &p;
  S(Crew &p) : p(p) {}
  void cpu(int x) {
    p.post([x] { crunch(x); });
  }
  void io() {
    p.post([] { sleep(1); }); // expect
  }
};
S s(g);
}
namespace only_housekeeping {
Crew ioPool(4);
void a(std::string p) {
  ioPool.post([p] { slurp(p); });
}
void b() {
  ioPool.post([] { pthread_setname_np(pthread_self(), "io"); });
}
void flush() {
  ioPool.submit([] {}).get();
}
}
namespace registry {
std::map<std::string, std::unique_ptr<Crew>> reg;
Crew &pool(std::string n) {
  auto &p = reg[n];
  if (!p)
    p = std::make_unique<Crew>(2);
  return *p;
}
void cpu(int x) {
  pool("cpu").post([x] { crunch(x); });
}
void io(std::string p) {
  pool("io").post([p] { slurp(p); });
}
void stage() {
  pool("cpu").post([] { pool("io").submit([] { sleep(1); }).get(); });
}
}
namespace only_file_calls {
Crew ioPool(4);
void a(std::string p) {
  ioPool.post([p] { slurp(p); });
}
void b(std::string p) {
  ioPool.post([p] { unlink(p.c_str()); });
}
void c(FILE *f) {
  ioPool.post([f] {
    fprintf(f, "x");
    fflush(f);
  });
}
void d(std::ofstream &f) {
  ioPool.post([&f] { f << "x"; });
}
}
namespace asks_a_flag {
thread_local bool inPool;
Crew g(2);
template <class F> void sync(F f) {
  if (inPool)
    f();
  else
    g.submit(f).get();
}
void a() {
  g.post([] {
    inPool = true;
    sync([] {});
  });
}
}
namespace asks_its_id {
Crew g(2);
std::thread::id worker;
template <class F> void sync(F f) {
  if (std::this_thread::get_id() == worker) {
    f();
    return;
  }
  g.submit(f).get();
}
void a() {
  g.post([] { sync([] {}); });
}
}
namespace shards {
std::vector<std::unique_ptr<Crew>> shards;
void x(int i) {
  shards[i]->post([i] { shards[i + 1]->submit([] {}).get(); });
}
}
