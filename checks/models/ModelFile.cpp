#include "models/ModelFile.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/YAMLTraits.h"

using namespace poolguard;

LLVM_YAML_IS_SEQUENCE_VECTOR(ArgumentTest)
LLVM_YAML_IS_SEQUENCE_VECTOR(FunctionModel)
LLVM_YAML_IS_SEQUENCE_VECTOR(NameHint)
LLVM_YAML_IS_SEQUENCE_VECTOR(NamespaceAlias)
LLVM_YAML_IS_SEQUENCE_VECTOR(TypeModel)

static constexpr std::pair<const char *, Role> RoleNames[] = {
    {"forward", Role::Forward},
    {"move", Role::Move},
    {"reference", Role::Reference},
    {"element", Role::Element},
    {"assign", Role::Assign},
    {"add", Role::Add},
    {"subtract", Role::Subtract},
    {"swap", Role::Swap},
    {"exchange", Role::Exchange},
    {"make", Role::Make},
    {"bind", Role::Bind},
    {"invoke", Role::Invoke},
    {"push", Role::Push},
    {"pop", Role::Pop},
    {"size", Role::Size},
    {"empty", Role::Empty},
    {"clear", Role::Clear},
    {"find", Role::Find},
    {"set-capacity", Role::SetCapacity},
    {"call", Role::Call},
    {"callback", Role::Callback},
    {"entry-point", Role::EntryPoint},
    {"current-executor", Role::CurrentExecutor},
    {"adapter", Role::Adapter},
    {"construct", Role::Construct},
    {"thread", Role::Thread},
    {"async", Role::Async},
    {"submit", Role::Submit},
    {"global-pool", Role::GlobalPool},
    {"strand", Role::Strand},
    {"run-loop", Role::RunLoop},
    {"set-threads", Role::SetThreads},
    {"stand-aside", Role::StandAside},
    {"core-count", Role::CoreCount},
    {"carry-context", Role::CarryContext},
    {"wrap", Role::Wrap},
    {"reject-handler", Role::RejectHandler},
    {"wait", Role::Wait},
    {"poll", Role::Poll},
    {"get-future", Role::GetFuture},
    {"fulfil", Role::Fulfil},
    {"settled", Role::Settled},
    {"continuation", Role::Continuation},
    {"watch", Role::Watch},
    {"spin-events", Role::SpinEvents},
    {"cancel", Role::Cancel},
    {"join", Role::Join},
    {"detach", Role::Detach},
    {"stop", Role::Stop},
    {"name-thread", Role::NameThread},
    {"current-thread", Role::CurrentThread},
    {"idle", Role::Idle},
    {"acquire", Role::Acquire},
    {"await", Role::Await},
    {"release", Role::Release},
    {"lock", Role::Lock},
    {"unlock", Role::Unlock},
    {"sleep", Role::Sleep},
    {"yield", Role::Yield},
    {"clock", Role::Clock},
    {"io", Role::Io},
    {"file-status", Role::FileStatus},
    {"open", Role::Open},
    {"in-memory", Role::InMemory},
    {"set-timeout", Role::SetTimeout},
    {"throws", Role::Throws},
    {"minimum", Role::Minimum},
    {"maximum", Role::Maximum},
};

llvm::StringRef poolguard::getRoleName(Role Named) {
  return std::ranges::find(RoleNames, Named, &std::pair<const char *, Role>::second)->first;
}

