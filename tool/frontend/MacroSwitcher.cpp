#include "frontend/MacroSwitcher.h"

using namespace clang;

namespace poolguard {

/// Each of the build's definitions is predefined under its name with this prefix.
constexpr llvm::StringLiteral BuildMacroPrefix = "__poolguard_build";

MacroSwitcher::MacroSwitcher(Preprocessor &PP, ProjectFiles &Files,
                             ArrayRef<PredefinedMacro> BuildMacros)
    : PP(PP), Files(Files) {
  std::string Definitions;
  for (const auto &[Name, Value] : BuildMacros) {
    Macros.push_back({PP.getIdentifierInfo(Name)});
    if (!Value.empty())
      Definitions += ("#define " + BuildMacroPrefix + Name + " " + Value + "\n").str();
  }
  PP.setPredefines(Definitions + PP.getPredefines());
}

void MacroSwitcher::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                     SrcMgr::CharacteristicKind, FileID, SourceLocation) {
  const SourceManager &Sources = PP.getSourceManager();
  // The main file is entered before the predefines are read, and resumed after them.
  if (PP.getPredefinesFileID().isInvalid() && Reason == LexedFileChangeReason::EnterFile)
    return;
  bool NeedsBuildMacros = Files.contains(File) || Files.isSourceFile(File);
  if (std::exchange(AreBuildMacrosActive, NeedsBuildMacros) == NeedsBuildMacros)
    return;
  SourceLocation Location = Sources.getLocForStartOfFile(File);
  for (auto &[Name, InactiveDefinition] : Macros) {
    if (!InactiveDefinition)
      InactiveDefinition =
          PP.getMacroInfo(PP.getIdentifierInfo((BuildMacroPrefix + Name->getName()).str()));
    if (MacroInfo *Definition = std::exchange(*InactiveDefinition, PP.getMacroInfo(Name)))
      PP.appendDefMacroDirective(Name, Definition, Location);
    else if (*InactiveDefinition)
      PP.appendMacroDirective(Name,
                              new (PP.getPreprocessorAllocator()) UndefMacroDirective(Location));
  }
}

} // namespace poolguard
