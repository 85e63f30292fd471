// Offers each rule as a clang-tidy check, run on a program of one translation unit.

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "fixes/FixIts.h"
#include "rules/Checks.h"
#include "tidy/UnitAnalysis.h"

using namespace clang;

namespace poolguard {
namespace {

/// A note may lie in a file that the unit does not include, which is then loaded. With
/// \p AsUserCode, so is a project header that Clang read as a system header, where clang-tidy would
/// drop the warning.
SourceLocation locationOf(const Place &At, SourceManager &Sources, bool AsUserCode = false) {
  OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(At.Path);
  if (!File)
    return {};
  FileID Id = Sources.getOrCreateFileID(*File, SrcMgr::C_User);
  if (At.Offset > Sources.getFileIDSize(Id))
    return {};
  if (AsUserCode && Id != Sources.getMainFileID() &&
      Sources.isInSystemHeader(Sources.getComposedLoc(Id, At.Offset)))
    Id = Sources.createFileID(*File, SourceLocation(), SrcMgr::C_User);
  return Sources.getComposedLoc(Id, At.Offset);
}

class RuleCheck : public tidy::ClangTidyCheck {
public:
  RuleCheck(StringRef Name, tidy::ClangTidyContext *Tidy, std::shared_ptr<UnitAnalysis> Analysis)
      : ClangTidyCheck(Name, Tidy), Name(Name), Tidy(*Tidy), Analysis(std::move(Analysis)) {}

  void registerMatchers(ast_matchers::MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &Match) override {
    SourceManager &Sources = *Match.SourceManager;
    if (llvm::Error Failure = Analysis->run(*Match.Context, Tidy))
      // As a compiler error, it makes clang-tidy fail, and no filter hides it.
      Tidy.diag("clang-diagnostic-error", Sources.getLocForStartOfFile(Sources.getMainFileID()),
                "poolguard: %0", DiagnosticIDs::Error)
          << toString(std::move(Failure));
    for (const FindingRecord &Found : Analysis->Findings) {
      if (Found.Check != Name)
        continue;
      diag(locationOf(Found.At, Sources, /*AsUserCode=*/true), "%0")
          << Found.Message << safeFixIts(Found.Origin, Sources);
      for (const NoteRecord &Evidence : Found.Notes)
        diag(locationOf(Evidence.At, Sources), "%0", DiagnosticIDs::Note) << Evidence.Message;
      for (const FixNote &Other : fixNotes(Found.Origin, Sources))
        diag(locationOf(Found.At, Sources), "%0", DiagnosticIDs::Note)
            << Other.Message << Other.FixIts;
    }
  }

private:
  std::string Name;
  tidy::ClangTidyContext &Tidy;
  std::shared_ptr<UnitAnalysis> Analysis;
};

class Module : public tidy::ClangTidyModule {
public:
  void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) override {
    for (const Check &Entry : allChecks())
      Factories.registerCheckFactory(Entry.Name, [](StringRef Name, tidy::ClangTidyContext *Tidy) {
        // A unit's checks are made together on one thread, and die before the next unit's.
        thread_local std::weak_ptr<UnitAnalysis> Current;
        std::shared_ptr<UnitAnalysis> Analysis = Current.lock();
        if (!Analysis)
          Current = Analysis = std::make_shared<UnitAnalysis>();
        return std::make_unique<RuleCheck>(Name, Tidy, std::move(Analysis));
      });
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> Registration("poolguard-module",
                                                              "Finds misused thread pools.");

} // namespace
} // namespace poolguard
