// Naming a thread needs nothing but the system's own call, so the runtime is the last resort.

#include "concurrency/ThreadNames.h"
#include "fixes/PoolSwap.h"
#include "fixes/Reachability.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using llvm::StringRef;

namespace poolguard {
namespace {

/// As against an operator, or the description of a class without a name.
bool isIdentifier(StringRef Name) {
  return !Name.empty() && llvm::all_of(Name, [](char C) {
    return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C);
  });
}

/// Whether an identifier says more than "thread".
bool isTelling(StringRef Identifier) {
  std::string Lower = undecorated(Identifier).lower();
  StringRef Rest = Lower;
  for (size_t Before = 0; Before != Rest.size();) {
    Before = Rest.size();
    for (StringRef Word : {"thread", "worker", "pool", "thr", "th", "tid", "bg", "run", "main",
                           "func", "loop", "s", "_"})
      Rest.consume_front(Word);
  }
  return Rest.trim("0123456789").size() > 1;
}

/// The variable or member that the thread's handle goes into; null if there is none.
const Node *handleOf(const Program &Linked, const Node *Start) {
  const Node *User = Start->getParent(), *Handle = nullptr;
  if (!Start->has(NodeFlag::IsConstructorCall))
    Handle = Linked.getSubject(Start);
  else if (User->is(NodeKind::VarDecl))
    Handle = User;
  else if (User->is(NodeKind::Assign) || Linked.hasRole(User, Role::Push))
    Handle = User->getChild(0);
  while (Handle && Handle->is(NodeKind::Element))
    Handle = Handle->getChild(0);
  return Handle;
}

std::string shortened(StringRef Name) {
  size_t Length = 0;
  while (Length < Name.size() &&
         Length + llvm::getNumBytesForUTF8(Name[Length]) <= MaxThreadNameLength)
    Length += llvm::getNumBytesForUTF8(Name[Length]);
  return Name.take_front(Length).rtrim("_-: ").str();
}

std::string nameFor(const Program &Linked, const Node *Start, const Node *Entry) {
  const Node *Handle = handleOf(Linked, Start);
  const Symbol &Starter = Linked.getEnclosingSymbol(Start);
  bool IsNamedHere =
      Entry->is(NodeKind::Function) ||
      (Entry->is(NodeKind::Variable) && Entry->getDeclaration()->is(NodeKind::VarDecl));
  StringRef Candidates[] = {
      Handle && !Handle->is(NodeKind::This) ? Linked.getSymbol(Handle).getShortName() : "",
      Linked.getSymbol(Starter.ParentClass).getShortName(),
      IsNamedHere ? Linked.getSymbol(Entry).getShortName() : "", Starter.getShortName()};
  StringRef Name = Starter.ParentClass && isIdentifier(Candidates[1]) ? Candidates[1] : "worker";
  for (StringRef Each : llvm::reverse(Candidates))
    if (isIdentifier(Each) && isTelling(Each))
      Name = undecorated(Each);
  return shortened(Name);
}

std::vector<std::string> onLinux(const llvm::Twine &Call) {
  return {"#ifdef __linux__", Call.str(), "#endif"};
}

/// The body of an entry that is run only as a thread's; a direct call would rename its caller.
const Node *bodyOf(FixContext &Context, const Node *Start, const Node *Entry) {
  if (Entry->is(NodeKind::Lambda)) {
    auto Parts = Entry->children();
    auto Body = llvm::find_if(Parts, [](const Node &N) { return N.is(NodeKind::Body); });
    return Body == Parts.end() ? nullptr : &*Body;
  }
  if (!Entry->is(NodeKind::Function) || Context.Linked.getOverrides(Entry->Data).size() > 1 ||
      !Context.Linked.getSymbol(Entry).Bases.empty())
    return nullptr;
  auto Bodies = Context.Linked.getDefinitions(Entry->Data, Start);
  bool OnlyStarted = llvm::all_of(Context.Linked.getUses(Entry->Data), [&](const Node *Use) {
    return Use->is(NodeKind::Function) && Context.Linked.hasRole(Use->getParent(), Role::Thread);
  });
  return Bodies.size() == 1 && OnlyStarted ? Bodies[0] : nullptr;
}

bool seesAllCallers(FixContext &Context, const Node *Entry) {
  const Symbol &Function = Context.Linked.getSymbol(Entry);
  return Entry->is(NodeKind::Lambda) || Context.Linked.isWhole() ||
         (Function.has(SymbolFlag::Internal) &&
          (!Function.ParentClass || Context.Linked.hasAllMethodDefinitions(Function.ParentClass)));
}

void nameFromInside(FixContext &Context, FixBuilder &Edits, const Node *Body, StringRef Name) {
  const Token *Brace = Body ? Context.openingBrace(Body) : Token::none();
  // In C, pthread_setname_np is hidden unless _GNU_SOURCE comes before every include.
  bool IsC = Body && !Context.allows(Body, 1998);
  auto Call = onLinux((IsC ? "prctl(PR_SET_NAME, \"" : "pthread_setname_np(pthread_self(), \"") +
                      Name + "\");");
  // Much C is still compiled with declarations required to come first.
  const Node *Declared = nullptr;
  for (const Node *N = IsC ? Body->getChild(llvm::range_size(Body->children()) - 1)->getChild(0)
                           : nullptr;
       N && N->is(NodeKind::VarDecl); N = N->getNextSibling())
    Declared = N;
  if (Declared)
    Edits.after(Context.statementOf(Declared), Call);
  else
    Edits.atStart(Brace, Call);
  Edits.include(Brace, IsC ? "sys/prctl.h" : "pthread.h", "#ifdef __linux__");
}

void nameThroughHandle(FixContext &Context, FixBuilder &Edits, const Node *Start, StringRef Name) {
  const Node *User = Start->getParent(), *Handle = handleOf(Context.Linked, Start);
  if (!Start->has(NodeFlag::IsConstructorCall) || !Handle)
    return Edits.require(false);
  const Symbol &Kept = Context.Linked.getSymbol(Handle);
  Statement Whole = Context.wholeStatement(User);
  Span Target = Context.span(User->getChild(0));
  std::string Last;
  if (User->is(NodeKind::VarDecl)) {
    Whole = Context.statementOf(User);
    Target = {Context.at(User), Context.at(User)};
    Edits.require(Whole.Code == User && Whole.Braced);
  } else if (User->is(NodeKind::Call)) {
    Target = Context.receiver(User);
    Last = (Target.Last[1].Text + "back()").str();
    Edits.require(Context.at(User)->is("emplace_back", "push_back"));
  }
  // A thread that detaches or moves its own handle may do so before it is named.
  Edits.require(llvm::none_of(Context.tasksThrough(Start), [&](const Task *Thread) {
    return reaches(Context, *Thread,
                   [&](ProgramPoint N) { return &Context.Linked.getSymbol(N) == &Kept; });
  }));
  bool InConstructor = User->has(NodeFlag::Initializes) && Handle->is(NodeKind::Field);
  const Token *Declared = Handle->is(NodeKind::Variable) ? Context.at(Handle->getDeclaration())
                          : Handle == User ? Context.at(User)
                                           : Context.at(Context.Linked.getPosition(Kept));
  Edits.require(isPlainName(Target) && !(User->is(NodeKind::Assign) && Target.Last[1].is("->")) &&
                (InConstructor || Target.First == Whole.First || Handle == User) &&
                (!User->has(NodeFlag::Initializes) || InConstructor) &&
                (Start->has(NodeFlag::OnHeap) || !Kept.has(SymbolFlag::HasReferenceSemantics) ||
                 Kept.has(SymbolFlag::Reference)) &&
                !specifiersOf(Declared).has("optional") && !specifiersOf(Declared).has("const"));

  auto Call =
      onLinux("pthread_setname_np(" + Target.text() + Last +
              (Start->has(NodeFlag::OnHeap) ? "->" : ".") + "native_handle(), \"" + Name + "\");");
  if (InConstructor) {
    // A parameter of the same name would hide the member.
    Edits.require(Context.Linked.getEnclosingSymbol(Start).has(SymbolFlag::Constructor) &&
                  llvm::none_of(Start->getRoot()->children(), [&](const Node &N) {
                    return N.is(NodeKind::Parameter) &&
                           Context.Linked.getSymbol(&N).Name == Target.text();
                  }));
    Edits.atStart(Context.openingBrace(Start->getRoot()), Call);
  } else {
    Edits.after(Whole, Call);
  }
  Edits.include(Target.First, "pthread.h", "#ifdef __linux__");
}

void nameByWrapping(FixContext &Context, FixBuilder &Edits, const Node *Start, const Node *Entry,
                    StringRef Name) {
  Span Function = Context.firstArgument(Start);
  // Boost binds further arguments in a way that needs a `result_type`.
  Edits.require(Context.allows(Start, 2011) && Start->getArgument(0) == Entry &&
                !Function.has("...") &&
                (StringRef(Context.Linked.getSymbol(Start).Name).starts_with("std::") ||
                 (StringRef(Context.Linked.getSymbol(Start).Name).starts_with("boost::") &&
                  getWrittenArguments(Start).size() == 1)));
  Edits.before(Function.First, "poolguard::named(\"" + Name + "\", ");
  Edits.after(Function.Last, ")");
  Edits.includeRuntime(Function.First, "thread_name.hpp", Fix::Dependency::Headers);
}

/// The name that is too long, if that is what the finding is about.
const Node *longName(FixContext &Context, const Finding &Found) {
  for (const Task *Thread : Context.tasksThrough(Found.Site))
    if (Thread->Executor == ExecutorKind::Thread && !Thread->Callables.empty())
      if (ProgramPoint Naming = findNamingCall(Context.Model, *Thread))
        if (const Node *Name = getConstantName(Context.Model, Naming);
            Name && Context.isEvidence(Found, Name))
          return Name;
  return nullptr;
}

void shortenLiteral(FixContext &Context, Finding &Found, const Token *Literal) {
  FixBuilder Edits;
  std::string Name = shortened(Literal->Text.trim('"'));
  Edits.require(Literal->Text.starts_with("\"") && !Literal->Text.contains('\\') &&
                !Literal[1].Text.starts_with("\""));
  Edits.replace(Span{Literal, Literal}, "\"" + Name + "\"");
  Edits.addRiskUnless(llvm::any_of(Context.Linked.getCalls(Role::NameThread),
                                   [&](const Node *Call) {
                                     return Context.Linked.getValue(Call) &&
                                            Context.at(Context.Linked.getValue(Call)) == Literal;
                                   }),
                      "the string may have other uses");
  Edits.offer(Found, "name the thread \"" + Name + "\"");
}

} // namespace

