// The code that libraries call on their own threads, and which code runs on an event loop.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

/// Appends to \p Handlers, whose elements refer to each other.
void discoverHandlers(ConcurrencyModel &Model, std::deque<Task> &Handlers);

/// The model of the call or the member that registers a handler; null if it has no registration.
const FunctionModel *getRegistrationModel(const Program &Linked, const Task &Handler);

/// Tells an event loop from an object of the same class that is only used as a pool of workers.
class EventLoops : ConcurrencyClient {
public:
  explicit EventLoops(ConcurrencyModel &Model) : ConcurrencyClient(Model) {}

  bool runsOnEventLoop(const Task &Started);

private:
  bool isEventLoop(const Pool &Executor);
  bool hasSockets(const AccessPath &Loop);
  bool isRunOnlyByThreads(const AccessPath &Loop) const;

  /// The executors that sockets are constructed with.
  std::optional<AccessPaths> SocketExecutors;
  std::map<AccessPath::ContextFreeKey, bool> Results;
};

} // namespace poolguard
