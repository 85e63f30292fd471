// The ways to show a project's pools and threads.

#pragma once

#include "gate/Gate.h"
#include "inventory/Inventory.h"
#include "llvm/Support/JSON.h"

namespace poolguard {

struct Overview {
  Verdict &Result;
  std::vector<ExecutorInfo> Runners;
};

void writePoolTable(const Overview &Shown, llvm::raw_ostream &Out);
void writePoolJson(const Overview &Shown, llvm::raw_ostream &Out);
void writePoolGraph(const Overview &Shown, llvm::raw_ostream &Out);
void writePoolPage(const Overview &Shown, llvm::raw_ostream &Out);

/// The `pools` of the JSON format.
llvm::json::Array poolsAsJson(const Overview &Shown);

/// A runner's set-up for a person. What does not apply is empty.
struct Wording {
  explicit Wording(const ExecutorInfo &Described);
  /// All of it in one line, as in "pool, threads: 4, queue: unbounded, unnamed".
  std::string summary() const;

  std::string Kind, Threads, Queue, WhenFull, ThreadName;
};

/// The distinct functions, in order. Past \p Most, the last entry counts the rest.
std::vector<std::string> functionsIn(llvm::ArrayRef<FunctionSite> Sites, size_t Most);

} // namespace poolguard