void fixUnnamedThread(FixContext &Context, Finding &Found) {
  const Node *Start = Found.Site;
  if (const Node *Name = longName(Context, Found))
    return shortenLiteral(Context, Found, Context.at(Context.Linked.getPosition(Name)));
  if (Start->has(NodeFlag::Pool))
    return offerLibrarySwap(Context, Found, variableOf(Context, Start));
  auto Callables = Context.Linked.hasRole(Start, Role::Thread)
                       ? Context.Values.getCallableArguments(Context.Values.getRootContext(Start))
                       : llvm::SmallVector<ProgramPoint, 1>();
  if (Callables.empty())
    return;
  const Node *Entry = Callables.front(), *Body = bodyOf(Context, Start, Entry);
  std::string Name = nameFor(Context.Linked, Start, Entry);
  // A wrapper's other callers may pass functions that name themselves, and must have the last word.
  bool IsWrapper = llvm::any_of(Context.Model.getThreads(),
                                [&](const Task &T) { return T.Start == Start && T.IsWrapper; });

  auto Try = [&](bool Applies, llvm::function_ref<void(FixBuilder &)> Write) {
    FixBuilder Edits;
    if (!Applies || !Found.Fixes.empty())
      return;
    Write(Edits);
    Edits.offer(Found, "name the thread \"" + Name + "\"");
  };
  Try(seesAllCallers(Context, Entry),
      [&](FixBuilder &Edits) { nameFromInside(Context, Edits, Body, Name); });
  Try(!IsWrapper, [&](FixBuilder &Edits) { nameThroughHandle(Context, Edits, Start, Name); });
  Try(true, [&](FixBuilder &Edits) { nameByWrapping(Context, Edits, Start, Entry, Name); });
  Try(true, [&](FixBuilder &Edits) {
    Edits.addRisk("a direct call from another source file would rename its thread");
    nameFromInside(Context, Edits, Body, Name);
  });
}

} // namespace poolguard
