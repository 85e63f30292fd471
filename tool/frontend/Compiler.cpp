#include "frontend/Compiler.h"
#include "frontend/CompilerEnvironment.h"
#include "frontend/MacroSwitcher.h"
#include "frontend/ResourceDirectory.h"
#include "clang/Basic/DiagnosticDriver.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/TargetSelect.h"

using namespace clang;

namespace poolguard {
namespace {

constexpr unsigned ErrorsShown = 5;

/// GCC has hundreds of flags that Clang lacks. They tune code and warnings, not what code means.
bool isAboutForeignFlag(unsigned Id) {
  return llvm::is_contained<unsigned>(
      {diag::err_drv_unknown_argument, diag::err_drv_unknown_argument_with_suggestion,
       diag::err_drv_unsupported_opt, diag::err_drv_unsupported_opt_with_suggestion,
       diag::err_drv_unsupported_opt_for_target, diag::err_drv_unsupported_option_argument},
      Id);
}

/// Lets a source file end in `#include "name.moc"` before the build has run Qt's moc. That file has
/// only reflection tables and signal stubs, and the code around it compiles without them.
struct MocIncludeHandler : PPCallbacks {
  bool FileNotFound(StringRef Path) override {
    StringRef Name = llvm::sys::path::filename(Path);
    return Name.ends_with(".moc") || (Name.starts_with("moc_") && Name.ends_with(".cpp"));
  }
};

std::vector<std::string> commandFor(const Unit &Source) {
  std::vector<std::string> Words =
      tooling::getStripPluginsAdjuster()(Source.Arguments, Source.Spelling);
  Words = tooling::getClangStripDependencyFileAdjuster()(Words, Source.Spelling);
  Words = tooling::getClangSyntaxOnlyAdjuster()(Words, Source.Spelling);
  Words.front() = locateCompiler(Source);
  // A cross compiler's name counts only if its target is registered.
  llvm::InitializeAllTargetInfos();
  tooling::addTargetAndModeForProgramName(Words, Words.front());
  Words.insert(Words.begin() + 1, "-resource-dir=" + resourceDirectory());
  llvm::append_range(Words, std::array{"-w", "-Wno-everything"});
  Words.push_back(Source.Spelling);
  return Words;
}

/// The build's precompiled header suits only the build's compiler. Its source, if that is beside it
/// and the command does not include it already, is included in its place.
void replacePrecompiledHeader(PreprocessorOptions &Options, llvm::vfs::FileSystem &Files) {
  std::string Header = StringRef(Options.ImplicitPCHInclude).rsplit('.').first.str();
  if (Header != Options.ImplicitPCHInclude && !llvm::is_contained(Options.Includes, Header) &&
      Files.exists(Header))
    Options.Includes.insert(Options.Includes.begin(), Header);
  Options.ImplicitPCHInclude.clear();
  Options.PCHThroughHeader.clear();
}

void makeReadOnly(CompilerInvocation &Invocation) {
  Invocation.getDependencyOutputOpts() = {};
  Invocation.getFrontendOpts().StatsFile.clear();
  Invocation.getLangOpts().SpellChecking = false;
  DiagnosticOptions &Diagnostics = Invocation.getDiagnosticOpts();
  Diagnostics.DiagnosticSerializationFile.clear();
  Diagnostics.DiagnosticLogFile.clear();
  Diagnostics.ShowCarets = false;
  Diagnostics.ErrorLimit = ErrorsShown;
}

} // namespace

void Compiler::ErrorLog::HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Said) {
  if (Level < DiagnosticsEngine::Error || isAboutForeignFlag(Said.getID()))
    return;
  DiagnosticConsumer::HandleDiagnostic(Level, Said);
  if (Said.getID() == diag::fatal_too_many_errors)
    return;
  LacksHeader |= Said.getID() == diag::err_pp_file_not_found;
  llvm::raw_string_ostream Out(Text);
  if (Said.hasSourceManager() && Said.getLocation().isValid()) {
    const SourceManager &Sources = Said.getSourceManager();
    FullSourceLoc At(Sources.getFileLoc(Said.getLocation()), Sources);
    if (OptionalFileEntryRef File = At.getFileEntryRef())
      Out << displayPath(realPath(joinPath(Directory, File->getName()))) << ':'
          << At.getLineNumber() << ':' << At.getColumnNumber() << ": ";
  }
  SmallString<128> Message;
  Said.FormatDiagnostic(Message);
  Out << "error: " << Message << '\n';
}

