#pragma once

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include <map>

namespace poolguard {

/// What each file's text holds, worked out once for all the units.
class Texts {
public:
  using Directive = clang::dependency_directives_scan::Directive;
  /// A directive outside any conditional, or a whole conditional.
  struct Section {
    /// Among Text::Lines.
    uint32_t First = 0, Count = 0;
    bool OnlySetsMacros = true;
    /// The macros that it may define or undefine.
    llvm::SmallVector<uint64_t, 2> Sets;
  };
  struct Text {
    llvm::SmallVector<clang::dependency_directives_scan::Token, 0> Tokens;
    llvm::SmallVector<Directive, 0> Lines;
    /// Only of a file that has many, and so no guard.
    std::vector<Section> Sections;
    llvm::DenseMap<uint64_t, llvm::SmallVector<uint32_t, 2>> SectionsNaming;
    bool IsScannable = false;
    /// The offset of the first token that is not part of a directive.
    uint32_t CodeStarts = UINT32_MAX;
  };
  struct Spelling {
    uint64_t FileId;
    /// The offsets between which a file has the name. First is 0 if a condition tests it.
    uint32_t First, Last;
  };

  const Text &of(clang::FileEntryRef File, clang::SourceManager &Sources);
  /// In the files that of() has been asked for.
  llvm::ArrayRef<Spelling> spellingsOf(uint64_t Name) const;

private:
  void findNames(uint64_t Id, llvm::StringRef Contents, Text &Read);

  std::map<uint64_t, Text> ById;
  llvm::DenseMap<uint64_t, llvm::SmallVector<Spelling, 1>> ByName;
};

} // namespace poolguard