namespace llvm::yaml {

template <> struct ScalarEnumerationTraits<Role> {
  static void enumeration(IO &In, Role &Value) {
    for (auto [Name, Named] : RoleNames)
      In.enumCase(Value, Name, Named);
  }
};

template <> struct ScalarEnumerationTraits<TypeKind> {
  static void enumeration(IO &In, TypeKind &Value) {
    In.enumCase(Value, "holder", TypeKind::Holder);
    In.enumCase(Value, "text", TypeKind::String);
    In.enumCase(Value, "container", TypeKind::Container);
    In.enumCase(Value, "queue", TypeKind::Queue);
    In.enumCase(Value, "pool", TypeKind::Pool);
    In.enumCase(Value, "event-loop", TypeKind::EventLoop);
    In.enumCase(Value, "executor", TypeKind::Executor);
    In.enumCase(Value, "future", TypeKind::Future);
    In.enumCase(Value, "coroutine", TypeKind::Coroutine);
    In.enumCase(Value, "thread", TypeKind::Thread);
    In.enumCase(Value, "runnable", TypeKind::Runnable);
    In.enumCase(Value, "lock-guard", TypeKind::LockGuard);
    In.enumCase(Value, "queue-full", TypeKind::QueueFull);
    In.enumCase(Value, "plain", TypeKind::Plain);
  }
};

template <> struct ScalarEnumerationTraits<QueueBound> {
  static void enumeration(IO &In, QueueBound &Value) {
    In.enumCase(Value, "none", QueueBound::None);
    In.enumCase(Value, "unbounded", QueueBound::Unbounded);
    In.enumCase(Value, "bounded", QueueBound::Bounded);
  }
};

template <> struct ScalarEnumerationTraits<OnDestruction> {
  static void enumeration(IO &In, OnDestruction &Value) {
    In.enumCase(Value, "nothing", OnDestruction::Nothing);
    In.enumCase(Value, "drains", OnDestruction::Drains);
    In.enumCase(Value, "drops", OnDestruction::Drops);
  }
};

template <> struct ScalarEnumerationTraits<Hint> {
  static void enumeration(IO &In, Hint &Value) {
    In.enumCase(Value, "lock", Hint::Lock);
    In.enumCase(Value, "thread-name", Hint::ThreadName);
    In.enumCase(Value, "io", Hint::Io);
    In.enumCase(Value, "length", Hint::Length);
    In.enumCase(Value, "shared-owner", Hint::SharedOwner);
    In.enumCase(Value, "sole-owner", Hint::SoleOwner);
    In.enumCase(Value, "view", Hint::View);
    In.enumCase(Value, "uncopyable", Hint::Uncopyable);
    In.enumCase(Value, "value", Hint::Value);
    In.enumCase(Value, "pure", Hint::Pure);
  }
};

template <> struct ScalarTraits<Argument> {
  static StringRef input(StringRef Text, void *, Argument &Value) {
    if (Text == "this")
      Value.Index = Argument::Receiver;
    else if (Text == "any")
      Value.Index = Argument::Any;
    else if (Text.getAsInteger(10, Value.Index))
      Value.Name = Text.str();
    else if (Value.Index < 0)
      return "an argument is 'this', a position from 0, or a parameter's name";
    return {};
  }
  static void output(const Argument &, void *, raw_ostream &) {}
  static QuotingType mustQuote(StringRef) { return QuotingType::None; }
};

template <> struct MappingTraits<ArgumentTest> {
  static void mapping(IO &In, ArgumentTest &Test) {
    In.mapRequired("argument", Test.Which);
    In.mapOptional("values", Test.Values);
    In.mapOptional("bits", Test.Bits);
    In.mapOptional("names", Test.Names);
  }
};

template <> struct MappingTraits<FunctionModel> {
  static void mapping(IO &In, FunctionModel &Model) {
    In.mapRequired("names", Model.Names);
    In.mapRequired("role", Model.CallRole);
    In.mapOptional("subject", Model.Subject);
    In.mapOptional("value", Model.Value);
    In.mapOptional("timeout", Model.Timeout);
    In.mapOptional("executor", Model.Executor);
    In.mapOptional("completion", Model.Completion);
    In.mapOptional("when", Model.When);
    In.mapOptional("unless", Model.Unless);
    In.mapOptional("success", Model.Success);
    In.mapOptional("failure", Model.Failure);
    In.mapOptional("global", Model.Global,
                   Model.CallRole == Role::GlobalPool ? "a global pool" : "");
    In.mapOptional("limits", Model.Limits);
    In.mapOptional("requires", Model.RequiredLimits);
    In.mapOptional("remedy", Model.Remedy);
    In.mapOptional("blocks", Model.Blocks);
    In.mapOptional("refuses", Model.Rejects);
    In.mapOptional("synchronous", Model.Synchronous);
    In.mapOptional("may-run-inline", Model.MayRunInline);
    In.mapOptional("binds-arguments", Model.BindsArguments);
    In.mapOptional("emplaces", Model.Emplaces);
    In.mapOptional("once", Model.Once);
    In.mapOptional("one-shot", Model.OneShot);
    In.mapOptional("helps", Model.Helps);
    In.mapOptional("no-timed-form", Model.NoTimedForm);
    In.mapOptional("hides-errors", Model.HidesErrors);
    In.mapOptional("reports-errors", Model.ReportsErrors);
    In.mapOptional("truncates", Model.Truncates);
    In.mapOptional("named", Model.Named);
    In.mapOptional("fifo", Model.IsFifo);
    In.mapOptional("throws", Model.Throws, Model.CallRole == Role::Throws);
    In.mapOptional("accepts", Model.Accepts);
    In.mapOptional("disk", Model.IsDiskIo);
    In.mapOptional("pollable", Model.IsPollable);
    In.mapOptional("coroutine", Model.StartsCoroutine);
    In.mapOptional("detached", Model.IsDetached);
    In.mapOptional("workers-only", Model.RunsOnlyOnWorkers);
    In.mapOptional("excludes-queued", Model.ExcludesQueued);
    In.mapOptional("on-event-loop", Model.OnEventLoop);
    In.mapOptional("for-io", Model.ForIo);
  }
};

template <> struct MappingTraits<TypeModel> {
  static void mapping(IO &In, TypeModel &Model) {
    In.mapRequired("names", Model.Names);
    In.mapOptional("kind", Model.Kind);
    In.mapOptional("methods", Model.Methods);
    In.mapOptional("queue", Model.Queue);
    In.mapOptional("destructor", Model.Destructor);
    In.mapOptional("threads", Model.Threads);
    In.mapOptional("max-threads", Model.MaxThreads);
    In.mapOptional("capacity", Model.Capacity);
    In.mapOptional("queue-from", Model.QueueFrom);
    In.mapOptional("task-from", Model.TaskFrom);
    In.mapOptional("bounded-when", Model.BoundedWhen);
    In.mapOptional("caller-runs", Model.CallerRuns);
    In.mapOptional("grows-last", Model.GrowsLast);
    In.mapOptional("entry", Model.Entry);
    In.mapOptional("global", Model.Global);
    In.mapOptional("unnamed-workers", Model.UnnamedWorkers);
    In.mapOptional("needs-threads", Model.NeedsThreads);
    In.mapOptional("for-io", Model.ForIo);
    In.mapOptional("on-event-loop", Model.OnEventLoop);
    In.mapOptional("weak", Model.Weak);
    In.mapOptional("unique-keys", Model.UniqueKeys);
  }
};

template <> struct MappingTraits<NameHint> {
  static void mapping(IO &In, NameHint &Entry) {
    In.mapRequired("means", Entry.Means);
    In.mapOptional("names", Entry.Names);
    In.mapOptional("parts", Entry.Parts);
    In.mapOptional("except", Entry.Except);
  }
};

template <> struct MappingTraits<NamespaceAlias> {
  static void mapping(IO &In, NamespaceAlias &Alias) {
    In.mapRequired("from", Alias.From);
    In.mapRequired("to", Alias.To);
  }
};

template <> struct MappingTraits<ModelFile> {
  static void mapping(IO &In, ModelFile &File) {
    In.mapRequired("version", File.Version);
    if (File.Version > 1)
      return In.setError("this release reads model files of version 1");
    In.mapOptional("namespaces", File.Namespaces);
    In.mapOptional("logging-namespaces", File.LoggingNamespaces);
    In.mapOptional("header-folders", File.HeaderDirectories);
    In.mapOptional("signature-headers", File.SignatureHeaders);
    In.mapOptional("aliases", File.Aliases);
    In.mapOptional("hints", File.Hints);
    In.mapOptional("types", File.Types);
    In.mapOptional("functions", File.Functions);
  }
};

} // namespace llvm::yaml

