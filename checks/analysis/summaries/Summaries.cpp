#include "analysis/summaries/Summaries.h"

namespace poolguard {

EffectSet getLocalEffects(const Program &Linked, const Node *Operation) {
  if (Linked.movesContainer(Operation))
    return CodeEffect::ContainerMove;
  switch (Operation->Kind) {
  case NodeKind::Throw:
    return CodeEffect::Throw;
  case NodeKind::IndirectCall:
    return CodeEffect::IndirectCall;
  case NodeKind::Await:
    if (awaitsParameter(Operation))
      return EffectSet(CodeEffect::IndirectCall) | CodeEffect::Suspension;
    // A coroutine of the project has a summary of its own.
    if (const Node *Operand = Operation->getOperand();
        Operation->has(NodeFlag::IsYield) || Linked.isExecutorQuery(Operation) ||
        (Operand->has(NodeFlag::Awaitable) && Operand->is(NodeKind::Call) &&
         !Linked.getCallees(Operand).empty()))
      return {};
    return CodeEffect::Suspension;
  case NodeKind::Global:
    return Linked.getSymbol(Operation).has(SymbolFlag::ThreadLocal) ? CodeEffect::ThreadLocalAccess
                                                                    : EffectSet();
  case NodeKind::Loop:
    return Operation->Operation != Opcode::ForEach && !Operation->getStep()->is(NodeKind::Assign)
               ? CodeEffect::UncountedLoop
               : EffectSet();
  case NodeKind::Function:
  case NodeKind::Call:
    break;
  default:
    return {};
  }
  // A variable argument may select any of a function's models.
  EffectSet Effects;
  for (const FunctionModel *Model : Linked.getPossibleModels(Operation))
    Effects = Effects | EffectSet{Model->CallRole, Model->Throws ? Role::Throws : Model->CallRole};
  if (Linked.getModel(Operation) || Operation->is(NodeKind::Function))
    return Effects;
  if (Linked.callsLibrary(Operation))
    return Effects | CodeEffect::UnmodelledCall;
  return Linked.isExternalCall(Operation) ? CodeEffect::ExternalCall : Effects;
}

FunctionSummaries::FunctionSummaries(const Program &Linked, CallGraph &Calls, ControlFlow &Flow)
    : Linked(Linked), Calls(Calls), Flow(Flow), MayEffects(Calls.nodes().size()) {
  // The functions of one component call each other, so they have the same effects.
  Calls.forEachComponent([&](llvm::ArrayRef<CallGraphNode *> Component) {
    EffectSet Effects;
    for (const CallGraphNode *Function : Component) {
      for (const CallGraphNode *Callee : Function->Callees)
        Effects = Effects | MayEffects[Callee->Index];
      if (Function->Body)
        for (const Node *Operation : Function->Body->getEvaluatedNodes())
          Effects = Effects | getLocalEffects(Linked, Operation);
    }
    for (const CallGraphNode *Function : Component)
      MayEffects[Function->Index] = Effects;
  });
}

bool FunctionSummaries::mustHaveEffect(const Node *Body, EffectSet Effects) {
  // An entry is false during its own computation, so recursion alone proves nothing.
  llvm::DenseMap<const Node *, bool> Results;
  auto Compute = [&](this auto &Self, const Node *Callee, unsigned Depth) -> bool {
    if (!getMayEffects(*Calls.getNode(Callee)).intersects(Effects) || Depth > MaxCallStackDepth)
      return false;
    if (auto [Entry, IsNew] = Results.try_emplace(Callee, false); !IsNew)
      return Entry->second;
    bool Holds = Flow.alwaysReaches(Callee, [&](const Node *Operation) {
      if (!Operation->is(NodeKind::Call) || Linked.getModel(Operation))
        return getLocalEffects(Linked, Operation).intersects(Effects);
      auto Targets = Linked.getCallees(Operation);
      return !Targets.empty() &&
             llvm::all_of(Targets, [&](const Node *Target) { return Self(Target, Depth + 1); });
    });
    return Results[Callee] = Holds;
  };
  return Compute(Body, 0);
}

} // namespace poolguard
