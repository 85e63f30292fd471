#include "analysis/summaries/Traversal.h"
#include "llvm/ADT/SetVector.h"

using llvm::ArrayRef;

namespace poolguard {
namespace {

bool passesCallable(const Node *Call) {
  return Call->is(NodeKind::IndirectCall) ||
         llvm::any_of(Call->children(),
                      [](const Node &Operand) { return Operand.has(NodeFlag::Callable); });
}

/// The value of a branch's condition, or of a short-circuit's first operand, is a known constant.
bool hasConstantOutcome(ValueResolver &Values, ProgramPoint Branch) {
  if (Branch->is(NodeKind::Switch))
    return Values.getConstantArgument(Branch.getCondition()).has_value();
  return (Branch->is(NodeKind::If) || isShortCircuit(Branch)) &&
         Values.evaluateCondition(Branch.getFirstOperand(), /*ReadsMembers=*/false).has_value();
}

bool isInfeasible(ValueResolver &Values, const CallContext *Context, const Vertex &Step) {
  if (Step.Kind == VertexKind::Assume)
    return Values.evaluateCondition({Step.Subject, Context}, /*ReadsMembers=*/false) == !Step.Holds;
  if (Step.Kind != VertexKind::SelectCase)
    return false;
  std::optional<int64_t> Selector =
      Values.getConstantArgument({Step.Subject->getCondition(), Context});
  return Selector && getSelectedCase(Step.Subject, *Selector) != Step.Operand;
}

/// Whether the code after \p Await may run on another executor than the code before it.
bool mayChangeExecutor(AnalysisContext &Analyses, const Node *Await) {
  if (!Await->getFunctionBody()->has(NodeFlag::KeepsExecutor))
    return maySuspend(Analyses, Await);
  // The completion token may be bound to an executor.
  return Analyses.Linked.hasRole(Await->getOperand(), Role::Submit) &&
         llvm::any_of(Await->getOperand()->arguments(), [&](const Node &Token) {
           return Analyses.Linked.hasRole(&Token, Role::Wrap) &&
                  Analyses.Linked.getModel(&Token)->Executor;
         });
}

class CalleeTraversal : AnalysisClient {
public:
  CalleeTraversal(AnalysisContext &Analyses, const CalleeFilter &Filter)
      : AnalysisClient(Analyses), Filter(Filter) {}

  ProgramPoint run(ArrayRef<ProgramPoint> Entries, PointVisitor Visit) {
    for (ProgramPoint Entry : Entries)
      Worklist.push_back({Entry});
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to Worklist
    for (size_t Index = 0; Index < Worklist.size(); ++Index) {
      auto [Code, IsAmbiguous] = Worklist[Index];
      llvm::BitVector Feasible;
      if (Code->has(NodeFlag::Coroutine) &&
          (Code.Context->ResumePoint || Filter.StopsAtExecutorChange))
        Feasible = findFeasibleVertices(Code);
      for (const Node *Evaluated : Code->getEvaluatedNodes()) {
        ProgramPoint Point = Code.withNode(Evaluated);
        if (!Feasible.empty() && !Feasible.test(Flow.getGraph(Point).getVertex(Point).Index))
          continue;
        if (Feasible.empty() && hasConstantOutcome(Values, Point))
          Feasible = findFeasibleVertices(Code);
        TraversalAction Action = Visit(Point);
        if (Action == TraversalAction::Stop)
          return Point;
        if (Action == TraversalAction::Enter && Filter.acceptsCall(Analyses, Point))
          enterCallees(Point, IsAmbiguous);
      }
    }
    return {};
  }

private:
  struct PendingCode {
    ProgramPoint Code;
    /// It is reached through a call with several possible targets.
    bool IsAmbiguous = false;
  };

  llvm::BitVector findFeasibleVertices(ProgramPoint Code) {
    const ControlFlowGraph &Graph = Flow.getGraph(Code);
    const Node *ResumePoint = Code->is(NodeKind::Body) ? Code.Context->ResumePoint : nullptr;
    auto ChangesExecutor = [&](const Vertex &Step) {
      return Step.Kind == VertexKind::Evaluate && Step.Subject->is(NodeKind::Await) &&
             Step.Subject != ResumePoint && mayChangeExecutor(Analyses, Step.Subject);
    };
    return ControlFlow::findReachable(ResumePoint ? Graph.getVertex(ResumePoint) : Graph.getEntry(),
                                      /*IsForward=*/true, [&](const Vertex &Step) {
                                        return isInfeasible(Values, Code.Context, Step) ||
                                               (Filter.StopsAtExecutorChange &&
                                                ChangesExecutor(Step));
                                      });
  }

