#pragma once

#include "extract/ModelMatcher.h"
#include "frontend/NameOrder.h"
#include "clang/AST/DeclBase.h"
#include "clang/Lex/Preprocessor.h"

namespace poolguard {

/// Fills a Trace from a preprocessor, all but what takes a look at the files' text.
class Tracer : public clang::PPCallbacks {
public:
  /// An #include of what can be read by itself: one in the project's files, or one with no
  /// extension, which is how libraries name their public headers.
  struct Inclusion {
    uint32_t Includer, Offset, Included;
    bool IsFirst;
    /// The name that the include path finds it by; empty if it was found beside the includer.
    std::string SearchedName;
  };

  Trace Result;
  /// In step with Result.Files.
  std::vector<clang::FileEntryRef> Entries;
  std::vector<Inclusion> Inclusions;
  /// The names of the macros that the compiler or the command line defines.
  llvm::DenseSet<uint64_t> Predefined;
  /// Filled by noteToken().
  Spellings Spelled;
  /// The ids of the files with any token, and of those with a body in a modelled library's scope.
  llvm::DenseSet<uint64_t> FilesWithCode, FilesWithLibraryCode;

  Tracer(const clang::Preprocessor &PP, ProjectFiles &Files)
      : PP(PP), Sources(PP.getSourceManager()), LibraryMatcher(Files) {}

  static uint64_t idOf(clang::FileEntryRef File) { return idOfFile(File.getUniqueID()); }

  void noteToken(const clang::Token &Next, const clang::DeclContext *Scope);

  /// Returns true in a toolchain header, and after a token of a modelled library.
  bool isReadingLibraryCode() const {
    return !Reading || Result.Files[*Reading].IsToolchain || IsInLibraryScope;
  }

  /// Returns true if the name bindings of the code at \p Location in \p Scope can affect the facts.
  /// That excludes the system headers of the toolchain and of modelled libraries.
  bool isValidatedCode(const clang::DeclContext *Scope, clang::SourceLocation Location);
  bool isValidatedCode(const clang::Decl *Declaration);
  bool isSystem(const clang::Decl *Declaration) const {
    return LibraryMatcher.isSystem(Declaration);
  }

  /// Whether the text between two offsets of one of the project's files is never read.
  bool skips(uint32_t File, uint32_t First, uint32_t Last) const;

  void FileChanged(clang::SourceLocation At, FileChangeReason Reason,
                   clang::SrcMgr::CharacteristicKind Kind, clang::FileID Previous) override;
  void InclusionDirective(clang::SourceLocation At, const clang::Token &Directive,
                          llvm::StringRef Name, bool IsAngled, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef SearchPath,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void SourceRangeSkipped(clang::SourceRange Range, clang::SourceLocation) override;
  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *New) override;
  void MacroUndefined(const clang::Token &Name, const clang::MacroDefinition &Old,
                      const clang::MacroDirective *) override;
  void Defined(const clang::Token &Name, const clang::MacroDefinition &Macro,
               clang::SourceRange) override {
    noteTest(Name, Macro);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &Macro) override {
    noteTest(Name, Macro);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &Macro) override {
    noteTest(Name, Macro);
  }

private:
  void recordUse(clang::DeclarationName Name, clang::SourceLocation Location,
                 const clang::DeclContext *Scope);
  uint32_t indexOf(clang::FileEntryRef File);
  std::optional<uint32_t> fileAt(clang::SourceLocation At);
  uint64_t meaningOf(const clang::MacroInfo *Macro, uint32_t File) const;
  void note(const clang::Token &Name, const clang::MacroInfo *Macro);
  void noteTest(const clang::Token &Name, const clang::MacroDefinition &Macro);

  const clang::Preprocessor &PP;
  const clang::SourceManager &Sources;
  ModelMatcher LibraryMatcher;
  /// The scope of the last token in the current file, and whether it is a modelled library's.
  const clang::DeclContext *LastScope = nullptr;
  bool IsInLibraryScope = false;
  llvm::DenseMap<const clang::FileEntry *, uint32_t> Indexes;
  llvm::DenseSet<uint64_t> LookedUp;
  llvm::DenseMap<uint32_t, llvm::SmallVector<std::pair<uint32_t, uint32_t>>> Skipped;
  /// By file index and offset.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> SkippedSystemBlocks;
  /// Where a system header last tested a macro that an earlier reading of itself defined.
  clang::SourceLocation LastGuardTest;
  llvm::DenseSet<uint32_t> Reentered;
  /// How often each file is on the include stack. Of headers that include each other, whichever
  /// comes first is entered again and turned away by its guard, and that is not recorded.
  llvm::DenseMap<uint32_t, int> Open;
  uint32_t Clock = 0;
  std::optional<uint32_t> Reading;
  /// The last token other than `::` was `std`.
  bool FollowsStd = false;
  clang::tok::TokenKind PreviousToken = clang::tok::unknown;
};

} // namespace poolguard
