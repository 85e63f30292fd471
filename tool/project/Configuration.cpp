#include "project/Configuration.h"
#include "clang-tidy/ClangTidyOptions.h"
#include "clang-tidy/GlobList.h"
#include "project/Root.h"
#include "project/Text.h"
#include "support/Bytes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace clang::tidy;

namespace poolguard {
namespace {

Expected<ClangTidyOptions> parse(StringRef Text, StringRef Name) {
  if (Text.size() > ConfigurationLimitInMiB << 20)
    return failure(displayPath(Name) + ": larger than the limit of " +
                   Twine(ConfigurationLimitInMiB) + " MiB");
  if (Error Failed = asUtf8(Text, Name).moveInto(Text))
    return Failed;
  if (nestsTooDeeply(Text))
    return failure(displayPath(Name) + ": it nests too deeply");
  // For years `clang-tidy --dump-config` wrote this key, which has no effect and is now rejected.
  std::string Current = Regex("AnalyzeTemporaryDtors: *[a-z]+").sub("", Text), Cause;
  ErrorOr<ClangTidyOptions> Parsed =
      parseConfigurationWithDiags(MemoryBufferRef(Current, Name), [&](const SMDiagnostic &Said) {
        if (Cause.empty())
          Cause = (Twine(Said.getLineNo()) + ": " + Said.getMessage()).str();
      });
  if (!Parsed)
    return failure(displayPath(Name) + ":" + (Cause.empty() ? " malformed configuration" : Cause));
  return *Parsed;
}

/// Accepts the files that parse() accepts. Configurations::readAncestors() reports the others.
class TolerantProvider : public FileOptionsProvider {
public:
  TolerantProvider() : FileOptionsProvider({}, {}, {}) {
    ConfigHandlers.front().second = [](MemoryBufferRef File) -> ErrorOr<ClangTidyOptions> {
      return expectedToOptional(parse(File.getBuffer(), File.getBufferIdentifier()))
          .value_or(ClangTidyOptions());
    };
  }
};

struct ConfigurationFile {
  std::string Path;
  ClangTidyOptions Contents;
  /// It is below the project root.
  bool IsNested = false;
};

/// Returns the files above \p SourceFile, nearest first. clang-tidy carries on without one that it
/// cannot read or parse; a gate must not.
Expected<std::vector<ConfigurationFile>> readFilesAbove(StringRef SourceFile, StringRef Root) {
  std::vector<ConfigurationFile> Files;
  bool IsAdopted = false;
  for (StringRef Directory = sys::path::parent_path(SourceFile); !Directory.empty();
       Directory = sys::path::parent_path(Directory)) {
    std::string Path = joinPath(Directory, ConfigurationName);
    if (!sys::fs::exists(Path) && !sys::fs::is_symlink_file(Path))
      continue;
    Expected<Buffer> Text = readFile(Path, ConfigurationLimitInMiB);
    Expected<ClangTidyOptions> Contents =
        Text ? parse((*Text)->getBuffer(), Path) : Text.takeError();
    if (!Contents)
      return Contents.takeError();
    std::string RealDirectory = realPath(Directory);
    Files.push_back({Path, *Contents, RealDirectory != Root && isWithin(RealDirectory, Root)});
    IsAdopted |= namesPoolguard(Contents->Checks.value_or(""));
    if (IsAdopted && !Files.back().IsNested && !Contents->InheritParentConfig.value_or(false))
      break;
  }
  return Files;
}

Expected<std::vector<std::string>> getModelFilesOf(const ConfigurationFile &File) {
  Expected<Options> Parsed = Options::read([&](StringRef Key) -> std::optional<std::string> {
    if (Key != "poolguard.Models")
      return std::nullopt;
    return File.Contents.CheckOptions.lookup(Key).Value;
  });
  if (!Parsed)
    return Parsed.takeError();
  for (std::string &Path : Parsed->ModelFiles)
    Path = realPath(joinPath(sys::path::parent_path(File.Path), Path));
  return Parsed->ModelFiles;
}

SmallVector<StringRef> splitGlobs(StringRef Globs) {
  SmallVector<StringRef> Split;
  SplitString(Globs, Split, ", \t\r\n");
  return Split;
}

Error rejectUnknown(ArrayRef<StringRef> Globs, const Twine &Where) {
  for (StringRef Glob : Globs) {
    GlobList Matcher(Glob.ltrim('-'));
    if (none_of(allChecks(), [&](const Check &Each) { return Matcher.contains(Each.Name); }))
      return failure(Where + " names an unknown check, '" + Glob.ltrim('-') +
                     "'; `poolguard explain` lists the checks");
  }
  return Error::success();
}

/// A misspelt `poolguard.Models` would leave the project's pools unchecked.
Error rejectUnknown(const ClangTidyOptions::OptionMap &Given, const Twine &Where) {
  StringSet<> Known{"poolguard.Index"};
  consumeError(Options::read([&](StringRef Key) {
                 Known.insert(Key);
                 return std::nullopt;
               }).takeError());
  for (StringRef Key : Given.keys())
    if (Key.starts_with_insensitive("poolguard") && !Known.contains(Key))
      return failure(Where + " sets an unknown option, '" + Key +
                     "'; `poolguard explain CHECK` lists a check's options");
  return Error::success();
}

/// A filter that is no regular expression hides nothing.
std::optional<Regex> compile(const std::optional<std::string> &Pattern, StringSet<> &Rejected) {
  if (!Pattern)
    return std::nullopt;
  // To clang-tidy an empty filter matches nothing, and no path is empty.
  Regex Compiled(Pattern->empty() ? "^$" : *Pattern);
  std::string Cause;
  if (Compiled.isValid(Cause))
    return Compiled;
  if (Rejected.insert(*Pattern).second)
    errs() << "poolguard: ignoring the header filter '" << *Pattern << "': " << Cause << '\n';
  return std::nullopt;
}

} // namespace

std::vector<StringRef> poolguardGlobs(StringRef Globs) {
  std::vector<StringRef> Ours;
  for (StringRef Glob : splitGlobs(Globs))
    if (Glob.ltrim('-').starts_with("poolguard"))
      Ours.push_back(Glob);
  return Ours;
}

bool namesPoolguard(StringRef Globs) {
  return any_of(poolguardGlobs(Globs), [](StringRef Glob) { return !Glob.starts_with("-"); });
}

Expected<std::string> checksIn(StringRef Text, StringRef Name) {
  Expected<ClangTidyOptions> Parsed = parse(Text, Name);
  if (!Parsed)
    return Parsed.takeError();
  return Parsed->Checks.value_or("");
}

Configurations::Configurations(std::string Checks, std::optional<std::string> HeaderFilter,
                               std::optional<std::string> ExcludedHeaders)
    : ExtraChecks(std::move(Checks)), HeaderFilter(std::move(HeaderFilter)),
      ExcludedHeaders(std::move(ExcludedHeaders)) {
  Provider = std::make_unique<TolerantProvider>();
}

Configurations::~Configurations() = default;

Expected<const Configuration *> Configurations::of(StringRef SourceFile) {
  const Configuration *&Known = ByDirectory[sys::path::parent_path(SourceFile)];
  if (!Known) {
    Expected<Configuration> New = read(SourceFile);
    if (!New)
      return New.takeError();
    uint64_t Hash = New->Hash;
    Known = &ByHash.try_emplace(Hash, std::move(*New)).first->second;
  }
  return Known;
}

std::vector<std::string> Configurations::candidateFiles() const {
  std::set<std::string> Files;
  for (StringRef Directory : ByDirectory.keys())
    for (StringRef Up = Directory; !Up.empty(); Up = sys::path::parent_path(Up))
      Files.insert(joinPath(Up, ConfigurationName));
  return {Files.begin(), Files.end()};
}

bool Configurations::enablesAnyCheck() const {
  return any_of(ByHash, [](const auto &Entry) { return !Entry.second.Checks.empty(); });
}

Expected<std::string> Configurations::readAncestors(StringRef SourceFile) {
  Expected<std::vector<ConfigurationFile>> Files = readFilesAbove(SourceFile, Root);
  if (!Files)
    return Files.takeError();
  std::string Globs = "poolguard-*";
  bool IsAdopted = false;
  for (const ConfigurationFile &File : reverse(*Files)) {
    Expected<std::vector<std::string>> Paths = getModelFilesOf(File);
    if (!Paths)
      return Paths.takeError();
    ModelFiles.insert(Paths->begin(), Paths->end());

    std::string Checks = File.Contents.Checks.value_or("");
    SmallVector<StringRef> FileGlobs = splitGlobs(Checks);
    if (namesPoolguard(Checks)) {
      Globs = std::exchange(IsAdopted, true) && File.Contents.InheritParentConfig.value_or(false)
                  ? join_items(',', Globs, Checks)
                  : Provider->getOptions(File.Path).Checks.value_or("");
    } else if (File.IsNested && !FileGlobs.empty() && FileGlobs.back() == "-*") {
      Globs = "-*";
    } else {
      // The list is about other checks, so its `-*` does not apply to poolguard's.
      erase(FileGlobs, "-*");
      Globs += "," + join(FileGlobs, ",");
    }
  }
  return Globs;
}

Expected<std::string> Configurations::getMissingGlobs(StringRef SourceFile) {
  Expected<std::string> Globs = readAncestors(SourceFile);
  if (!Globs)
    return Globs.takeError();
  GlobList OnCommandLine(*Globs), InClangTidy(Provider->getOptions(SourceFile).Checks.value_or(""));
  if (none_of(allChecks(), [&](const Check &Entry) {
        return OnCommandLine.contains(Entry.Name) && !InClangTidy.contains(Entry.Name);
      }))
    return "";
  std::vector<std::string> Enabled, Disabled{"poolguard-*"};
  for (const Check &Entry : allChecks())
    if (OnCommandLine.contains(Entry.Name))
      Enabled.push_back(Entry.Name.str());
    else
      Disabled.push_back(("-" + Entry.Name).str());
  return join(Enabled.size() < Disabled.size() ? Enabled : Disabled, ",");
}

Expected<Configuration> Configurations::read(StringRef SourceFile) {
  std::string Globs;
  if (Error Failed = readAncestors(SourceFile).moveInto(Globs))
    return Failed;
  ClangTidyOptions Tidy = Provider->getOptions(SourceFile);
  std::vector<StringRef> Asked;
  for (StringRef Glob : splitGlobs(ExtraChecks))
    if (!Glob.starts_with("-") || Glob.starts_with("-poolguard"))
      Asked.push_back(Glob);
  if (Error Failed = rejectUnknown(Asked, "--checks"))
    return Failed;
  std::string Where = "the .clang-tidy for " + displayPath(SourceFile);
  if (Error Failed = rejectUnknown(poolguardGlobs(Globs), Where))
    return Failed;
  if (Error Failed = rejectUnknown(Tidy.CheckOptions, Where))
    return Failed;

  Configuration Result;
  Globs += "," + ExtraChecks;
  GlobList Enabled(Globs);
  for (const Check &Each : allChecks())
    if (Enabled.contains(Each.Name))
      Result.Checks.push_back(Each.Name);

  if (Error Failed = ConfiguredOptions::read(Tidy.CheckOptions).moveInto(Result.Settings))
    return Failed;

  Result.ArgumentsBefore = Tidy.ExtraArgsBefore.value_or(ClangTidyOptions::ArgList());
  Result.ArgumentsAfter = Tidy.ExtraArgs.value_or(ClangTidyOptions::ArgList());
  Result.ArgumentsRemoved = Tidy.RemovedArgs.value_or(ClangTidyOptions::ArgList());
  // `clang-tidy --dump-config` writes an empty filter for one that is not set.
  if (Tidy.HeaderFilterRegex == "")
    Tidy.HeaderFilterRegex.reset();
  std::optional<std::string> Shown = HeaderFilter ? HeaderFilter : Tidy.HeaderFilterRegex;
  std::optional<std::string> Excluded =
      ExcludedHeaders ? ExcludedHeaders : Tidy.ExcludeHeaderFilterRegex;
  Result.HeaderFilter = compile(Shown, RejectedFilters);
  Result.ExcludedHeaders = compile(Excluded, RejectedFilters);

  Result.Hash =
      hashOf(Result.Checks, Result.Settings.Text, Result.ArgumentsBefore, Result.ArgumentsAfter,
             Result.ArgumentsRemoved, Shown.value_or(".*"), Excluded.value_or(""));
  return Result;
}

} // namespace poolguard
