// Which pool an expression denotes, and how that pool is configured.

#pragma once

#include "concurrency/ConcurrencyModel.h"

namespace poolguard {

llvm::SmallVector<Pool, 1> resolvePools(ConcurrencyModel &Model, ProgramPoint Expression);
/// The operand that says where a modelled call's task runs; null if there is none.
const Node *getExecutorArgument(const Program &Linked, const Node *Start);
/// The futures that a continuation follows.
AccessPaths getPredecessors(ConcurrencyModel &Model, ProgramPoint Continuation);
/// The pools that a continuation is given, or that an earlier future passes on to it.
llvm::SmallVector<Pool, 1> resolveContinuationPools(ConcurrencyModel &Model,
                                                    ProgramPoint Continuation);

/// Known only if every construction agrees.
std::optional<int64_t> getThreadCount(ConcurrencyModel &Model, const Pool &Executor);
/// A constructor argument, for each known construction of \p Object; absent where it is not passed.
llvm::SmallVector<ProgramPoint, 1> getConstructorArguments(ConcurrencyModel &Model,
                                                           const AccessPath &Object,
                                                           const Argument &Selector);
/// The objects that are returned by the factory from which a library's pool gets its queue.
AccessPaths findFactoryQueues(ConcurrencyModel &Model, const AccessPath &Object);
/// Whether a library's pool or queue may have a capacity.
bool mayHaveCapacity(ConcurrencyModel &Model, const AccessPath &Object);
/// Whether the project creates a library's pool or event loop, and gives it no capacity.
bool isOwnedWithoutCapacity(ConcurrencyModel &Model, const Pool &Executor);
/// Whether a library's pool is proved to have none, and the project owns it.
bool isUnboundedPool(ConcurrencyModel &Model, const Pool &Executor);

/// Zero disables a limit, and one this large is never meant to be reached.
inline bool meansNoLimit(int64_t Capacity) { return Capacity <= 0 || Capacity >= INT32_MAX; }

/// Where an object is declared.
struct Declaration {
  Position Location;
  llvm::StringRef Name;
  const Node *Local = nullptr;
  SymbolId Variable = 0;
};

/// The variables and members on the way to an object, outermost first, in the project's own code.
llvm::SmallVector<Declaration, 2> getDeclarations(const Program &Linked, const AccessPath &Object);
/// Whether a variable or member points to an object that was created elsewhere.
bool isBorrowed(ValueResolver &Values, const AccessPath &Holder);
/// Whether two access paths lead through different variables or members, each of which is given an
/// object that is created for it.
bool haveDistinctOwners(ValueResolver &Values, AccessPath First, AccessPath Second);
/// Whether the outermost declaration owns an object, with no borrowed pointer on the way to it.
bool isOwnedThroughout(ValueResolver &Values, const AccessPath &Object);

} // namespace poolguard
