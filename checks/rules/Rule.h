// What a check's rule works with, and how it reports a finding.

#pragma once

#include "concurrency/Executors.h"
#include "rules/Checks.h"
#include "llvm/ADT/Twine.h"

namespace poolguard {

/// Adds notes to a finding, in the order in which their events happen.
class DiagnosticBuilder {
public:
  DiagnosticBuilder(const Program &Linked, Finding &Result) : Linked(Linked), Result(Result) {}

  DiagnosticBuilder &addNote(Position Location, const llvm::Twine &Message);
  DiagnosticBuilder &addNote(const Node *Site, const llvm::Twine &Message) {
    return addNote(Linked.getPosition(Site), Message);
  }
  /// A note for each call that leads to the first node of \p Chain, outermost first.
  DiagnosticBuilder &addCallChain(llvm::ArrayRef<ProgramPoint> Chain);
  /// The calls, then \p Message on the node that they lead to, unless the finding is on that node.
  DiagnosticBuilder &addTrace(llvm::ArrayRef<ProgramPoint> Chain, const llvm::Twine &Message);
  void addSuggestion(const llvm::Twine &Message) { addNote(Result.At, Message); }

  Finding &getFinding() { return Result; }

private:
  const Program &Linked;
  Finding &Result;
};

struct RuleContext {
  struct Diagnostic {
    Finding Result;
    Position Cause;
  };

  ConcurrencyModel &Model;
  const Options &Settings;
  std::deque<Diagnostic> Diagnostics;
};

class Rule : protected ConcurrencyClient {
public:
  explicit Rule(RuleContext &Context)
      : ConcurrencyClient(Context.Model), Settings(Context.Settings), Context(Context) {}

protected:
  /// Of the findings that have one \p Cause, only the most specific check's is kept. By default the
  /// cause is the site.
  DiagnosticBuilder emitDiagnostic(const Node *Site, const llvm::Twine &Message,
                                   const Node *Cause = nullptr);
  DiagnosticBuilder emitDiagnostic(const Declaration &Site, const llvm::Twine &Message);
  FindingLocation getLocation(const Declaration &Site) const;

  /// A name in quotation marks.
  static std::string quote(llvm::StringRef Name) { return ("'" + Name + "'").str(); }
  std::string quote(const Node *Named) const {
    return quote(Linked.getSymbol(Named).getShortName());
  }
  std::string quote(const Pool &Executor) const;

  const Options &Settings;

private:
  RuleContext &Context;
};

// Each is defined in the file that is named after its check.
void checkBlockingOnEventLoop(RuleContext &Context);
void checkBlockingRejectHandler(RuleContext &Context);
void checkCallerRunsHazard(RuleContext &Context);
void checkDanglingTaskCapture(RuleContext &Context);
void checkImmediateWait(RuleContext &Context);
void checkIoOnSharedPool(RuleContext &Context);
void checkIoWithoutDeadline(RuleContext &Context);
void checkLostTaskError(RuleContext &Context);
void checkNestedWait(RuleContext &Context);
void checkPoolSizing(RuleContext &Context);
void checkThreadLocalContext(RuleContext &Context);
void checkTimeoutWithoutCancel(RuleContext &Context);
void checkUnboundedQueue(RuleContext &Context);
void checkUnboundedThreads(RuleContext &Context);
void checkUnnamedThread(RuleContext &Context);
void checkUnsafeShutdown(RuleContext &Context);
void checkUntimedWait(RuleContext &Context);

} // namespace poolguard
