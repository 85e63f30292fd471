#include "ir/ContainerInference.h"
#include "ir/NodeQueries.h"

namespace poolguard {
namespace {

class ContainerMatcher {
public:
  ContainerMatcher(const Program &Linked, SymbolId Class) : Linked(Linked) {
    for (SymbolId Member : Linked.getMembers(Class))
      if (auto Definitions = Linked.getAllDefinitions(Member); Definitions.size() == 1)
        Bodies.push_back(Definitions.front()->getBody());
  }

  std::optional<InferredContainer> run() {
    for (const Node *Body : Bodies)
      if (SymbolId Storage = findInsertionStorage(Body))
        return describeContainer(Storage);
    return std::nullopt;
  }

private:
  static bool isOwnField(const Node *Use) {
    return Use->is(NodeKind::Field) && Use->getBase()->is(NodeKind::This);
  }

  /// A pointer from an object to another of its class.
  bool isLink(const Node *Use) const {
    const Symbol &Field = Linked.getSymbol(Use);
    return Use->is(NodeKind::Field) && Field.has(SymbolFlag::Pointer) &&
           Field.Class == Field.ParentClass;
  }

  /// The array member that \p Access denotes an element of, or the class of the list node whose
  /// link it is. Otherwise 0.
  SymbolId getStorage(const Node *Access) const {
    if (isLink(Access) && !isOwnField(Access))
      return Linked.getSymbol(Access).Class;
    while (Access->is(NodeKind::Field) && !isOwnField(Access))
      Access = Access->getBase();
    if (Access->is(NodeKind::Variable) && Linked.getSymbol(Access).has(SymbolFlag::Reference) &&
        Access->getDeclaration()->getInitializer())
      return getStorage(Access->getDeclaration()->getInitializer());
    bool IsOwnElement = Access->is(NodeKind::Element) && isOwnField(Access->getBase()) &&
                        Access->getIndex() && !isParameterUse(Access->getIndex());
    return IsOwnElement && !isModelledMap(Access->getBase()) ? Access->getBase()->getSymbolId() : 0;
  }

  bool isModelledMap(const Node *Field) const {
    const TypeModel *Model = Linked.getTypeModel(Linked.getSymbol(Field).Class);
    return Model && Model->UniqueKeys;
  }

  /// A method that runs a callable or starts a thread belongs to a pool, not to its container.
  bool isPlainMethod(const Node *Body) const {
    const Symbol &Method = Linked.getSymbol(Body);
    return Method.has(SymbolFlag::IsInstanceMethod) && !Method.has(SymbolFlag::Constructor) &&
           !Method.has(SymbolFlag::Destructor) && !getParameter(Body, 1) &&
           !anyEvaluatedNode(Body, [&](const Node *Call) {
             return Call->is(NodeKind::IndirectCall) || Call->has(NodeFlag::Virtual) ||
                    hasRole(Call, Role::Thread) || hasRole(Call, Role::Submit);
           });
  }

  bool hasRole(const Node *Call, Role Expected) const {
    return Call->is(NodeKind::Call) &&
           llvm::any_of(Linked.getPossibleModels(Call),
                        [&](const FunctionModel *Model) { return Model->CallRole == Expected; });
  }

  static bool isDerivedFrom(const Node *Value, const Node *Parameter) {
    const Node *Initializer =
        Value->is(NodeKind::Variable) ? Value->getDeclaration()->getInitializer() : nullptr;
    return referencesVariable(Value, Parameter) ||
           (Initializer && referencesVariable(Initializer, Parameter));
  }

  SymbolId findInsertionStorage(const Node *Body) const {
    const Node *Item = getParameter(Body, 0);
    if (!Item || Linked.getSymbol(Item).isScalar())
      return 0;
    for (const Node *Store : Body->getEvaluatedNodes())
      if (Store->is(NodeKind::Assign, Opcode::None) && isDerivedFrom(Store->getRHS(), Item) &&
          !Store->getRHS()->isOneOf(NodeKind::Field, NodeKind::Element))
        if (SymbolId Storage = getStorage(Store->getLHS()); Storage && isPlainMethod(Body))
          return Storage;
    return 0;
  }

