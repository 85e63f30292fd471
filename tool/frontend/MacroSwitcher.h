#pragma once

#include "extract/ProjectFiles.h"
#include "frontend/BuildCompiler.h"
#include "clang/Lex/Preprocessor.h"

namespace poolguard {

/// Gives the project's files the predefined macros of the build's compiler, so that they take the
/// branches that the build takes. Other headers keep Clang's: with GCC's, the system headers would
/// use extensions that Clang cannot parse.
class MacroSwitcher : public clang::PPCallbacks {
public:
  MacroSwitcher(clang::Preprocessor &PP, ProjectFiles &Files,
                llvm::ArrayRef<PredefinedMacro> BuildMacros);

  void LexedFileChanged(clang::FileID File, LexedFileChangeReason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation Location) override;

private:
  struct SwitchedMacro {
    clang::IdentifierInfo *Name;
    /// The definition that is not in effect. It is null for an undefined macro, and unset until
    /// the first switch.
    std::optional<clang::MacroInfo *> InactiveDefinition;
  };

  clang::Preprocessor &PP;
  ProjectFiles &Files;
  std::vector<SwitchedMacro> Macros;
  bool AreBuildMacrosActive = false;
};

} // namespace poolguard
