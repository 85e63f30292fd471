#include "concurrency/Handles.h"
#include "concurrency/Tasks.h"
#include "rules/Rule.h"
#include "llvm/ADT/MapVector.h"

namespace poolguard {
namespace {

class IoWithoutDeadline : public Rule {
public:
  using Rule::Rule;

  void run() {
    auto Calls = llvm::to_vector(llvm::make_filter_range(
        Linked.getCalls(Role::Io), [&](const Node *Call) { return needsTimeout(Call); }));
    if (Calls.empty())
      return;
    FunctionSet Callers = Analyses.Calls.getFunctionsReaching(Calls);
    for (const Task &Submitted : Model.getTasksAndHandlers())
      if (Submitted.Executor == ExecutorKind::Pool ||
          Submitted.Executor == ExecutorKind::RequestHandler)
        checkTask(Submitted, Callers);
  }

private:
  bool needsTimeout(const Node *Call) const {
    return Linked.hasRole(Call, Role::Io) && !Linked.getModel(Call)->Limits.empty();
  }

  void checkTask(const Task &Submitted, const FunctionSet &Callers) {
    // One handle is one finding, however many calls use it.
    llvm::MapVector<uint64_t, llvm::SmallVector<ProgramPoint, 2>> CallsByHandle;
    traverseCallees(
        Analyses, Submitted.getEntries(), CalleeFilter(Callers).onSameExecutor(),
        [&](ProgramPoint Io) {
          if (needsTimeout(Io) && lacksLimit(Model, Io, Linked.getModel(Io)->Limits.front())) {
            ProgramPoint Open = findOpenCall(Model, Io);
            CallsByHandle[(Open ? AccessPath{Open} : Values.resolveSubject(Io)).getLastField()]
                .push_back(Io);
          }
          return TraversalAction::Enter;
        });
    for (const auto &Calls : llvm::make_second_range(CallsByHandle)) {
      // A library's inline code is reported where the project calls it.
      auto Chain = getCallChainWithin(Submitted, Calls.back());
      auto *InProject = llvm::find_if(
          Chain, [&](ProgramPoint Call) { return !Linked.getFunction(Call).File->System; });
      ProgramPoint Site = InProject == Chain.end() ? Calls.back() : *InProject;
      DiagnosticBuilder Diagnostic = emitDiagnostic(
          Site, quote(Site) +
                    " has no timeout; an unresponsive peer blocks this pool thread indefinitely");
      Diagnostic.addNote(Submitted.SubmissionSite, Submitted.Executor == ExecutorKind::Pool
                                                       ? "it runs in this task"
                                                       : "it runs in this request handler");
      if (ProgramPoint Open = findOpenCall(Model, Calls.back()))
        Diagnostic.addNote(Open, Linked.getModel(Open)->Subject
                                     ? "the handle's options are reset here"
                                     : "the handle is created here");
      for (ProgramPoint Other : llvm::drop_end(Calls))
        Diagnostic.addNote(Other, quote(Other) + " also has no timeout");
      Diagnostic.addSuggestion(Linked.getModel(Calls.back())->Remedy);
    }
  }
};

} // namespace

void checkIoWithoutDeadline(RuleContext &Context) { IoWithoutDeadline(Context).run(); }

} // namespace poolguard
