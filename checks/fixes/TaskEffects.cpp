#include "fixes/TaskEffects.h"
#include "analysis/values/TripCount.h"
#include "fixes/Reachability.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace poolguard {
namespace {

bool isPureClass(const Program &Linked, SymbolId Class) {
  const TypeModel *Model = Linked.getTypeModel(Class);
  const Symbol &Type = Linked.getSymbol(Class);
  return !Type.has(SymbolFlag::Library) || Linked.getModels().suggests(Type.Name, Hint::Pure) ||
         (Model && llvm::is_contained({TypeKind::Container, TypeKind::String}, Model->Kind));
}

/// Whether a loop ends only when another thread sets a flag.
bool loopsUntilSignalled(FixContext &Context, ProgramPoint Loop) {
  const Program &Linked = Context.Linked;
  auto IsSharedFlag = [&](const Node *Read) {
    const Symbol &Flag = Linked.getSymbol(Read);
    if (Read->is(NodeKind::Variable))
      return Flag.has(SymbolFlag::Boolean) &&
             (Read->getDeclaration()->getFunctionBody() != Read->getFunctionBody() ||
              Flag.has(SymbolFlag::Reference));
    return Flag.has(SymbolFlag::Boolean) &&
           (Read->is(NodeKind::Field) || Read->is(NodeKind::Global));
  };
  return isUnboundedLoop(Context.Model, Loop) &&
         (!Loop->getBody()->getChild(0) ||
          anyEvaluatedNode(Loop, [&](const Node *Step) { return isPause(Linked, Step); }) ||
          llvm::any_of(getExitConditions(Loop),
                       [&](const Node *Exit) { return anyEvaluatedNode(Exit, IsSharedFlag); }));
}

/// Whether an lvalue is stored in the stack frame of the function that names it.
bool isFrameLocal(const Program &Linked, const Node *Target) {
  auto IsIndirect = [&](const Node *Part) {
    return Linked.getSymbol(Part).has(SymbolFlag::Pointer) ||
           Linked.getSymbol(Part).has(SymbolFlag::Reference);
  };
  bool IsWholeVariable = Target->is(NodeKind::Variable);
  while (Target->is(NodeKind::Field) || Target->is(NodeKind::Element)) {
    if (IsIndirect(Target))
      return false;
    Target = Target->getChild(0);
  }
  if (!Target->is(NodeKind::Variable) ||
      Target->getDeclaration()->getFunctionBody() != Target->getFunctionBody() ||
      IsIndirect(Target))
    return false;
  // An iterator or a view refers to memory outside the frame.
  llvm::StringRef Class = Linked.getSymbol(Linked.getSymbol(Target).Class).getShortName();
  return !Linked.getModels().suggests(Class, Hint::View) &&
         (IsWholeVariable || !Target->getDeclaration()->getChild(0) ||
          !Target->getDeclaration()->getChild(0)->is(NodeKind::Element));
}

class EffectCollector {
public:
  explicit EffectCollector(FixContext &Context) : Context(Context), Linked(Context.Linked) {}

  void addSubmit(const Node *Submit) {
    llvm::ArrayRef<const Task *> Tasks = Context.tasksThrough(Submit);
    if (Tasks.empty())
      addImpurity("the task that " + describeOperation(Linked, Submit) + " receives is unknown");
    for (const Task *Submitted : Tasks) {
      size_t CallerCount =
          llvm::count_if(Tasks, [&](const Task *Other) { return Other->Wrapped == Submitted; });
      if (CallerCount == 0)
        addTask(*Submitted);
      else if (CallerCount <
               Context.Values.getCallSites(Submitted->SubmissionSite->getFunctionBody()).size())
        addImpurity("the task of some caller is unknown");
    }
  }

  TaskEffects Effects;

private:
  void addImpurity(const llvm::Twine &Reason) {
    if (Effects.Impurity.empty())
      Effects.Impurity = Reason.str();
  }

  void addAccess(SharedAccess Access) { Effects.Access = std::max(Effects.Access, Access); }

