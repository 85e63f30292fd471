#include "ir/Program.h"
#include "ir/NodeQueries.h"
#include "llvm/ADT/SetVector.h"

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

namespace poolguard {

const Program::LinkedSymbol &Program::getLinkedSymbol(SymbolId Id) const {
  static const LinkedSymbol Unknown;
  auto Entry = Symbols.find(Id);
  return Entry == Symbols.end() ? Unknown : *Entry->second;
}

const Symbol &Program::getSymbol(const Node *Use) const {
  if (Use->is(NodeKind::Variable))
    Use = Use->getDeclaration();
  return getSymbol(Use->is(NodeKind::Integer) ? 0 : Use->getSymbolId());
}

Position Program::getPosition(const Node *Code) const {
  return {getFunction(Code).File, Code->Line, Code->Column, Code->Offset};
}

Position Program::getPosition(const Symbol &Variable) const {
  return {getLinkedSymbol(Variable.Id).Source, Variable.Line, Variable.Column, Variable.Offset};
}

ArrayRef<const Node *> Program::getNodes(NodeKind Kind) const {
  return lookupNodes(NodesByKind, Kind);
}

SmallVector<const Node *, 1> Program::getDefinitions(SymbolId Callee, const Node *Site) const {
  ArrayRef<const Function *> Candidates = getAllDefinitions(Callee);
  auto SelectFromOneFile = [&](auto IsSelected) {
    SmallVector<const Node *, 1> Bodies;
    const SourceFile *File = nullptr;
    for (const Function *Definition : llvm::make_filter_range(Candidates, IsSelected)) {
      if (File && File != Definition->File)
        return decltype(Bodies)();
      File = Definition->File;
      Bodies.push_back(Definition->getBody());
    }
    return Bodies;
  };
  auto Bodies = SelectFromOneFile([](const Function *) { return true; });
  if (!Bodies.empty() || Candidates.empty())
    return Bodies;
  const Function &Caller = getFunction(Site);
  Bodies = SelectFromOneFile(
      [&](const Function *Definition) { return Definition->File == Caller.File; });
  if (!Bodies.empty())
    return Bodies;
  return SelectFromOneFile([&](const Function *Definition) {
    return llvm::any_of(Definition->Targets, [&](StringRef Target) {
      return llvm::is_contained(Caller.Targets, Target);
    });
  });
}

SmallVector<const Node *, 1> Program::getCallees(const Node *Call) const {
  // A call through a library's interface says too little about which override runs.
  if (!Call->has(NodeFlag::Virtual) || getSymbol(Call).has(SymbolFlag::Library))
    return getDefinitions(Call->getSymbolId(), Call);
  SmallVector<const Node *, 1> Bodies;
  for (SymbolId Override : getOverrides(Call->getSymbolId()))
    Bodies.append(getDefinitions(Override, Call));
  return Bodies;
}

SmallVector<const Node *, 1> Program::getReceivingParameters(const Node *Argument) const {
  SmallVector<const Node *, 1> Parameters;
  if (std::optional<unsigned> Index = getArgumentIndex(Argument);
      Index && Argument->getParent()->is(NodeKind::Call))
    for (const Node *Body : getCallees(Argument->getParent()))
      Parameters.push_back(getParameter(Body, *Index));
  return Parameters;
}

SmallVector<const Node *, 4> Program::getCallers(const Node *Body) const {
  SmallVector<const Node *, 4> Calls;
  SymbolId Own = Body->getSymbolId();
  bool IsAmbiguous = getAllDefinitions(Own).size() > 1;
  for (SymbolId Method : getRelatives(Own, &LinkedSymbol::Bases))
    for (const Node *Use : getUses(Method).take_front(Method == Own ? SIZE_MAX : MaxOverrideCount))
      if (Use->is(NodeKind::Call) &&
          (Method == Own ||
           (Use->has(NodeFlag::Virtual) && !getSymbol(Method).has(SymbolFlag::Library))) &&
          (!IsAmbiguous || llvm::is_contained(getDefinitions(Own, Use), Body)))
        Calls.push_back(Use);
  return Calls;
}

bool Program::isExternalCall(const Node *Call) const {
  if (!Call->is(NodeKind::Call) || getModel(Call))
    return false;
  const Symbol &Callee = getSymbol(Call);
  if (Callee.has(SymbolFlag::Library) || Callee.has(SymbolFlag::Trivial))
    return false;
  auto IsDefined = [&](SymbolId Function) { return !getDefinitions(Function, Call).empty(); };
  return Call->has(NodeFlag::Virtual) ? llvm::none_of(getOverrides(Callee.Id), IsDefined)
                                      : !IsDefined(Callee.Id);
}

bool Program::isPolymorphicMethod(SymbolId Method) const {
  // An interface with one implementation has two.
  size_t OverrideCount = getOverrides(Method).size();
  return OverrideCount == 0 || OverrideCount > 2;
}

bool Program::isPolymorphicCall(const Node *Call) const {
  return Call->has(NodeFlag::Virtual) && isPolymorphicMethod(Call->getSymbolId());
}

SmallVector<SymbolId, 4> Program::getRelatives(SymbolId Start,
                                               std::vector<SymbolId> LinkedSymbol::*Edges,
                                               size_t MaxCount) const {
  llvm::SmallSetVector<SymbolId, 4> Relatives;
  Relatives.insert(Start);
  for (size_t Index = 0; Index < Relatives.size() && Relatives.size() <= MaxCount; ++Index)
    Relatives.insert_range(getLinkedSymbol(Relatives[Index]).*Edges);
  return Relatives.takeVector();
}

ArrayRef<SymbolId> Program::getOverrides(SymbolId Method) const {
  auto &Cached = getLinkedSymbol(Method).Overrides;
  if (!Cached) {
    auto Overrides = getRelatives(Method, &LinkedSymbol::Overriders);
    Cached.emplace(Overrides.begin(),
                   Overrides.size() > MaxOverrideCount ? Overrides.begin() : Overrides.end());
  }
  return *Cached;
}

SmallVector<SymbolId, 1> Program::findMethod(SymbolId Class, StringRef Name) const {
  SmallVector<SymbolId, 1> Overloads;
  for (SymbolId Ancestor : getRelatives(Class, &LinkedSymbol::Bases)) {
    for (SymbolId Method : getMembers(Ancestor))
      if (getSymbol(Method).getShortName() == Name)
        Overloads.push_back(Method);
    if (!Overloads.empty())
      break;
  }
  return Overloads;
}

SmallVector<const Node *, 1> Program::getDestructors(SymbolId Class) const {
  SmallVector<const Node *, 1> Bodies;
  for (SymbolId Ancestor : getRelatives(Class, &LinkedSymbol::Bases))
    for (const Function *Definition : getAllDefinitions(getLinkedSymbol(Ancestor).Destructor))
      Bodies.push_back(Definition->getBody());
  return Bodies;
}

SymbolId Program::getDestroyedClass(const Node *Operation) const {
  if (Operation->is(NodeKind::VarDecl)) {
    const Symbol &Variable = getSymbol(Operation);
    return Variable.has(SymbolFlag::HasReferenceSemantics) ? 0 : Variable.Class;
  }
  if (Operation->is(NodeKind::Delete))
    return Operation->getSymbolId();
  if (!createsTemporary(Operation))
    return 0;
  return Operation->is(NodeKind::Aggregate) ? Operation->getSymbolId()
                                            : getSymbol(Operation).ParentClass;
}

bool Program::derivesFrom(SymbolId Class, SymbolId Base) const {
  return llvm::is_contained(getRelatives(Class, &LinkedSymbol::Bases), Base);
}

const TypeModel *Program::getTypeModel(SymbolId Class) const {
  if (const LinkedSymbol &Own = getLinkedSymbol(Class); Own.ClassModel || Own.Bases.empty())
    return Own.ClassModel;
  for (SymbolId Ancestor : getRelatives(Class, &LinkedSymbol::Bases))
    if (const TypeModel *Model = getLinkedSymbol(Ancestor).ClassModel)
      return Model;
  return nullptr;
}

} // namespace poolguard
