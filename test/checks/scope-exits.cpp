// What exceptions and the order of destruction do to a task that is still running.
// RUN: %expect dangling-task-capture,immediate-wait,unsafe-shutdown %s
#include "Inputs/pools.h"
#include <stdexcept>
#include <string>
void consume(int &);
void consume(const std::string &);
bool isValid();
void validate() {
  if (!isValid())
    throw std::runtime_error("invalid");
}

void throwsBeforeWait(Crew &Pool) {
  int Total = 0;
  auto Result = Pool.submit([&Total] { consume(Total); }); // expect: refers to 'Total'
  validate();
  Result.get();
}
void throwsAfterWait(Crew &Pool) {
  int Total = 0;
  auto Result = Pool.submit([&Total] { consume(Total); });
  isValid();
  Result.get();
  validate();
}
void firstResultThrows(Crew &Pool) {
  int Total = 0;
  std::vector<std::future<void>> Results;
  for (int Index = 0; Index < 4; ++Index)
    Results.push_back(Pool.submit([&Total] { validate(), consume(Total); })); // expect
  for (auto &Result : Results)
    Result.get();
}

struct Waiter {
  ~Waiter() { Result.wait(); }
  std::future<void> Result;
};
void guardOutlivesVariable(Crew &Pool) {
  Waiter Guard;
  int Total = 0;
  Guard.Result = Pool.submit([&Total] { consume(Total); }); // expect
}
void variableOutlivesGuard(Crew &Pool) {
  int Total = 0;
  Waiter Guard;
  Guard.Result = Pool.submit([&Total] { consume(Total); });
}

struct PoolDeclaredFirst {
  void start() { Pool.post([this] { consume(Name); }); } // expect: destroyed before 'Pool'
  Crew Pool{1};
  std::string Name;
};
struct PoolDeclaredLast {
  void start() { Pool.post([this] { consume(Name); }); }
  std::string Name;
  Crew Pool{1};
};

void dropsFutureAtEndOfBlock() {
  if (isValid()) {
    auto Unused = std::async(std::launch::async, isValid); // expect: is synchronous
  }
}