  void addTask(const Task &Submitted) {
    for (ProgramPoint Callable : Submitted.Callables) {
      // A null task is a shutdown sentinel.
      if (!Context.Values.resolveAccessPath(Callable).is(NodeKind::Integer) &&
          !isResolvedCallable(Context, Callable))
        addImpurity("the code of some task is unknown");
    }
    const Node *Unresolved =
        traverseReachableCode(Context, Submitted.getEntries(), [&](ProgramPoint Point) {
          addOperation(Point);
          return TraversalAction::Enter;
        });
    if (Unresolved)
      addImpurity("a task calls " + describeOperation(Linked, Unresolved) +
                  ", whose code is unknown");
  }

  void addOperation(ProgramPoint Point) {
    const Node *Operation = Point;
    Effects.NeedsOwnThread |= waitsForSignal(Linked, Operation) ||
                              loopsUntilSignalled(Context, Point) ||
                              Linked.hasAnyRole(Operation, {Role::Wait, Role::CurrentThread}) ||
                              Linked.getSymbol(Operation).has(SymbolFlag::ThreadLocal);
    Effects.MayThrow |= Operation->is(NodeKind::Throw) ||
                        getLocalEffects(Linked, Operation).intersects({Role::Throws});
    if (const Token *Name = Operation->is(NodeKind::Body) ? Context.at(Operation) : Token::none();
        Name->exists() && Name->In->hasDirectiveIn(Operation->BeginOffset, Operation->EndOffset))
      addImpurity("a task's code depends on a preprocessor condition");

    if (Linked.hasRole(Operation, Role::Lock))
      addCriticalSection(Operation);
    else if (!isPureOperation(Linked, Operation) && !isPartOfLockGuard(Operation))
      addImpurity("a task uses " + describeOperation(Linked, Operation));
    if (Operation->has(NodeFlag::Atomic))
      addAtomicAccess(Operation);
    else if (writesSharedMemory(Operation))
      addAccess(SharedAccess::Writes);
  }

  bool isPartOfLockGuard(const Node *Operation) const {
    const Node *Call =
        Operation->is(NodeKind::VarDecl) ? Operation->getChild(0) : Operation->getParent();
    return Call && Linked.hasRole(Call, Role::Lock);
  }

  bool writesSharedMemory(const Node *Operation) const {
    bool IsMutatingCall = Linked.callsLibrary(Operation) && Operation->getReceiver() &&
                          !Linked.getSymbol(Operation).has(SymbolFlag::Const) &&
                          !Operation->has(NodeFlag::IsConstructorCall);
    if (Operation->is(NodeKind::Assign) || IsMutatingCall)
      return !Operation->has(NodeFlag::Initializes) &&
             !Operation->getChild(0)->has(NodeFlag::Atomic) &&
             !isFrameLocal(Linked, Operation->getChild(0));
    // An algorithm writes through the iterators and the pointers that it is passed.
    bool IsOutput = Operation->is(NodeKind::Element) || Operation->has(NodeFlag::ByReference) ||
                    Linked.getSymbol(Operation).has(SymbolFlag::Pointer);
    return IsOutput && getArgumentIndex(Operation) && Linked.callsLibrary(Operation->getParent()) &&
           !isFrameLocal(Linked, Operation);
  }

  void addAtomicAccess(const Node *Atomic) {
    const Node *User = Atomic->getParent();
    auto Parameters = Linked.getReceivingParameters(Atomic);
    bool IsPassedByReference =
        !Parameters.empty() && llvm::all_of(Parameters, [&](const Node *Parameter) {
          return Parameter && (Linked.getSymbol(Parameter).has(SymbolFlag::Reference) ||
                               Linked.getSymbol(Parameter).has(SymbolFlag::Pointer));
        });
    if (IsPassedByReference)
      return;
    if (!isAssigned(Atomic) || !isDiscarded(User) ||
        Context.at(User)->Text.starts_with("compare_exchange"))
      addAccess(SharedAccess::Observes);
    else if (User->Operation != Opcode::Add && User->Operation != Opcode::Subtract)
      addAccess(SharedAccess::OrderedWrites);
  }

