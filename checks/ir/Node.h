// A function's body as a flat tree that is independent of Clang.
//
// Nodes are stored in pre-order, so a subtree is an array slice. They hold no pointers, so they are
// cached and linked without relocation. The tree keeps the source ranges and the statement
// structure that fixes need. It does not define execution order: analysis/cfg/ does.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/iterator.h"
#include <cassert>
#include <cstdint>
#include <utility>

namespace poolguard {

/// The same entity has the same id in every translation unit and every checkout. 0 is none.
using SymbolId = uint64_t;

/// Children are in brackets. Casts, parentheses, copies, `*`, `&` and smart pointers leave no node.
enum class NodeKind : uint16_t {
  Body,         ///< [Parameter..., Block]; Data is the function, or 0 in a lambda
  Parameter,    ///< Data is the variable
  VarDecl,      ///< [initializer?, a smart pointer's deleter?]; Data is the variable
  Block,        ///< [statement...]
  If,           ///< [condition, then, else]; also `?:`
  Loop,         ///< [condition or range, body, step]
  Switch,       ///< [condition, body]
  Case,         ///< [constant], or no child for `default`
  Try,          ///< [body, Catch...]
  Catch,        ///< [body]; Data is the caught class, or 0
  Return,       ///< [operand?]
  Break,        ///< no child
  Continue,     ///< no child
  Goto,         ///< Data identifies the label; 0 in a computed goto
  Label,        ///< Data identifies it within its function
  Throw,        ///< [operand?]; Data is the thrown class, or 0
  Delete,       ///< [operand]; Data is the destroyed class, or 0
  Await,        ///< [operand]; `co_await` or `co_yield`; Data is the class of the result, or 0
  Continuation, ///< the rest of the coroutine, as passed to the `await_suspend` under an Await
  Variable,     ///< Data is the distance back to its VarDecl or Parameter
  This,         ///< Data is the class
  Global,       ///< Data is the variable, which may be a static local or a static member
  Field,        ///< [base]; Data is the member
  Element,      ///< [base, index?]; an iterator counts as its element
  Function,     ///< a function used as a value; Data is the function
  Lambda,       ///< [Capture..., Body...]; a generic lambda has a Body for each instantiation
  Capture,      ///< [Variable, This, or the VarDecl of an init-capture]
  Call,         ///< [receiver?, argument...]; Data is the function or constructor
  IndirectCall, ///< [callee, argument...]
  Bind,         ///< [callee, argument...]
  Aggregate,    ///< [FieldInit...], or a list's elements; Data is the class, or 0
  FieldInit,    ///< [operand]; Data is the member
  Assign,       ///< [LHS, RHS]
  Operator,     ///< [operand...]; for Arithmetic, Data is the operator if that is one character
  Integer,      ///< Data is the value; also booleans, enumerators and null
  String,       ///< Data is a symbol whose name is the text
  Empty,        ///< an absent child
  Opaque,       ///< [child...]; any other expression
};

enum class Opcode : uint16_t {
  None,
  Not,
  And,
  Or,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Add,        ///< on an Assign: `+=`, `++`
  Subtract,   ///< on an Assign: `-=`, `--`
  Arithmetic, ///< any other computation
  DoWhile,
  ForEach,
  NoThrow, ///< on a Body
};

enum class NodeFlag : uint32_t {
  HasReceiver = 1 << 0,
  IsConstructorCall = 1 << 1, ///< with a receiver, of a base or a delegated constructor
  Virtual = 1 << 2,
  Callable = 1 << 3, ///< by type: a function, a function object or a runnable
  Pool = 1 << 4,     ///< by type: a modelled pool or executor
  Future = 1 << 5,   ///< by type: a modelled future
  String = 1 << 6,   ///< by type
  Moved = 1 << 7,
  ByReference = 1 << 8,        ///< `&x`, `std::ref(x)`, or a capture by reference
  Initializes = 1 << 9,        ///< an Assign that is the initializer of a member or a global
  IsDefaultArgument = 1 << 10, ///< also a capture by a capture-default
  CastToVoid = 1 << 11,
  FromMacro = 1 << 12,
  NoReturn = 1 << 13,
  OnHeap = 1 << 14,
  IsMutableArgument = 1 << 15,      ///< a number passed to a call that may change it
  Atomic = 1 << 16,                 ///< by type: atomic or volatile, or a pointer to such an object
  Coroutine = 1 << 17,              ///< the Body of a coroutine
  Dereferenced = 1 << 18,           ///< `*p`: the node denotes the pointee, not the pointer
  IsOverloadedComparison = 1 << 19, ///< of objects, such as durations whose units may differ
  IsPostfix = 1 << 20,              ///< `x++` or `x--`
  IsRotated = 1 << 21,              ///< a Loop whose condition is spelled `if (...) break;`
  Awaitable = 1 << 22,              ///< by type: the object that a coroutine returns
  IsYield = 1 << 23,                ///< an Await that is a `co_yield`
  StartsSuspended = 1 << 24,        ///< a coroutine that runs only once it is awaited or resumed
  KeepsExecutor = 1 << 25,          ///< a coroutine that always resumes on its own executor
  DiscardsException = 1 << 26,      ///< a coroutine whose `unhandled_exception` is empty
};

struct Node {
  NodeKind Kind = NodeKind::Empty;
  Opcode Operation = Opcode::None;
  /// This node included.
  uint32_t SubtreeSize = 1;
  uint64_t Flags = 0;
  /// The distance back to the parent; 0 in the root.
  uint32_t ParentOffset = 0;
  /// Where a diagnostic points, in the function's file. Offsets count bytes.
  uint32_t Line = 0, Column = 0, Offset = 0;
  /// The offsets of the first and of the last token.
  uint32_t BeginOffset = 0, EndOffset = 0;
  uint64_t Data = 0;

