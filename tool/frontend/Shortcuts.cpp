#include "frontend/Shortcuts.h"

using namespace clang;

namespace poolguard {

Shortcuts::Shortcuts(Sema &Analysis, ProjectFiles &Files, Instantiation::PlaceTest IsUnderTest)
    : Analysis(Analysis), Known(Files),
      Templates(new Instantiation(Analysis, Known, Spelled, std::move(IsUnderTest))),
      AlwaysDelays(Analysis.getLangOpts().DelayedTemplateParsing) {

  Analysis.addExternalSource(Templates.get());
}

bool Shortcuts::canSkipBody(const Decl *Function) {
  return !Function->isTemplated() && Known.isSystem(Function) &&
         Known.isModelledLibraryDecl(Function);
}

void Shortcuts::noteToken(const Token &Next) {
  Spelled.noteToken(Next, Analysis, Known);
  // The parser consults the option when it stands before a body or its member initialisers.
  if (Next.isOneOf(tok::l_brace, tok::colon, tok::kw_try) && !AlwaysDelays)
    const_cast<LangOptions &>(Analysis.getLangOpts()).DelayedTemplateParsing =
        Known.isSystem(Next.getLocation()) &&
        Known.isModelledLibraryDecl(Analysis.CurContext, Next.getLocation());
}

} // namespace poolguard
