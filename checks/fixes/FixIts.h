// Fixes as clang-tidy's fix-its.

#pragma once

#include "fixes/Fixes.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Basic/SourceManager.h"

namespace poolguard {

/// Attaches fixes from the text that Clang has, which in an editor is not what is on disk. Unless
/// \p OneAtATime, as in clangd, the fixes are also readied to be applied together.
void attachFixes(const Program &Linked, const Options &Settings,
                 const clang::SourceManager &Sources, const clang::LangOptions &Language,
                 bool OneAtATime, llvm::ArrayRef<Finding *> Findings);

/// What goes on the warning: the safe fix, if there is one. \p Found may be null, here and below.
std::vector<clang::FixItHint> safeFixIts(const Finding *Found, const clang::SourceManager &Sources);

struct FixNote {
  std::string Message;
  std::vector<clang::FixItHint> FixIts;
};

/// What follows a finding's own notes: its other fixes, and what they need in the build.
std::vector<FixNote> fixNotes(const Finding *Found, const clang::SourceManager &Sources);

} // namespace poolguard
