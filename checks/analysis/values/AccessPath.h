// Code in a calling context, and the storage that it can denote.

#pragma once

#include "ir/Node.h"
#include <optional>

namespace poolguard {

struct CallContext;

/// A node, as evaluated in one calling context. It converts to its node, which is null if absent.
struct ProgramPoint {
  const poolguard::Node *Node = nullptr;
  const CallContext *Context = nullptr;

  operator const poolguard::Node *() const { return Node; }
  const poolguard::Node *operator->() const { return Node; }
  bool operator==(const ProgramPoint &) const = default;

  /// Another node of the same function.
  ProgramPoint withNode(const poolguard::Node *Other) const { return {Other, Context}; }
  ProgramPoint getCondition() const { return withNode(Node->getCondition()); }
  ProgramPoint getLHS() const { return withNode(Node->getLHS()); }
  ProgramPoint getRHS() const { return withNode(Node->getRHS()); }
  ProgramPoint getOperand() const { return withNode(Node->getOperand()); }
  ProgramPoint getInitializer() const { return withNode(Node->getInitializer()); }
  ProgramPoint getBase() const { return withNode(Node->getBase()); }
  ProgramPoint getCallee() const { return withNode(Node->getCallee()); }
  ProgramPoint getReceiver() const { return withNode(Node->getReceiver()); }
  ProgramPoint getFirstOperand() const { return withNode(Node->getFirstOperand()); }
  ProgramPoint getArgument(unsigned Index) const { return withNode(Node->getArgument(Index)); }
};

/// The step from a container to any of its elements.
constexpr SymbolId AnyElement = 1;

/// A root and the members that lead from it, as in `server.pool.queue`. The root is a variable, an
/// expression that creates a value, or a `this` or a parameter that no caller is known for.
struct AccessPath {
  ProgramPoint Root;
  llvm::SmallVector<SymbolId, 2> Steps;

  /// Whether it is a root of that kind, with no steps.
  bool is(NodeKind Kind) const { return Steps.empty() && Root->is(Kind); }
  /// Whether its storage outlives a call.
  bool isRootedAtThisOrGlobal() const { return Root->isOneOf(NodeKind::This, NodeKind::Global); }
  bool isRootedAtLocal() const { return Root->is(NodeKind::VarDecl); }
  bool isElement() const { return !Steps.empty() && Steps.back() == AnyElement; }
  bool passesThroughElement() const { return llvm::is_contained(Steps, AnyElement); }
  AccessPath append(llvm::ArrayRef<SymbolId> Suffix) const {
    AccessPath Longer = *this;
    llvm::append_range(Longer.Steps, Suffix);
    return Longer;
  }
  AccessPath dropBack(size_t StepCount = 1) const {
    AccessPath Shorter = *this;
    Shorter.Steps.pop_back_n(StepCount);
    return Shorter;
  }

  /// The root's identity and that of its context. An unknown `this` is one object throughout.
  std::pair<uint64_t, uint64_t> getRootKey() const {
    if (isRootedAtThisOrGlobal())
      return {Root->is(NodeKind::Global) ? Root->getSymbolId() : 0, 0};
    return {reinterpret_cast<uintptr_t>(Root.Node), reinterpret_cast<uintptr_t>(Root.Context)};
  }
  bool operator==(const AccessPath &Other) const {
    return getRootKey() == Other.getRootKey() && Steps == Other.Steps;
  }
  /// Equal for the access paths with one root and the same steps, in whichever calling context.
  using ContextFreeKey = std::pair<uint64_t, llvm::SmallVector<SymbolId, 2>>;
  ContextFreeKey getContextFreeKey() const { return {getRootKey().first, Steps}; }
  /// Whether it is \p Prefix or a part of it.
  bool hasPrefix(const AccessPath &Prefix) const {
    return getRootKey() == Prefix.getRootKey() &&
           llvm::ArrayRef(Steps).take_front(Prefix.Steps.size()) == llvm::ArrayRef(Prefix.Steps);
  }
  /// The identity of the innermost member or variable, whichever object it belongs to.
  uint64_t getLastField() const {
    for (SymbolId Step : llvm::reverse(Steps))
      if (Step != AnyElement)
        return Step;
    return getRootKey().first;
  }
};

using AccessPaths = llvm::SmallVector<AccessPath, 2>;

/// One call of a function or lambda. Contexts are interned, so they compare by address.
struct CallContext {
  const Node *Body = nullptr;
  /// Absent in an outermost context.
  ProgramPoint CallSite;
  /// For a lambda, the context that created it.
  const CallContext *ClosureContext = nullptr;
  std::optional<AccessPath> Receiver;
  llvm::SmallVector<ProgramPoint, 2> Arguments;
  /// Its parameters stand for whatever any caller passes.
  bool HasUnknownCaller = false;
  /// For a coroutine that is resumed, the Await at which it continues.
  const Node *ResumePoint = nullptr;

  ProgramPoint getEntry() const { return {Body, this}; }
  /// The argument for a Parameter of Body; absent if it is not bound.
  ProgramPoint getArgumentFor(const Node *Parameter) const {
    unsigned Index = Parameter->getParameterIndex();
    return Index < Arguments.size() ? Arguments[Index] : ProgramPoint();
  }
};

/// \p Innermost, then the call site in each context above it.
inline llvm::SmallVector<ProgramPoint, 4> getCallChain(ProgramPoint Innermost) {
  llvm::SmallVector<ProgramPoint, 4> Chain;
  for (ProgramPoint Site = Innermost; Site; Site = Site.Context->CallSite)
    Chain.push_back(Site);
  return Chain;
}

inline ProgramPoint getOutermostSite(ProgramPoint Inner) {
  while (Inner.Context->CallSite)
    Inner = Inner.Context->CallSite;
  return Inner;
}

/// The element of \p Inner's call chain that lies in \p Context; absent if there is none.
inline ProgramPoint getSiteIn(const CallContext *Context, ProgramPoint Inner) {
  while (Inner && Inner.Context != Context)
    Inner = Inner.Context->CallSite;
  return Inner;
}

/// Whether \p Body is running at \p Inner, so that to call it would be recursion.
inline bool isOnCallStack(const Node *Body, ProgramPoint Inner) {
  while (Inner && Inner.Context->Body != Body)
    Inner = Inner.Context->CallSite;
  return Inner;
}

/// Whether to call \p Body at \p Site would enter it for a third time. A task may well call the
/// function that submitted it.
inline bool isRepeatedRecursion(const Node *Body, ProgramPoint Site) {
  return llvm::count_if(getCallChain(Site),
                        [&](ProgramPoint Caller) { return Caller.Context->Body == Body; }) > 1;
}

} // namespace poolguard
