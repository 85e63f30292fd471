#pragma once

#include "frontend/Texts.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include <deque>

namespace poolguard {

/// Spares the scanner most of a long header of the C++ library that has no guard. Each of
/// libstdc++'s headers includes one with thousands of conditions, of which only a few can come out
/// differently. Other headers are scanned in full, because their conditions may reach a changed
/// macro through another one.
class Rereading : public clang::PPCallbacks {
public:
  explicit Rereading(clang::Preprocessor &PP) : PP(PP) {}

  /// The directives to run as a file is entered: all, less the sections that were run before and
  /// name no macro that has changed since.
  llvm::ArrayRef<Texts::Directive> directivesOf(clang::FileEntryRef File, const Texts::Text &Whole);

  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *New) override;
  void MacroUndefined(const clang::Token &Name, const clang::MacroDefinition &Old,
                      const clang::MacroDirective *) override;

private:
  clang::Preprocessor &PP;
  /// The macros that have changed, in order; and how many had when each file was last entered.
  std::vector<uint64_t> Changes;
  llvm::DenseMap<const Texts::Text *, size_t> ChangesAtEntry;
  std::deque<std::vector<Texts::Directive>> Excerpts;
};

} // namespace poolguard