  /// Whether a method reads an element and advances a member, as `Slots[Head++]` does.
  bool removesFrom(const Node *Body, SymbolId Storage) const {
    const Node *Output = getParameter(Body, 0);
    bool HasResult = Output ? Linked.getSymbol(Output).has(SymbolFlag::Reference) &&
                                  !Linked.getSymbol(Output).has(SymbolFlag::Const)
                            : !getReturnedValues(Body).empty();
    auto ReadsElement = [&](const Node *Access) {
      return Access->isOneOf(NodeKind::Field, NodeKind::Element) && !isAssigned(Access) &&
             getStorage(Access) == Storage;
    };
    auto AdvancesMember = [&](const Node *Store) {
      return Store->is(NodeKind::Assign) && isOwnField(Store->getLHS());
    };
    return HasResult && isPlainMethod(Body) && anyEvaluatedNode(Body, ReadsElement) &&
           anyEvaluatedNode(Body, AdvancesMember);
  }

  bool returnsCount(const Node *Body) const {
    auto Results = getReturnedValues(Body);
    return Linked.getSymbol(Body).has(SymbolFlag::Number) && !getParameter(Body, 0) &&
           Results.size() == 1 && isBinaryOperator(Results.front(), '-');
  }

  bool blocks(const Node *Body) const {
    return anyEvaluatedNode(Body, [&](const Node *Call) {
      return hasRole(Call, Role::Idle) || hasRole(Call, Role::Acquire);
    });
  }

  /// Whether the storage is a list, or an array that a method other than a constructor reallocates.
  bool canGrow(SymbolId Storage) const {
    auto Reallocates = [&](const Node *Store) {
      const Node *Target = Store->is(NodeKind::Assign) ? Store->getLHS() : nullptr;
      return Target && isOwnField(Target) && Target->getSymbolId() == Storage &&
             !Store->getRHS()->is(NodeKind::Integer);
    };
    return !Linked.getSymbol(Storage).Line || llvm::any_of(Bodies, [&](const Node *Body) {
      return isPlainMethod(Body) && anyEvaluatedNode(Body, Reallocates);
    });
  }

  std::optional<InferredContainer> describeContainer(SymbolId Storage) const {
    InferredContainer Container;
    bool IsBounded = !canGrow(Storage), HasRemoval = false;
    for (const Node *Body : Bodies) {
      FunctionModel Method;
      if (findInsertionStorage(Body) == Storage) {
        Method = {.CallRole = Role::Push, .Value = {0}, .Blocks = blocks(Body)};
        Method.Rejects = Linked.getSymbol(Body).has(SymbolFlag::Boolean) &&
                         llvm::any_of(getReturnedValues(Body),
                                      [](const Node *Result) { return isLiteral(Result, 0); });
        // A push that can leave early enforces some limit of its own.
        IsBounded |= Method.Blocks || anyEvaluatedNode(Body, [](const Node *Exit) {
                       return Exit->isOneOf(NodeKind::Return, NodeKind::Throw) &&
                              Exit->findEnclosing(NodeKind::If);
                     });
        Container.ElementClass = Linked.getSymbol(getParameter(Body, 0)).Class;
      } else if (removesFrom(Body, Storage)) {
        Method = {.CallRole = Role::Pop, .Blocks = blocks(Body)};
        Method.Value.Index = getParameter(Body, 0) ? 0 : Argument::Absent;
        HasRemoval = true;
      } else if (returnsCount(Body)) {
        Method.CallRole = Role::Size;
      } else {
        continue;
      }
      Container.Methods.emplace_back(Body->getSymbolId(), std::move(Method));
    }
    Container.Type.Kind = TypeKind::Queue;
    Container.Type.Queue = IsBounded ? QueueBound::Bounded : QueueBound::Unbounded;
    return HasRemoval ? std::optional(std::move(Container)) : std::nullopt;
  }

  const Program &Linked;
  llvm::SmallVector<const Node *> Bodies;
};

} // namespace

std::optional<InferredContainer> inferContainer(const Program &Linked, SymbolId Class) {
  return ContainerMatcher(Linked, Class).run();
}

} // namespace poolguard
