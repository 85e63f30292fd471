// Runs jobs in forked processes, so that a crash or a hang costs one job and no more.

#pragma once

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <list>
#include <memory>

namespace poolguard {

/// A job's end of its connection.
class Worker {
public:
  /// Sends \p Reply and pauses. Each Workers::resume() then forks the process as it is now, and
  /// the call returns the request in that copy.
  std::string pause(llvm::StringRef Reply);
  [[noreturn]] void finish(llvm::StringRef Reply) const;

private:
  friend class Workers;
  Worker(int Socket, unsigned Timeout);

  int Socket;
  unsigned Timeout;
};

/// The calling process must have only one thread.
class Workers {
public:
  /// A paused job, which ends with the last reference to it.
  struct Paused;
  using Handle = std::shared_ptr<Paused>;
  using Callback = llvm::unique_function<void(llvm::Expected<std::string> Reply, Handle Job)>;

  Workers(unsigned Limit, unsigned TimeoutInSeconds) : Limit(Limit), Timeout(TimeoutInSeconds) {}

  /// \p Job runs in a copy of this process until it calls finish(), and \p Done runs here, during a
  /// later wait().
  void start(llvm::function_ref<void(Worker &)> Job, Callback Done);
  void resume(const Handle &Job, llvm::StringRef Request, Callback Done);

  unsigned limit() const { return Limit; }
  bool isFull() const { return Running.size() >= Limit; }
  bool isIdle() const { return Running.empty(); }
  /// Blocks until one job has replied or died, and runs its callback.
  void wait();

private:
  struct Active {
    Handle Job;
    Callback Done;
    std::chrono::steady_clock::time_point Started;
  };
  /// Returns the job's end of a new connection, or -1 after failing \p Done.
  int connect(Callback Done);

  unsigned Limit, Timeout;
  std::list<Active> Running;
  std::vector<std::weak_ptr<Paused>> Connections;
};

} // namespace poolguard
