// Points-to analysis and call resolution, on demand and by calling context.
//
// A local has the value of its reaching definition. Members and elements are flow-insensitive: they
// may hold whatever any store writes. An object is identified by its allocation site, or by the
// variable or member that it is created into. What cannot be resolved is returned unchanged.

#pragma once

#include "analysis/Statistics.h"
#include "analysis/cfg/ControlFlow.h"
#include "analysis/values/AccessPath.h"
#include "ir/NodeQueries.h"
#include "ir/Program.h"
#include <deque>

namespace poolguard {

struct CallTargets {
  llvm::SmallVector<const CallContext *, 2> Contexts;
  /// Callables and functions that have no definition. Library functions are not listed.
  AccessPaths Unresolved;

  llvm::SmallVector<ProgramPoint, 2> getEntries() const {
    return llvm::to_vector<2>(llvm::map_range(Contexts, std::mem_fn(&CallContext::getEntry)));
  }
};

class ValueResolver {
public:
  ValueResolver(const Program &Linked, ControlFlow &Flow, Statistics &Stats);

  // Access paths.

  /// \p Code in an outermost context of its function.
  ProgramPoint getRootContext(const Node *Code, bool HasUnknownCaller = false);
  /// The storage or value that an expression names. It follows aliases, bound parameters and
  /// accessors, but reads no member.
  AccessPath resolveAccessPath(ProgramPoint Expression);
  AccessPath resolveAccessPath(const AccessPath &Start) {
    return resolveAccessPath(Start.Root).append(Start.Steps);
  }
  /// The access path that a modelled call acts on.
  AccessPath resolveSubject(ProgramPoint Call) {
    return resolveAccessPath(Call.withNode(Linked.getSubject(Call)));
  }
  /// The object, or the container's elements, that an operation clears, resets or deletes.
  std::optional<AccessPath> getDestroyedObject(ProgramPoint Operation);
  /// Whether two access paths from unrelated contexts could denote the same storage.
  bool mayAlias(const AccessPath &First, const AccessPath &Second) const;
  /// The same, where both also end in the same variable or member.
  bool isSameField(const AccessPath &First, const AccessPath &Second) const {
    return First.getLastField() == Second.getLastField() &&
           First.isElement() == Second.isElement() && mayAlias(First, Second);
  }
  /// The symbol of the innermost variable, member or call.
  const Symbol &getSymbol(const AccessPath &Path) const;
  SymbolId getClass(const AccessPath &Path) const;
  const TypeModel *getTypeModel(const AccessPath &Path) const {
    return Linked.getTypeModel(getClass(Path));
  }
  bool hasTypeKind(const AccessPath &Path, TypeKind Kind) const {
    const TypeModel *Model = getTypeModel(Path);
    return Model && Model->Kind == Kind;
  }
  /// Whether a container's type bounds its size.
  bool hasFixedLength(const AccessPath &Container) const;
  bool holdsThreads(const AccessPath &Container) const {
    return hasTypeKind(Container.append(AnyElement), TypeKind::Thread);
  }
  /// The Variable nodes that name a local or a parameter.
  llvm::ArrayRef<const Node *> getUses(const Node *Declaration);
  /// Whether only its own function's assignments, to its name, can change a local or a parameter.
  bool isUnaliased(const Node *Declaration);
  /// The one VarDecl, Parameter or Assign that sets the value at a use of a reassigned variable.
  /// Null if there are several, or if the variable is set only once.
  const Node *getReachingDefinition(const Node *Use);
  /// Every value that a local is ever set to.
  AccessPaths getDefinitions(ProgramPoint Declaration);
  /// The VarDecl or Parameter of a Variable, in the context that owns it.
  ProgramPoint getDeclaration(ProgramPoint Variable);

  // Points-to sets.

