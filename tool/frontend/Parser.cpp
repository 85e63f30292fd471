#include "frontend/Parser.h"
#include "extract/Extract.h"
#include "frontend/BuildOnlyCode.h"
#include "frontend/Compiler.h"
#include "frontend/LoanAudit.h"
#include "frontend/MacroOrderValidator.h"
#include "frontend/Shortcuts.h"
#include "frontend/Tracer.h"
#include "frontend/TypeTables.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Pragma.h"
#include "llvm/ADT/SetOperations.h"

using namespace clang;

namespace poolguard {
namespace {

/// How much text a unit is taken to come to, where the scanner has not measured it.
constexpr uint64_t TypicalBytes = 2 << 20;
constexpr llvm::StringLiteral StepPragma = "poolguard_step";
/// The parser looks ahead, so it takes two more tokens to be sure that it is done with a header.
const std::string EndOfStep = (";;\n#pragma " + StepPragma + "\n").str();

/// Feeds the preprocessor one request after another, from the place where -include would.
class Stepper : public PragmaHandler {
public:
  Stepper(ParseRequest First, Compiler &Clang, Worker &Self)
      : PragmaHandler(StepPragma), Current(std::move(First)), Clang(Clang), Self(Self) {}

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Pragma, Token &) override {
    PP.DiscardUntilEndOfDirective();
    if (!Current.Source.empty())
      return;
    if (Clang.hasErrors())
      Self.finish(encode(HeadersReply{Parsed}));
    if (std::exchange(HasBegun, true)) {
      if (++Parsed < Current.Headers.size())
        return;
      Current = *decode<ParseRequest>(Self.pause(encode(HeadersReply{Parsed, /*IsPaused=*/true})));
      Parsed = 0;
    }
    Audit->HasLoans |= Current.Lends;
    // What is entered last is read first.
    if (!Current.Source.empty())
      enterSource(PP, Pragma.Loc);
    enterDirectives(PP, Pragma.Loc);
  }

  ParseRequest Current;
  /// The preprocessor owns it.
  LoanAudit *Audit = nullptr;

private:
  void enterDirectives(Preprocessor &PP, SourceLocation At) {
    std::string Text = Current.Macros;
    for (const std::string &Directives : Current.Headers)
      Text.append(Directives).append(EndOfStep);
    FileID Step = PP.getSourceManager().createFileID(
        llvm::MemoryBuffer::getMemBufferCopy(Text, "<built-in>"), SrcMgr::C_User, 0, 0, At);
    PP.EnterSourceFile(Step, nullptr, At);
  }

  void enterSource(Preprocessor &PP, SourceLocation At) {
    OptionalFileEntryRef File = PP.getFileManager().getOptionalFileRef(Current.Source, true);
    if (!File)
      return;
    SourceManager &Sources = PP.getSourceManager();
    Sources.setMainFileID(Sources.createFileID(*File, SourceLocation(), SrcMgr::C_User));
    PP.markIncluded(*File);
    PP.EnterSourceFile(Sources.getMainFileID(), nullptr, At);
  }

  Compiler &Clang;
  Worker &Self;
  uint64_t Parsed = 0;
  bool HasBegun = false;
};

class FactsAction : public ASTFrontendAction {
public:
  FactsAction(Compiler &Clang, const ParseSetting &Setting, Worker &Self, Stepper *Steps)
      : Clang(Clang), Setting(Setting), Self(Self), Steps(Steps) {}

  [[noreturn]] void run() {
    if (CompilerInstance *Instance = Clang.instance())
      Instance->ExecuteAction(*this);
    fail();
  }

private:
  [[noreturn]] void fail() {
    // A lent header may be to blame, by making a name ambiguous.
    bool HasLoans = Steps && Steps->Audit && Steps->Audit->HasLoans;
    Self.finish(HasLoans ? "" : encode(Summary{.Errors = Clang.errors()}));
  }

