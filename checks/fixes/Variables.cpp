#include "fixes/Variables.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {
namespace {

/// Whether each token that spells \p Name in \p Code is at one of the \p Known offsets.
bool isAccountedFor(llvm::ArrayRef<Token> Code, llvm::StringRef Name,
                    const llvm::DenseSet<uint32_t> &Known) {
  return llvm::all_of(Code, [&](const Token &T) {
    // Namespaces and types may share the name, and so may a parameter in a prototype.
    const Token *At = &T;
    bool IsOther = At[1].is("::") || (At[-1].is("::") && At[1].IsWord) ||
                   (At[-1].IsWord && !At[-1].is("return") && At[1].is(",", ")"));
    return T.Text != Name || IsOther || Known.contains(T.Offset);
  });
}

bool namesSomething(const Node &N) {
  return N.is(NodeKind::Variable) || N.is(NodeKind::Field) || N.is(NodeKind::Global) ||
         N.is(NodeKind::VarDecl) || N.is(NodeKind::Parameter) || N.is(NodeKind::Call) ||
         N.is(NodeKind::Body);
}

/// The `{` around a token, or none at the top of the file.
const Token *enclosingBrace(const Token *Inside) {
  for (--Inside; Inside->exists() && !Inside->is("{"); --Inside)
    if (Inside->is("}"))
      Inside = Inside->partner();
  return Inside;
}

bool isPrivate(const Token *Member) {
  const Token *Brace = enclosingBrace(Member);
  bool Private = Span{specifiersOf(Brace).First, Brace}.has("class");
  for (const Token *At = Brace + 1; At->exists() && At < Brace->partner(); At = At->over()) {
    if (At->is("friend"))
      return false;
    if (At < Member && At->is("public", "protected", "private"))
      Private = At->is("private");
  }
  return Private;
}

bool isInternal(const Token *Global) {
  for (const Token *Brace = enclosingBrace(Global); Brace->exists(); Brace = enclosingBrace(Brace))
    if (Brace[-1].is("namespace"))
      return true;
  return specifiersOf(Global).has("static");
}

std::optional<Variable> localVariable(FixContext &Context, const Node *Declared) {
  Variable Found{&Context.Linked.getSymbol(Declared), Context.at(Declared), Declared,
                 Context.Values.getUses(Declared)};
  llvm::DenseSet<uint32_t> Known;
  for (const Node &N : Declared->getParent()->subtree())
    if (namesSomething(N))
      Known.insert(N.Offset);
  Span Scope{Found.Name, Context.span(Declared->getParent()).Last};
  if (!Scope || Found.Name->In->macroSpells(Found.Name->Text) ||
      !isAccountedFor(Scope.tokens(), Found.Name->Text, Known))
    return std::nullopt;
  return Found;
}

std::optional<Variable> sharedVariable(FixContext &Context, SymbolId Id) {
  const Symbol &Declared = Context.Linked.getSymbol(Id);
  Position Home = Context.Linked.getPosition(Declared);
  Variable Found{&Declared, Context.at(Home)};
  if (!Found.Name->exists())
    return std::nullopt;
  if (!Context.Linked.isWhole() && !Declared.has(SymbolFlag::FunctionLocal)) {
    if (!Found.Name->In->isHeader())
      Found.AllUsesSeen = Declared.ParentClass || isInternal(Found.Name);
    else if (!Declared.ParentClass ||
             !Context.Linked.hasAllMethodDefinitions(Declared.ParentClass) ||
             !isPrivate(Found.Name))
      return std::nullopt;
  }

  llvm::SetVector<const SourceFile *> Files;
  Files.insert(Home.File);
  for (const Node *Use : Context.Linked.getUses(Id))
    Files.insert(Context.Linked.getFunction(Use).File);
  for (const std::unique_ptr<Function> &Each : Context.Linked.functions())
    if (Declared.ParentClass &&
        Context.Linked.getSymbol(Each->getBody()).ParentClass == Declared.ParentClass)
      Files.insert(Each->File);

  for (const SourceFile *File : Files) {
    llvm::DenseSet<uint32_t> Known;
    if (File == Home.File)
      Known.insert(Home.Offset);
    for (const Function *Each : Context.functionsIn(File)) {
      for (const Node &N : Each->Nodes) {
        if (namesSomething(N))
          Known.insert(N.Offset);
        if (!N.is(NodeKind::Field) && !N.is(NodeKind::Global) && !N.is(NodeKind::FieldInit))
          continue;
        // Each instance of a template has a symbol of its own for the one declaration.
        Position Target = Context.Linked.getPosition(Context.Linked.getSymbol(&N));
        if (Target.File == Home.File && Target.Offset == Home.Offset)
          Found.Uses.push_back(&N);
        else if (Target.File == File)
          Known.insert(Target.Offset);
      }
    }
    const Source *Text = Context.source(File);
    if (!Text || Text->macroSpells(Found.Name->Text) ||
        !isAccountedFor(Text->tokens(), Found.Name->Text, Known))
      return std::nullopt;
  }
  return Found;
}

} // namespace

Span Variable::declaration() const {
  const Token *End = Name;
  while (End->exists() && !End->is(";", ","))
    End = End->over();
  Span Specifiers = specifiersOf(Name);
  return End->is(";") && Specifiers && !Specifiers.First[-1].is(",", "(") && !Name[1].is("[")
             ? Span{Specifiers.First, End}
             : Span();
}

std::optional<Variable> variableOf(FixContext &Context, const Finding &Found) {
  return Found.Variable ? sharedVariable(Context, Found.Variable)
                        : localVariable(Context, Found.Site);
}

std::optional<Variable> variableOf(FixContext &Context, const Node *Construction) {
  const Node *User = Construction->getParent();
  if (User->is(NodeKind::VarDecl))
    return localVariable(Context, User);
  const Node *Target = User->is(NodeKind::Assign) ? User->getChild(0) : User;
  if (Target->is(NodeKind::Variable) && Target->getDeclaration()->is(NodeKind::VarDecl))
    return localVariable(Context, Target->getDeclaration());
  if (Target->is(NodeKind::Field) || Target->is(NodeKind::Global))
    return sharedVariable(Context, Target->Data);
  return std::nullopt;
}

} // namespace poolguard
