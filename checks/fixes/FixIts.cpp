#include "fixes/FixIts.h"

using namespace clang;

namespace poolguard {
namespace {

FileID fileAt(StringRef Path, const SourceManager &Sources) {
  OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Path);
  return File ? Sources.translateFile(*File) : FileID();
}

/// All of the runtime throws, apart from the naming of threads.
bool needsExceptions(const Fix &Offered) {
  return llvm::any_of(Offered.Edits, [&](const Edit &Next) {
    StringRef Text = Next.Text;
    return Offered.Needs == Fix::Dependency::Runtime || Text.contains("_within(") ||
           Text.contains("throw ");
  });
}

/// Empty if an edit is in a file that this unit did not read.
std::vector<FixItHint> fixItsOf(const Fix &Offered, const SourceManager &Sources) {
  std::vector<FixItHint> Hints;
  for (const Edit &Next : coalesce(Offered.Edits)) {
    FileID File = fileAt(Next.Path, Sources);
    if (File.isInvalid())
      return {};
    Hints.push_back(FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(Sources.getComposedLoc(File, Next.Offset),
                                      Sources.getComposedLoc(File, Next.Offset + Next.Length)),
        Next.Text));
  }
  return Hints;
}

} // namespace

void attachFixes(const Program &Linked, const Options &Settings, const SourceManager &Sources,
                 const LangOptions &Language, bool OneAtATime, llvm::ArrayRef<Finding *> Findings) {
  auto Read = [&](const SourceFile &File) {
    FileID Id = fileAt(File.Path, Sources);
    return Id.isValid() ? Sources.getBufferDataOrNone(Id).value_or("") : "";
  };
  attachFixes(Linked, Settings, Read, Findings);
  for (Finding *Found : Findings)
    if (!Language.CXXExceptions)
      llvm::erase_if(Found->Fixes, needsExceptions);
  if (!OneAtATime)
    prepareForBatch(Findings, Read);
}

std::vector<FixItHint> safeFixIts(const Finding *Found, const SourceManager &Sources) {
  return Found && !Found->Fixes.empty() && Found->Fixes.front().Safe
             ? fixItsOf(Found->Fixes.front(), Sources)
             : std::vector<FixItHint>();
}

std::vector<FixNote> fixNotes(const Finding *Found, const SourceManager &Sources) {
  if (!Found || Found->Fixes.empty())
    return {};
  std::vector<FixNote> Notes;
  for (const Fix &Offered : Found->Fixes)
    if (!Offered.Safe)
      Notes.push_back({"possible fix: " + Offered.Title, fixItsOf(Offered, Sources)});
  if (Found->Fixes.front().Needs != Fix::Dependency::None)
    Notes.push_back({buildAdvice(Found->Fixes.front())});
  return Notes;
}

} // namespace poolguard
