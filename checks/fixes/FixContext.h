// What each check's fix works with. A fix is written in the file named after its check.

#pragma once

#include "concurrency/Executors.h"
#include "concurrency/Futures.h"
#include "concurrency/Lifetimes.h"
#include "concurrency/Queues.h"
#include "concurrency/Rejections.h"
#include "concurrency/Tasks.h"
#include "concurrency/Waits.h"
#include "fixes/FixBuilder.h"

namespace poolguard {

class FixContext : public Syntax {
public:
  FixContext(const Program &Linked, const Options &Settings, SourceReader Read)
      : Syntax(Linked, Read), Linked(Linked), Settings(Settings), Model(Linked),
        Values(Model.Values) {}

  const Program &Linked;
  const Options &Settings;
  ConcurrencyModel Model;
  ValueResolver &Values;

  /// Whether a node is compiled as C++ of that year or later, wherever it is compiled.
  bool allows(const Node *N, uint32_t Standard) const {
    return Linked.getFunction(N).Standard >= Standard;
  }
  /// Whether any word of some code is a name with that meaning.
  bool suggests(Span Code, Hint Meaning) const {
    return llvm::any_of(Code.tokens(), [&](const Token &T) {
      return T.IsWord && Linked.getModels().suggests(T.Text, Meaning);
    });
  }
  /// A local's type, name and initial value.
  Span declarationOf(const Node *Local) {
    return {specifiersOf(at(Local)).First, span(Local).Last};
  }
  /// The tasks that are handed over by a call, at whichever level of wrappers.
  llvm::ArrayRef<const Task *> tasksThrough(const Node *Call);
  /// The tasks that a function or a lambda supplies.
  llvm::SmallVector<const Task *, 2> tasksFrom(const Node *Body);
  /// The tasks that begin in a function or a lambda.
  llvm::ArrayRef<const Task *> tasksRunning(const Node *Body);
  /// Whether one of a finding's notes points at a node.
  bool isEvidence(const Finding &Found, const Node *N) const;

private:
  using TaskIndex = llvm::DenseMap<const Node *, llvm::SmallVector<const Task *, 1>>;
  void indexTasks();

  TaskIndex Through, Running;
  bool Indexed = false;
};

/// For a timeout that the project has not configured.
constexpr int64_t GuessedTimeoutInMs = 30'000;

/// "std::chrono::seconds(30)"
std::string durationText(int64_t Milliseconds, llvm::StringRef Namespace = "std");
/// "30 s", "250 ms"
std::string durationWords(int64_t Milliseconds);
/// An identifier without the prefix or the underscores that mark it as a member or a global.
llvm::StringRef undecorated(llvm::StringRef Identifier);

void fixBlockingRejectHandler(FixContext &Context, Finding &Found);
void fixDanglingTaskCapture(FixContext &Context, Finding &Found);
void fixIoOnSharedPool(FixContext &Context, Finding &Found);
void fixIoWithoutDeadline(FixContext &Context, Finding &Found);
void fixTimeoutWithoutCancel(FixContext &Context, Finding &Found);
void fixUnboundedQueue(FixContext &Context, Finding &Found);
void fixUnnamedThread(FixContext &Context, Finding &Found);
void fixUnsafeShutdown(FixContext &Context, Finding &Found);
void fixUntimedWait(FixContext &Context, Finding &Found);

} // namespace poolguard
