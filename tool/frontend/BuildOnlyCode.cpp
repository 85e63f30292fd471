#include "frontend/BuildOnlyCode.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include <set>

using namespace clang;

namespace poolguard {
namespace {

/// An identifier, with the file and the offset at which it appears after macro expansion.
using IdentifierOccurrence = std::tuple<std::string, llvm::sys::fs::UniqueID, unsigned>;

struct PreprocessedUnit {
  llvm::hash_code TokenHash = 0;
  bool HasErrors = false;
  std::set<IdentifierOccurrence> ModelledIdentifiers;
};

class ModelledIdentifierAction : public PreprocessorFrontendAction {
public:
  explicit ModelledIdentifierAction(Compiler &Clang) : Clang(Clang) {}
  PreprocessedUnit Result;

private:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    ProjectFiles &Files = Clang.configurePreprocessor(PP);
    PP.IgnorePragmas();
    PP.EnterMainSourceFile();
    for (Token Next; PP.Lex(Next), Next.isNot(tok::eof);) {
      if (!Next.isAnnotation())
        Result.TokenHash = llvm::hash_combine(Result.TokenHash, PP.getSpelling(Next));
      if (Next.isNot(tok::identifier) || Files.isSystem(Next.getLocation()))
        continue;
      StringRef Name = Next.getIdentifierInfo()->getName();
      auto [File, Offset] = PP.getSourceManager().getDecomposedExpansionLoc(Next.getLocation());
      if (OptionalFileEntryRef Entry = PP.getSourceManager().getFileEntryRefForID(File);
          Entry && Files.getModels().mayDescribe(Name))
        Result.ModelledIdentifiers.emplace(Name, Entry->getUniqueID(), Offset);
    }
  }

  Compiler &Clang;
};

} // namespace

bool canSubstituteClangMacros(const Unit &Source, const Project &Code, Snapshot &Disk,
                              std::map<std::string, uint64_t> &Inputs) {
  auto Preprocess = [&](MacroSet Macros) {
    Compiler Clang(Source, Code, Disk, Macros);
    ModelledIdentifierAction Action(Clang);
    if (CompilerInstance *Instance = Clang.instance())
      Instance->ExecuteAction(Action);
    Inputs.merge(Clang.files().Seen);
    Action.Result.HasErrors = Clang.hasErrors();
    return std::move(Action.Result);
  };
  PreprocessedUnit ForBuild = Preprocess(MacroSet::Build), ForClang = Preprocess(MacroSet::Clang);
  return !ForClang.HasErrors && (ForBuild.HasErrors || ForBuild.TokenHash != ForClang.TokenHash) &&
         std::ranges::includes(ForClang.ModelledIdentifiers, ForBuild.ModelledIdentifiers);
}

} // namespace poolguard