  struct Consumer : ASTConsumer {
    explicit Consumer(FactsAction &Owner) : Owner(Owner) {}
    bool shouldSkipFunctionBody(Decl *Function) override {
      return Owner.Quick->canSkipBody(Function);
    }
    bool HandleTopLevelDecl(DeclGroupRef Parsed) override {
      if (Owner.Steps)
        Owner.Steps->Audit->note(Parsed);
      return true;
    }
    /// The parser is still there, for the templates whose bodies it has put by.
    void HandleTranslationUnit(ASTContext &Ast) override { Owner.conclude(Ast); }
    FactsAction &Owner;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Instance, StringRef) override {
    Preprocessor &PP = Instance.getPreprocessor();
    Classifier = &Clang.configurePreprocessor(PP);
    auto Owned = std::make_unique<Tracer>(PP, *Classifier);
    Seen = Owned.get();
    PP.addPPCallbacks(std::move(Owned));
    if (Steps) {
      auto Validator = std::make_unique<MacroOrderValidator>(PP, *Seen);
      MacroOrder = Validator.get();
      PP.addPPCallbacks(std::move(Validator));
      auto Audit = std::make_unique<LoanAudit>(*Classifier, *Seen);
      Steps->Audit = Audit.get();
      PP.addPPCallbacks(std::move(Audit));
      PP.AddPragmaHandler(Steps);
      PP.setPredefines(PP.getPredefines() + EndOfStep);
    }
    return std::make_unique<Consumer>(*this);
  }

  void ExecuteAction() override {
    CompilerInstance &Instance = getCompilerInstance();
    Instance.createSema(TU_Complete, nullptr);
    if (Setting.Depth != Thoroughness::Exhaustive) {
      reserveTypeTables(Instance.getSema(), Steps ? Steps->Current.Bytes : TypicalBytes);
      ignoreWarningPragmas(Instance.getPreprocessor());
      Instance.getFrontendOpts().SkipFunctionBodies = true;
      Quick.emplace(Instance.getSema(), *Classifier,
                    [this](SourceLocation At) { return isUnderTest(At); });
      Instance.getPreprocessor().setTokenWatcher(
          [this, &Analysis = Instance.getSema()](const Token &Next) {
            Quick->noteToken(Next);
            Seen->noteToken(Next, Analysis.CurContext);
            if (MacroOrder)
              MacroOrder->recordToken(Next);
          });
    }
    ASTFrontendAction::ExecuteAction();
  }

  /// Ends the process here, since taking the compiler apart would cost as much as a small file.
  [[noreturn]] void conclude(ASTContext &Ast) {
    if (Clang.hasErrors())
      fail();
    if (Steps && !matchesStandaloneTrace(Steps->Current))
      Self.finish("");
    UnitFacts Facts = extractFacts(Ast, *Classifier, [&](const Decl *Needed) {
      if (Quick)
        Quick->catchUpOn(Needed);
    });
    if (Clang.hasErrors())
      fail();
    // Last, since the facts can ask for more instances.
    if (Steps && !bindsNamesAsStandalone(Ast, Facts, Steps->Current))
      Self.finish("");
    Self.finish(encode(summarize(std::move(Facts))));
  }

  bool isUnderTest(SourceLocation At) const {
    if (Setting.Depth != Thoroughness::Verifying)
      return false;
    const SourceManager &Sources = getCompilerInstance().getSourceManager();
    OptionalFileEntryRef File =
        Sources.getFileEntryRefForID(Sources.getFileID(Sources.getExpansionLoc(At)));
    return File && Snapshot::isReplaced(File->getUniqueID());
  }

  bool matchesStandaloneTrace(const ParseRequest &Request) const {
    llvm::DenseMap<uint64_t, uint64_t> FilesByName;
    for (const Mention &Lookup : Request.Lookups)
      FilesByName[Lookup.Name] = Lookup.FileId;
    return Seen->Result.meaning(Request.Watched) == Request.Meaning &&
           llvm::set_is_subset(Request.NonToolchainFiles, Seen->Result.getNonToolchainFiles()) &&
           !Seen->Result.findsOtherFiles(FilesByName);
  }

