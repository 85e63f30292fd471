// The threads, tasks, queues and waits of a program. Each list is computed when first needed.
// The rules, the fixes and the inventory all read this one model.

#pragma once

#include "analysis/summaries/Traversal.h"
#include "concurrency/Entities.h"

namespace poolguard {

class ConcurrencyModel : public AnalysisContext {
public:
  using AnalysisContext::AnalysisContext;

  /// The threads and the std::async calls, once for each wrapper on the way to their submitter.
  const std::deque<Task> &getThreads();
  /// The same, and the tasks of pools.
  const std::deque<Task> &getTasks();
  /// The code that libraries call on their own threads. It is not submitted, so is not a task.
  const std::deque<Task> &getHandlers();
  auto getTasksAndHandlers() { return llvm::concat<const Task>(getTasks(), getHandlers()); }
  /// Whether \p Call starts a task that outlasts it, itself or through wrappers.
  bool isSubmissionSite(const Node *Call);

  const std::deque<Queue> &getQueues();
  /// The queue that \p Push inserts into, or null.
  const Queue *getQueueOfEnqueue(const Node *Push);

  const std::vector<RejectionPath> &getRejectionPaths();
  const std::vector<WaitForEdge> &getWaitForEdges();

  /// The cached result of findAdmissionGuards.
  llvm::SmallVector<AdmissionGuard, 1> getAdmissionGuards(ProgramPoint Site,
                                                          const std::optional<AccessPath> &Target);

  /// The calls with the role \p CallRole that may act on \p Object.
  llvm::SmallVector<ProgramPoint, 2> getCallsOn(const AccessPath &Object, Role CallRole);

  StatisticsReport getStatistics() const;

private:
  using CallsByField =
      llvm::DenseMap<uint64_t, llvm::SmallVector<std::pair<const Node *, AccessPath>, 1>>;
  using GuardsOfTarget = std::pair<std::optional<AccessPath>, llvm::SmallVector<AdmissionGuard, 1>>;

  std::optional<std::deque<Task>> Threads, Tasks, Handlers;
  std::optional<std::deque<Queue>> Queues;
  std::optional<std::vector<RejectionPath>> RejectionPaths;
  std::optional<std::vector<WaitForEdge>> WaitForEdges;
  llvm::DenseMap<const Node *, const Queue *> QueueOfEnqueue;
  llvm::DenseSet<const Node *> SubmissionSites;
  std::map<Role, CallsByField> CallsByRole;
  llvm::DenseMap<std::pair<const Node *, const CallContext *>, std::vector<GuardsOfTarget>>
      GuardsBySite;
};

/// The base of a class that queries the model.
class ConcurrencyClient : protected AnalysisClient {
protected:
  explicit ConcurrencyClient(ConcurrencyModel &Model) : AnalysisClient(Model), Model(Model) {}

  ConcurrencyModel &Model;
};

} // namespace poolguard