  class ChildIterator
      : public llvm::iterator_facade_base<ChildIterator, std::forward_iterator_tag, const Node> {
  public:
    explicit ChildIterator(const Node *Child = nullptr) : Child(Child) {}
    bool operator==(const ChildIterator &Other) const { return Child == Other.Child; }
    const Node &operator*() const { return *Child; }
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base is built on it
    ChildIterator &operator++() {
      Child += Child->SubtreeSize;
      return *this;
    }

  private:
    const Node *Child;
  };

  bool is(NodeKind Expected) const { return Kind == Expected; }
  bool is(NodeKind Expected, Opcode Code) const { return Kind == Expected && Operation == Code; }
  template <typename... Kinds> bool isOneOf(Kinds... Expected) const {
    return (is(Expected) || ...);
  }
  bool has(NodeFlag Flag) const { return Flags & std::to_underlying(Flag); }
  void set(NodeFlag Flag, bool Value = true) {
    Flags = Value ? Flags | std::to_underlying(Flag) : Flags & ~uint64_t{std::to_underlying(Flag)};
  }

  // The tree.

  const Node *getParent() const { return ParentOffset ? this - ParentOffset : nullptr; }
  bool isFirstChild() const { return ParentOffset == 1; }
  llvm::ArrayRef<Node> subtree() const { return {this, SubtreeSize}; }
  bool contains(const Node *Other) const { return this <= Other && Other < subtree().end(); }
  llvm::iterator_range<ChildIterator> children() const {
    return {ChildIterator(this + 1), ChildIterator(subtree().end())};
  }
  /// Null if there are too few.
  const Node *getChild(unsigned Index) const {
    for (const Node &Child : children())
      if (Index-- == 0)
        return &Child;
    return nullptr;
  }
  const Node *getNextSibling() const {
    const Node *Next = subtree().end();
    return ParentOffset && getParent()->contains(Next) ? Next : nullptr;
  }
  /// The nearest ancestor of kind \p Expected within the innermost function or lambda.
  const Node *findEnclosing(NodeKind Expected) const {
    for (const Node *Ancestor = getParent(); Ancestor; Ancestor = Ancestor->getParent()) {
      if (Ancestor->is(Expected))
        return Ancestor;
      if (Ancestor->is(NodeKind::Body))
        break;
    }
    return nullptr;
  }
  /// The Body of the innermost function or lambda.
  const Node *getFunctionBody() const {
    return is(NodeKind::Body) ? this : findEnclosing(NodeKind::Body);
  }
  /// The Body of the named function.
  const Node *getRoot() const {
    const Node *Root = this;
    while (Root->ParentOffset)
      Root = Root->getParent();
    return Root;
  }
  /// The subtree without the bodies of its lambdas, in pre-order.
  llvm::SmallVector<const Node *, 32> getEvaluatedNodes() const {
    llvm::SmallVector<const Node *, 32> Nodes{this};
    for (uint32_t Index = 1; Index < SubtreeSize;) {
      if (const Node &Descendant = this[Index]; Descendant.is(NodeKind::Body)) {
        Index += Descendant.SubtreeSize;
      } else {
        Nodes.push_back(&Descendant);
        ++Index;
      }
    }
    return Nodes;
  }

