#include "rules/Rule.h"

using llvm::Twine;

namespace poolguard {

DiagnosticBuilder &DiagnosticBuilder::addNote(Position Location, const Twine &Message) {
  if (Location.File && !Location.File->Path.empty())
    Result.Notes.push_back({Location, Message.str()});
  return *this;
}

DiagnosticBuilder &DiagnosticBuilder::addCallChain(llvm::ArrayRef<ProgramPoint> Chain) {
  // A longer chain is shown by its two ends.
  constexpr size_t MaxShownCallCount = 12;
  for (size_t Index = Chain.size(); Index-- > 1;) {
    bool IsElided = std::min(Index, Chain.size() - Index) > MaxShownCallCount / 2;
    if (IsElided || Chain[Index]->is(NodeKind::Lambda) || Chain[Index] == Result.Site)
      continue;
    const Node *Callee = Chain[Index - 1]->getFunctionBody();
    if (isLambdaBody(Callee))
      addNote(Chain[Index], "a lambda is called here");
    else
      addNote(Chain[Index], "'" + Linked.getSymbol(Callee).getShortName() + "' is called here");
  }
  return *this;
}

DiagnosticBuilder &DiagnosticBuilder::addTrace(llvm::ArrayRef<ProgramPoint> Chain,
                                               const Twine &Message) {
  if (Chain.size() == 1 && Chain.front() == Result.Site)
    return *this;
  return addCallChain(Chain).addNote(Chain.front(), Message);
}

DiagnosticBuilder Rule::emitDiagnostic(const Node *Site, const Twine &Message, const Node *Cause) {
  FindingLocation Location{Linked.getPosition(Site), Linked.getEnclosingSymbol(Site).Name, Site};
  Context.Diagnostics.push_back(
      {{Location, "", Message.str()}, Linked.getPosition(Cause ? Cause : Site)});
  return {Linked, Context.Diagnostics.back().Result};
}

DiagnosticBuilder Rule::emitDiagnostic(const Declaration &Site, const Twine &Message) {
  Context.Diagnostics.push_back({{getLocation(Site), "", Message.str()}, Site.Location});
  return {Linked, Context.Diagnostics.back().Result};
}

FindingLocation Rule::getLocation(const Declaration &Site) const {
  const Symbol &Scope =
      Site.Local ? Linked.getEnclosingSymbol(Site.Local) : Linked.getSymbol(Site.Variable);
  return {Site.Location, Scope.Name, Site.Local, Site.Variable};
}

std::string Rule::quote(const Pool &Executor) const {
  if (!Executor.Global.empty())
    return Executor.Global.str();
  const AccessPath &Object = *Executor.Object;
  if (Executor.UserDefinedQueue && Object.Root->is(NodeKind::Parameter) && Object.Steps.size() == 1)
    return quote(Object.Root);
  auto Declarations = getDeclarations(Linked, Object);
  if (Declarations.empty())
    return "the pool";
  // A user-defined pool is known by the name of its object, not by that of its container.
  if (Executor.UserDefinedQueue && Declarations.size() > 1)
    Declarations.pop_back();
  return quote(Declarations.back().Name);
}

} // namespace poolguard
