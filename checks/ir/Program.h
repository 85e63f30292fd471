// The facts of one or many translation units, linked: symbols, definitions, overrides and callers.

#pragma once

#include "ir/Facts.h"
#include "models/Models.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <memory>

namespace poolguard {

struct Position {
  const SourceFile *File = nullptr;
  uint32_t Line = 0, Column = 0, Offset = 0;

  bool operator==(const Position &) const = default;
};

struct Function {
  std::vector<Node> Nodes;
  const SourceFile *File = nullptr;
  /// The build targets whose units define it.
  llvm::SmallVector<llvm::StringRef, 1> Targets;
  /// The oldest standard that it is compiled under; see UnitFacts::Standard.
  uint32_t Standard = 0;
  uint64_t Hash = 0;

  const Node *getBody() const { return Nodes.data(); }
};

class Program {
public:
  /// How much of the project the units cover. In a part of it, a function without a definition may
  /// do anything; in the whole, it belongs to a dependency.
  enum class Coverage : uint8_t { Partial, Whole };

  Program(const Models &LibraryModels, Coverage Covered)
      : LibraryModels(LibraryModels), Covered(Covered) {}

  /// Keeps one copy of what units share. The order of calls does not affect any result. Not
  /// thread-safe. \p Target names the executable or library that the unit is built for, if known:
  /// it decides between functions of the same name.
  void add(UnitFacts Unit, llvm::StringRef Target = "");
  /// For when a unit turns out to be missing. Call it before link().
  void markPartial() { Covered = Coverage::Partial; }
  /// Call once, after the last add() and before any query.
  void link();

  const Models &getModels() const { return LibraryModels; }
  bool isWhole() const { return Covered == Coverage::Whole; }
  bool hasAllMethodDefinitions(SymbolId Class) const {
    return isWhole() || getSymbol(Class).has(SymbolFlag::AllMethodsDefined);
  }
  /// In a stable order.
  llvm::ArrayRef<std::unique_ptr<Function>> functions() const { return Functions; }

  // Symbols.

  /// An empty symbol for an unknown id.
  const Symbol &getSymbol(SymbolId Id) const { return getLinkedSymbol(Id); }
  /// The symbol that a node declares, names or calls.
  const Symbol &getSymbol(const Node *Use) const;
  const Function &getFunction(const Node *Code) const { return *ByRoot.lookup(Code->getRoot()); }
  /// The named function around a node, through any lambdas.
  const Symbol &getEnclosingSymbol(const Node *Code) const { return getSymbol(Code->getRoot()); }
  bool isMain(const Node *Body) const { return getSymbol(Body).Name == "main"; }
  Position getPosition(const Node *Code) const;
  Position getPosition(const Symbol &Variable) const;
  /// The Call, Function, Global, Field and FieldInit nodes that name a symbol.
  llvm::ArrayRef<const Node *> getUses(SymbolId Id) const { return getLinkedSymbol(Id).Uses; }
  llvm::ArrayRef<SymbolId> getMembers(SymbolId Class) const {
    return getLinkedSymbol(Class).Members;
  }
  llvm::ArrayRef<SymbolId> getThreadLocals() const { return ThreadLocals; }
  /// Every Assign, Await, Catch, VarDecl, IndirectCall or Loop in the program.
  llvm::ArrayRef<const Node *> getNodes(NodeKind Kind) const;

  // Calls.

  /// The bodies of \p Callee as seen from \p Site; none if it is external or ambiguous.
  llvm::SmallVector<const Node *, 1> getDefinitions(SymbolId Callee, const Node *Site) const;
  llvm::ArrayRef<const Function *> getAllDefinitions(SymbolId Callee) const {
    return getLinkedSymbol(Callee).Definitions;
  }
  /// The bodies that a Call may run, overrides included.
  llvm::SmallVector<const Node *, 1> getCallees(const Node *Call) const;
  /// The Parameter that takes an argument of a Call in each of its callees; null in one that has
  /// too few.
  llvm::SmallVector<const Node *, 1> getReceivingParameters(const Node *Argument) const;
  /// The Calls that may run a function's body.
  llvm::SmallVector<const Node *, 4> getCallers(const Node *Body) const;
  /// Whether a node calls a function of the project that has no definition.
  bool isExternalCall(const Node *Call) const;
  /// Whether a virtual call has so many targets that it says little about the object.
  bool isPolymorphicCall(const Node *Call) const;
  bool isPolymorphicMethod(SymbolId Method) const;

  // Classes.

  /// A virtual call that may run more functions than this, or a method that more calls than this
  /// may reach through a base, is not followed. It keeps the work linear in the program.
  static constexpr size_t MaxOverrideCount = 256;
  /// A method and all that override it; none if they are more than MaxOverrideCount.
  llvm::ArrayRef<SymbolId> getOverrides(SymbolId Method) const;
  llvm::SmallVector<SymbolId, 4> getAllOverrides(SymbolId Method) const {
    return getRelatives(Method, &LinkedSymbol::Overriders, SIZE_MAX);
  }
  bool isOverrideOf(SymbolId Method, SymbolId Base) const { return derivesFrom(Method, Base); }
  /// The bodies of a class's destructor and of its bases'.
  llvm::SmallVector<const Node *, 1> getDestructors(SymbolId Class) const;
  /// The class of the local, the temporary or the deleted object that a node destroys; otherwise 0.
  SymbolId getDestroyedClass(const Node *Operation) const;
  /// The overloads of a method in a class, or in the nearest base that has it.
  llvm::SmallVector<SymbolId, 1> findMethod(SymbolId Class, llvm::StringRef Name) const;
  bool derivesFrom(SymbolId Class, SymbolId Base) const;

