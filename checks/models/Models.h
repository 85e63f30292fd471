// What libraries do, read from YAML. docs/models.md describes the format.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace poolguard {

enum class Role : uint8_t {
  // Intrinsics. These leave no call in the facts.
  Forward,
  Move,
  Reference,
  Element,
  Assign,
  Add,
  Subtract,
  Swap,
  Exchange,
  Make,
  Bind,
  Invoke,
  // Containers and queues.
  Push,
  Pop,
  Size,
  Empty,
  Clear,
  Find,
  SetCapacity,
  // Starting work.
  Call,
  Callback,
  EntryPoint,
  CurrentExecutor,
  Adapter,
  Construct,
  Thread,
  Async,
  Submit,
  GlobalPool,
  Strand,
  RunLoop,
  SetThreads,
  StandAside,
  CoreCount,
  CarryContext,
  Wrap,
  RejectHandler,
  // Futures.
  Wait,
  Poll,
  GetFuture,
  Fulfil,
  Settled,
  Continuation,
  Watch,
  SpinEvents,
  Cancel,
  // Threads and synchronisation.
  Join,
  Detach,
  Stop,
  NameThread,
  CurrentThread,
  Idle,
  Acquire,
  Await,
  Release,
  Lock,
  Unlock,
  Sleep,
  Yield,
  Clock,
  // The outside world.
  Io,
  FileStatus,
  Open,
  InMemory,
  SetTimeout,
  Throws,
  Minimum,
  Maximum,
};
constexpr uint8_t RoleCount = std::to_underlying(Role::Maximum) + 1;

/// Names an argument of a call: `this`, a position counted from 0, or a parameter's name. In a
/// test, it may be `any`.
struct Argument {
  static constexpr int Any = -3, Absent = -2, Receiver = -1;
  int Index = Absent;
  std::string Name;

  explicit operator bool() const { return Index != Absent || !Name.empty(); }
};

/// Holds when an argument is one of some constants, has one of some bits, or one of some names.
struct ArgumentTest {
  Argument Which;
  std::vector<int64_t> Values;
  int64_t Bits = 0;
  std::vector<std::string> Names;
};

struct FunctionModel {
  std::vector<std::string> Names;
  Role CallRole = Role::Forward;
  /// What the call acts on. The receiver by default, or else argument 0.
  Argument Subject;
  /// The task, pushed item, name, limit or predicate.
  Argument Value;
  /// The call is timed when this argument is written out.
  Argument Timeout;
  /// The executor that the result submits to, or passes to its continuations.
  Argument Executor;
  /// A handler that is called once the task has ended.
  Argument Completion;
  /// The model applies only when every `When` holds and no `Unless` does.
  std::vector<ArgumentTest> When, Unless;
  /// The results that mean "done" and "not done", for a call that can go either way.
  std::optional<int64_t> Success, Failure;
  /// The process-wide pool that is returned, or used when none is passed.
  std::string Global;
  /// The timeouts that an Io call needs or an Open or SetTimeout call provides, and how to set
  /// them.
  std::vector<std::string> Limits;
  /// A SetTimeout call has no effect unless other calls provide these limits.
  std::vector<std::string> RequiredLimits;
  std::string Remedy;
  bool Blocks = false;
  bool Rejects = false;
  bool Synchronous = false;
  bool MayRunInline = false;
  bool BindsArguments = false;
  bool Emplaces = false;
  bool Once = false;
  bool OneShot = false;
  bool Helps = false;
  bool NoTimedForm = false;
  bool HidesErrors = false;
  bool ReportsErrors = false;
  bool Truncates = false;
  bool Named = false;
  /// A Pop that takes the oldest element.
  bool IsFifo = false;
  bool Throws = false;
  /// It takes a connection from the listening socket that is its subject.
  bool Accepts = false;
  bool IsDiskIo = false;
  /// It returns at once if its handle is ready, or is in non-blocking mode.
  bool IsPollable = false;
  bool StartsCoroutine = false;
  bool IsDetached = false;
  /// A waiter that helps cannot run this task.
  bool RunsOnlyOnWorkers = false;
  /// A Size that counts the running tasks alone.
  bool ExcludesQueued = false;
  /// These describe the pool that Global names.
  bool OnEventLoop = false, ForIo = false;
  bool BuiltIn = false;
};

