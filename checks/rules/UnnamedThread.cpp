#include "concurrency/ThreadNames.h"
#include "rules/Rule.h"

namespace poolguard {
namespace {

class UnnamedThread : public Rule {
public:
  using Rule::Rule;

  void run() {
    for (const Task &Thread : Model.getThreads())
      if (Thread.Executor == ExecutorKind::Thread && !Linked.getModel(Thread.Start)->Named &&
          !Thread.Callables.empty())
        checkThread(Thread);
    for (const Node *Construction : Linked.getPoolConstructions())
      checkPool(Values.getRootContext(Construction));
  }

private:
  void checkThread(const Task &Thread) {
    if (ProgramPoint Naming = findNamingCall(Model, Thread))
      return checkNameLength(Thread, Naming);
    if (mayBeNamedExternally(Model, Thread))
      return;
    DiagnosticBuilder Diagnostic = emitDiagnostic(
        Thread.Start, "thread has no name and cannot be identified in a debugger or profiler");
    if (Thread.Wrapped)
      Diagnostic.addNote(Thread.SubmissionSite, "its entry function is passed here");
    Diagnostic.addSuggestion("set a name of at most 15 bytes when the thread starts");
  }

  void checkNameLength(const Task &Thread, ProgramPoint Naming) {
    const Node *Name = getConstantName(Model, Naming);
    size_t ByteCount = Name ? Linked.getSymbol(Name).Name.size() : 0;
    if (ByteCount <= MaxThreadNameLength)
      return;
    emitDiagnostic(Thread.SubmissionSite,
                   "thread name is longer than 15 bytes, so " + quote(Naming) +
                       (Linked.getModel(Naming)->Truncates ? " truncates it"
                                                           : " fails and the thread has no name"))
        .addNote(Name, "the name has " + llvm::Twine(ByteCount) + " bytes")
        .addNote(Naming, "it is set here")
        .addSuggestion("shorten the name to 15 bytes");
  }

  void checkPool(ProgramPoint Construction) {
    if (!hasUnnamedWorkers(Model, Construction))
      return;
    DiagnosticBuilder Diagnostic = emitDiagnostic(
        Construction,
        "the pool's threads have no name and cannot be identified in a debugger or profiler");
    if (auto Declarations = getDeclarations(Linked, Values.resolveAccessPath(Construction));
        !Declarations.empty() && Declarations.back().Location.Line != Construction->Line)
      Diagnostic.addNote(Declarations.back().Location,
                         quote(Declarations.back().Name) + " is declared here");
    Diagnostic.addSuggestion(
        "use a pool that names its workers, or name each worker when it starts");
  }
};

} // namespace

void checkUnnamedThread(RuleContext &Context) { UnnamedThread(Context).run(); }

} // namespace poolguard
