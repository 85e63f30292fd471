// The one boundedness analysis, for queues and for threads.
//
// It follows a site outward through its callers. A path ends as bounded at an admission guard, and
// as unbounded at a source of repetition that has none: an input-driven loop, a registered handler,
// or a public entry point. What counts as such a source differs, and is a subclass's to say.

#pragma once

#include "concurrency/Admission.h"

namespace poolguard {

struct UnboundedProducer {
  /// The push or the start, in the context of the outermost caller.
  ProgramPoint Site;
  /// The loop, the registration of a callback, or the Body of an entry point.
  const Node *RepetitionSource = nullptr;
  /// A guard's limit that is zero or huge for this instance, and the constant that makes it so.
  const Node *DisabledLimit = nullptr, *DisablingConstant = nullptr;
  /// The repetition has no end, so that no guard further out can limit it.
  bool IsEndless = false;
  /// The outermost function is suspended until the item is done, so its loops add no more.
  bool IsAwaited = false;
  /// The item is a coroutine, or one coroutine has one such item at a time.
  bool IsOnePerCoroutine = false;
  /// That coroutine loops until it is stopped, so it is a listener or a session and not a request.
  bool IsInService = false;
};

class ProducerSearch : protected ConcurrencyClient {
public:
  virtual ~ProducerSearch() = default;

  llvm::SmallVector<UnboundedProducer, 1> run(ProgramPoint Innermost);
  /// Whether a limit was reached, so that some callers were not examined.
  bool isIncomplete() const { return IsIncomplete; }

protected:
  enum class GuardStatus : uint8_t { Unguarded, DependsOnInstance, Guarded };
  using ConcurrencyClient::ConcurrencyClient;

  /// Whether nothing accumulates on this path, so that its callers do not matter.
  virtual bool isHarmless(const UnboundedProducer &Path) = 0;
  /// The queue or pool that a path leads to; absent for a thread.
  virtual std::optional<AccessPath> getTarget(ProgramPoint /*Site*/) { return std::nullopt; }
  /// Whether \p Loop, around the outermost call of \p Site, repeats it without a bound.
  virtual bool isRepeatingLoop(ProgramPoint Site, ProgramPoint Loop) = 0;
  /// Whether a library's algorithm calls its argument for an unbounded number of elements.
  virtual bool isRepeatingAlgorithm(ProgramPoint Site, const Node *Algorithm) = 0;
  /// Whether the items of one call of the outermost function outlive that call.
  virtual bool accumulatesAcrossCalls(ProgramPoint Site) = 0;
  /// Whether each call of the outermost function, a callback or an entry point, brings new work.
  virtual bool bringsNewWork(ProgramPoint Site, bool IsCallback) = 0;
  /// Whether a guard's limit is disabled: for every instance, for some, or for none (Guarded).
  virtual GuardStatus classifyLimit(UnboundedProducer & /*Path*/, ProgramPoint /*Limit*/) {
    return GuardStatus::Guarded;
  }
  llvm::ArrayRef<UnboundedProducer> getProducersSoFar() const { return Producers; }

private:
  void followPath(UnboundedProducer Path);
  void trackCoroutine(UnboundedProducer &Path) const;
  void findRepeatingLoop(UnboundedProducer &Path);
  GuardStatus checkGuards(UnboundedProducer &Path, const Node *EndlessLoop);
  void addCallers(const UnboundedProducer &Path, llvm::ArrayRef<const Node *> CallSites);

  std::deque<UnboundedProducer> Worklist;
  llvm::SmallVector<UnboundedProducer, 1> Producers;
  /// The outermost calls that have been followed with a known repetition, by target.
  llvm::DenseSet<std::pair<const Node *, uint64_t>> RepeatedSites;
  bool IsIncomplete = false;
};

/// Whether \p Site, one of a function's call sites, registers it to be called any number of times.
bool isRepeatedCallback(ConcurrencyModel &Model, const Node *Site);

} // namespace poolguard