  void enterCallees(ProgramPoint Call, bool IsAmbiguous) {
    if (Worklist.size() >= MaxCalleeContexts) {
      Analyses.Stats.recordUnknown(UnknownReason::CalleeContexts, Worklist.front().Code);
      return;
    }
    // A call with many overrides has nearly the same targets wherever it is met.
    bool IsMegamorphic = Call->has(NodeFlag::Virtual) &&
                         Linked.getOverrides(Call->getSymbolId()).size() > MaxContextsPerFunction;
    if (IsMegamorphic && !DispatchedMethods.insert(Call->getSymbolId()).second)
      return;
    // Below a call whose receiver is unknown, or far from the entries, a second context rarely says
    // more about the objects.
    IsAmbiguous |= Worklist.size() > MaxPreciseContexts;
    auto IsVisited = [&](const Node *Body) { return ContextCounts.contains(Body); };
    if (IsAmbiguous && Call->is(NodeKind::Call) && !passesCallable(Call) &&
        llvm::all_of(Linked.getCallees(Call), IsVisited))
      return;
    CallTargets Targets = Values.resolveCallTargets(Call);
    IsAmbiguous |= Linked.isPolymorphicCall(Call) && Targets.Contexts.size() > 1;
    for (const CallContext *Callee : Targets.Contexts) {
      if (!Filter.acceptsCallee(Analyses, Call, Callee->Body))
        continue;
      // A function that is passed a callable runs other code in each context.
      unsigned ContextCount = ++ContextCounts[Callee->Body];
      bool IsContextSensitive = passesCallable(Call) && !isOnCallStack(Callee->Body, Call);
      unsigned MaxCount = (IsAmbiguous ? 1 : MaxContextsPerFunction) *
                          (IsContextSensitive ? MaxContextsPerFunction : 1);
      if (ContextCount <= MaxCount)
        Worklist.push_back({Callee->getEntry(), IsAmbiguous});
      else if (IsContextSensitive)
        Analyses.Stats.recordUnknown(UnknownReason::ContextsPerFunction, Callee->Body);
    }
  }

  const CalleeFilter &Filter;
  llvm::SmallVector<PendingCode, 16> Worklist;
  llvm::SmallDenseMap<const Node *, unsigned, 16> ContextCounts;
  llvm::SmallDenseSet<SymbolId> DispatchedMethods;
};

class BackwardSlice : AnalysisClient {
public:
  BackwardSlice(AnalysisContext &Analyses, SliceScope Scope)
      : AnalysisClient(Analyses), Scope(Scope) {}

  ProgramPoint find(ProgramPoint Expression, PointPredicate Matches) {
    addInput(Expression);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to Inputs
    for (size_t Index = 0; Index < Inputs.size(); ++Index) {
      ProgramPoint Input = Inputs[Index];
      for (const Node *Part : Input->getEvaluatedNodes()) {
        if (Matches(Input.withNode(Part)))
          return Input.withNode(Part);
        addDependences(Input.withNode(Part));
      }
    }
    return {};
  }

private:
  void addInput(ProgramPoint Input) {
    if (Inputs.size() >= MaxSliceSize)
      Analyses.Stats.recordUnknown(UnknownReason::SliceSize, Inputs.front());
    else if (Visited.insert({Input.Node, Input.Context}).second)
      Inputs.push_back(Input);
  }

  void addDependences(ProgramPoint Part) {
    if (Part->is(NodeKind::Variable)) {
      addDefinitions(Part);
    } else if (Part->is(NodeKind::Lambda)) {
      for (ProgramPoint Entry : Values.resolveCallable({Part}, Part).getEntries())
        addInput(Entry);
    } else if (Part->is(NodeKind::Call) && Scope == SliceScope::Interprocedural &&
               !Linked.isPolymorphicCall(Part) && !Linked.getModel(Part)) {
      for (const CallContext *Callee : Values.resolveCallTargets(Part).Contexts)
        if (++ContextCounts[Callee->Body] <= MaxContextsPerFunction)
          addResults(Callee);
    }
  }

  void addDefinitions(ProgramPoint Use) {
    ProgramPoint Declaration = Values.getDeclaration(Use);
    if (Declaration->is(NodeKind::Parameter))
      if (ProgramPoint Argument = Declaration.Context->getArgumentFor(Declaration))
        addInput(Argument);
    const Node *Reaching = Values.getReachingDefinition(Use);
    for (const AccessPath &Definition : Values.getDefinitions(Declaration))
      if (!Definition.Root->is(NodeKind::Body) &&
          (!Reaching || Reaching->contains(Definition.Root)))
        addInput(Definition.Root);
  }

  void addResults(const CallContext *Callee) {
    auto Results = getReturnedValues(Callee->Body);
    for (const Node *Result : Results) {
      addInput({Result, Callee});
      if (Results.size() > 1)
        for (const Node *Branch = Result->getParent(); Branch != Callee->Body;
             Branch = Branch->getParent())
          if (isBranch(Branch))
            addInput({Branch->getCondition(), Callee});
    }
  }