/// The parser recurses once for each level of nesting, and has no limit of its own.
static size_t lineNestedTooDeep(llvm::StringRef Text) {
  size_t Line = 1, Length = 0, Depth = 0;
  for (char Next : Text) {
    Line += Next == '\n';
    Length = Next == '\n' ? 0 : Length + 1;
    Depth += Next == '[' || Next == '{';
    Depth -= Depth && (Next == ']' || Next == '}');
    if (Length > 10000 || Depth > 100)
      return Line;
  }
  return 0;
}

llvm::Expected<ModelFile> poolguard::parseModelFile(llvm::StringRef Name, llvm::StringRef Text) {
  if (llvm::hasUTF16ByteOrderMark({Text.data(), Text.size()}))
    return llvm::createStringError(Name + ":1:1: this file is in UTF-16; save it as UTF-8");
  if (size_t Line = lineNestedTooDeep(Text))
    return llvm::createStringError(
        Name + ":" + llvm::Twine(Line) +
        ":1: a model file may nest 100 brackets, and hold 10000 bytes a line");
  std::string Problem;
  auto KeepFirst = [](const llvm::SMDiagnostic &Diagnostic, void *Context) {
    auto &First = *static_cast<std::string *>(Context);
    if (!First.empty())
      return;
    First = llvm::formatv("{0}:{1}: {2}", Diagnostic.getLineNo(), Diagnostic.getColumnNo() + 1,
                          Diagnostic.getMessage());
    // This message alone does not quote what it is about.
    if (Diagnostic.getMessage() == "unknown enumerated scalar")
      for (auto [Begin, End] : Diagnostic.getRanges())
        First += llvm::formatv(" '{0}'", Diagnostic.getLineContents().slice(Begin, End));
  };
  llvm::yaml::Input In(Text, nullptr, KeepFirst, &Problem);
  ModelFile File;
  In >> File;
  if (Problem.empty() && (In.error() || File.Version == 0))
    Problem = "1:1: a model file starts with 'version: 1'";
  if (Problem.empty() && In.nextDocument())
    Problem = "1:1: a model file holds one YAML document";
  if (!Problem.empty())
    return llvm::createStringError(Name + ":" + Problem);
  return File;
}