  bool bindsNamesAsStandalone(const ASTContext &Ast, const UnitFacts &Facts,
                              const ParseRequest &Request) const {
    LoweredRanges Lowered(Facts, getCompilerInstance().getFileManager());
    return MacroOrder->matchesStandaloneOrder(Request.IncludeNodes, Lowered) &&
           !orderMayRebindNames(Ast, *Seen, Request.Files, Lowered) &&
           !Steps->Audit->reliesOnLoan(Request.Files, Request.Watched);
  }

  Summary summarize(UnitFacts Facts) {
    RecordingFileSystem &Files = Clang.files();
    FileManager &Manager = getCompilerInstance().getFileManager();
    std::map<std::string, uint64_t> Inputs = std::move(Files.Seen);
    llvm::StringSet<> Own;
    Summary Result;
    for (auto [File, Entry] : llvm::zip(Seen->Result.Files, Seen->Entries))
      if (!File.System)
        Own.insert(Files.absolute(Entry.getName()));
      else if (StringRef Path = Manager.getCanonicalName(Entry);
               !File.IsToolchain && Setting.Code.isCheckedOut(Path))
        Result.CheckedOutSystemHeaders.push_back(Setting.Code.portable(Path));
    for (SourceFile &File : Facts.Files) {
      // Under the name that it was opened by, a file is found again in another checkout.
      OptionalFileEntryRef Real = Manager.getOptionalFileRef(File.Path);
      auto Opened = llvm::find_if(Seen->Entries, [&](FileEntryRef Entry) { return Real == Entry; });
      File.Path = Setting.Code.portable(
          Opened == Seen->Entries.end() ? File.Path : Files.absolute(Opened->getName()));
    }
    Result.Facts = serialize(Facts);
    for (const auto &[Path, Hash] : Inputs) {
      if (Own.contains(Path))
        Result.OwnFiles.push_back(Result.Inputs.size());
      Result.Inputs.push_back({Setting.Code.portable(Path), Hash});
    }
    return Result;
  }

  Compiler &Clang;
  const ParseSetting &Setting;
  Worker &Self;
  Stepper *Steps;
  ProjectFiles *Classifier = nullptr;
  Tracer *Seen = nullptr;
  MacroOrderValidator *MacroOrder = nullptr;
  std::optional<Shortcuts> Quick;
};

} // namespace

void parseAlone(const Unit &Source, const ParseSetting &Setting, Worker &Self) {
  Snapshot Disk(Setting.Tree);
  Compiler Clang(Source, Setting.Code, Disk);
  FactsAction(Clang, Setting, Self, nullptr).run();
}

void parseWithClangMacros(const Unit &Source, const ParseSetting &Setting, Worker &Self) {
  Snapshot Disk(Setting.Tree);
  Compiler Clang(Source, Setting.Code, Disk, MacroSet::Clang);
  if (!canSubstituteClangMacros(Source, Setting.Code, Disk, Clang.files().Seen))
    Self.finish(encode(Summary{.Errors = "Clang's predefined macros are no substitute"}));
  FactsAction(Clang, Setting, Self, nullptr).run();
}

void parseInSteps(const Unit &Like, const ParseRequest &First, const ParseSetting &Setting,
                  Worker &Self) {
  Snapshot Disk(Setting.Tree);
  Compiler Clang(Like, Setting.Code, Disk);
  if (!Clang.instance())
    Self.finish(encode(HeadersReply()));
  // An empty file holds the main file's place until a request names one.
  FrontendInputFile &Main = Clang.instance()->getFrontendOpts().Inputs.front();
  Main = FrontendInputFile(llvm::MemoryBufferRef("", "<steps>"), Main.getKind());
  // The preprocessor owns its pragma handlers.
  FactsAction(Clang, Setting, Self, new Stepper(First, Clang, Self)).run();
}

} // namespace poolguard