  SliceScope Scope;
  llvm::SmallVector<ProgramPoint, 8> Inputs;
  llvm::SmallDenseSet<std::pair<const Node *, const CallContext *>, 16> Visited;
  llvm::SmallDenseMap<const Node *, unsigned> ContextCounts;
};

} // namespace

bool CalleeFilter::acceptsCallee(AnalysisContext &Analyses, const Node *Call,
                                 const Node *BodyOrCall) const {
  const CallGraphNode *Callee = Analyses.Calls.getNode(BodyOrCall);
  EffectSet Summary = Analyses.Summaries.getMayEffects(*Callee);
  return AcceptsAll || Summary.intersects(Effects) ||
         (Functions && Functions->contains(Callee->Index)) ||
         (Summary.intersects(EffectSet{Role::Call} | CodeEffect::IndirectCall) &&
          passesCallable(Call));
}

bool CalleeFilter::acceptsCall(AnalysisContext &Analyses, const Node *Call) const {
  const Program &Linked = Analyses.Linked;
  auto Accepts = [&](const Node *Callee) { return acceptsCallee(Analyses, Call, Callee); };
  if (SymbolId Class = Linked.getDestroyedClass(Call);
      Class && llvm::any_of(Linked.getDestructors(Class), Accepts))
    return true;
  if (Call->has(NodeFlag::Awaitable) && Analyses.Values.isDeferredCall(Call))
    return false;
  if (!Call->is(NodeKind::Call))
    return Call->is(NodeKind::IndirectCall) || awaitsParameter(Call);
  if (Linked.getModel(Call))
    return Linked.callsArgumentSynchronously(Call);
  return Call->has(NodeFlag::Virtual) ? Accepts(Call)
                                      : llvm::any_of(Linked.getCallees(Call), Accepts);
}

bool maySuspend(AnalysisContext &Analyses, const Node *Await) {
  CalleeFilter Suspends = EffectSet(CodeEffect::Suspension);
  return getLocalEffects(Analyses.Linked, Await).intersects(Suspends.Effects) ||
         (Await->getOperand()->has(NodeFlag::Awaitable) &&
          Suspends.acceptsCall(Analyses, Await->getOperand()));
}

ProgramPoint traverseCallees(AnalysisContext &Analyses, ArrayRef<ProgramPoint> Entries,
                             const CalleeFilter &Filter, PointVisitor Visit) {
  return CalleeTraversal(Analyses, Filter).run(Entries, Visit);
}

ProgramPoint traverseCallers(AnalysisContext &Analyses, ProgramPoint Inner, PointVisitor Visit) {
  llvm::SmallVector<ProgramPoint, 8> Worklist{Inner};
  for (size_t Index = 0; Index < Worklist.size(); ++Index) {
    ProgramPoint Point = Worklist[Index];
    TraversalAction Action = Visit(Point);
    if (Action == TraversalAction::Stop)
      return Point;
    if (Action == TraversalAction::Skip)
      continue;
    for (const Node *Site : Analyses.Values.getCallSites(getOutermostSite(Point).Context->Body)) {
      if (Worklist.size() >= MaxCallerContexts &&
          Analyses.Stats.recordUnknown(UnknownReason::CallerContexts, Inner))
        break;
      if (ProgramPoint Outer = Analyses.Values.instantiateAtCallSite(Point, Site))
        Worklist.push_back(Outer);
    }
  }
  return {};
}

bool isOnlyCalledFrom(AnalysisContext &Analyses, const Node *Body,
                      llvm::function_ref<bool(const Symbol &)> IsAccepted) {
  llvm::SmallSetVector<const Node *, 8> Functions;
  Functions.insert(Body);
  for (size_t Index = 0; Index < Functions.size(); ++Index) {
    if (IsAccepted(Analyses.Linked.getSymbol(Functions[Index])))
      continue;
    ArrayRef<const Node *> Sites = Analyses.Values.getCallSites(Functions[Index]);
    if (Sites.empty())
      return false;
    for (const Node *Site : Sites)
      Functions.insert(Site->getFunctionBody());
  }
  return true;
}

ProgramPoint findInBackwardSlice(AnalysisContext &Analyses, ProgramPoint Expression,
                                 SliceScope Scope, PointPredicate Matches) {
  return BackwardSlice(Analyses, Scope).find(Expression, Matches);
}

ProgramPoint findInControllingConditions(AnalysisContext &Analyses, ProgramPoint Site,
                                         PointPredicate Matches) {
  for (const Node *Condition : Analyses.Flow.getControllingConditions(Site))
    if (ProgramPoint Match = findInBackwardSlice(Analyses, Site.withNode(Condition),
                                                 SliceScope::Interprocedural, Matches))
      return Match;
  return {};
}

bool mayPrecede(AnalysisContext &Analyses, ProgramPoint First, ProgramPoint Second) {
  for (ProgramPoint Site : getCallChain(First))
    if (ProgramPoint Other = getSiteIn(Site.Context, Second))
      return Analyses.Flow.mayPrecede(Site, Other);
  return false;
}

} // namespace poolguard