  // Typed accessors. An optional child is null when absent.

  int64_t getInteger() const {
    assert(is(NodeKind::Integer));
    return static_cast<int64_t>(Data);
  }
  SymbolId getSymbolId() const { return Data; }
  const Node *getDeclaration() const {
    assert(is(NodeKind::Variable));
    return this - Data;
  }
  unsigned getParameterIndex() const {
    assert(is(NodeKind::Parameter));
    return ParentOffset - 1;
  }
  const Node *getCondition() const {
    return getChildOf(0, NodeKind::If, NodeKind::Loop, NodeKind::Switch);
  }
  const Node *getThen() const { return getChildOf(1, NodeKind::If); }
  const Node *getElse() const { return getChildOf(2, NodeKind::If); }
  const Node *getBody() const {
    return isOneOf(NodeKind::Try, NodeKind::Catch)
               ? getChild(0)
               : getChildOf(1, NodeKind::Loop, NodeKind::Switch);
  }
  const Node *getStep() const { return getChildOf(2, NodeKind::Loop); }
  auto handlers() const { return llvm::drop_begin(children()); }
  const Node *getLHS() const { return getChildOf(0, NodeKind::Assign, NodeKind::Operator); }
  const Node *getRHS() const { return getChildOf(1, NodeKind::Assign, NodeKind::Operator); }
  const Node *getOperand() const {
    return getChildOf(0, NodeKind::Return, NodeKind::Throw, NodeKind::Delete, NodeKind::Await,
                      NodeKind::Operator, NodeKind::Case, NodeKind::Capture, NodeKind::FieldInit);
  }
  const Node *getInitializer() const {
    return getChildOf(0, NodeKind::VarDecl, NodeKind::Parameter);
  }
  /// Null for any node but the VarDecl of a smart pointer with a deleter.
  const Node *getDeleter() const { return is(NodeKind::VarDecl) ? getChild(1) : nullptr; }
  const Node *getBase() const { return getChildOf(0, NodeKind::Field, NodeKind::Element); }
  const Node *getIndex() const { return getChildOf(1, NodeKind::Element); }
  const Node *getCallee() const { return getChildOf(0, NodeKind::IndirectCall, NodeKind::Bind); }
  const Node *getReceiver() const { return has(NodeFlag::HasReceiver) ? this + 1 : nullptr; }
  /// What an operation acts on: a receiver, a callee or an LHS, or else its first argument.
  const Node *getFirstOperand() const { return getChild(0); }
  auto arguments() const { return llvm::drop_begin(children(), getFirstArgumentIndex()); }
  const Node *getArgument(unsigned Index) const {
    return getChild(Index + getFirstArgumentIndex());
  }

private:
  template <typename... Kinds>
  const Node *getChildOf(unsigned Index, [[maybe_unused]] Kinds... Expected) const {
    assert(isOneOf(Expected...) && "the accessor does not apply to this kind of node");
    return getChild(Index);
  }
  unsigned getFirstArgumentIndex() const {
    return SubtreeSize > 1 && (!is(NodeKind::Call) || has(NodeFlag::HasReceiver));
  }
};

} // namespace poolguard
