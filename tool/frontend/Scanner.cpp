#include "frontend/Scanner.h"
#include "frontend/Compiler.h"
#include "frontend/IncludeTree.h"
#include "frontend/Rereading.h"
#include "frontend/Tracer.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace poolguard {
namespace {

using Directives = std::optional<ArrayRef<Texts::Directive>>;

bool isStandardDirectory(DirectoryEntryRef Directory, FileManager &Files) {
  return Files.getOptionalFileRef((Directory.getName() + "/type_traits").str()).has_value();
}

class ScanAction : public PreprocessOnlyAction {
public:
  ScanAction(Texts &Known, Compiler &Clang) : Known(Known), Clang(Clang) {}
  Trace Result;

private:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    auto OwnedShortcut = std::make_unique<Rereading>(PP);
    Rereading &Shortcut = *OwnedShortcut;
    PP.addPPCallbacks(std::move(OwnedShortcut));
    auto DirectivesOf = [&](FileEntryRef File) {
      const Texts::Text &Text = Known.of(File, PP.getSourceManager());
      return Text.IsScannable ? Directives(Shortcut.directivesOf(File, Text)) : std::nullopt;
    };
    struct Getter : DependencyDirectivesGetter {
      llvm::function_ref<Directives(FileEntryRef)> Get;
      Directives operator()(FileEntryRef File) override { return Get(File); }
      std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override { return {}; }
    } Source;
    Source.Get = DirectivesOf;
    PP.setDependencyDirectivesGetter(Source);
    auto Owned = std::make_unique<Tracer>(PP, Clang.configurePreprocessor(PP));
    Tracer &Seen = *Owned;
    PP.addPPCallbacks(std::move(Owned));
    auto OwnedTree = std::make_unique<IncludeTree>(PP);
    IncludeTree &Tree = *OwnedTree;
    PP.addPPCallbacks(std::move(OwnedTree));
    PreprocessOnlyAction::ExecuteAction();
    findMovableHeaders(Seen, PP);
    Result = std::move(Seen.Result);
    Result.IncludeNodes = Tree.takeNodes();
    for (auto [Index, File] : llvm::enumerate(Result.Files))
      Indexes[File.Id] = Index;
    findSwitches(Seen);
    findMentions(Seen, PP);
    Result.Predefines = PP.getPredefines();
  }

  void findSwitches(const Tracer &Seen) {
    for (uint64_t Name : Seen.Predefined)
      for (const Texts::Spelling &Each : Known.spellingsOf(Name))
        if (Indexes.contains(Each.FileId))
          Result.Switches.push_back({Each.FileId, Name});
  }

  void findMovableHeaders(Tracer &Seen, Preprocessor &PP) {
    auto CodeStarts = [&](uint32_t File) {
      return Known.of(Seen.Entries[File], PP.getSourceManager()).CodeStarts;
    };
    auto IsGuarded = [&](uint32_t File) {
      return PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(Seen.Entries[File]);
    };
    for (const Tracer::Inclusion &Each : Seen.Inclusions) {
      TracedFile &Header = Seen.Result.Files[Each.Included];
      if (Each.Offset > CodeStarts(Each.Includer)) {
        Header.InPlaceOnly |= Each.IsFirst && !Seen.Result.Files[Each.Includer].System;
        continue;
      }
      if (!Header.System && IsGuarded(Each.Included))
        Header.Operand = '"' + Clang.files().absolute(Seen.Entries[Each.Included].getName()) + '"';
      // The include path is what makes a header a system header, so it has to be found there.
      // One that is so only because its includer is would not be when read by itself.
      if (!Header.System || Each.SearchedName.empty() ||
          !SrcMgr::isSystem(PP.getHeaderSearchInfo().getFileDirFlavor(Seen.Entries[Each.Included])))
        continue;
      // One such as <QString> only passes on to another, and stands for it.
      bool Forwards = CodeStarts(Each.Included) == UINT32_MAX && !Header.Includes.empty() &&
                      llvm::all_equal(Header.Includes);
      if (uint32_t Meant =
              Forwards && !IsGuarded(Each.Included) ? Header.Includes.front() : Each.Included;
          IsGuarded(Meant))
        Seen.Result.Files[Meant].Operand = '<' + Each.SearchedName + '>';
      Header.Standard =
          IsGuarded(Each.Included) && Each.SearchedName.find_first_of("./") == std::string::npos &&
          isStandardDirectory(Seen.Entries[Each.Included].getDir(), PP.getFileManager());
    }
  }

  /// For each name, the macros whose replacement holds it.
  using Wrappers = llvm::DenseMap<uint64_t, SmallVector<uint64_t, 1>>;

  static Wrappers wrappersIn(const Preprocessor &PP) {
    Wrappers Found;
    for (const IdentifierInfo *Outer : llvm::make_first_range(PP.macros()))
      if (const MacroInfo *Macro = PP.getMacroInfo(Outer))
        for (const Token &Inner : Macro->tokens())
          if (Inner.is(tok::identifier) && Inner.getIdentifierInfo()->hadMacroDefinition())
            Found[idOfName(Inner.getIdentifierInfo()->getName())].push_back(
                idOfName(Outer->getName()));
    return Found;
  }

  void findMentions(const Tracer &Seen, const Preprocessor &PP) {
    Wrappers Around = wrappersIn(PP);
    llvm::DenseSet<std::pair<uint64_t, uint64_t>> Distinct;
    llvm::DenseSet<uint64_t> Names;
    for (const MacroEvent &Event : Result.Macros) {
      bool IsSystems = Result.Files[Event.File].System;
      // A file can also reach one of the project's macros through other macros.
      llvm::SmallSetVector<uint64_t, 4> Routes;
      Routes.insert(Event.Name);
      for (size_t Next = 0; !IsSystems && Next < Routes.size(); ++Next)
        for (uint64_t Outer : Around.lookup(Routes[Next]))
          Routes.insert(Outer);
      for (uint64_t Route : Routes)
        for (auto [Id, First, Last] : Known.spellingsOf(Route))
          if (auto User = Indexes.find(Id); User != Indexes.end() && User->second != Event.File &&
                                            !(IsSystems && Result.Files[User->second].System) &&
                                            !Seen.skips(User->second, First, Last) &&
                                            Distinct.insert({Id, Event.Name}).second) {
            Result.Mentions.push_back({Id, Event.Name});
            Names.insert(Event.Name);
          }
    }
    llvm::erase_if(Result.Macros,
                   [&](const MacroEvent &Each) { return !Names.contains(Each.Name); });
  }

  Texts &Known;
  Compiler &Clang;
  /// Into Result.Files, by id.
  llvm::DenseMap<uint64_t, uint32_t> Indexes;
};

} // namespace

std::vector<Trace> scanUnits(ArrayRef<const Unit *> Units, const Project &Code, SourceTree &Tree) {
  Snapshot Disk(Tree);
  Texts Known;
  std::vector<Trace> Traces;
  for (const Unit *Source : Units) {
    Compiler Clang(*Source, Code, Disk);
    ScanAction Action(Known, Clang);
    // Modules are built by other compiler instances, out of sight of the trace.
    if (CompilerInstance *Instance = Clang.instance();
        Instance && !llvm::is_contained(Source->Arguments, "-fmodules")) {
      Instance->getFrontendOpts().DisableFree = false;
      Instance->ExecuteAction(Action);
    }
    Traces.push_back(Clang.hasErrors() ? Trace() : std::move(Action.Result));
  }
  return Traces;
}

} // namespace poolguard
