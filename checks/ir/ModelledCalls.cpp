// How Program applies a model to a call.

#include "ir/NodeQueries.h"
#include "ir/Program.h"

namespace poolguard {

const Node *Program::getArgument(const Node *Call, const Argument &Selector) const {
  if (Selector.Index == Argument::Receiver)
    return Call->getReceiver();
  if (Selector.Index >= 0)
    return Call->getArgument(Selector.Index);
  if (Selector.Name.empty())
    return nullptr;
  const std::vector<std::string> &Names = getSymbol(Call).Parameters;
  if (auto Name = llvm::find(Names, Selector.Name); Name != Names.end())
    return Call->getArgument(Name - Names.begin());
  for (const Node &Options : Call->arguments())
    if (Options.is(NodeKind::Aggregate))
      for (const Node &Member : Options.children())
        if (Member.is(NodeKind::FieldInit) && getSymbol(&Member).getShortName() == Selector.Name)
          return Member.getOperand();
  auto IsPassed = [&](const Node *Local) {
    return Local->is(NodeKind::Variable) && referencesVariable(Call, Local->getDeclaration());
  };
  for (const Node &Store : llvm::reverse(llvm::ArrayRef(Call->getFunctionBody(), Call)))
    if (Store.is(NodeKind::Assign) && Store.getLHS()->is(NodeKind::Field) &&
        getSymbol(Store.getLHS()).getShortName() == Selector.Name &&
        IsPassed(Store.getLHS()->getBase()))
      return Store.getRHS();
  return nullptr;
}

bool Program::satisfies(const Node *Call, const ArgumentTest &Test) const {
  if (Test.Which.Index == Argument::Any)
    return llvm::any_of(Call->arguments(),
                        [&](const Node &Operand) { return matchesOperand(&Operand, Test); });
  const Node *Operand = getArgument(Call, Test.Which);
  return Operand && matchesOperand(Operand, Test);
}

bool Program::matchesOperand(const Node *Operand, const ArgumentTest &Test) const {
  if (Test.Values.empty() && Test.Names.empty() && !Test.Bits)
    return !Operand->has(NodeFlag::IsDefaultArgument);
  auto IsListed = [&](llvm::StringRef Name) { return llvm::is_contained(Test.Names, Name); };
  // Flags may be combined by operators, or wrapped in a class.
  return llvm::any_of(Operand->subtree(), [&](const Node &Part) {
    if (Part.is(NodeKind::Integer))
      return (&Part == Operand && llvm::is_contained(Test.Values, Part.getInteger())) ||
             (Part.getInteger() & Test.Bits) != 0;
    const Symbol &Named = getSymbol(&Part);
    if (Part.is(NodeKind::String))
      return IsListed(Named.Name);
    return (Named.has(SymbolFlag::Library) && IsListed(Named.getShortName())) ||
           (&Part == Operand && (IsListed(getSymbol(Named.Class).getShortName()) ||
                                 llvm::any_of(getSymbol(Named.Class).Parameters, IsListed)));
  });
}

/// A model applies only to a call that has the operands which its role is read through.
bool Program::matchesModel(const Node *Call, const FunctionModel &Model) const {
  auto IsSatisfied = [&](const ArgumentTest &Test) { return satisfies(Call, Test); };
  bool NeedsValue = llvm::is_contained(
      {Role::Watch, Role::Strand, Role::Wrap, Role::SetCapacity, Role::SetThreads}, Model.CallRole);
  bool NeedsOperand = llvm::is_contained(
      {Role::Push, Role::Pop, Role::Size, Role::Empty, Role::Clear, Role::Find, Role::Call,
       Role::RunLoop, Role::Wait, Role::Poll, Role::GetFuture, Role::Fulfil, Role::Continuation},
      Model.CallRole);
  return llvm::all_of(Model.When, IsSatisfied) && llvm::none_of(Model.Unless, IsSatisfied) &&
         (!Model.Subject || getArgument(Call, Model.Subject)) &&
         (Model.CallRole != Role::Adapter || getArgument(Call, Model.Executor)) &&
         (!NeedsValue || getArgument(Call, Model.Value)) &&
         (!NeedsOperand ||
          (Model.CallRole == Role::Call ? Call->getArgument(0) : Call->getFirstOperand()));
}

const Node *Program::getSubject(const Node *Call) const {
  if (const FunctionModel *Model = getModel(Call); Model && Model->Subject)
    return getArgument(Call, Model->Subject);
  if (Call->getReceiver())
    return Call->getReceiver();
  return Call->has(NodeFlag::IsConstructorCall) || !Call->getArgument(0) ? Call
                                                                         : Call->getArgument(0);
}

bool Program::isTimed(const Node *Call) const {
  const Node *Limit = getArgument(Call, getModel(Call)->Timeout);
  return Limit && !Limit->has(NodeFlag::IsDefaultArgument);
}

bool Program::isThrowingCall(const Node *Call) const {
  const FunctionModel *Model = getModel(Call);
  if (!Model || !Model->Throws)
    return false;
  // A literal is assumed to parse.
  const Node *Input = Call->getArgument(0);
  return Model->CallRole != Role::Throws || !Input || !Input->is(NodeKind::String);
}

bool Program::isExecutorQuery(const Node *Await) const {
  const FunctionModel *Model =
      Await->is(NodeKind::Await) && Await->getOperand()->is(NodeKind::Global)
          ? getSymbolModel(Await->getOperand()->getSymbolId())
          : nullptr;
  return Model && Model->CallRole == Role::CurrentExecutor;
}

llvm::ArrayRef<const Node *> Program::getCalls(Role Expected) const {
  return lookupNodes(CallsByRole, Expected);
}

llvm::ArrayRef<const Node *> Program::getPossibleCalls(Role Expected) const {
  return lookupNodes(CallsByPossibleRole, Expected);
}

bool Program::appliesFunction(const Node *Call, Role Expected) const {
  auto HasRole = [&](const FunctionModel *Model) { return Model->CallRole == Expected; };
  return callsLibrary(Call) && llvm::any_of(Call->arguments(), [&](const Node &Operand) {
           return Operand.is(NodeKind::Function) &&
                  llvm::any_of(getPossibleModels(&Operand), HasRole);
         });
}

bool Program::callsArgumentSynchronously(const Node *Call) const {
  auto IsPool = [](const Node &Operand) { return Operand.has(NodeFlag::Pool); };
  return hasRole(Call, Role::Idle) ||
         (hasRole(Call, Role::Call) && llvm::none_of(Call->children(), IsPool));
}

bool Program::movesContainer(const Node *Operand) const {
  if (!Operand->has(NodeFlag::Moved) || Operand->is(NodeKind::Call))
    return false;
  // A swap with a temporary only frees the memory.
  const Node *User = Operand->getParent();
  const TypeModel *Type = getTypeModel(getSymbol(Operand).Class);
  return Type && Type->Kind == TypeKind::Container &&
         !(User->is(NodeKind::Assign) && createsObject(User->getLHS()));
}

bool Program::callsLibrary(const Node *Call) const {
  if (Call->is(NodeKind::IndirectCall) && Call->getCallee()->is(NodeKind::Global))
    return getSymbol(Call->getCallee()).has(SymbolFlag::Library);
  return Call->is(NodeKind::Call) && getSymbol(Call).has(SymbolFlag::Library);
}

bool Program::callsOpaqueMethod(const Node *Call) const {
  return Call->getReceiver() && callsLibrary(Call) && !getModel(Call) && !isConstructorCall(Call) &&
         !getTypeModel(getSymbol(Call).ParentClass) &&
         !getTypeModel(getSymbol(Call->getReceiver()).Class);
}

} // namespace poolguard
