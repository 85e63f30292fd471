#include "fixes/FixBuilder.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using llvm::Twine;

namespace poolguard {
namespace {

bool isDirective(StringRef Line) { return Line.starts_with("#"); }

std::string indented(Lines New, StringRef Indent) {
  std::string Text;
  for (const std::string &Line : New)
    Text += (isDirective(Line) ? "" : Indent.str()) + Line + "\n";
  return Text;
}

std::string onOneLine(Lines New) {
  return llvm::join(llvm::map_range(New, [](StringRef Line) { return Line.ltrim(); }), " ");
}

StringRef indentOf(const Token *T) { return T->exists() ? T->In->indentAt(T->Offset) : ""; }

bool startsLine(const Token *T) {
  return T->exists() && T->In->lineStart(T->Offset) + indentOf(T).size() == T->Offset;
}

/// The indentation of a block's statements.
std::string innerIndent(const Token *Brace) {
  if (!Brace[1].is("}") && startsLine(Brace + 1))
    return indentOf(Brace + 1).str();
  return (indentOf(Brace) + (indentOf(Brace).contains('\t') ? "\t" : "  ")).str();
}

} // namespace

void FixBuilder::addRisk(const Twine &Description) {
  if (Risk.empty())
    Risk = Description.str();
}

void FixBuilder::edit(const Token *Near, uint32_t Offset, uint32_t Length, const Twine &Text) {
  const Source *In = Near->In;
  if (!In || In->File.System || In->isGenerated() || In->hasDirectiveIn(Offset, Offset + Length))
    return require(false);
  // Copied code has the file's line endings already.
  std::string Written = Text.str();
  Edit New{In->File.Path, Offset, Length,
           llvm::join(llvm::map_range(llvm::split(Written, '\n'),
                                      [](StringRef Line) { return Line.rtrim('\r'); }),
                      In->newline())};
  // The instances of a template lead to the same edit.
  if (!llvm::is_contained(Result.Edits, New))
    Result.Edits.push_back(std::move(New));
}

void FixBuilder::replace(Span Old, const Twine &Text) {
  if (!Old)
    return require(false);
  edit(Old.First, Old.First->Offset, Old.Last->end() - Old.First->Offset, Text);
}

void FixBuilder::linesBefore(const Token *Next, Lines New, StringRef Indent) {
  if (!startsLine(Next))
    return before(Next, llvm::any_of(New, isDirective) ? "\n" + indented(New, Indent) + Indent.str()
                                                       : onOneLine(New) + " ");
  // Comments above a statement, NOLINTNEXTLINE among them, stay with it.
  const Source &In = *Next->In;
  uint32_t Start = In.lineStart(Next->Offset);
  while (!Next->is("}") && Start > Next[-1].end() && Start > In.lineStart(0)) {
    uint32_t Above = In.lineStart(Start - 1);
    StringRef Line = In.Text.slice(Above, Start).ltrim();
    if (!Line.starts_with("//") || Line.contains("*/") || Above < Next[-1].end())
      break;
    Start = Above;
  }
  edit(Next, Start, 0, indented(New, Indent));
}

void FixBuilder::linesAfter(const Token *Previous, Lines New, StringRef Indent) {
  if (!Previous->exists())
    return require(false);
  uint32_t End = Previous->In->lineEnd(Previous->Offset);
  StringRef Rest = Previous->In->Text.slice(Previous->end(), End);
  if (Rest.ends_with("\n") && (Rest.trim().empty() || Rest.ltrim().starts_with("//")))
    edit(Previous, End, 0, indented(New, Indent));
  else if (llvm::any_of(New, isDirective))
    edit(Previous, Previous->end(), Rest.size() - Rest.ltrim(" \t").size(),
         "\n" + indented(New, Indent) + Indent);
  else
    after(Previous, " " + onOneLine(New));
}

void FixBuilder::enclose(const Statement &Bare, Lines Before, Lines After) {
  require(Bare && !Bare.First->In->hasDirectiveIn(Bare.First[-1].Offset, Bare.Last->Offset));
  // After a brace or a statement, this one only needs a scope of its own.
  bool OwnLine = startsLine(Bare.First) && Bare.First[-1].is(")", "else", "do");
  StringRef Indent = indentOf(Bare.First), Outer = indentOf(Bare.First - OwnLine);
  if (OwnLine) {
    after(Bare.First - 1, " {");
    if (!Before.empty())
      linesBefore(Bare.First, Before, Indent);
  } else {
    before(Bare.First, Before.empty() ? "{ " : "{ " + onOneLine(Before) + " ");
  }
  if (OwnLine || llvm::any_of(After, isDirective))
    after(Bare.Last, "\n" + indented(After, Indent) + Outer + "}");
  else
    after(Bare.Last, After.empty() ? " }" : " " + onOneLine(After) + " }");
}

void FixBuilder::before(const Statement &Next, Lines New) {
  if (Next.Braced)
    linesBefore(Next ? Next.First : Token::none(), New, indentOf(Next.First));
  else
    enclose(Next, New, {});
}

void FixBuilder::after(const Statement &Previous, Lines New) {
  if (Previous.Braced)
    linesAfter(Previous.Last, New, indentOf(Previous.First));
  else
    enclose(Previous, {}, New);
}

void FixBuilder::replace(const Statement &Old, Lines New) {
  std::string Text = StringRef(indented(New, indentOf(Old.First))).trim().str();
  replace(Span(Old), Old.Braced ? Text : "{ " + Text + " }");
}

void FixBuilder::atStart(const Token *Brace, Lines New) {
  const Token *Closing = Brace->partner();
  // A directive breaks up a block that was on one line, so its end gets a line too.
  if (!Closing->exists() || llvm::none_of(New, isDirective) ||
      Span{Brace, Closing}.text().contains('\n'))
    return linesAfter(Brace, New, innerIndent(Brace));
  StringRef Inside = Brace->In->Text.slice(Brace->end(), Closing->Offset);
  if (Inside.trim().empty())
    return edit(Brace, Brace->end(), Inside.size(),
                "\n" + indented(New, innerIndent(Brace)) + indentOf(Brace));
  linesAfter(Brace, New, innerIndent(Brace));
  edit(Brace, Brace->end() + Inside.rtrim().size(), Inside.size() - Inside.rtrim().size(),
       "\n" + indentOf(Brace));
}

void FixBuilder::atEnd(const Token *Brace, Lines New) {
  linesBefore(Brace->partner(), New, innerIndent(Brace));
}

void FixBuilder::include(const Token *Use, StringRef Header, StringRef Condition) {
  if (!Use->exists())
    return require(false);
  const Source &In = *Use->In;
  std::string Text = ("#include <" + Header + ">" + In.newline()).str();
  if (!Condition.empty())
    Text = (Condition + In.newline() + Text + "#endif" + In.newline()).str();
  if (In.includes(Header, Use->Offset) ||
      (!Condition.empty() && In.Text.take_front(Use->Offset).contains(Text)))
    return;
  Edit New{In.File.Path, In.includePoint(Use->Offset), 0, Text, /*Shared=*/true};
  if (!llvm::is_contained(Result.Edits, New))
    Result.Edits.push_back(std::move(New));
}

void FixBuilder::includeRuntime(const Token *Use, StringRef Header, Fix::Dependency Needs) {
  include(Use, ("poolguard/" + Header).str());
  Result.Needs = std::max(Result.Needs, Needs);
  if (!Use->exists())
    return;
  addRiskUnless(Needs != Fix::Dependency::Runtime || !Use->In->testsOtherPlatform(),
                "the file is also built for a platform that the runtime does not support");
  addRiskUnless(!Use->In->testsLanguageMode(),
                "the file is also built in language modes that the runtime may not support");
}

std::string FixBuilder::appliedTo(Span Original) {
  std::string Text = Original.text().str();
  std::vector<Edit> Edits = coalesce(Result.Edits);
  for (const Edit &Next : llvm::reverse(Edits))
    if (Whole && Original && !Next.Shared)
      Text.replace(Next.Offset - Original.First->Offset, Next.Length, Next.Text);
  return Whole ? Text : "";
}

void FixBuilder::offer(Finding &Found, const Twine &Title) {
  // Insertions at one place go in the order that they were made; any other overlap is a mistake.
  for (const Edit &A : Result.Edits)
    for (const Edit &B : Result.Edits)
      require(&A == &B || A.Path != B.Path || A.Offset + A.Length <= B.Offset ||
              B.Offset + B.Length <= A.Offset);
  Result.Safe = Risk.empty();
  Result.Title = (Title + (Result.Safe ? "" : " (risk: " + Risk + ")")).str();
  if (Whole && !Result.Edits.empty())
    Found.Fixes.push_back(std::move(Result));
}

} // namespace poolguard