enum class TypeKind : uint8_t {
  Holder,
  String,
  Container,
  Queue,
  Pool,
  EventLoop,
  Executor,
  Future,
  Coroutine,
  Thread,
  Runnable,
  LockGuard,
  QueueFull,
  Plain,
};

enum class QueueBound : uint8_t { None, Unbounded, Bounded };
enum class OnDestruction : uint8_t { Nothing, Drains, Drops };

struct TypeModel {
  std::vector<std::string> Names;
  TypeKind Kind = TypeKind::Plain;
  std::vector<FunctionModel> Methods;
  QueueBound Queue = QueueBound::None;
  OnDestruction Destructor = OnDestruction::Nothing;
  /// Constructor arguments.
  Argument Threads, MaxThreads, Capacity, QueueFrom, TaskFrom;
  /// Constructor arguments under which a full pool runs the task on the submitter, or under which
  /// it never grows to MaxThreads until its queue is full.
  std::vector<ArgumentTest> CallerRuns, GrowsLast;
  /// Constructor arguments under which an otherwise unbounded queue has a capacity.
  std::vector<ArgumentTest> BoundedWhen;
  /// The method that runs a Runnable.
  std::string Entry;
  /// Every object of the type stands for this process-wide pool.
  std::string Global;
  bool UnnamedWorkers = false;
  bool NeedsThreads = false;
  bool ForIo = false;
  /// The code that is submitted to it, or that handles its operations, runs on an event loop.
  bool OnEventLoop = false;
  /// A holder that does not keep its object alive, and can tell when it is gone.
  bool Weak = false;
  bool UniqueKeys = false;
};

/// What a name may say where the facts do not: they see through holders, and not every lock has a
/// model. A hint never causes a finding.
enum class Hint : uint8_t {
  Lock,
  ThreadName,
  Io,
  Length,
  SharedOwner,
  SoleOwner,
  View,
  Uncopyable,
  Value,
  Pure
};

struct NameHint {
  Hint Means = Hint::Lock;
  /// Whole identifiers.
  std::vector<std::string> Names;
  /// Parts of identifiers, in lower case, and the longer parts in which they mean nothing.
  std::vector<std::string> Parts, Except;
};

class Models {
public:
  /// The built-in models plus a project's \p Files. An error names the file and the line.
  static llvm::Expected<Models> load(llvm::ArrayRef<std::string> Files);

  Models(Models &&) = default;
  Models &operator=(Models &&) = default;

  /// The models of a function; the first whose conditions hold applies.
  llvm::ArrayRef<const FunctionModel *> function(llvm::StringRef QualifiedName) const;
  const TypeModel *type(llvm::StringRef QualifiedName) const;
  /// A quick test before building a qualified name.
  bool mayDescribe(llvm::StringRef Identifier) const { return Identifiers.contains(Identifier); }

  /// Library code is known through its model alone, and never read. With \p InProjectFile, only
  /// the entries of the project's own model files apply.
  bool ownsNamespace(llvm::StringRef Outermost, bool InProjectFile) const;
  bool ownsHeader(llvm::StringRef Path, bool InProjectFile) const;
  /// Returns the headers that identify a copy of a library inside the project.
  llvm::ArrayRef<std::string> getSignatureHeaders() const { return SignatureHeaders; }
  /// A logger's IO does not count. Its code is read only where it is part of the project.
  bool isLogging(llvm::StringRef Outermost) const { return LoggingNamespaces.contains(Outermost); }

  bool suggests(llvm::StringRef Identifier, Hint Meaning) const;

  /// Changes whenever any model's text does.
  uint64_t hash() const { return Hash; }

private:
  Models() = default;
  llvm::Error add(llvm::StringRef Name, llvm::StringRef Text, bool BuiltIn);
  std::string canonical(llvm::StringRef QualifiedName) const;

  std::deque<FunctionModel> FunctionStore;
  std::deque<TypeModel> TypeStore;
  llvm::StringMap<std::vector<const FunctionModel *>> Functions;
  llvm::StringMap<const TypeModel *> Types;
  llvm::StringSet<> Identifiers, LoggingNamespaces;
  /// The value is true for an entry that only a built-in model has.
  llvm::StringMap<bool> Namespaces, HeaderDirectories;
  std::vector<std::string> SignatureHeaders;
  std::vector<std::pair<std::string, std::string>> Aliases;
  std::vector<NameHint> Hints;
  uint64_t Hash = 0;
};

} // namespace poolguard
