#include "fixes/FixContext.h"

using llvm::StringRef;

namespace poolguard {
namespace {

const std::pair<StringRef, void (*)(FixContext &, Finding &)> Catalogue[] = {
    {"poolguard-blocking-reject-handler", fixBlockingRejectHandler},
    {"poolguard-dangling-task-capture", fixDanglingTaskCapture},
    {"poolguard-io-on-shared-pool", fixIoOnSharedPool},
    {"poolguard-io-without-deadline", fixIoWithoutDeadline},
    {"poolguard-timeout-without-cancel", fixTimeoutWithoutCancel},
    {"poolguard-unbounded-queue", fixUnboundedQueue},
    {"poolguard-unnamed-thread", fixUnnamedThread},
    {"poolguard-unsafe-shutdown", fixUnsafeShutdown},
    {"poolguard-untimed-wait", fixUntimedWait},
};

/// The same code in the other instances of its template.
llvm::SmallVector<const Node *, 2> twinsOf(FixContext &Context, const Node *Site) {
  llvm::SmallVector<const Node *, 2> Twins;
  for (const Function *Each : Context.functionsIn(Context.Linked.getFunction(Site).File))
    if (Each->getBody()->Offset == Site->getRoot()->Offset)
      for (const Node &N : Each->Nodes)
        if (&N != Site && N.Kind == Site->Kind && N.Offset == Site->Offset &&
            N.BeginOffset == Site->BeginOffset && N.EndOffset == Site->EndOffset &&
            N.getFunctionBody() != Site->getFunctionBody() &&
            N.has(NodeFlag::IsConstructorCall) == Site->has(NodeFlag::IsConstructorCall))
          Twins.push_back(&N);
  return Twins;
}

/// An edit to a template must suit each of its instances, and is only as safe as in the worst.
void reconcile(Finding &Found, const Finding &Twin) {
  bool WasSafe = !Found.Fixes.empty() && Found.Fixes.front().Safe;
  llvm::erase_if(Found.Fixes, [&](Fix &Own) {
    auto Same =
        llvm::find_if(Twin.Fixes, [&](const Fix &Other) { return Other.Edits == Own.Edits; });
    Own.Safe &= Same != Twin.Fixes.end() && Same->Safe;
    return Same == Twin.Fixes.end();
  });
  // What was the first choice in one instance may be the last in another.
  if (WasSafe && Found.Fixes.size() > 1 && Found.Fixes.front().Edits != Twin.Fixes.front().Edits)
    std::swap(Found.Fixes.front(), Found.Fixes.back());
}

} // namespace

void attachFixes(const Program &Linked, const Options &Settings, SourceReader Read,
                 llvm::ArrayRef<Finding *> Findings) {
  if (Findings.empty())
    return;
  FixContext Context(Linked, Settings, Read);
  for (Finding &Found : llvm::make_pointee_range(Findings)) {
    const auto *Entry =
        llvm::find_if(Catalogue, [&](const auto &Each) { return Each.first == Found.Check; });
    if (Entry == std::end(Catalogue))
      continue;
    const Finding Bare = Found;
    Entry->second(Context, Found);
    if (!Found.Site || Found.Fixes.empty())
      continue;
    for (const Node *Site : twinsOf(Context, Found.Site)) {
      Finding Twin = Bare;
      Twin.Site = Site;
      Entry->second(Context, Twin);
      reconcile(Found, Twin);
    }
  }
}

StringRef targetFor(Fix::Dependency Needs) {
  return Needs == Fix::Dependency::Runtime ? "poolguard::runtime" : "poolguard::headers";
}

std::string buildAdvice(const Fix &Offered) {
  if (Offered.Needs == Fix::Dependency::None)
    return "";
  return ("this fix needs " + targetFor(Offered.Needs) +
          " in the build: find_package(poolguard REQUIRED) and target_link_libraries(TARGET "
          "PRIVATE " +
          targetFor(Offered.Needs) + ")")
      .str();
}

void FixContext::indexTasks() {
  if (std::exchange(Indexed, true))
    return;
  for (const Task &T : Model.getTasks()) {
    for (ProgramPoint Call : getCallChain(T.Start))
      Through[Call].push_back(&T);
    llvm::SmallVector<const Node *, 2> Bodies;
    for (const CallContext *Entry : T.Bodies.Contexts)
      Bodies.push_back(Entry->Body);
    // Behind a wrapper, the supplied code is not the first to run.
    for (const Node &Given : T.SubmissionSite->arguments())
      if (T.Wrapped && T.SubmissionSite->is(NodeKind::Call) && Given.has(NodeFlag::Callable))
        for (const CallContext *Entry :
             Values.resolveCallable({T.SubmissionSite.withNode(&Given)}, T.SubmissionSite).Contexts)
          Bodies.push_back(Entry->Body);
    for (const Node *Body : Bodies)
      Running[Body].push_back(&T);
  }
}

llvm::ArrayRef<const Task *> FixContext::tasksThrough(const Node *Call) {
  indexTasks();
  auto Found = Through.find(Call);
  return Found == Through.end() ? llvm::ArrayRef<const Task *>() : Found->second;
}

llvm::ArrayRef<const Task *> FixContext::tasksRunning(const Node *Body) {
  indexTasks();
  auto Found = Running.find(Body);
  return Found == Running.end() ? llvm::ArrayRef<const Task *>() : Found->second;
}

llvm::SmallVector<const Task *, 2> FixContext::tasksFrom(const Node *Body) {
  llvm::SmallVector<const Task *, 2> Supplied;
  for (const Node *N : Body->getEvaluatedNodes())
    llvm::copy_if(tasksThrough(N), std::back_inserter(Supplied),
                  [&](const Task *T) { return T->SubmissionSite == N; });
  return Supplied;
}

bool FixContext::isEvidence(const Finding &Found, const Node *N) const {
  return llvm::any_of(Found.Notes, [&, At = Linked.getPosition(N)](const Note &Each) {
    return Each.At.File == At.File && Each.At.Offset == At.Offset;
  });
}

std::string durationText(int64_t Milliseconds, StringRef Namespace) {
  return Milliseconds % 1000
             ? (Namespace + "::chrono::milliseconds(" + llvm::Twine(Milliseconds) + ")").str()
             : (Namespace + "::chrono::seconds(" + llvm::Twine(Milliseconds / 1000) + ")").str();
}

std::string durationWords(int64_t Milliseconds) {
  return Milliseconds % 1000 ? std::to_string(Milliseconds) + " ms"
                             : std::to_string(Milliseconds / 1000) + " s";
}

StringRef undecorated(StringRef Identifier) {
  StringRef Bare = Identifier;
  for (StringRef Prefix : {"m_", "g_", "s_"})
    Bare.consume_front(Prefix);
  Bare = Bare.trim("_~");
  return Bare.empty() ? Identifier : Bare;
}

} // namespace poolguard
