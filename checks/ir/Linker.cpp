// How Program merges units and builds its indexes.

#include "ir/ContainerInference.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using llvm::StringRef;

namespace poolguard {

void Program::add(UnitFacts Unit, StringRef Target) {
  Target = TargetNames.insert(Target).first->getKey();
  std::vector<const SourceFile *> Sources;
  for (const SourceFile &File : Unit.Files) {
    SourceFile &Shared = Files.try_emplace({File.Path, File.Hash}, File).first->second;
    Shared.System &= File.System;
    Sources.push_back(&Shared);
  }
  for (Symbol &Added : Unit.Symbols) {
    const SourceFile *Source = Added.Line ? Sources[Added.File] : nullptr;
    addSymbol(std::move(Added), Source);
  }
  for (FunctionFacts &Added : Unit.Functions) {
    uint64_t Hash = llvm::xxh3_64bits(StringRef(reinterpret_cast<const char *>(Added.Nodes.data()),
                                                Added.Nodes.size() * sizeof(Node)));
    Function *&Shared = ByContent[{Sources[Added.File], Hash}];
    if (!Shared)
      Shared = Functions
                   .emplace_back(new Function{
                       std::move(Added.Nodes), Sources[Added.File], {}, Unit.Standard, Hash})
                   .get();
    Shared->Standard = std::min(Shared->Standard, Unit.Standard);
    if (!llvm::is_contained(Shared->Targets, Target))
      Shared->Targets.push_back(Target);
  }
}

void Program::addSymbol(Symbol &&Added, const SourceFile *Source) {
  std::unique_ptr<LinkedSymbol> &Shared = Symbols[Added.Id];
  // A class may be incomplete in one unit, so the most complete description is kept.
  auto GetRank = [](const Symbol &Entry, const SourceFile *File) {
    return std::tuple(Entry.Class, Entry.Flags, Entry.Bases.size(),
                      File ? StringRef(File->Path) : "", Entry.Offset,
                      llvm::join(Entry.Parameters, ","));
  };
  if (!Shared)
    Shared = std::make_unique<LinkedSymbol>();
  else if (GetRank(Added, Source) <= GetRank(*Shared, Shared->Source))
    return;
  static_cast<Symbol &>(*Shared) = std::move(Added);
  Shared->Source = Source;
}

void Program::linkSymbol(LinkedSymbol &Entry) {
  if (Entry.has(SymbolFlag::Modelled)) {
    Entry.FunctionModels = LibraryModels.function(Entry.Name);
    Entry.ClassModel = LibraryModels.type(Entry.Name);
    if (!Entry.FunctionModels.empty() && Entry.FunctionModels.front()->CallRole == Role::EntryPoint)
      EntryPoints.push_back(Entry.Id);
  }
  if (Entry.has(SymbolFlag::ThreadLocal))
    ThreadLocals.push_back(Entry.Id);
  for (SymbolId BaseId : Entry.Bases)
    if (auto Base = Symbols.find(BaseId); Base != Symbols.end())
      Base->second->Overriders.push_back(Entry.Id);
  if (auto Class = Symbols.find(Entry.ParentClass); Class != Symbols.end()) {
    Class->second->Members.push_back(Entry.Id);
    if (Entry.has(SymbolFlag::Destructor))
      Class->second->Destructor = Entry.Id;
  }
}

void Program::addInferredModels(LinkedSymbol &Class) {
  std::optional<InferredContainer> Container = inferContainer(*this, Class.Id);
  if (!Container)
    return;
  Class.ClassModel = &InferredTypes.emplace_back(std::move(Container->Type));
  Class.Class = Container->ElementClass;
  for (auto &[Method, Model] : Container->Methods) {
    auto &[Stored, Address] = InferredMethods.emplace_back(std::move(Model), nullptr);
    Address = &Stored;
    Symbols[Method]->FunctionModels = Address;
  }
}

void Program::link() {
  llvm::sort(Functions, [](const auto &First, const auto &Second) {
    if (First->File != Second->File)
      return std::tie(First->File->Path, First->File->Hash) <
             std::tie(Second->File->Path, Second->File->Hash);
    return std::tie(First->getBody()->Offset, First->Hash) <
           std::tie(Second->getBody()->Offset, Second->Hash);
  });
  auto Ids = llvm::to_vector<0>(llvm::make_first_range(Symbols));
  llvm::sort(Ids);
  for (SymbolId Id : Ids)
    linkSymbol(*Symbols[Id]);
  for (const std::unique_ptr<Function> &Definition : Functions) {
    ByRoot[Definition->getBody()] = Definition.get();
    if (auto Entry = Symbols.find(Definition->getBody()->getSymbolId()); Entry != Symbols.end())
      Entry->second->Definitions.push_back(Definition.get());
  }
  for (SymbolId Id : Ids)
    if (LinkedSymbol &Class = *Symbols[Id];
        !Class.Members.empty() && !Class.has(SymbolFlag::Modelled))
      addInferredModels(Class);
  for (const std::unique_ptr<Function> &Definition : Functions)
    for (const Node &Use : Definition->Nodes)
      indexNode(Use);
}

void Program::indexNode(const Node &Use) {
  using enum NodeKind;
  if (Use.isOneOf(Assign, Await, Catch, VarDecl, IndirectCall, Loop))
    NodesByKind[Use.Kind].push_back(&Use);
  if (!Use.isOneOf(Call, Function, Global, Field, FieldInit))
    return;
  auto Entry = Symbols.find(Use.getSymbolId());
  if (Entry == Symbols.end())
    return;
  Entry->second->Uses.push_back(&Use);
  if (!Use.is(Call))
    return;
  if (Use.has(NodeFlag::IsConstructorCall) && Use.has(NodeFlag::Pool))
    PoolConstructions.push_back(&Use);
  for (const FunctionModel *Model : Entry->second->FunctionModels) {
    if (auto &Calls = CallsByPossibleRole[Model->CallRole]; Calls.empty() || Calls.back() != &Use)
      Calls.push_back(&Use);
    if (matchesModel(&Use, *Model) && ModelOfCall.try_emplace(&Use, Model).second)
      CallsByRole[Model->CallRole].push_back(&Use);
  }
}

} // namespace poolguard
