// The runtime's pools, and which library's pool each one can stand in for.

#pragma once

#include "fixes/CallerRuns.h"

namespace poolguard {

/// Its API needs this standard.
constexpr uint32_t RuntimeStandard = 2017;

struct Adapter {
  llvm::StringRef Replaces, Type, Header;
  /// The methods that mean the same in both, when given at most one argument, or any number.
  std::vector<llvm::StringRef> Methods, VariadicMethods;
  /// The functions that take either as their first argument.
  std::vector<llvm::StringRef> Functions;
  /// How many threads the original starts when it is not told.
  llvm::StringRef DefaultThreads;
  bool ZeroMeansDefault = false;
  /// Functions take the pool as a pointer.
  bool ByAddress = false;
  /// The original is an object of a GUI toolkit. It has settings of its own, so only single tasks
  /// can be moved off it, and those mostly come from the thread that draws the windows.
  bool OfToolkit = false;
  /// The original's destructor runs every queued task, so that a program need not join the pool.
  bool DrainsOnDestruction = false;

  bool hasMethod(llvm::StringRef Name, size_t Arguments) const {
    return llvm::is_contained(VariadicMethods, Name) ||
           (Arguments <= 1 && llvm::is_contained(Methods, Name));
  }
};

/// Null if the runtime has none for the class. One of the runtime's own stands for itself.
const Adapter *adapterFor(llvm::StringRef Class);
/// poolguard::thread_pool itself.
const Adapter &nativePool();
/// For a task that oneTBB enqueues, which the program does not wait for at exit.
const Adapter &getTbbArenaAdapter();
/// For user-defined pools, and wherever a task must give a std::future.
const Adapter &enqueuePool();

/// The options after the name and the threads: the capacity, and the policy that suits.
std::string boundsText(const Options &Settings, const CallerRunsHazards &Hazards);
/// The same, to finish a fix's title.
std::string boundsWords(const Options &Settings, const CallerRunsHazards &Hazards);

/// Declares a static pool before the statement of \p SubmissionSite, and returns its name.
std::string declarePool(FixContext &Context, FixBuilder &Edits, const Node *SubmissionSite,
                        const Adapter &Kind, llvm::StringRef Purpose,
                        const CallerRunsHazards &Hazards);

/// Turns a call of std::async into one of \p Method, on a pool of its own. Unlike std::async's,
/// that pool's futures do not wait for their task when they are destroyed.
void moveAsyncToPool(FixContext &Context, FixBuilder &Edits, const Task &Async, const Adapter &Kind,
                     llvm::StringRef Method);

} // namespace poolguard
