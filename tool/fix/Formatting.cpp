#include "fix/Formatting.h"
#include "project/Files.h"
#include "clang/Format/Format.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using tooling::Range;
using tooling::Replacement;
using tooling::Replacements;

namespace poolguard {
namespace {

/// From the first to the last token of the lines that each change wrote.
std::vector<Range> changedLines(StringRef Text, const Replacements &Changes) {
  std::vector<Range> Lines;
  for (const Range &Written : Changes.getAffectedRanges()) {
    StringRef New = Text.substr(Written.getOffset(), Written.getLength());
    size_t Begin = Written.getOffset() + New.size() - New.ltrim().size();
    // Whole lines that were inserted leave the next one as it was.
    size_t Last = Written.getOffset() + (New.ends_with("\n") ? New.rtrim() : New).size();
    size_t End = std::min(Text.find_first_of("\r\n", Last), Text.size());
    Begin = Text.take_front(Begin).rfind('\n') + 1;
    Begin = std::min(Text.find_first_not_of(" \t", Begin), End);
    Lines.emplace_back(Begin, End - Begin);
  }
  return Lines;
}

} // namespace

llvm::Expected<Replacements> formatChanges(StringRef Path, StringRef Text,
                                           const Replacements &Changes) {
  llvm::Expected<format::FormatStyle> Style =
      format::getStyle("file", Path, "none", Text, nullptr, /*AllowUnknownOptions=*/true);
  if (!Style) {
    // Each release of clang-format rejects some files that others accept, and layout is no reason
    // to withhold a fix.
    static llvm::StringSet<> Reported;
    if (std::string Cause = toString(Style.takeError()); Reported.insert(Cause).second)
      llvm::errs() << "poolguard: leaving the fixes unformatted: " << Cause << '\n';
    return Replacements();
  }
  Style->LineEnding = format::FormatStyle::LE_DeriveLF;
  // These come in pairs, of which only one may be on a changed line.
  Style->InsertBraces = Style->RemoveBracesLLVM = false;
  Style->RemoveParentheses = format::FormatStyle::RPS_Leave;
  Style->QualifierAlignment = format::FormatStyle::QAS_Leave;

  std::vector<Range> Lines = changedLines(Text, Changes);
  Replacements Kept;
  // clang-format lays out a whole statement if any line of it is asked for.
  for (const Replacement &Next : format::reformat(*Style, Text, Lines, Path))
    if (llvm::any_of(Lines, [&](const Range &Line) {
          unsigned End = Next.getOffset() + Next.getLength();
          bool Joins =
              Text.slice(Next.getOffset(), End).count('\n') > Next.getReplacementText().count('\n');
          return End >= Line.getOffset() + Joins && End <= Line.getOffset() + Line.getLength();
        }))
      if (llvm::Error Failed = Kept.add(Next))
        return Failed;
  return Kept;
}

} // namespace poolguard
