#include "fixes/FixContext.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using llvm::StringRef;

namespace poolguard {
namespace {

using CodeLines = std::vector<std::string>;

std::string formatTimeval(int64_t Milliseconds) {
  return formatv("  const struct timeval io_timeout = {{{0}, {1}};", Milliseconds / 1000,
                 Milliseconds % 1000 * 1000);
}

/// The code that sets a client's timeout, by the name of \p Limit in the models. libpq has none:
/// the server enforces `statement_timeout`, so it does not limit a wait for an unresponsive server.
CodeLines formatClientTimeout(StringRef Limit, StringRef Handle, int64_t Milliseconds) {
  if (Limit == "transfer")
    return {formatv("curl_easy_setopt({0}, CURLOPT_TIMEOUT_MS, {1}L);", Handle, Milliseconds)};
  if (Limit == "call")
    return {formatv("{0}.set_deadline(std::chrono::system_clock::now() + {1});", Handle,
                    durationText(Milliseconds))};
  if (Limit == "command")
    return {formatv("if ({0} && !{0}->err) {{", Handle), formatTimeval(Milliseconds),
            formatv("  redisSetTimeout({0}, io_timeout);", Handle), "}"};
  if (Limit == "read")
    return {formatv("if ({0}) {{", Handle),
            formatv("  const unsigned io_timeout = {0};", llvm::divideCeil(Milliseconds, 1000)),
            formatv("  mysql_options({0}, MYSQL_OPT_READ_TIMEOUT, &io_timeout);", Handle), "}"};
  return {};
}

/// Sets the options that \p Function does not set itself. Winsock takes a count of milliseconds.
CodeLines formatSocketTimeout(Span Function, StringRef Handle, int64_t Milliseconds,
                              bool IsPosixOnly) {
  CodeLines Code;
  auto AddSetters = [&](StringRef Value) {
    for (StringRef Option : {"SO_RCVTIMEO", "SO_SNDTIMEO"})
      if (!Function.has(Option))
        Code.push_back(formatv("  setsockopt({0}, SOL_SOCKET, {1}, {2}, sizeof io_timeout);",
                               Handle, Option, Value));
    Code.emplace_back("}");
  };
  if (Function.has("SO_RCVTIMEO") && Function.has("SO_SNDTIMEO"))
    return Code;
  if (!IsPosixOnly) {
    Code = {"#ifdef _WIN32", "{", formatv("  const DWORD io_timeout = {0};", Milliseconds)};
    AddSetters("(const char *)&io_timeout");
    Code.emplace_back("#else");
  }
  Code.push_back(formatv("if ({0} >= 0) {{", Handle));
  Code.push_back(formatTimeval(Milliseconds));
  AddSetters("&io_timeout");
  if (!IsPosixOnly)
    Code.emplace_back("#endif");
  return Code;
}

bool includesPosixSockets(const Token *Use) {
  return Use->exists() &&
         llvm::any_of(std::array{"sys/socket.h", "arpa/inet.h", "netinet/in.h"},
                      [&](StringRef Header) { return Use->In->includes(Header, Use->Offset); });
}

/// The calls of any function with one of \p Names.
llvm::SmallVector<const Node *> findCallsNamed(const Program &Linked,
                                               std::initializer_list<StringRef> Names) {
  llvm::SmallVector<const Node *> Calls;
  for (const std::unique_ptr<Function> &Definition : Linked.functions())
    for (const Node &Call : Definition->Nodes)
      if (Call.is(NodeKind::Call) && llvm::is_contained(Names, Linked.getSymbol(&Call).Name))
        Calls.push_back(&Call);
  return Calls;
}

class TimeoutInserter {
public:
  TimeoutInserter(FixContext &Context, const Node *Open, const Node *Io, int64_t Milliseconds)
      : Context(Context), Linked(Context.Linked), Open(Open), Io(Io), Store(Open->getParent()),
        Limit(Linked.getModel(Io)->Limits.front()), Milliseconds(Milliseconds) {}

  FixBuilder insertTimeout() {
    if (Linked.getModel(Open)->Subject)
      return insertAfterReset();
    if (!Store->is(NodeKind::VarDecl) && !Store->is(NodeKind::Assign)) {
      Edits.require(false);
      return Edits;
    }
    Span Function = Context.span(Open->getRoot());
    // The last timeout that is set applies, and the code may have disabled it on purpose.
    Edits.require(!Function.has("CURLOPT_TIMEOUT") && !Function.has("CURLOPT_TIMEOUT_MS"));
    // A reset clears every option, and a deadline runs from when it is set.
    bool MustPrecedeIo = Limit == "call" || isPassedTo({"curl_easy_reset"});
    Span Handle = getHandle();
    CodeLines Code = formatTimeout(Handle);
    if (MustPrecedeIo && Io->getFunctionBody() == Open->getFunctionBody())
      Edits.before(Context.statementOf(Io), Code);
    else
      insertAfterOpen(Handle, Code);
    Edits.require(!Code.empty() && (Limit != "transfer" || !MustPrecedeIo ||
                                    Io->getFunctionBody() == Open->getFunctionBody()));
    Edits.addRiskUnless(!MustPrecedeIo || Io->getFunctionBody() == Open->getFunctionBody(),
                        "the deadline runs from the construction of the context");
    addSharedHandleRisks();
    return Edits;
  }

private:
  FixBuilder insertAfterReset() {
    Span Handle = Context.firstArgument(Open), Function = Context.span(Open->getRoot());
    Statement Reset = Context.wholeStatement(Open);
    Edits.require(Reset.Code == Open && isPlainName(Handle) && !Function.has("CURLOPT_TIMEOUT") &&
                  !Function.has("CURLOPT_TIMEOUT_MS"));
    Edits.after(Reset, formatTimeout(Handle));
    Edits.addRiskUnless(
        Context.Values.resolveSubject(Context.Values.getRootContext(Open)).is(NodeKind::Call),
        "the timeout also applies to the handle's other users");
    return Edits;
  }