std::string Compiler::errors() const {
  return Log.Text + (Log.LacksHeader
                         ? "If the build generates that header, build it first. If it is "
                           "elsewhere, add --extra-arg=-IDIRECTORY."
                         : "If the project's own compiler accepts this, give Clang what it needs "
                           "with --extra-arg, or leave the file out with --exclude.");
}

Compiler::Compiler(const Unit &Source, const Project &Code, Snapshot &Disk, MacroSet Macros)
    : Code(Code), Files(new RecordingFileSystem(Disk, Source.Directory)) {
  Log.Directory = Source.Directory;
  std::vector<std::string> Command = commandFor(Source);
  auto Words = llvm::map_to_vector(Command, [](const std::string &Word) { return Word.c_str(); });

  CreateInvocationOptions Driver{.VFS = Files, .RecoverOnError = true};
  DiagnosticOptions Defaults;
  Driver.Diags = CompilerInstance::createDiagnostics(*Driver.VFS, Defaults, &Log, false);
  std::shared_ptr<CompilerInvocation> Invocation = createInvocation(Words, Driver);
  std::optional<BuildCompiler> Original;
  if (Invocation)
    Original.emplace(Command.front(), *Invocation);
  // CMake leaves the flag out where the compiler's default is enough.
  if (Invocation &&
      llvm::none_of(Command, [](StringRef Word) { return Word.starts_with("-std="); }))
    if (const char *Standard = Original->getDefaultStandardFlag(Invocation->getLangOpts())) {
      Words.insert(Words.begin() + 1, Standard);
      Invocation = createInvocation(Words, Driver);
    }
  // The driver tests that the source file exists, but other units may continue from this parser.
  Files->Seen.erase(Source.Spelling);
  if (!hasErrors() && (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1))
    Log.Text = "error: the compile command does not compile exactly one file\n";
  if (hasErrors())
    return;
  replacePrecompiledHeader(Invocation->getPreprocessorOpts(), *Files);
  makeReadOnly(*Invocation);
  if (Macros == MacroSet::Build)
    BuildMacros = Original->getDifferingMacros(*Invocation);
  // clang-tidy defines it too, and a library may test for it.
  Invocation->getPreprocessorOpts().addMacroDef("__clang_analyzer__");

  Instance = std::make_unique<CompilerInstance>(std::move(Invocation));
  Instance->createVirtualFileSystem(Files, &Log);
  Instance->createDiagnostics(&Log, false);
  Instance->createFileManager();
}

ProjectFiles &Compiler::configurePreprocessor(Preprocessor &PP) {
  Classifier.emplace(PP.getSourceManager(), *Code.Known, Code.Root);
  PP.addPPCallbacks(std::make_unique<MocIncludeHandler>());
  PP.addPPCallbacks(std::make_unique<MacroSwitcher>(PP, *Classifier, BuildMacros));
  return *Classifier;
}

void ignoreWarningPragmas(Preprocessor &PP) {
  for (StringRef Vendor : {"GCC", "clang"}) {
    // A handler is removed by its name.
    auto *Silent = new EmptyPragmaHandler("diagnostic");
    PP.RemovePragmaHandler(Vendor, Silent);
    PP.AddPragmaHandler(Vendor, Silent);
  }
}

} // namespace poolguard
