// A project's model may give any role to any function. No mistake in one may crash the analysis.

#include "Sources.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>
#include <random>

namespace poolguard {
namespace {

constexpr llvm::StringLiteral Code = R"(
  struct T { T(); T(int, int); T m0(); T m1(int); template <class F> T m2(F, int) { return {}; } operator bool(); };
  T f0(); T f1(T); template <class F> T f2(T &, F) { return {}; }
  struct Owner {
    T A, B{0, 1};
    void serve() { while (!A.m0()) { if (T C = f1(B)) C.m1(0); else f0(); } }
    void start(int N) {
      T Local(N, 2);
      for (int I = 0; I < N; ++I)
        if (!f2(A, [&] { serve(); Local.m0().m1(I); }))
          B.m2([this] { f2(B, [] { f0(); }).m0(); }, I);
      try { f1(f0()); } catch (T) { A.m2(f0, N); }
    }
  };)";

const std::vector<llvm::StringRef> Roles = {"forward",
                                            "move",
                                            "reference",
                                            "element",
                                            "assign",
                                            "add",
                                            "subtract",
                                            "swap",
                                            "make",
                                            "bind",
                                            "invoke",
                                            "push",
                                            "pop",
                                            "size",
                                            "empty",
                                            "clear",
                                            "find",
                                            "set-capacity",
                                            "call",
                                            "callback",
                                            "entry-point",
                                            "current-executor",
                                            "adapter",
                                            "construct",
                                            "release",
                                            "file-status",
                                            "thread",
                                            "async",
                                            "submit",
                                            "global-pool",
                                            "strand",
                                            "run-loop",
                                            "set-threads",
                                            "core-count",
                                            "carry-context",
                                            "wrap",
                                            "reject-handler",
                                            "wait",
                                            "poll",
                                            "get-future",
                                            "fulfil",
                                            "settled",
                                            "continuation",
                                            "watch",
                                            "spin-events",
                                            "cancel",
                                            "join",
                                            "detach",
                                            "stop",
                                            "name-thread",
                                            "current-thread",
                                            "idle",
                                            "acquire",
                                            "await",
                                            "lock",
                                            "unlock",
                                            "sleep",
                                            "yield",
                                            "clock",
                                            "io",
                                            "open",
                                            "set-timeout",
                                            "throws",
                                            "minimum"};
const std::vector<llvm::StringRef> Kinds = {
    "pool",      "event-loop", "executor",   "queue",      "container", "future", "thread",
    "coroutine", "runnable",   "lock-guard", "queue-full", "holder",    "text",   "plain"};
const std::vector<llvm::StringRef> Extras = {"value: 0",       "value: 1",
                                             "value: this",    "value: 5",
                                             "subject: 0",     "subject: 1",
                                             "subject: this",  "timeout: 0",
                                             "blocks: true",   "refuses: true",
                                             "emplaces: true", "binds-arguments: true",
                                             "global: shared", "limits: [read]",
                                             "named: true",    "may-run-inline: true",
                                             "executor: 0",    "executor: this",
                                             "completion: 1",  "coroutine: true",
                                             "accepts: true",  "on-event-loop: true",
                                             "pollable: true"};

TEST(RandomModels, NeverCrashTheAnalysis) {
  std::mt19937 Random(1);
  auto Pick = [&](const std::vector<llvm::StringRef> &From) {
    return From[Random() % From.size()];
  };
  auto Entries = [&](std::initializer_list<llvm::StringRef> Names) {
    std::string List;
    for (llvm::StringRef Name : Names)
      List += llvm::formatv("{{names: [{0}], role: {1}, {2}}, ", Name, Pick(Roles), Pick(Extras));
    return List;
  };
  llvm::SmallString<128> Path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("model", "yaml", Path));
  llvm::FileRemover CleanUp(Path);

  size_t Findings = 0;
  for (int Round = 0; Round < 1000; ++Round) {
    std::string Text = "version: 1\nfunctions: [" + Entries({"f0", "f1", "f2"}) + "]\n";
    Text += "types: [{names: [T], queue: unbounded, destructor: drops, threads: 0, kind: " +
            Pick(Kinds).str();
    Text += ", methods: [" + Entries({"constructor", "m0", "m1", "m2"}) + "]}]\n";
    llvm::cantFail(llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
      Out << Text;
      return llvm::Error::success();
    }));
    Models Known = llvm::cantFail(Models::load({Path.str().str()}));
    Program Units(Known, Round % 2 ? Program::Coverage::Partial : Program::Coverage::Whole);
    Units.add(parseFacts(Code, "/project/main.cpp", Known));
    Findings += runCheck(Units, "").size();
  }
  EXPECT_GT(Findings, 100U);
}

} // namespace
} // namespace poolguard