  bool isSocket() const { return Limit == "receive" || Limit == "send"; }

  /// Whether a function with one of \p Names may be passed the handle.
  bool isPassedTo(std::initializer_list<StringRef> Names) const {
    return llvm::any_of(findCallsNamed(Linked, Names), [&](const Node *Call) {
      return llvm::any_of(Context.Values.getPointsToSetFromAnyCaller(
                              {Context.Values.getRootContext(Call->getArgument(0))}),
                          [&](const AccessPath &Passed) {
                            return Passed.Root == Open || !Linked.getModel(Passed.Root);
                          });
    });
  }

  Span getHandle() {
    bool IsDeclaration = Store->is(NodeKind::VarDecl);
    Span Handle =
        IsDeclaration ? Span{Context.at(Store), Context.at(Store)} : Context.span(Store->getLHS());
    const Token *Declared = Handle.First;
    if (const Node *Target = Store->getLHS(); !IsDeclaration)
      Declared = Target->is(NodeKind::Variable)
                     ? Context.at(Target->getDeclaration())
                     : Context.at(Linked.getPosition(Linked.getSymbol(Target)));
    // A smart pointer would need unwrapping, and a cast may have changed the type.
    bool IsRawHandle =
        Open->has(NodeFlag::IsConstructorCall)
            ? !Open->has(NodeFlag::OnHeap)
            : !specifiersOf(Declared).has("<") && Context.span(Open).First[-1].is("=", "::");
    Edits.require(isPlainName(Handle) && IsRawHandle);
    return Handle;
  }

  CodeLines formatTimeout(Span Handle) {
    if (Limit == "call")
      Edits.include(Handle.First, "chrono");
    if (!isSocket())
      return formatClientTimeout(Limit, Handle.text(), Milliseconds);
    bool IsPosixOnly = includesPosixSockets(Handle.First);
    Edits.include(Handle.First, "sys/time.h", IsPosixOnly ? "" : "#ifndef _WIN32");
    return formatSocketTimeout(Context.span(Open->getRoot()), Handle.text(), Milliseconds,
                               IsPosixOnly);
  }

  void insertAfterOpen(Span Handle, Lines Code) {
    bool IsDeclaration = Store->is(NodeKind::VarDecl);
    if (IsDeclaration && Store->getParent()->is(NodeKind::If))
      return Edits.atStart(Context.openingBrace(Store->getParent()->getChild(1)), Code);
    Statement Opening = IsDeclaration ? Context.statementOf(Store) : Context.wholeStatement(Store);
    Edits.require(Opening.Code == Store &&
                  (IsDeclaration ? Opening.Braced : Opening.First == Handle.First));
    Edits.after(Opening, Code);
  }

  /// The timeout applies to every use of the handle, and some may wait for long on purpose.
  void addSharedHandleRisks() {
    const Node *Variable = Store->is(NodeKind::VarDecl) ? Store
                           : Store->getLHS()->is(NodeKind::Variable)
                               ? Store->getLHS()->getDeclaration()
                               : nullptr;
    bool IsPrivate = Variable && Variable->is(NodeKind::VarDecl) &&
                     llvm::all_of(Context.Values.getUses(Variable), [&](const Node *Use) {
                       const Node *User = Use->getParent();
                       return isAssigned(Use) || isBranch(User) || User->is(NodeKind::Operator) ||
                              User->is(NodeKind::Field) || User == Io || Linked.callsLibrary(User);
                     });
    Edits.addRiskUnless(IsPrivate, "the timeout also applies to the handle's other users");
    if (!isSocket())
      return;
    Edits.addRiskUnless(!isPassedTo({"listen"}), "'accept' on this socket also times out");
    Edits.addRiskUnless(findCallsNamed(Linked, {"signal", "std::signal", "sigaction"}).empty(),
                        "a call on a socket with a timeout is not restarted after a signal");
  }

  FixContext &Context;
  const Program &Linked;
  const Node *Open, *Io, *Store;
  StringRef Limit;
  int64_t Milliseconds;
  FixBuilder Edits;
};

} // namespace

void fixIoWithoutDeadline(FixContext &Context, Finding &Result) {
  const Program &Linked = Context.Linked;
  auto Opens = Linked.getCalls(Role::Open);
  const auto *Open =
      llvm::find_if(Opens, [&](const Node *Call) { return Context.isEvidence(Result, Call); });
  // The finding may be on a library's inline function around the call that has the model.
  ProgramPoint Io = findReachable(Context.Model, Context.Values.getRootContext(Result.Site),
                                  {Role::Io}, [&](ProgramPoint Point) {
                                    return Linked.hasRole(Point, Role::Io) &&
                                           !Linked.getModel(Point)->Limits.empty();
                                  });
  // A project's own model may use the same name for a limit that is set in another way.
  if (Open == Opens.end() || !Io || !Linked.getModel(*Open)->BuiltIn)
    return;
  int64_t Configured = Context.Settings.IoTimeoutInMs;
  int64_t Milliseconds = Configured ? Configured : GuessedTimeoutInMs;
  FixBuilder Edits = TimeoutInserter(Context, *Open, Io, Milliseconds).insertTimeout();
  Edits.addRiskUnless(Configured, "the timeout is a default, not configured");
  Edits.offer(Result, "give the handle a timeout of " + durationWords(Milliseconds));
}

} // namespace poolguard
