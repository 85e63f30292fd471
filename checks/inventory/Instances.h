// Executor of the many ways to reach a pool mean the same one.
//
// A pool is known by the variables and members that lead to it. Its own methods reach it as
// `tasks_` and its users as `Server::io_.tasks_`, so the longest paths are the instances, and a
// shorter one stands for all that end with it. A path through a pointer from elsewhere starts at
// that pointer. It gets an entry of its own, unless the class has no named instance to confuse it
// with.

#pragma once

#include "concurrency/ConcurrencyModel.h"
#include "concurrency/Executors.h"
#include "inventory/Inventory.h"

namespace poolguard {

struct PoolInstance {
  Pool Executor;
  llvm::SmallVector<Declaration, 2> Path;
  /// Of a user-defined pool: one for each thread start that consumes it.
  llvm::SmallVector<const Queue *, 1> Consumed;
  /// Entry as seen from where it is submitted.
  std::vector<const Task *> Tasks;
  /// The pushes and submits that feed it, as seen from outside its own class.
  std::vector<ProgramPoint> EnqueueSites;
  /// What holds if it has no capacity.
  ExecutorInfo::Bound BoundWithoutCapacity = ExecutorInfo::Bound::ByCallers;
};

class PoolInstances {
public:
  explicit PoolInstances(ConcurrencyModel &Model);

  std::vector<PoolInstance> Instances;

  /// The indexes of the instances that \p Executor may be.
  llvm::ArrayRef<size_t> findInstances(const Pool &Executor) const;
  /// The pools that a push or a submit feeds.
  llvm::SmallVector<Pool, 1> getEnqueuedPools(ProgramPoint Push) const;

private:
  /// Innermost first, so that a path sorts just before those that extend it.
  using Key = std::pair<llvm::StringRef, std::vector<uint64_t>>;
  struct DeclarationPath {
    Key Steps;
    llvm::SmallVector<Declaration, 2> Path;
    /// It starts at a pointer to something that was made elsewhere.
    bool IsBorrowed = false;
  };

  DeclarationPath getDeclarationPath(const Pool &Executor) const;
  void addInstances(llvm::ArrayRef<Pool> Visited);
  void addDataPushes(ProgramPoint Push, SymbolId Class, std::vector<ProgramPoint> &Pushes) const;

  ConcurrencyModel &Model;

  std::map<Key, llvm::SmallVector<size_t, 1>> ByKey;
};

/// Leaves out each task that is only a step on the way to where it is submitted.
std::vector<const Task *> getOutermostTasks(const std::deque<Task> &Tasks);

} // namespace poolguard