  /// What an access path may denote once members, elements and pointers are read.
  AccessPaths getPointsToSet(const AccessPath &Start);
  AccessPaths getPointsToSet(ProgramPoint Expression) {
    return getPointsToSet(AccessPath{Expression});
  }
  /// The same, where a parameter that no context binds stands for what any caller passes.
  AccessPaths getPointsToSetFromAnyCaller(const AccessPath &Start);
  /// The constructor calls and aggregates that may have created an object.
  llvm::SmallVector<ProgramPoint, 1> getConstructions(const AccessPath &Object);
  /// \p Code as run on one object: in its constructor's context, where that is known.
  ProgramPoint getContextOnObject(const Node *Code, const AccessPath &Receiver);
  /// The Assign and FieldInit nodes, and the uses by address, that may write a member or a global.
  llvm::ArrayRef<const Node *> getStores(uint64_t Field) const {
    return lookupNodes(Stores, Field);
  }
  /// The pushes and assignments that may write an element of the container in \p Field.
  llvm::ArrayRef<const Node *> getElementStores(uint64_t Field) const {
    return lookupNodes(ElementStores, Field);
  }

  // Constants.

  /// Every value that a number may have; empty if any is unknown.
  llvm::SmallVector<int64_t, 2> getConstants(const AccessPath &Number);
  std::optional<int64_t> getConstant(ProgramPoint Number);
  /// A literal, or the literal that a context binds to a parameter which it never changes.
  std::optional<int64_t> getConstantArgument(ProgramPoint Number);
  /// The value of a condition that compares constants. Without \p ReadsMembers it considers only
  /// literals and arguments.
  std::optional<bool> evaluateCondition(ProgramPoint Condition, bool ReadsMembers);
  /// Whether a model's test on a constant may hold for the variable that a call passes.
  bool maySatisfy(ProgramPoint Call, const ArgumentTest &Test);
  /// Whether such a variable may select a model of the callee that satisfies \p Predicate.
  bool maySelectModel(ProgramPoint Call, llvm::function_ref<bool(const FunctionModel &)> Predicate);
  /// The model that a call's tests on classes select, judged by the objects that it is passed and
  /// not by their declared types. Null if none does.
  const FunctionModel *selectModel(ProgramPoint Call);
  /// Whether a launch policy that is chosen at run time may defer a task to its waiter.
  bool mayBeDeferred(ProgramPoint Start) {
    return maySelectModel(
        Start, [](const FunctionModel &Model) { return Model.CallRole == Role::Settled; });
  }

  // Call targets.

  /// What runs during a call, callables that a library calls synchronously included. For a node
  /// that destroys an object or declares a local, its destructors.
  CallTargets resolveCallTargets(ProgramPoint Call);
  /// What may run as a local goes out of scope: its destructors, its deleter, or the callable of a
  /// library's scope guard.
  llvm::SmallVector<ProgramPoint, 1> resolveScopeExit(ProgramPoint Declaration);
  /// The destructors of a temporary or a deleted object.
  CallTargets resolveDestructors(ProgramPoint Site, SymbolId Class, const AccessPath &Object);
  /// What the callable arguments of any call run.
  CallTargets resolveCallbacks(ProgramPoint Call);
  /// Whether what is submitted as a task is a library's container of tasks.
  bool isTaskGraph(const AccessPath &Callable) const;
  /// What calling a callable, or running a runnable object, runs.
  CallTargets resolveCallable(const AccessPath &Callable, ProgramPoint Site,
                              llvm::ArrayRef<ProgramPoint> Arguments = {});
  CallTargets resolveVirtualCall(const AccessPath &Object, SymbolId Method, ProgramPoint Site,
                                 llvm::ArrayRef<ProgramPoint> Arguments = {});
  /// The callable arguments of a modelled call.
  llvm::SmallVector<ProgramPoint, 1> getCallableArguments(ProgramPoint Call) const;
  /// What a modelled call runs, now or later, of those arguments.
  CallTargets resolveTaskBodies(ProgramPoint Call);
  /// The nodes from which a body is run: calls, thread starts and binds; for a lambda that its
  /// function does not call, the Lambda.
  llvm::ArrayRef<const Node *> getCallSites(const Node *Body);
  /// \p Inner with its outermost context now called from \p Site. Absent if that cannot happen, or
  /// if it would be recursion.
  ProgramPoint instantiateAtCallSite(ProgramPoint Inner, const Node *Site);