  // Models.

  /// The model of a class, or of its nearest modelled base.
  const TypeModel *getTypeModel(SymbolId Class) const;
  /// The model that applies to a node, if it is a modelled call.
  const FunctionModel *getModel(const Node *Call) const { return ModelOfCall.lookup(Call); }
  /// Every model of the function that a node names, whichever arguments it passes.
  llvm::ArrayRef<const FunctionModel *> getPossibleModels(const Node *Use) const {
    return getLinkedSymbol(Use->getSymbolId()).FunctionModels;
  }
  bool hasRole(const Node *Call, Role Expected) const { return hasAnyRole(Call, {Expected}); }
  bool hasAnyRole(const Node *Call, std::initializer_list<Role> Roles) const {
    const FunctionModel *Model = Call && Call->is(NodeKind::Call) ? getModel(Call) : nullptr;
    return Model && llvm::is_contained(Roles, Model->CallRole);
  }
  llvm::ArrayRef<const Node *> getCalls(Role Expected) const;
  /// The calls of every function that has a role for some arguments, whichever they pass.
  llvm::ArrayRef<const Node *> getPossibleCalls(Role Expected) const;
  /// The modelled virtual methods, and the modelled members, through which a library calls the
  /// project.
  llvm::ArrayRef<SymbolId> getEntryPoints() const { return EntryPoints; }
  /// The first model of a function, a function object or a member; null if it has none.
  const FunctionModel *getSymbolModel(SymbolId Id) const {
    llvm::ArrayRef<const FunctionModel *> Candidates = getLinkedSymbol(Id).FunctionModels;
    return Candidates.empty() ? nullptr : Candidates.front();
  }
  /// Whether a modelled call can throw on the input that it is passed.
  bool isThrowingCall(const Node *Call) const;
  /// Whether a node is a `co_await` that only asks for the coroutine's executor.
  bool isExecutorQuery(const Node *Await) const;
  /// The calls of constructors of modelled pools and executors.
  llvm::ArrayRef<const Node *> getPoolConstructions() const { return PoolConstructions; }
  /// Whether a library call is passed a function with a role, as `for_each` is passed `join`.
  bool appliesFunction(const Node *Call, Role Expected) const;
  /// Whether a modelled call runs its callable argument on the calling thread, before it returns.
  bool callsArgumentSynchronously(const Node *Call) const;
  /// Whether a node is a container whose elements are all moved or swapped out.
  bool movesContainer(const Node *Operand) const;
  /// Whether a node calls a library's function or function object.
  bool callsLibrary(const Node *Call) const;
  /// Whether a node calls a method of a library's class that has no model.
  bool callsOpaqueMethod(const Node *Call) const;

  /// A name also finds a member of an options aggregate or of a local that the call is passed.
  const Node *getArgument(const Node *Call, const Argument &Selector) const;
  bool satisfies(const Node *Call, const ArgumentTest &Test) const;
  /// What a modelled call acts on, which is the call itself if it is passed nothing.
  const Node *getSubject(const Node *Call) const;
  /// A modelled call's FunctionModel::Value, or null.
  const Node *getValue(const Node *Call) const { return getArgument(Call, getModel(Call)->Value); }
  bool isTimed(const Node *Call) const;

private:
  struct LinkedSymbol : Symbol {
    const SourceFile *Source = nullptr;
    const TypeModel *ClassModel = nullptr;
    SymbolId Destructor = 0;
    llvm::ArrayRef<const FunctionModel *> FunctionModels;
    llvm::SmallVector<const Function *, 1> Definitions;
    std::vector<SymbolId> Overriders, Members;
    mutable std::optional<llvm::SmallVector<SymbolId, 0>> Overrides;
    std::vector<const Node *> Uses;
  };
  const LinkedSymbol &getLinkedSymbol(SymbolId Id) const;
  void addSymbol(Symbol &&Added, const SourceFile *Source);
  void linkSymbol(LinkedSymbol &Entry);
  void addInferredModels(LinkedSymbol &Class);
  void indexNode(const Node &Use);
  bool matchesOperand(const Node *Operand, const ArgumentTest &Test) const;
  bool matchesModel(const Node *Call, const FunctionModel &Model) const;
  /// \p Start and the symbols that \p Edges lead to from it; it stops once they exceed \p MaxCount.
  llvm::SmallVector<SymbolId, 4> getRelatives(SymbolId Start,
                                              std::vector<SymbolId> LinkedSymbol::*Edges,
                                              size_t MaxCount = MaxOverrideCount) const;

  const Models &LibraryModels;
  Coverage Covered;
  std::map<std::pair<std::string, uint64_t>, SourceFile> Files;
  llvm::StringSet<> TargetNames;
  llvm::DenseMap<SymbolId, std::unique_ptr<LinkedSymbol>> Symbols;
  std::vector<std::unique_ptr<Function>> Functions;
  llvm::DenseMap<std::pair<const SourceFile *, uint64_t>, Function *> ByContent;
  llvm::DenseMap<const Node *, const Function *> ByRoot;
  llvm::DenseMap<const Node *, const FunctionModel *> ModelOfCall;
  std::map<Role, std::vector<const Node *>> CallsByRole, CallsByPossibleRole;
  std::map<NodeKind, std::vector<const Node *>> NodesByKind;
  std::vector<const Node *> PoolConstructions;
  std::vector<SymbolId> ThreadLocals, EntryPoints;
  std::deque<TypeModel> InferredTypes;
  std::deque<std::pair<FunctionModel, const FunctionModel *>> InferredMethods;
};

} // namespace poolguard
