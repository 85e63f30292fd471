#pragma once

#include "frontend/Instantiation.h"

namespace poolguard {

/// Spares a parser the modelled libraries' function bodies, which no fact comes from. In a system
/// header an ordinary one is skipped. A template's is put by as tokens, and parsed only if it is
/// instantiated after all.
class Shortcuts {
public:
  Shortcuts(clang::Sema &Analysis, ProjectFiles &Files, Instantiation::PlaceTest IsUnderTest);

  bool canSkipBody(const clang::Decl *Function);
  /// To be told of each token before the parser acts on it.
  void noteToken(const clang::Token &Next);
  void catchUpOn(const clang::Decl *Needed) { Templates->catchUpOn(Needed); }

private:
  clang::Sema &Analysis;
  ModelMatcher Known;
  Vocabulary Spelled;
  llvm::IntrusiveRefCntPtr<Instantiation> Templates;
  const bool AlwaysDelays;
};

} // namespace poolguard
