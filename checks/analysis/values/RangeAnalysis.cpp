#include "analysis/values/RangeAnalysis.h"

namespace poolguard {

bool RangeAnalysis::isWithinBudget(ProgramPoint Subject) {
  return ++QueryCount <= MaxSliceSize ||
         !Analyses.Stats.recordUnknown(UnknownReason::SliceSize, Subject);
}

bool RangeAnalysis::isValueBounded(ProgramPoint Number, const Node *Site) {
  if (!isWithinBudget(Number))
    return false;
  if (auto Constants = Values.getConstants({Number}); !Constants.empty())
    return *llvm::max_element(Constants) <= Threshold.MaxConstant;
  AccessPath Source = Values.resolveAccessPath(Number);
  if (Source.is(NodeKind::Call) && Linked.hasRole(Source.Root, Role::Size))
    return Threshold.IsAccepted(Source.Root) ||
           isSizeBounded(Source.Root.withNode(Linked.getSubject(Source.Root)), Site);
  bool IsByte = Linked.getSymbol(Number).has(SymbolFlag::HasSmallDomain);
  if ((IsByte && Threshold.MaxConstant >= UINT8_MAX) || Threshold.IsAccepted(Number) ||
      isBoundedByGuard(Source, /*IsSize=*/false, Number.withNode(Site)))
    return true;
  if (!Source.is(NodeKind::VarDecl) && !Source.is(NodeKind::Parameter))
    return Source.Steps.empty() && isComputationBounded(Source.Root, Site);
  // Of several definitions, one that takes a minimum clamps the others.
  auto IsClamp = [&](const AccessPath &Definition) {
    return Linked.hasRole(Definition.Root, Role::Minimum) &&
           Flow.mayPrecede(Definition.Root, Site) && isComputationBounded(Definition.Root, Site);
  };
  return llvm::any_of(Values.getDefinitions(Source.Root), IsClamp) ||
         isBoundedAtEveryCaller(Source.Root, &RangeAnalysis::isValueBounded);
}

bool RangeAnalysis::isComputationBounded(ProgramPoint Number, const Node *Site) {
  // The computation may be in a helper.
  Site = Number->getFunctionBody() == Site->getFunctionBody() ? Site : Number.Node;
  auto IsBounded = [&](const Node *Operand) {
    return isValueBounded(Number.withNode(Operand), Site);
  };
  if (Linked.hasRole(Number, Role::Minimum)) {
    llvm::SmallVector<ProgramPoint, 3> Operands;
    for (const Node &Operand : Number->arguments())
      Operands.push_back(Number.withNode(&Operand));
    return isMinimumBounded(Operands, Site);
  }
  if (Number->is(NodeKind::If)) {
    const Node *Then = Number->getThen(), *Else = Number->getElse();
    for (Relation Test : getRelations(Number->getCondition(), /*Holds=*/true))
      if (Test.isUpperBound() && isStructurallyEqual(Test.Left, Then) &&
          isStructurallyEqual(Test.Right, Else))
        return isMinimumBounded({Number.withNode(Then), Number.withNode(Else)}, Site);
    return IsBounded(Then) && IsBounded(Else);
  }
  if (isBinaryOperator(Number, '%') || isBinaryOperator(Number, '&'))
    return isLimitBounded(Number.getRHS(), Site);
  if (isBinaryOperator(Number, '-') || isBinaryOperator(Number, '/'))
    return IsBounded(Number->getLHS());
  if (isBinaryOperator(Number, '+') || isBinaryOperator(Number, '*'))
    return IsBounded(Number->getLHS()) && IsBounded(Number->getRHS());
  return Linked.hasRole(Number, Role::CoreCount);
}

bool RangeAnalysis::isMinimumBounded(llvm::ArrayRef<ProgramPoint> Operands, const Node *Site) {
  auto ExceedsThreshold = [&](ProgramPoint Operand) {
    return Values.getConstant(Operand) > Threshold.MaxConstant;
  };
  return llvm::none_of(Operands, ExceedsThreshold) &&
         llvm::any_of(Operands,
                      [&](ProgramPoint Operand) { return isLimitBounded(Operand, Site); });
}

bool RangeAnalysis::isLimitBounded(ProgramPoint Limit, const Node *Site) {
  bool IsFromInput =
      findInBackwardSlice(Analyses, Limit, SliceScope::Local,
                          [&](ProgramPoint Input) { return Linked.hasRole(Input, Role::Size); });
  bool IsSetting = !IsFromInput && Values.getConstants({Limit}).empty();
  return IsSetting || isValueBounded(Limit, Site);
}

/// Whether a branch on the way to \p Site rejects a large value, or replaces it.
bool RangeAnalysis::isBoundedByGuard(const AccessPath &Quantity, bool IsSize, ProgramPoint Site) {
  auto IsQuantity = [&](const Node *Operand) {
    AccessPath Source = Values.resolveAccessPath(Site.withNode(Operand));
    if (!IsSize)
      return Source == Quantity ||
             (Operand->is(NodeKind::Variable) &&
              AccessPath{Values.getDeclaration(Site.withNode(Operand))} == Quantity);
    return Source.is(NodeKind::Call) && Linked.hasRole(Source.Root, Role::Size) &&
           Values.resolveSubject(Source.Root) == Quantity;
  };
  auto Overwrites = [&](const Node &Statement) {
    return (Statement.is(NodeKind::Assign) || Statement.getReceiver()) &&
           Values.resolveAccessPath(Site.withNode(Statement.getFirstOperand())) == Quantity;
  };
  llvm::SmallVector<BranchCondition, 4> Guards = Flow.getDominatingConditions(Site);
  for (const Node *If : Site->getFunctionBody()->getEvaluatedNodes())
    if (If->is(NodeKind::If) && !If->contains(Site))
      for (const Node *Branch : {If->getThen(), If->getElse()})
        if (llvm::any_of(Branch->children(), Overwrites) && Flow.dominates(If, Site))
          Guards.push_back({If->getCondition(), Branch == If->getElse()});
  for (BranchCondition Guard : Guards) {
    // A loop's counter goes as far as the loop's bound, which is no deliberate limit.
    const Node *Branch = getFullCondition(Guard.Condition)->getParent();
    bool IsLoopBound = Branch->is(NodeKind::Loop) && Branch->contains(Site);
    for (Relation Test : getRelations(Guard.Condition, Guard.Holds))
      if ((Test.isUpperBound() || Test.Operation == Opcode::Equal) && IsQuantity(Test.Left) &&
          (IsLoopBound
               ? isValueBounded(Site.withNode(Test.Right), Branch)
               : !Branch->is(NodeKind::Loop) && isLimitBounded(Site.withNode(Test.Right), Site)))
        return true;
  }
  return false;
}

bool RangeAnalysis::isBoundedAtEveryCaller(ProgramPoint Parameter, Query IsBounded) {
  if (!Parameter->is(NodeKind::Parameter) || llvm::any_of(Values.getUses(Parameter), isAssigned))
    return false;
  llvm::ArrayRef<const Node *> Sites = Values.getCallSites(Parameter->getFunctionBody());
  return !Sites.empty() && llvm::all_of(Sites, [&](const Node *Site) {
    bool IsDirectCall = Site->is(NodeKind::Call) && !Linked.getModel(Site);
    const Node *Argument =
        IsDirectCall ? Site->getArgument(Parameter->getParameterIndex()) : nullptr;
    return Argument && (this->*IsBounded)(Values.getRootContext(Argument), Site);
  });
}

bool RangeAnalysis::isSizeBounded(ProgramPoint Container, const Node *Site) {
  if (!isWithinBudget(Container))
    return false;
  AccessPath Source = Values.resolveAccessPath(Container);
  ProgramPoint SitePoint = Container->getFunctionBody() == Site->getFunctionBody()
                               ? Container.withNode(Site)
                               : Container;
  if (Source.is(NodeKind::String) || Values.hasFixedLength(Source) ||
      isBoundedByGuard(Source, /*IsSize=*/true, SitePoint) || isTruncated(Source, SitePoint))
    return true;
  // A library's view of bounded numbers counts up to them, or takes that many from its input.
  ProgramPoint View = isBinaryOperator(Source.Root, '|') ? Source.Root.getRHS() : Source.Root;
  if (Source.Steps.empty() && View->is(NodeKind::IndirectCall) && Linked.callsLibrary(View))
    return View->getArgument(0) && llvm::all_of(View->arguments(), [&](const Node &Argument) {
             return isValueBounded(View.withNode(&Argument), View);
           });
  if (Source.is(NodeKind::VarDecl) && Values.hasTypeKind(Source, TypeKind::Container))
    return isBuiltBounded(Source.Root, Site);
  return Source.is(NodeKind::Parameter) &&
         isBoundedAtEveryCaller(Source.Root, &RangeAnalysis::isSizeBounded);
}

/// Whether a container is a bounded view of another, or was last resized to a bounded size.
bool RangeAnalysis::isTruncated(const AccessPath &Container, ProgramPoint Site) {
  auto Truncates = [&](ProgramPoint Call) {
    return Call->getReceiver() && Call->getArgument(0) && Linked.callsLibrary(Call) &&
           Linked.getModels().suggests(Linked.getSymbol(Call).getShortName(), Hint::Length) &&
           isValueBounded(Call.getArgument(0), Call);
  };
  if (Container.is(NodeKind::Call))
    return Truncates(Container.Root);
  llvm::SmallVector<const Node *> Resizes{Site->getFunctionBody()};
  for (const Node *Call : Site->getFunctionBody()->getEvaluatedNodes())
    if (Call->getReceiver() && isDiscarded(Call) &&
        Values.resolveAccessPath(Site.withNode(Call->getReceiver())) == Container &&
        (Linked.hasRole(Call, Role::Push) || Truncates(Site.withNode(Call))))
      Resizes.push_back(Call);
  auto Reaching = Resizes.size() > 1 ? Flow.getReachingDefinitions(Site, Resizes)
                                     : llvm::SmallVector<const Node *, 2>();
  return Reaching.size() == 1 && !Linked.hasRole(Reaching.front(), Role::Push) &&
         Flow.dominates(Reaching.front(), Site);
}

bool RangeAnalysis::isLoopBounded(ProgramPoint Loop) {
  TripCount Trips = computeTripCount(Analyses, Loop);
  switch (Trips.Kind) {
  case BoundKind::Constant:
    return Trips.Count <= Threshold.MaxConstant;
  case BoundKind::CoreCount:
    return true;
  case BoundKind::Input:
    return isSizeBounded(Trips.Bound, Loop);
  default:
    return Trips.Bound && isValueBounded(Trips.Bound, Loop);
  }
}

/// Whether a local container starts with a bounded size, and every use of it keeps it so.
bool RangeAnalysis::isBuiltBounded(ProgramPoint Declaration, const Node *Site) {
  Site = Declaration->getFunctionBody() == Site->getFunctionBody() ? Site : Declaration.Node;
  auto HasBoundedSizeArgument = [&](const Node *Call) {
    const Node *Size = Call->getArgument(0);
    return !Size || Size->is(NodeKind::Aggregate) || Size->has(NodeFlag::IsDefaultArgument) ||
           (!Size->is(NodeKind::Element) && isValueBounded(Declaration.withNode(Size), Site));
  };
  auto AddsBoundedCount = [&](const Node *Push) {
    for (const Node *Loop = getEnclosingLoop(Push); Loop && !Loop->contains(Declaration);
         Loop = getEnclosingLoop(Loop))
      if (!isLoopBounded(Declaration.withNode(Loop)))
        return false;
    // With three arguments it may insert a range.
    return Push->getFunctionBody() == Declaration->getFunctionBody() && !Push->getArgument(2);
  };
  const Node *Construction = Declaration->getInitializer();
  auto KeepsSizeBounded = [&](const Node *Use) {
    const Node *User = Use->getParent();
    if (User->getReceiver() == Use)
      return Linked.hasRole(User, Role::Push)
                 ? AddsBoundedCount(User)
                 : Linked.getModel(User) || Linked.getSymbol(User).has(SymbolFlag::Const) ||
                       HasBoundedSizeArgument(User);
    // The subscript of a map inserts.
    if (User->is(NodeKind::Element))
      return !User->getIndex() || Construction->getArgument(0) || AddsBoundedCount(User);
    if (auto Parameters = Linked.getReceivingParameters(Use); !Parameters.empty())
      return llvm::all_of(Parameters, [&](const Node *Parameter) {
        return Parameter && Linked.getSymbol(Parameter).has(SymbolFlag::Const);
      });
    const Node *Next = User->getNextSibling();
    bool IsLoopRange = User->is(NodeKind::VarDecl) && Next && Next->is(NodeKind::Loop);
    return IsLoopRange || User->isOneOf(NodeKind::Capture, NodeKind::Return);
  };
  return Construction && isConstructorCall(Construction) && HasBoundedSizeArgument(Construction) &&
         llvm::all_of(Values.getUses(Declaration), KeepsSizeBounded);
}

} // namespace poolguard