  /// A critical section that only stores values which the task computed observes no other task.
  void addCriticalSection(const Node *Lock) {
    const Node *Guard = Lock->getParent();
    if (!Lock->has(NodeFlag::IsConstructorCall) || !Guard->is(NodeKind::VarDecl))
      return addAccess(SharedAccess::Observes);
    for (const Node *Statement = Guard->getNextSibling(); Statement;
         Statement = Statement->getNextSibling()) {
      bool IsStore = Statement->is(NodeKind::Assign) || Linked.hasRole(Statement, Role::Push);
      bool IsAccumulation = Statement->is(NodeKind::Assign, Opcode::Add);
      addAccess(!IsStore || readsSharedMemory(Statement) ? SharedAccess::Observes
                : IsAccumulation                         ? SharedAccess::Writes
                                                         : SharedAccess::OrderedWrites);
    }
  }

  /// Whether \p Store reads anything but its own target and the task's own values.
  bool readsSharedMemory(const Node *Store) const {
    llvm::SmallPtrSet<const Node *, 4> TargetPath;
    for (const Node *Part = Store->getLHS(); Part; Part = Part->getChild(0))
      TargetPath.insert(Part);
    return anyEvaluatedNode(Store, [&](const Node *Operand) {
      if (Operand == Store || (TargetPath.contains(Operand) && !Operand->is(NodeKind::Call)))
        return false;
      if (Operand->is(NodeKind::Variable))
        return !isFrameLocal(Linked, Operand) && !isCapturedByValue(Operand);
      return Operand->is(NodeKind::Global) || Operand->is(NodeKind::This) ||
             Operand->is(NodeKind::Call) || Operand->is(NodeKind::IndirectCall);
    });
  }

  bool isCapturedByValue(const Node *Use) const {
    const Node *Lambda = Use->getFunctionBody()->getParent();
    return Lambda && !Linked.getSymbol(Use).has(SymbolFlag::Pointer) &&
           llvm::any_of(Lambda->children(), [&](const Node &Capture) {
             return Capture.is(NodeKind::Capture) && !Capture.has(NodeFlag::ByReference) &&
                    referencesVariable(&Capture, Use->getDeclaration());
           });
  }

  FixContext &Context;
  const Program &Linked;
};

} // namespace

bool isPureOperation(const Program &Linked, const Node *Operation) {
  const Symbol &Named = Linked.getSymbol(Operation);
  if (Operation->is(NodeKind::Call) || Operation->is(NodeKind::Function)) {
    if (!Named.has(SymbolFlag::Library) && !Named.has(SymbolFlag::Modelled))
      return true;
    if (Named.ParentClass)
      return Linked.getSymbol(Named.ParentClass).has(SymbolFlag::Library) &&
             isPureClass(Linked, Named.ParentClass);
    llvm::StringRef Name = Named.Name;
    for (llvm::StringRef Prefix : {"std::", "__builtin_"})
      Name.consume_front(Prefix);
    return Linked.getModels().suggests(Name, Hint::Pure) ||
           Linked.hasAnyRole(Operation, {Role::Size, Role::Empty, Role::Minimum, Role::Find}) ||
           (Linked.hasRole(Operation, Role::Call) && !Linked.getModel(Operation)->Once);
  }
  // A library's operators leave no call, so the classes of their operands decide.
  if (Operation->is(NodeKind::Global) && Named.has(SymbolFlag::Library))
    return Named.has(SymbolFlag::Const) && !Operation->has(NodeFlag::Pool);
  bool IsVariable = Operation->is(NodeKind::Variable) || Operation->is(NodeKind::Field) ||
                    Operation->is(NodeKind::Global) || Operation->is(NodeKind::VarDecl);
  return !IsVariable || Named.has(SymbolFlag::Callable) || isPureClass(Linked, Named.Class);
}

std::string describeOperation(const Program &Linked, const Node *Operation) {
  llvm::StringRef Name =
      Linked.getSymbol(Operation->is(NodeKind::IndirectCall) ? Operation->getChild(0) : Operation)
          .getShortName();
  return Name.empty() ? "a callable" : ("'" + Name + "'").str();
}

TaskEffects computeTaskEffects(FixContext &Context, llvm::ArrayRef<const Node *> Submits) {
  EffectCollector Collector(Context);
  for (const Node *Submit : Submits)
    Collector.addSubmit(Submit);
  return std::move(Collector.Effects);
}

} // namespace poolguard
