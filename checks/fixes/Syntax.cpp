#include "fixes/Syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace poolguard {
namespace {

/// Whether a Block only holds what a `for` or an `if` declares.
bool isHeaderScope(const Node *Block, const Token *First) {
  const Node *Last = nullptr;
  for (const Node &Child : Block->children())
    Last = &Child;
  return Last && Last->BeginOffset == Block->BeginOffset &&
         (First->is("for") ? Last->is(NodeKind::Loop)
                           : First->is("if") && Last != Block->getChild(0));
}

const Token *statementStart(const Token *Inside) {
  while (Inside[-1].exists() && !Inside[-1].is(";", "{", "}", ":") &&
         !Inside->In->hasDirectiveIn(Inside[-1].Offset, Inside->Offset))
    --Inside;
  return Inside;
}

const Token *semicolonAfter(const Token *First) {
  while (First->exists() && !First->is(";", "}", ")"))
    First = First->over();
  return First->is(";") ? First : Token::none();
}

} // namespace

Syntax::Syntax(const Program &Linked, SourceReader Read) : Linked(Linked), Read(Read) {
  for (const std::unique_ptr<Function> &Each : Linked.functions())
    Functions[Each->File].push_back(Each.get());
}

const Source *Syntax::source(const SourceFile *File) {
  auto [Entry, New] = Sources.try_emplace(File);
  if (llvm::StringRef Text = New && File ? Read(*File) : "";
      !Text.empty() && llvm::xxh3_64bits(Text) == File->Hash)
    Entry->second.emplace(*File, Text);
  return Entry->second && !Entry->second->tokens().empty() ? &*Entry->second : nullptr;
}

llvm::ArrayRef<const Function *> Syntax::functionsIn(const SourceFile *File) const {
  auto Found = Functions.find(File);
  return Found == Functions.end() ? llvm::ArrayRef<const Function *>()
                                  : llvm::ArrayRef(Found->second);
}

const Token *Syntax::at(Position At) {
  const Source *Text = source(At.File);
  return Text ? Text->tokenAt(At.Offset) : Token::none();
}

/// Of a name or a method's call that a macro was handed whole, as in `CHECK(result.get())`.
bool Syntax::isInMacroArgument(const Node *N) {
  auto At = [&](uint32_t Offset) { return at({Linked.getFunction(N).File, 0, 0, Offset}); };
  Span Written{At(N->BeginOffset), At(N->EndOffset)};
  const Token *Name = At(N->Offset);
  bool IsName = N->is(NodeKind::Variable) || N->is(NodeKind::Field) || N->is(NodeKind::Global);
  return Written && Name->Text == Linked.getSymbol(N).getShortName() &&
         (IsName
              ? Name == Written.Last
              : N->is(NodeKind::Call) && N->getReceiver() && Name[1].partner() == Written.Last) &&
         llvm::all_of(Written.tokens(), [&](const Token &T) {
           return !T.Partner || (T.partner() >= Written.First && T.partner() <= Written.Last);
         });
}

const Token *Syntax::token(const Node *N, uint32_t Offset) {
  return N->has(NodeFlag::FromMacro) && !isInMacroArgument(N)
             ? Token::none()
             : at({Linked.getFunction(N).File, 0, 0, Offset});
}

Statement Syntax::statementOf(const Node *N) {
  for (; N->getParent() && !N->is(NodeKind::Body); N = N->getParent()) {
    const Node *Block = N->getParent();
    const Token *Opening = span(Block).First;
    if (!Block->is(NodeKind::Block) || isHeaderScope(Block, Opening))
      continue;
    bool Braced = Opening->is("{");
    if (!span(N) || !Opening->exists() || N->BeginOffset < Block->BeginOffset ||
        (!Braced && Block->getParent()->is(NodeKind::Body)))
      return {};
    const Token *First = Braced ? statementStart(span(N).First) : Opening, *Last = span(N).Last;
    if (!First->is("if", "for", "while", "do", "switch", "try"))
      return {{First, semicolonAfter(First)}, N, Braced};
    if (First != span(N).First)
      return {};
    return {{First, Last + (!Last->is(";") && Last[1].is(";"))}, N, Braced};
  }
  return {};
}

Statement Syntax::wholeStatement(const Node *N) {
  Statement Around = statementOf(N);
  return Around.Code == N && Around.First == span(N).First && Around.Last <= span(N).Last + 1
             ? Around
             : Statement();
}

const Token *Syntax::openingBrace(const Node *N) {
  const Node *Block = N;
  if (N->is(NodeKind::Body))
    for (const Node &Child : N->children())
      Block = &Child;
  const Token *First = span(Block).First;
  return First->is("{") ? First : Token::none();
}

Span Syntax::parentheses(const Node *Call) {
  const Token *Closing = span(Call).Last;
  return Closing->is(")", "}") ? Span{Closing->partner(), Closing} : Span();
}

Span Syntax::firstArgument(const Node *Call) {
  Span List = parentheses(Call);
  if (!List || getWrittenArguments(Call).empty())
    return {};
  const Token *End = List.First + 1;
  while (End < List.Last && !(End->is(",") && End->Offset > Call->getArgument(0)->EndOffset))
    End = End->over();
  return {List.First + 1, End - 1};
}

Span Syntax::receiver(const Node *Call) {
  const Token *Method = at(Call);
  return Method[-1].is(".", "->") ? Span{span(Call).First, Method - 2} : Span();
}

bool isPlainName(Span Expression) {
  return Expression && llvm::all_of(Expression.tokens(), [](const Token &T) {
           return T.IsWord || T.is(".", "->", "::", "[", "]") || llvm::isDigit(T.Text.front());
         });
}

Span qualified(const Token *Name) {
  const Token *First = Name;
  while (First[-1].is("::")) {
    --First;
    // A specifier may stand before a name that starts with `::`.
    if (First[-1].IsWord && !First[-1].is("static", "const", "mutable", "inline", "new", "return"))
      --First;
  }
  return Name->IsWord ? Span{First, Name} : Span();
}

Span specifiersOf(const Token *Name) {
  const Token *First = Name;
  for (int Angles = 0; First[-1].exists() && !First[-1].is(";", "{", "}", ":", "(") &&
                       (Angles > 0 || !First[-1].is(","));) {
    --First;
    Angles += First->is(">") + 2 * First->is(">>") - First->is("<");
    if (First->is(")") && First->partner()->exists())
      First = First->partner();
  }
  return {First, Name - 1};
}

} // namespace poolguard
