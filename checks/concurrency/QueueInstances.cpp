#include "concurrency/QueueInstances.h"

namespace poolguard {

QueueInstances::QueueInstances(ConcurrencyModel &Model, const Queue &Consumed)
    : ConcurrencyClient(Model), Consumed(Consumed),
      OwnDeclarations(getDeclarations(Linked, Consumed.Container)) {
  auto IsPointer = [&](const Declaration &Step) {
    if (Step.Local)
      return Linked.getSymbol(Step.Local).has(SymbolFlag::HasReferenceSemantics);
    return Linked.getSymbol(Step.Variable).has(SymbolFlag::HasReferenceSemantics) &&
           Values.getConstructions(Consumed.Container.dropBack()).empty();
  };
  while (OwnDeclarations.size() > 1 && IsPointer(OwnDeclarations.front()))
    OwnDeclarations.erase(OwnDeclarations.begin());
}

bool isImplementationPointer(const Program &Linked, const Symbol &Member) {
  return Member.ParentClass && Member.has(SymbolFlag::HasReferenceSemantics) &&
         Linked.getSymbol(Member.Class)
             .Name.starts_with(Linked.getSymbol(Member.ParentClass).Name + "::");
}

/// Whether \p Object is the pimpl of an object that is declared somewhere.
bool QueueInstances::hasKnownInterface(const AccessPath &Object) const {
  return !Object.Steps.empty() && !Object.isElement() &&
         isImplementationPointer(Linked, Values.getSymbol(Object)) &&
         getDeclarations(Linked, Object).size() > 1 && !isBorrowed(Values, Object.dropBack());
}

/// Whether \p Object is a local pointer that only passes a new object on, as a factory's does.
bool QueueInstances::isEscapingPointer(const AccessPath &Object) const {
  return Object.is(NodeKind::VarDecl) && Values.getSymbol(Object).has(SymbolFlag::Pointer) &&
         llvm::any_of(Values.getUses(Object.Root), [](const Node *Use) {
           return Use->getParent()->isOneOf(NodeKind::Return, NodeKind::Assign) && !isAssigned(Use);
         });
}

llvm::SmallVector<Declaration, 1> QueueInstances::findInstances(ProgramPoint Push) const {
  bool IsMember =
      OwnDeclarations.empty() || (!OwnDeclarations.front().Local &&
                                  Linked.getSymbol(OwnDeclarations.front().Variable).ParentClass &&
                                  !Consumed.Container.Root->is(NodeKind::Global));
  if (!IsMember)
    return {};
  llvm::SmallVector<Declaration, 1> Instances;
  size_t InnerCount = OwnDeclarations.size();
  for (AccessPath Object :
       Values.getPointsToSetFromAnyCaller({Push.withNode(Linked.getSubject(Push))})) {
    size_t DeclarationCount = getDeclarations(Linked, Object).size();
    if (DeclarationCount <= InnerCount || !Values.isSameField(Object, Consumed.Container))
      continue;
    while (getDeclarations(Linked, Object).size() > DeclarationCount - InnerCount ||
           hasKnownInterface(Object))
      Object = Object.dropBack();
    if (!isBorrowed(Values, Object) && !isEscapingPointer(Object))
      Instances.push_back(getDeclarations(Linked, Object).back());
  }
  return Instances;
}

} // namespace poolguard
