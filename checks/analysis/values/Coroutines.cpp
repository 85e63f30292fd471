// Where the object that a coroutine or an asynchronous operation returns is consumed.

#include "analysis/values/ValueResolver.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

/// Whether a node that \p Matches receives the value of \p Origin: directly, or by way of locals,
/// local containers, and the calls and operators that combine operations.
bool flowsTo(const Program &Linked, ValueResolver &Values, const Node *Origin,
             llvm::function_ref<bool(const Node *Receiver, const Node *Value)> Matches) {
  llvm::SmallSetVector<const Node *, 8> Carriers;
  Carriers.insert(Origin);
  for (size_t Index = 0; Index < Carriers.size(); ++Index) {
    const Node *Value = Carriers[Index], *User = Value->getParent();
    if (!User)
      continue;
    if (Matches(User, Value))
      return true;
    bool IsOperation = Value->has(NodeFlag::Awaitable) || Value->has(NodeFlag::Future);
    if (User->is(NodeKind::VarDecl)) {
      if (IsOperation || Linked.getModel(Value))
        Carriers.insert_range(Values.getUses(User));
    } else if (Linked.hasRole(User, Role::Push)) {
      if (const Node *Container = Linked.getSubject(User);
          IsOperation && Container->is(NodeKind::Variable))
        Carriers.insert_range(Values.getUses(Container->getDeclaration()));
    } else if (isCall(User) || User->isOneOf(NodeKind::Operator, NodeKind::Element)) {
      if (IsOperation || User->has(NodeFlag::Awaitable) || Linked.callsLibrary(User))
        Carriers.insert(User);
    }
  }
  return false;
}

} // namespace

bool ValueResolver::isAwaited(const Node *Start) {
  if (!isCall(Start))
    return false;
  if (!Start->has(NodeFlag::Awaitable) && !Start->getFunctionBody()->has(NodeFlag::Coroutine))
    return false;
  return flowsTo(Linked, *this, Start, [&](const Node *Receiver, const Node *Value) {
    return Receiver->is(NodeKind::Await) ||
           (Value->has(NodeFlag::Awaitable) &&
            (Receiver->is(NodeKind::Return) || Linked.hasRole(Receiver, Role::Wait)));
  });
}

const Node *ValueResolver::findCoroutineSubmit(const Node *Creation) {
  const Node *Submit = nullptr;
  if (Creation->has(NodeFlag::Awaitable))
    flowsTo(Linked, *this, Creation, [&](const Node *Receiver, const Node *) {
      Submit = Linked.hasRole(Receiver, Role::Submit) ? Receiver : nullptr;
      return Submit != nullptr;
    });
  return Submit;
}

bool ValueResolver::isDeferredCall(const Node *Call) {
  if (!Call->has(NodeFlag::Awaitable) || !isCall(Call) || Linked.getModel(Call))
    return false;
  auto StartsAtOnce = [](const Node *Body) {
    return Body->has(NodeFlag::Coroutine) && !Body->has(NodeFlag::StartsSuspended);
  };
  if (Call->is(NodeKind::Call) && llvm::any_of(Linked.getCallees(Call), StartsAtOnce))
    return false;
  // The project's own code shows where it awaits or resumes what it is passed.
  const Node *User = Call->getParent();
  return findCoroutineSubmit(Call) || (User->is(NodeKind::Call) && !Linked.callsLibrary(User)) ||
         (Linked.hasRole(User, Role::Push) && !isAwaited(Call));
}

} // namespace poolguard