  // Coroutines.

  /// Whether a coroutine suspends until the operation that \p Start begins has ended, or returns
  /// the operation for its caller to await.
  bool isAwaited(const Node *Start);
  /// Whether \p Call only creates a coroutine, and passes it to other code that runs it.
  bool isDeferredCall(const Node *Call);
  /// The modelled call that submits the coroutine which \p Creation yields; otherwise null.
  const Node *findCoroutineSubmit(const Node *Creation);

private:
  /// Counts the recursion depth and the steps of the outermost query.
  class QueryBudget {
  public:
    QueryBudget(ValueResolver &Owner, const Node *Site, int StepCount = MaxPointsToSteps);
    QueryBudget(const QueryBudget &) = delete;
    ~QueryBudget() { --Owner.QueryDepth; }
    bool isExhausted() const;

  private:
    ValueResolver &Owner;
  };
  using HashInput = llvm::SmallVector<uint64_t, 24>;
  using Digest = std::pair<uint64_t, uint64_t>;
  static void appendToHashInput(HashInput &Input, const AccessPath &Path);
  static Digest computeDigest(const HashInput &Input);

  const CallContext *internContext(CallContext Context);
  const CallContext *findRelatedContext(const Node *Body, const CallContext *Related);
  const CallContext *enterCallee(ProgramPoint Call, const Node *Body);
  const CallContext *getCalleeContext(ProgramPoint Site, const Node *Body);
  const CallContext *findConstructorContext(ProgramPoint Construction, const Node *Body);
  AccessPath resolveVariable(ProgramPoint Use);
  AccessPath resolveLocal(ProgramPoint Declaration);
  AccessPath resolveCallResult(ProgramPoint Call);
  AccessPath getCreationTarget(ProgramPoint Creation);
  bool isReassigned(const Node *Parameter);
  bool isOutArgument(const Node *Use);
  bool isObject(const AccessPath &Path) const;

  void indexStores();
  AccessPaths getRootAlternatives(const AccessPath &Root);
  AccessPaths getContents(const AccessPath &Storage);
  AccessPath getStoreTarget(const Node *Store);
  void addStoredValues(const AccessPath &Storage, const Node *Store,
                       llvm::ArrayRef<ProgramPoint> Creations, AccessPaths &Results);
  AccessPaths getPassedValues(ProgramPoint Parameter);
  CallTargets resolveCoroutine(const AccessPath &Coroutine, ProgramPoint Site);
  void addDefinitions(SymbolId Function, CallContext Prototype, CallTargets &Targets);

  const Program &Linked;
  ControlFlow &Flow;
  Statistics &Stats;
  unsigned QueryDepth = 0;
  int RemainingSteps = 0;
  const Node *QuerySite = nullptr;
  std::deque<CallContext> ContextStorage;
  llvm::DenseMap<Digest, const CallContext *> Contexts;
  llvm::DenseMap<std::pair<const Node *, unsigned>, const CallContext *> RootContexts;
  llvm::DenseMap<Digest, AccessPaths> PointsToSets;
  llvm::DenseMap<const Node *, bool> OutArguments, UnaliasedVariables;
  llvm::DenseMap<const Node *, const Node *> ReachingAssignments;
  /// The fields whose class a virtual call has failed to find within its budget.
  llvm::DenseSet<uint64_t> OverBudgetFields;
  /// The fields whose contents take most of a query's budget by themselves. They are not read
  /// again.
  llvm::DenseSet<uint64_t> UnresolvableFields;
  /// The locals that are no other name for a value, in any context.
  llvm::DenseSet<const Node *> SelfNamedLocals;
  /// By Body: the operand of its only return statement, or null.
  llvm::DenseMap<const Node *, const Node *> OnlyResults;
  llvm::DenseMap<const Node *, AccessPath> StoreTargets;
  llvm::DenseSet<const Node *> IndexedFunctions;
  llvm::DenseMap<const Node *, std::vector<const Node *>> Uses, CallSites;
  llvm::DenseMap<uint64_t, std::vector<const Node *>> Stores, ElementStores;
};

} // namespace poolguard
