#include "frontend/Texts.h"
#include "frontend/Trace.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
namespace scan = clang::dependency_directives_scan;

namespace poolguard {
namespace {

/// Clang's scanner drops an #ifdef that guards only code, and the trace needs every branch. So
/// it scans a copy in which no conditional ends. Its tokens are offsets, and fit the original.
bool findDirectives(StringRef Contents, Texts::Text &Read) {
  constexpr StringRef Real = "endif", Disguise = "undef";
  std::string Copy = Contents.str();
  for (size_t At = 0; (At = Contents.find(Real, At)) != StringRef::npos; At += Real.size())
    Copy.replace(At, Real.size(), Disguise);
  if (scanSourceForDependencyDirectives(Copy, Read.Tokens, Read.Lines))
    return false;
  for (scan::Directive &Line : Read.Lines)
    if (Line.Kind == scan::pp_undef && Contents.substr(Line.Tokens[1].Offset).starts_with(Real))
      Line.Kind = scan::pp_endif;
  return true;
}

void findSections(StringRef Contents, Texts::Text &Read) {
  constexpr size_t FewestSections = 100;
  std::vector<Texts::Section> Sections;
  int Depth = 0;
  for (auto [Index, Line] : llvm::enumerate(Read.Lines)) {
    if (Depth == 0)
      Sections.push_back({.First = static_cast<uint32_t>(Index)});
    ++Sections.back().Count;
    Depth += llvm::is_contained({scan::pp_if, scan::pp_ifdef, scan::pp_ifndef}, Line.Kind);
    Depth -= Line.Kind == scan::pp_endif;
  }
  if (Sections.size() < FewestSections)
    return;

  auto IdOf = [&](const scan::Token &Name) {
    return idOfName(Contents.substr(Name.Offset, Name.Length));
  };
  for (auto [Index, Each] : llvm::enumerate(Sections))
    for (const scan::Directive &Line : ArrayRef(Read.Lines).slice(Each.First, Each.Count)) {
      if ((Line.Kind == scan::pp_define || Line.Kind == scan::pp_undef) && Line.Tokens.size() > 2)
        Each.Sets.push_back(IdOf(Line.Tokens[2]));
      else if (!llvm::is_contained({scan::pp_if, scan::pp_ifdef, scan::pp_ifndef, scan::pp_elif,
                                    scan::pp_else, scan::pp_endif},
                                   Line.Kind))
        Each.OnlySetsMacros = false;
      for (const scan::Token &Word : Line.Tokens)
        if (Word.is(tok::raw_identifier) && &Word != &Line.Tokens[1])
          Read.SectionsNaming[IdOf(Word)].push_back(Index);
    }
  Read.Sections = std::move(Sections);
}

} // namespace

const Texts::Text &Texts::of(FileEntryRef File, SourceManager &Sources) {
  auto [Entry, IsNew] = ById.try_emplace(idOfFile(File.getUniqueID()));
  if (auto Contents = IsNew ? Sources.getMemoryBufferForFileOrNone(File) : std::nullopt) {
    Entry->second.IsScannable = findDirectives(Contents->getBuffer(), Entry->second);
    findSections(Contents->getBuffer(), Entry->second);
    findNames(Entry->first, Contents->getBuffer(), Entry->second);
  }
  return Entry->second;
}

ArrayRef<Texts::Spelling> Texts::spellingsOf(uint64_t Name) const {
  auto Found = ByName.find(Name);
  return Found == ByName.end() ? ArrayRef<Spelling>() : Found->second;
}

void Texts::findNames(uint64_t Id, StringRef Contents, Text &Read) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = Language.LineComment = true;
  Lexer Raw({}, Language, Contents.begin(), Contents.begin(), Contents.end());
  bool InDirective = false, InAngles = false;
  StringRef Directive;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    uint32_t Offset = Next.getLocation().getRawEncoding();
    if (Next.isAtStartOfLine()) {
      InDirective = Next.is(tok::hash);
      InAngles = false;
      Directive = "";
    }
    if (!InDirective)
      Read.CodeStarts = std::min(Read.CodeStarts, Offset);
    InAngles |= Next.is(tok::less) && Directive == "include";
    if (Next.isNot(tok::raw_identifier) || InAngles)
      continue;
    if (InDirective && Directive.empty())
      Directive = Next.getRawIdentifier();
    SmallVector<Spelling, 1> &Files = ByName[idOfName(Next.getRawIdentifier())];
    if (Files.empty() || Files.back().FileId != Id)
      Files.push_back({Id, Offset, Offset});
    Files.back().Last = Offset;
    if (Directive.starts_with("if") || Directive.starts_with("elif"))
      Files.back().First = 0;
  }
}

} // namespace poolguard
