#include "tidy/UnitAnalysis.h"
#include "extract/Extract.h"
#include "extract/ProjectFiles.h"
#include "fixes/FixIts.h"
#include "index/ConfiguredOptions.h"
#include "index/IndexView.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace poolguard {
namespace {

/// The nearest \p Name at or above \p Directory, or else the name as it is.
std::string locate(StringRef Name, StringRef Directory) {
  for (; llvm::sys::path::is_relative(Name) && !Directory.empty();
       Directory = llvm::sys::path::parent_path(Directory)) {
    SmallString<256> Candidate(Directory);
    llvm::sys::path::append(Candidate, Name);
    if (llvm::sys::fs::exists(Candidate))
      return Candidate.str().str();
  }
  return Name.str();
}

/// Returns the repository that holds \p SourceDirectory, or else the directory of its .clang-tidy.
/// Without either, returns \p CompileDirectory if that is an ancestor, or \p SourceDirectory.
std::string findProjectRoot(StringRef SourceDirectory, StringRef CompileDirectory) {
  for (StringRef Marker : {".git", ".clang-tidy"})
    if (std::string Path = locate(Marker, SourceDirectory); Path != Marker)
      return llvm::sys::path::parent_path(Path).str();
  SmallString<256> Directory;
  bool IsAncestor = !llvm::sys::fs::real_path(CompileDirectory, Directory) &&
                    SourceDirectory.starts_with((Directory + "/").str());
  return (IsAncestor ? Directory.str() : SourceDirectory).str();
}

/// Where the same checks ran on the whole project, their findings stand in for the unit's own.
/// Otherwise they add to them.
void merge(RuleRun Whole, bool SameChecks, std::vector<FindingRecord> &Own) {
  for (FindingRecord &Found : Own) {
    auto Twin = llvm::find_if(Whole.Findings, [&](const FindingRecord &Other) {
      return Other.At == Found.At && Other.Check == Found.Check;
    });
    if (Twin != Whole.Findings.end())
      Twin->Origin = Found.Origin;
    else if (!SameChecks)
      Whole.Findings.push_back(std::move(Found));
  }
  Own = std::move(Whole.Findings);
}

} // namespace

llvm::Error UnitAnalysis::run(ASTContext &Ast, tidy::ClangTidyContext &Tidy) {
  if (std::exchange(Done, true))
    return llvm::Error::success();
  const SourceManager &Sources = Ast.getSourceManager();
  FileManager &Files = Sources.getFileManager();
  llvm::Expected<ConfiguredOptions> Settings =
      ConfiguredOptions::read(Tidy.getOptions().CheckOptions);
  if (!Settings)
    return Settings.takeError();
  SmallString<256> Source(Tidy.getCurrentFile()), CompileDirectory(".");
  Files.makeAbsolutePath(Source);
  Files.makeAbsolutePath(CompileDirectory);
  // A relative path starts at the .clang-tidy that names it, which is somewhere above the source.
  StringRef SourceDirectory = llvm::sys::path::parent_path(Source);
  for (std::string &Path : Settings->Values.ModelFiles)
    Path = locate(Path, SourceDirectory);
  if (llvm::Error Failure = Models::load(Settings->Values.ModelFiles).moveInto(Known))
    return Failure;

  StringRef MainFile =
      Files.getCanonicalName(*Sources.getFileEntryRefForID(Sources.getMainFileID()));
  ProjectFiles Classifier(
      Sources, *Known, findProjectRoot(llvm::sys::path::parent_path(MainFile), CompileDirectory));
  UnitFacts Own = extractFacts(Ast, Classifier);
  llvm::StringMap<uint64_t> OwnFiles;
  for (const SourceFile &File : Own.Files)
    OwnFiles[File.Path] = File.Hash;
  std::string IndexPath = Tidy.getOptions().CheckOptions.lookup("poolguard.Index").Value;
  std::optional<IndexView> Index;
  if (IndexPath != "none")
    Index = IndexView::open(IndexPath.empty() ? locate(ProjectIndex::FileName, CompileDirectory)
                                              : locate(IndexPath, SourceDirectory),
                            Files.getVirtualFileSystem(), *Known, Own,
                            Sources.getBufferData(Sources.getMainFileID()));

  Linked.emplace(*Known, Program::Coverage::Partial);
  if (Index)
    Index->addTo(*Linked, std::move(Own));
  else
    Linked->add(std::move(Own));
  Linked->link();
  std::vector<std::string> Enabled;
  for (const Check &Each : allChecks())
    if (Tidy.isCheckEnabled(Each.Name))
      Enabled.push_back(Each.Name.str());
  Origins = runChecks(*Linked, Settings->Values,
                      [&](StringRef Name) { return llvm::is_contained(Enabled, Name); });
  for (const Finding &Found : Origins)
    if (OwnFiles.lookup(Found.At.File->Path) == Found.At.File->Hash)
      Findings.push_back(FindingRecord::of(Found));

  if (std::optional<RuleRun> Whole = Index ? Index->findings(Settings->Text) : std::nullopt) {
    bool SameChecks = Whole->Checks == Enabled;
    merge(std::move(*Whole), SameChecks, Findings);
  }
  std::vector<Finding *> Shown;
  for (const FindingRecord &Record : Findings)
    if (Record.Origin)
      Shown.push_back(&Origins[Record.Origin - Origins.data()]);
  attachFixes(*Linked, Settings->Values, Sources, Ast.getLangOpts(), Tidy.areDiagsSelfContained(),
              Shown);
  return llvm::Error::success();
}

} // namespace poolguard
