// RUN: %expect thread-local-context %s
#include "Inputs/pools.h"
#include <random>
#include <string>
void use(const std::string &);

thread_local std::string User;
inline std::string &trace() {
  thread_local std::string Id;
  return Id;
}
inline void audit() { use(User); }
class Scope {
public:
  explicit Scope(std::string Id) : Outer(trace()) { trace() = std::move(Id); }
  ~Scope() { trace() = Outer; }

private:
  std::string Outer;
};

void readsTheSubmitters(Crew &Pool, std::string Name) {
  User = Name;
  Pool.post([] { use(User); }); // expect: 'User' is set by the submitter
  Pool.post([] { audit(); }); // expect
  Pool.post([Copy = User] { use(Copy); });
}
void throughAGuard(Crew &Pool, std::string Id) {
  Scope Traced(Id);
  Pool.post([] { use(trace()); }); // expect
  Pool.post([Id] {
    Scope Again(Id);
    use(trace());
  });
}
template <class F> void postTraced(Crew &Pool, F Work) {
  Pool.post([Work, Id = trace()] {
    Scope Restored(Id);
    Work();
  });
}
void wrapperCarriesIt(Crew &Pool, std::string Id) {
  Scope Traced(Id);
  postTraced(Pool, [] { use(trace()); });
}
void leavesItBehind(Crew &Pool, std::string Name) {
  Pool.post([Name] {
    User = Name; // expect: does not restore it
    audit();
  });
  Pool.post([Name] {
    User = Name;
    audit();
    User.clear();
  });
}
thread_local std::mt19937 Generator;
thread_local std::string *Cache;
inline std::string &cache() {
  if (!Cache)
    Cache = new std::string;
  return *Cache;
}
void perThreadState(Crew &Pool, std::string Name) {
  Generator.seed(1);
  cache();
  Pool.post([] { Generator(), use(cache()); });
  Pool.post([Name] {
    thread_local std::string Scratch;
    Scratch = Name;
    use(Scratch);
  });
}
class Request {
public:
  static Request &current() {
    static thread_local Request Instance;
    return Instance;
  }
  void setLocale(std::string Name) { Locale = std::move(Name); }
  std::string &locale() { return Locale; }

private:
  std::string Locale;
};
void throughMethods(Crew &Pool, std::string Name) {
  Request::current().setLocale(Name);
  Pool.post([] { use(Request::current().locale()); }); // expect
}

thread_local int *Slot;
void onlyCleared(Crew &Pool) {
  Slot = nullptr;
  Pool.post([] { use(std::to_string(*Slot)); });
}

struct Strand {
  explicit Strand(Job Body) : Native([Body] { Body(); }) {}
  std::jthread Native;
};
class Lane {
public:
  static thread_local Lane *Current;
  Lane() : Runner([this] { Current = this; serve(); }) {}
  void post(Job Next) {
    std::lock_guard Hold(Gate);
    Jobs.push_back(Next);
  }

private:
  void serve() {
    for (;;) {
      std::unique_lock Hold(Gate);
      Changed.wait(Hold, [this] { return !Jobs.empty(); });
      Job Next = Jobs.front();
      Jobs.pop_front();
      Next();
    }
  }
  std::mutex Gate;
  std::condition_variable Changed;
  std::deque<Job> Jobs;
  Strand Runner;
};
void setByAWrappedWorker(Lane &Pool) {
  Lane::Current = &Pool;
  Pool.post([] { Lane::Current->post([] {}); });
}
thread_local int LastError;
inline bool attempt(int Code) {
  if (Code) {
    LastError = Code;
    return false;
  }
  return true;
}
void readsAnErrorCode(Crew &Pool, int Code) {
  Pool.post([Code] { use(attempt(Code) ? "" : std::to_string(LastError)); });
}
