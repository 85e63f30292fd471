#include "concurrency/ConcurrencyModel.h"
#include "concurrency/Admission.h"
#include "concurrency/Handlers.h"
#include "concurrency/Queues.h"
#include "concurrency/Rejections.h"
#include "concurrency/Tasks.h"
#include "concurrency/WaitForGraph.h"

namespace poolguard {

const std::deque<Task> &ConcurrencyModel::getThreads() {
  if (!Threads)
    discoverThreads(*this, Threads.emplace());
  return *Threads;
}

const std::deque<Task> &ConcurrencyModel::getTasks() {
  if (Tasks)
    return *Tasks;
  getQueues();
  discoverPoolTasks(*this, Tasks.emplace(getThreads()));
  for (const Task &Started : *Tasks)
    if (!Started.IsSynchronous)
      SubmissionSites.insert(Started.SubmissionSite);
  return *Tasks;
}

const std::deque<Task> &ConcurrencyModel::getHandlers() {
  if (!Handlers)
    discoverHandlers(*this, Handlers.emplace());
  return *Handlers;
}

bool ConcurrencyModel::isSubmissionSite(const Node *Call) {
  getTasks();
  return SubmissionSites.contains(Call);
}

const std::deque<Queue> &ConcurrencyModel::getQueues() {
  if (Queues)
    return *Queues;
  for (const Queue &Discovered : Queues.emplace(discoverQueues(*this)))
    for (const Node *Push : Discovered.Enqueues)
      if (const Queue *&Target = QueueOfEnqueue[Push];
          !Target || (!Target->holdsTasks() && Discovered.holdsTasks()))
        Target = &Discovered;
  return *Queues;
}

const Queue *ConcurrencyModel::getQueueOfEnqueue(const Node *Push) {
  getQueues();
  return QueueOfEnqueue.lookup(Push);
}

const std::vector<RejectionPath> &ConcurrencyModel::getRejectionPaths() {
  if (!RejectionPaths)
    RejectionPaths = discoverRejectionPaths(*this);
  return *RejectionPaths;
}

const std::vector<WaitForEdge> &ConcurrencyModel::getWaitForEdges() {
  if (!WaitForEdges)
    WaitForEdges = discoverWaitForEdges(*this);
  return *WaitForEdges;
}

llvm::SmallVector<AdmissionGuard, 1>
ConcurrencyModel::getAdmissionGuards(ProgramPoint Site, const std::optional<AccessPath> &Target) {
  for (const auto &[KnownTarget, Guards] : GuardsBySite[{Site.Node, Site.Context}])
    if (KnownTarget == Target)
      return Guards;
  auto Guards = findAdmissionGuards(*this, Site, Target);
  return GuardsBySite[{Site.Node, Site.Context}].emplace_back(Target, Guards).second;
}

llvm::SmallVector<ProgramPoint, 2> ConcurrencyModel::getCallsOn(const AccessPath &Object,
                                                                Role CallRole) {
  auto [Entry, IsNew] = CallsByRole.try_emplace(CallRole);
  CallsByField &Index = Entry->second;
  for (const Node *Call : IsNew ? Linked.getCalls(CallRole) : llvm::ArrayRef<const Node *>()) {
    ProgramPoint Subject = Values.getRootContext(Linked.getSubject(Call));
    AccessPaths Subjects = Values.getPointsToSetFromAnyCaller({Subject});
    Subjects.push_back(Values.resolveAccessPath(Subject));
    for (const AccessPath &Path : Subjects)
      Index[Path.getLastField()].emplace_back(Call, Path);
  }
  llvm::SmallVector<ProgramPoint, 2> Matches;
  for (const auto &[Call, Subject] : Index[Object.getLastField()])
    if (Values.mayAlias(Subject, Object) && (Matches.empty() || Matches.back() != Call))
      Matches.push_back(Values.getRootContext(Call));
  return Matches;
}

StatisticsReport ConcurrencyModel::getStatistics() const {
  StatisticsReport Report = Stats.getReport();
  Report.FunctionCount = Linked.functions().size();
  Report.ControlFlowGraphCount = Flow.getGraphCount();
  Report.TaskCount = Tasks ? Tasks->size() : Threads ? Threads->size() : 0;
  Report.QueueCount = Queues ? Queues->size() : 0;
  return Report;
}

} // namespace poolguard
