#pragma once

#include "fixes/Adapters.h"
#include "fixes/Variables.h"

namespace poolguard {

/// Changes pools into the runtime's: their type, each construction, and nothing else.
class PoolSwap {
public:
  /// \p Submit names a home-made class's one method, which becomes `enqueue`.
  PoolSwap(FixContext &Context, SymbolId Class, const Adapter &Kind, llvm::StringRef Submit = "")
      : Context(Context), Class(Class), Kind(Kind), Submit(Submit) {}

  void add(const std::optional<Variable> &Pool);
  void offer(Finding &Found);

  FixBuilder Edits;

private:
  /// What the uses of one variable amount to.
  struct Usage {
    llvm::SmallVector<const Node *, 2> Constructions, Submits;
    llvm::SmallVector<const Node *, 1> Joins;
    /// A call that stops the pool or reads its state, and whose effect a bound would change.
    const Node *StateDependentCall = nullptr;
  };
  bool staysValid(const Node *Use, Usage &Seen);
  bool staysValidInCall(const Node *Use);
  CallerRunsHazards findHazards(const Variable &Pool, const Usage &Seen);
  bool replaceType(Span Within, const Token *Name);
  void construct(const Node *Construction, const Variable &Pool, llvm::StringRef Bounds);
  std::string defaultOptions(const Node *Construction, const Variable &Pool,
                             llvm::StringRef Bounds);

  FixContext &Context;
  SymbolId Class;
  const Adapter &Kind;
  llvm::StringRef Submit;
  std::vector<std::string> Names;
  CallerRunsHazards Worst;
};

/// Offers the swap for a variable that holds a library's pool, if the runtime has an adapter.
void offerLibrarySwap(FixContext &Context, Finding &Found, const std::optional<Variable> &Pool);

} // namespace poolguard
