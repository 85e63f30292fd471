#include "fixes/Unwinding.h"
#include "fixes/CallStacks.h"

namespace poolguard {
namespace {

/// Whether the destructor of a task's pool waits for it before the captured variable is destroyed.
bool isJoinedBeforeDestruction(FixContext &Context, const Task &Submitted,
                               const ReferenceCapture &Capture) {
  if (Submitted.Pools.size() != 1 || !Submitted.Pools[0].Object)
    return false;
  const Node *PoolVariable = Submitted.Pools[0].Object->Root;
  return PoolVariable->is(NodeKind::VarDecl) &&
         Capture.Variable->getParent()->contains(PoolVariable) &&
         Context.Model.Flow.dominates(Capture.Variable, PoolVariable);
}

/// Whether a copy of a variable keeps alive all that it gives access to.
bool ownsItsData(FixContext &Context, const Node *Declaration) {
  const Symbol &Variable = Context.Linked.getSymbol(Declaration);
  Span Tokens = Context.declarationOf(Declaration);
  if (Context.Linked.getModels().suggests(Context.Linked.getSymbol(Variable.Class).getShortName(),
                                          Hint::View) ||
      Context.suggests(Tokens, Hint::View) ||
      (Variable.has(SymbolFlag::Callable) && Variable.has(SymbolFlag::HasReferenceSemantics)))
    return false;
  // An object of the project's own class may have members that are pointers.
  if (Variable.Class && !Context.Linked.getSymbol(Variable.Class).has(SymbolFlag::Library))
    return false;
  return !Variable.has(SymbolFlag::Pointer) || Context.suggests(Tokens, Hint::SharedOwner) ||
         Context.suggests(Tokens, Hint::SoleOwner);
}

bool isNoThrowContext(const Program &Linked, const Node *Site) {
  return !Site->findEnclosing(NodeKind::Try) &&
         (Site->getFunctionBody()->Operation == Opcode::NoThrow ||
          Linked.getSymbol(Site->getFunctionBody()).has(SymbolFlag::Destructor));
}

/// The hazard to the tasks and threads that the function of \p Site has started.
UnwindingHazard findTaskHazard(FixContext &Context, const Node *Site) {
  UnwindingHazard Hazard;
  for (const Task *Started : Context.tasksFrom(Site->getFunctionBody())) {
    if (Started->IsSynchronous || !Context.Model.Flow.mayPrecede(Started->SubmissionSite, Site))
      continue;
    bool IsJoinedLater = anyEvaluatedNode(Site->getFunctionBody(), [&](const Node *Later) {
      return Context.Linked.hasRole(Later, Role::Join) &&
             Context.Model.Flow.mayPrecede(Site, Later);
    });
    if (Started->Executor == ExecutorKind::Thread && !isDetached(Context.Model, *Started) &&
        getOwningVariable(Context.Linked, Started->SubmissionSite) && IsJoinedLater)
      return {true, "the exception destroys a thread that is not joined"};
    for (const ReferenceCapture &Capture : findReferenceCaptures(Context.Model, *Started))
      if (Capture.Variable->getParent()->contains(Site) &&
          !isJoinedBeforeDestruction(Context, *Started, Capture))
        return {true, "the exception destroys a variable that a task refers to"};
    if (mayHoldReferences(Context, *Started))
      Hazard.Risk = "whatever a task refers to must outlive the exception";
  }
  return Hazard;
}

/// What else the function of \p Site leaves unfinished if an exception skips the rest of it.
const char *findFrameRisk(FixContext &Context, const Node *Site) {
  for (const Node *Earlier : Site->getFunctionBody()->getEvaluatedNodes()) {
    if (!Context.Model.Flow.mayPrecede(Earlier, Site))
      continue;
    if (Context.Linked.hasRole(Earlier, Role::Lock) && !Earlier->has(NodeFlag::IsConstructorCall))
      return "the exception skips an 'unlock'";
    bool IsLocal = Earlier->is(NodeKind::VarDecl) || Earlier->is(NodeKind::Parameter);
    if (IsLocal && !Context.Linked.getSymbol(Earlier).has(SymbolFlag::Reference) &&
        isAddressTaken(Context, Earlier))
      return "the exception destroys a variable whose address is taken";
    if (IsLocal &&
        Context.Values.hasTypeKind({Context.Values.getRootContext(Earlier)}, TypeKind::Thread))
      return "the exception destroys a thread that may not be joined";
  }
  return "";
}

} // namespace

bool isAddressTaken(FixContext &Context, const Node *Declaration) {
  const Program &Linked = Context.Linked;
  return llvm::any_of(Context.Values.getUses(Declaration), [&](const Node *Use) {
    while (Use->getParent()->is(NodeKind::Field))
      Use = Use->getParent();
    const Node *User = Use->getParent();
    if (Use->has(NodeFlag::ByReference) ||
        (User->is(NodeKind::Capture) && User->has(NodeFlag::ByReference)))
      return true;
    if (User->is(NodeKind::VarDecl) && Linked.getSymbol(User).has(SymbolFlag::Reference))
      return isAddressTaken(Context, User);
    if (!User->is(NodeKind::Call) || Linked.callsLibrary(User) || Use->has(NodeFlag::Moved) ||
        !getArgumentIndex(Use))
      return false;
    auto Parameters = Linked.getReceivingParameters(Use);
    if (Parameters.empty())
      return Linked.getSymbol(Use).Class || Use->has(NodeFlag::IsMutableArgument);
    return llvm::any_of(Parameters, [&](const Node *Parameter) {
      return Parameter && Linked.getSymbol(Parameter).has(SymbolFlag::Reference) &&
             !Linked.getSymbol(Parameter).has(SymbolFlag::Const) &&
             !Linked.getSymbol(Use).isScalar();
    });
  });
}

bool mayHoldReferences(FixContext &Context, const Task &Submitted) {
  const Program &Linked = Context.Linked;
  // A pool that is a member stops its tasks when their object is destroyed.
  const std::optional<AccessPath> Executor =
      Submitted.Pools.size() == 1 ? Submitted.Pools[0].Object : std::nullopt;
  bool IsMemberPool = Executor && Executor->Root->is(NodeKind::This) &&
                      llvm::none_of(Executor->Steps, [&](SymbolId Field) {
                        return Linked.getSymbol(Field).has(SymbolFlag::HasReferenceSemantics);
                      });
  llvm::SmallVector<const Node *, 8> Worklist;
  for (const Node &Argument : Submitted.SubmissionSite->arguments())
    if (!Argument.has(NodeFlag::Pool))
      Worklist.push_back(&Argument);
  while (!Worklist.empty()) {
    const Node *Operand = Worklist.pop_back_val();
    if (Operand->is(NodeKind::Body) || Operand->is(NodeKind::Function) ||
        Operand->is(NodeKind::Global))
      continue;
    if (Operand->is(NodeKind::This) ||
        (Operand->is(NodeKind::Capture) && Operand->getChild(0)->is(NodeKind::This))) {
      if (!IsMemberPool)
        return true;
      continue;
    }
    const Node *Declaration = Operand->is(NodeKind::Variable) ? Operand->getDeclaration() : Operand;
    bool IsVariable = Operand->is(NodeKind::Variable) || Operand->is(NodeKind::VarDecl);
    if (Operand->has(NodeFlag::ByReference) || Operand->is(NodeKind::Element) ||
        (IsVariable ? !ownsItsData(Context, Declaration)
                    : Linked.getSymbol(Operand).has(SymbolFlag::Pointer)))
      return true;
    if (!IsVariable)
      for (const Node &Part : Operand->children())
        Worklist.push_back(&Part);
  }
  return false;
}

UnwindingHazard findUnwindingHazard(FixContext &Context, const Node *Site) {
  UnwindingHazard Hazard = findTaskHazard(Context, Site);
  if (Hazard.IsCertain)
    return Hazard;
  auto AddRisk = [&](llvm::StringRef Risk) {
    if (Hazard.Risk.empty())
      Hazard.Risk = Risk;
  };
  CallStacks Stacks = findCallStacks(Context, Site);
  bool MayBeCaught = false;
  for (const Node *Call : Stacks.Sites) {
    if (isNoThrowContext(Context.Linked, Call) && !MayBeCaught)
      return {true, "the exception leaves a destructor or a noexcept function"};
    if (isNoThrowContext(Context.Linked, Call))
      AddRisk("the exception may leave a destructor or a noexcept function");
    MayBeCaught |= Call->findEnclosing(NodeKind::Try) != nullptr;
    // A wrapper's wait for its caller's task is what keeps that task's references valid.
    for (const Task *Submitted : Context.tasksThrough(Call))
      if (Call != Site && Submitted->SubmissionSite == Call &&
          !findReferenceCaptures(Context.Model, *Submitted).empty())
        return {true, "the exception destroys a variable that a task refers to"};
    AddRisk(findTaskHazard(Context, Call).Risk);
    AddRisk(findFrameRisk(Context, Call));
  }
  if (!Stacks.Tasks.empty() || Stacks.IsOnEventLoop)
    AddRisk("the exception can leave a thread, a task or an event loop's handler");
  if (Stacks.HasUnknownCaller)
    AddRisk("the exception reaches unknown callers");
  return Hazard;
}

} // namespace poolguard
