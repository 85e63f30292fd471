// RUN: %expect caller-runs-hazard %s
#include "Inputs/pools.h"

inline void execute(Desk<0> &Pool, Job J) {
  if (!Pool.offer(J))
    J();
}
struct Guard {
  explicit Guard(std::mutex &Gate) : Gate(Gate) { Gate.lock(); }
  ~Guard() { Gate.unlock(); }
  std::mutex &Gate;
};
struct Cache {
  std::mutex Gate;
  Desk<0> Pool;
  void underALock(Job J) {
    std::lock_guard Hold(Gate);
    execute(Pool, J); // expect: can run inline while a lock is held
  }
  void underItsOwnGuard(Job J) {
    Guard Hold(Gate);
    execute(Pool, J); // expect
  }
  void fallsBackInPlace(Job J) {
    std::scoped_lock Hold(Gate);
    if (!Pool.offer(J))
      J(); // expect
  }
  void afterTheScope(Job J) {
    { std::lock_guard Hold(Gate); }
    execute(Pool, J);
  }
  void afterLeavingTheScope(Job J) {
    for (;;) {
      std::unique_lock Hold(Gate);
      if (Pool.backlog())
        break;
      Hold.unlock();
      Hold.lock();
    }
    execute(Pool, J);
  }
  void afterAnInnerScope(Job J, std::mutex &Inner) {
    std::lock_guard Hold(Gate);
    { std::lock_guard Briefly(Inner); }
    execute(Pool, J); // expect
  }
  void afterUnlocking(Job J) {
    std::unique_lock Hold(Gate);
    Hold.unlock();
    execute(Pool, J);
  }
  void neverInline(Job J) {
    std::lock_guard Hold(Gate);
    Pool.offer(J);
  }
  void lockedInsideTheTask() {
    execute(Pool, [this] { std::lock_guard Hold(Gate); });
  }
};
class Configurable {
public:
  enum class Policy { Reject, CallerRuns };
  explicit Configurable(Policy WhenFull) : WhenFull(WhenFull) {}
  bool submit(Job J) {
    if (Pool.offer(J))
      return true;
    if (WhenFull == Policy::CallerRuns)
      J();
    return false;
  }

private:
  Desk<1> Pool;
  Policy WhenFull;
};
struct Policies {
  std::mutex Gate;
  Configurable Inline{Configurable::Policy::CallerRuns}, Strict{Configurable::Policy::Reject};
  void run(Job J) {
    std::lock_guard Hold(Gate);
    Inline.submit(J); // expect
    Strict.submit(J);
  }
};
// A key whose call operator gives its bytes is no task.
struct Key {
  const char *operator()() const;
  void print() const;
};
struct Table {
  std::mutex Gate;
  std::vector<Key> Keys;
  void put(Key Next) {
    std::lock_guard Hold(Gate);
    if (Keys.size() >= 8)
      return Next.print();
    Keys.push_back(Next);
  }
};
class Writer {
public:
  void send(Job J) {
    std::lock_guard Hold(Gate);
    Pending.push_back(J);
    if (Pending.size() == 1)
      J();
  }

private:
  std::mutex Gate;
  std::deque<Job> Pending;
};
