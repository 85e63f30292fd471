#include "fixes/FixContext.h"
#include "llvm/ADT/StringExtras.h"

namespace poolguard {
namespace {

/// Whether a copy is sure to compile, and to stand on its own once the original is gone.
bool isCopyable(FixContext &Context, const Node *Declared) {
  const Symbol &Variable = Context.Linked.getSymbol(Declared);
  const Token *Name = Context.at(Declared);
  Span Written = Context.declarationOf(Declared), Type = specifiersOf(Name);
  if (!Written || Name[1].is("[") || Context.suggests(Written, Hint::Uncopyable) ||
      Context.suggests(Written, Hint::SoleOwner))
    return false;
  if (Variable.has(SymbolFlag::Pointer))
    return Context.suggests(Written, Hint::SharedOwner);
  auto IsValue = [&](llvm::StringRef Word) {
    return Context.Linked.getModels().suggests(Word, Hint::Value);
  };
  // The facts see through holders, so the type must be spelled as a plain one.
  bool IsPlain = llvm::all_of(Type.tokens(), [&](const Token &T) {
    return !T.IsWord || T.Text.ends_with("_t") || IsValue(T.Text) ||
           T.is("const", "auto", "bool", "char", "short", "int", "long", "signed", "unsigned",
                "float", "double");
  });
  if (Variable.has(SymbolFlag::Number) || Variable.has(SymbolFlag::Boolean))
    return IsPlain;
  const TypeModel *Model = Context.Linked.getTypeModel(Variable.Class);
  return Model && IsValue(Context.Linked.getSymbol(Variable.Class).getShortName()) &&
         (Model->Kind == TypeKind::String || (IsPlain && !Type.has("auto")));
}

enum class Access : uint8_t { Reads, MayWrite, Writes };

Access accessOf(FixContext &Context, const Node *Use) {
  const Symbol &Variable = Context.Linked.getSymbol(Use);
  const Node *User = Use->getParent();
  if (Variable.has(SymbolFlag::Const))
    return Access::Reads;
  if (Use->has(NodeFlag::Moved) || Use->has(NodeFlag::ByReference) ||
      Use->has(NodeFlag::IsMutableArgument) || isAssigned(Use))
    return Access::Writes;
  // A pointer that is passed whole may be passed by reference.
  bool IsPassed = User->is(NodeKind::Call) && getArgumentIndex(Use) &&
                  Context.at(Use)[-1].is("(", ",") && Context.at(Use)[1].is(")", ",") &&
                  !Context.Linked.callsLibrary(User);
  if (Variable.has(SymbolFlag::Pointer)
          ? !IsPassed
          : Variable.has(SymbolFlag::Number) || Variable.has(SymbolFlag::Boolean))
    return User->is(NodeKind::VarDecl) && Context.Linked.getSymbol(User).has(SymbolFlag::Reference)
               ? Access::MayWrite
               : Access::Reads;
  // This call leaves no node.
  if (Context.at(Use)[1].is(".") && Context.at(Use)[2].is("c_str"))
    return Access::Reads;
  if (User->is(NodeKind::Call) && User->getReceiver() == Use)
    return Context.Linked.getSymbol(User).has(SymbolFlag::Const) ? Access::Reads : Access::Writes;
  if (User->is(NodeKind::Element))
    return isAssigned(User) ? Access::Writes : Access::MayWrite;
  if (std::optional<unsigned> Index =
          User->is(NodeKind::Call) ? getArgumentIndex(Use) : std::nullopt)
    for (const Node *Body : Context.Linked.getDefinitions(User->Data, User))
      if (const Node *Parameter = getParameter(Body, *Index))
        return !Context.Linked.getSymbol(Parameter).has(SymbolFlag::Reference) ||
                       Context.Linked.getSymbol(Parameter).has(SymbolFlag::Const)
                   ? Access::Reads
                   : Access::Writes;
  return User->is(NodeKind::Operator) && !Context.at(User)->is(">>") ? Access::Reads
                                                                     : Access::MayWrite;
}

/// The worst that the task, or the code after it, does to a variable that they would stop sharing.
Access sharingOf(FixContext &Context, const Node *Lambda, const Node *Declared, bool &InTask) {
  Access Worst = Access::Reads;
  const Node *Loop = getEnclosingLoop(Lambda);
  for (const Node *Use : Context.Values.getUses(Declared)) {
    // A loop's step is the very write that a copy protects the task from.
    bool Later = (Lambda->contains(Use) || Context.Model.Flow.precedesInIteration(Lambda, Use)) &&
                 !(Loop && Loop->getStep()->contains(Use));
    // What points to the variable can write it at any time.
    if (!Later && !Use->getParent()->is(NodeKind::Call) &&
        !Context.Linked.getSymbol(Use).has(SymbolFlag::Const) &&
        (Use->has(NodeFlag::ByReference) ||
         (Use->getParent()->is(NodeKind::VarDecl) &&
          Context.Linked.getSymbol(Use->getParent()).has(SymbolFlag::Reference))))
      Worst = std::max(Worst, Access::MayWrite);
    if (Use->getParent()->is(NodeKind::Capture) ||
        (!Later && Use->getFunctionBody() == Declared->getFunctionBody()))
      continue;
    Worst = std::max(Worst, accessOf(Context, Use));
    InTask |= Lambda->contains(Use) && accessOf(Context, Use) == Access::MayWrite;
  }
  return Worst;
}

} // namespace

void fixDanglingTaskCapture(FixContext &Context, Finding &Found) {
  const Node *Lambda = Found.Site->is(NodeKind::Capture) ? Found.Site->getParent() : Found.Site;
  FixBuilder Edits;
  std::vector<std::string> Names, Added;
  bool NeedsMutable = false;
  for (const Task *T : Context.tasksFrom(Lambda->getFunctionBody())) {
    if (!Lambda->is(NodeKind::Lambda) || !Context.isEvidence(Found, T->SubmissionSite))
      continue;
    for (const ReferenceCapture &Held : findReferenceCaptures(Context.Model, *T)) {
      // A temporary closure is not repaired by a change to its captures.
      if (!Held.Variable)
        return;
      const std::string &Name = Context.Linked.getSymbol(Held.Variable).Name;
      if (!findExitWhileRunning(Context.Model, *T, Held) || llvm::is_contained(Names, Name))
        continue;
      Access Shared = sharingOf(Context, Lambda, Held.Variable, NeedsMutable);
      Edits.require(Held.Use->getParent() == Lambda && isCopyable(Context, Held.Variable) &&
                    Shared != Access::Writes);
      Edits.addRiskUnless(Shared == Access::Reads,
                          "the task no longer shares writes to '" + Name + "'");
      Edits.addRiskUnless(!getEnclosingLoop(Lambda) ||
                              getEnclosingLoop(Lambda)->contains(Held.Variable) ||
                              !Context.Linked.getSymbol(Held.Variable).Class,
                          "each iteration copies '" + Name + "'");
      Names.push_back(Name);
      if (Held.Use->has(NodeFlag::IsDefaultArgument))
        Added.push_back(Name);
      else if (const Token *At = Context.at(Held.Use);
               At[-1].is("&") && !Context.span(Lambda).First[1].is("="))
        Edits.replace(Span{At - 1, At}, Name);
      else if (At[-1].is("&") && At[-2].is(","))
        // After a default of `=`, naming a copy is an error.
        Edits.replace(Span{At - 2, At}, "");
      else
        Edits.require(false);
    }
  }
  const Token *Closing = Context.span(Lambda).First->partner();
  if (!Added.empty())
    Edits.before(Closing, ", " + llvm::join(Added, ", "));
  if (const Token *Next = Closing[1].is("(") ? Closing[1].over() : Closing + 1;
      NeedsMutable && !Next->is("mutable"))
    Edits.after(Next - 1, Next == Closing + 1 ? "() mutable" : " mutable");
  Edits.offer(Found, "capture '" + llvm::join(Names, "' and '") + "' by value");
}

} // namespace poolguard
