// Less common ways to name a thread.
// RUN: %expect unnamed-thread %s
#include "Inputs/vendor/libraries.h"
#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <functional>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>


void work() {
  for (;;)
    sleep(1);
}
void *cwork(void *) {
  work();
  return 0;
}
void name(std::thread &t, const std::string &n) {
  pthread_setname_np(t.native_handle(), n.substr(0, 15).c_str());
}
void self(const char *n) { prctl(PR_SET_NAME, n); }
struct InAnAggregate {
  struct W {
    int id;
    std::thread t;
  };
  std::vector<W> ws;
  void go() {
    ws.push_back(W{1, std::thread(work)});
    name(ws.back().t, "c");
  }
};
struct ThroughAMapIterator {
  std::map<int, std::thread> ts;
  void go(int k) {
    auto r = ts.emplace(k, std::thread(work));
    name(r.first->second, "e");
  }
};
struct ThroughAReference {
  std::vector<std::thread> ts;
  void go() {
    auto &t = ts.emplace_back(work);
    name(t, "g");
  }
};
struct ThroughTheResult {
  std::vector<std::thread> ts;
  void go() { pthread_setname_np(ts.emplace_back(work).native_handle(), "h"); }
};
void byALibrary() {
  std::thread([] {
    vendor::set_thread_name("i");
    work();
  }).detach();
}
void bySystemCall() {
  std::thread([] {
    syscall(SYS_prctl, PR_SET_NAME, "j");
    work();
  }).detach();
}
void byProc() {
  std::thread([] {
    std::ofstream("/proc/thread-self/comm") << "k";
    work();
  }).detach();
}
struct ThroughACopiedId {
  pthread_t id;
  void go() {
    pthread_t t;
    pthread_create(&t, 0, cwork, 0);
    id = t;
    pthread_setname_np(id, "p");
  }
};
struct AfterASwap {
  std::thread t;
  void go() {
    std::thread tmp(work);
    t.swap(tmp);
    name(t, "q");
  }
};
struct AfterSwappingATemporary {
  std::thread t;
  void go() {
    std::thread(work).swap(t);
    name(t, "q");
  }
};
struct AfterAnAlgorithm {
  std::vector<std::thread> ts;
  void go() {
    std::generate_n(std::back_inserter(ts), 4, [] { return std::thread(work); });
    for (auto &t : ts)
      name(t, "s");
  }
};
struct InAConstructor {
  std::thread t;
  InAConstructor(std::thread x, const char *n) : t(std::move(x)) { name(t, n); }
};
void v() { InAConstructor x(std::thread(work), "v"); }
void throughAPointer() {
  std::thread([] {
    static auto fn = &pthread_setname_np;
    fn(pthread_self(), "w");
    work();
  }).detach();
}
struct InAnAlgorithm {
  std::vector<std::thread> ts;
  void go() {
    ts.emplace_back(work);
    std::ranges::for_each(ts, [](auto &t) { name(t, "y"); });
  }
};
struct ByATask {
  std::thread t{[this] {
    for (;;)
      for (auto &j : std::exchange(posted, {}))
        bySystemCall();
  }};
  std::vector<std::function<void()>> posted;
  void post(std::function<void()> j) { posted.push_back(j); }
};
void nameIt(ByATask &l) {
  l.post([] { self("loop"); });
}
void fit(const char *n) {
  if (strlen(n) > 15)
    n += strlen(n) - 15;
  pthread_setname_np(pthread_self(), n);
}
void ad() {
  std::thread([] { fit("a-very-long-thread-name"); }).join();
}
void retry(const char *n) {
  if (pthread_setname_np(pthread_self(), n) != 0) {
    char b[16];
    snprintf(b, 16, "%s", n);
    pthread_setname_np(pthread_self(), b);
  }
}
void ae() {
  std::thread([] { retry("a-very-long-thread-name"); }).join();
}
struct NamesOneOfTwo {
  std::thread a, b;
  void go() {
    a = std::thread(work);
    name(a, "a");
    b = std::thread(work); // expect
  }
};
void namesOnlyItself() {
  std::thread t(work); // expect
  self("parent");
  t.join();
}

class LentName {
  struct Swap {
    explicit Swap(const char *name) { pthread_setname_np(pthread_self(), name); }
    ~Swap() { pthread_setname_np(pthread_self(), "main"); }
  } swap;

public:
  explicit LentName(const char *name) : swap(name) {}
};
void inheritsThroughAMember() {
  LentName lent("heir");
  std::thread([] {}).detach();
}

void takesThePrefix() {
  std::thread([] {
    pthread_setname_np(pthread_self(), std::string("a-name-that-is-too-long", 15).c_str());
  }).join();
}
