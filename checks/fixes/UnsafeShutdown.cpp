#include "fixes/Variables.h"

namespace poolguard {
namespace {

/// Joins on every way out of \p Scope from \p From on, other than an exception.
void joinOnLeaving(FixContext &Context, FixBuilder &Edits, const Node *Scope, const Node *From,
                   const std::string &Join) {
  const Node *Last = nullptr;
  for (const Node &Step : Scope->children())
    Last = &Step;
  for (const Node *N : Scope->getEvaluatedNodes()) {
    bool Jumps = N->is(NodeKind::Goto) || (getJumpTarget(N) && !Scope->contains(getJumpTarget(N)));
    if (!(Jumps || N->is(NodeKind::Return)) || !Context.Model.Flow.dominates(From, N))
      continue;
    // A value that is worked out after the join could submit to a pool that has closed.
    Edits.require(!N->is(NodeKind::Goto) &&
                  llvm::none_of(N->getEvaluatedNodes(), [&](const Node *Part) {
                    return Part->is(NodeKind::IndirectCall) || Part->has(NodeFlag::Pool) ||
                           (Part->is(NodeKind::Call) &&
                            !Context.Linked.getSymbol(Part).has(SymbolFlag::Library));
                  }));
    Edits.before(Context.statementOf(N), Join);
  }
  if (!Last || !neverFallsThrough(Last))
    Edits.atEnd(Context.openingBrace(Scope), Join);
}

/// Gives the class around \p Member the destructor that it lacks.
void addDestructor(FixContext &Context, FixBuilder &Edits, const Variable &Member,
                   const std::string &Join) {
  const Token *Closing = Member.Name;
  while (Closing->exists() && !Closing->is("}"))
    Closing = Closing->over();
  const Token *Opening = Closing->partner();
  llvm::StringRef Class = Context.Linked.getSymbol(Member.Type->ParentClass).getShortName();
  // A declared destructor would take away the moves of a class that holds its pool by pointer.
  Edits.require(Opening->exists() && !Span{Opening, Closing}.has("~") &&
                !Member.Type->has(SymbolFlag::HasReferenceSemantics) && !Class.empty() &&
                !Class.contains('('));
  std::string Indent = Opening->exists() ? Opening->In->indentAt(Opening->Offset).str() : "";
  std::string Inner = Opening->exists() ? Opening->In->indentAt(Member.Name->Offset).str() : "";
  Edits.before(Closing, "\n" + Indent + "public:\n" + Inner + "~" + Class + "() { " + Join +
                            " }\n" + Indent);
}

} // namespace

void fixUnsafeShutdown(FixContext &Context, Finding &Found) {
  if (!Found.Variable && !Found.Site->is(NodeKind::VarDecl))
    return;
  std::optional<Variable> Pool = variableOf(Context, Found);
  const TypeModel *Type = Pool ? Context.Linked.getTypeModel(Pool->Type->Class) : nullptr;
  if (!Type || Type->Destructor != OnDestruction::Drops ||
      !Context.Linked.getSymbol(Pool->Type->Class).has(SymbolFlag::Library))
    return;
  std::string Name = Pool->Name->Text.str();
  // Other owners of a shared pool may go on using it.
  FixBuilder Edits;
  Edits.require(!Pool->Type->has(SymbolFlag::HasReferenceSemantics) ||
                Context.suggests(Pool->declaration(), Hint::SoleOwner));
  std::string Join = Pool->Type->has(SymbolFlag::HasReferenceSemantics)
                         ? "if (" + Name + ") { " + Name + "->join(); }"
                         : Name + ".join();";

  auto Destructors = Context.Linked.getDestructors(Pool->Type->ParentClass);
  const auto *Own = llvm::find_if(Destructors, [&](const Node *Body) {
    return Context.Linked.getSymbol(Body).ParentClass == Pool->Type->ParentClass &&
           Context.openingBrace(Body)->exists();
  });
  if (Pool->Local)
    joinOnLeaving(Context, Edits, Pool->Local->getParent(), Pool->Local, Join);
  else if (Own != Destructors.end())
    joinOnLeaving(Context, Edits, (*Own)->getChild(0), *Own, Join);
  else
    addDestructor(Context, Edits, *Pool, Join);
  Edits.addRisk("shutdown waits for every queued task");
  Edits.offer(Found, "join '" + Name + "' before it is destroyed");
}

} // namespace poolguard
