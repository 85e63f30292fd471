// What .clang-tidy says about each directory, read by clang-tidy's own code.

#pragma once

#include "index/ConfiguredOptions.h"
#include "index/Input.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"
#include <map>
#include <memory>
#include <set>

namespace clang::tidy {
class FileOptionsProvider;
} // namespace clang::tidy

namespace poolguard {

constexpr uint64_t ConfigurationLimitInMiB = 16;

/// As in clang-tidy, a source file's configuration also governs the headers that it includes.
struct Configuration {
  std::vector<llvm::StringRef> Checks;
  ConfiguredOptions Settings;
  std::vector<std::string> ArgumentsBefore, ArgumentsAfter, ArgumentsRemoved;
  std::optional<llvm::Regex> HeaderFilter, ExcludedHeaders;
  /// Changes when any of the above does.
  uint64_t Hash = 0;

  bool enables(llvm::StringRef Check) const { return llvm::is_contained(Checks, Check); }
  /// Without a HeaderFilterRegex, every header of the project is shown.
  bool showsHeader(llvm::StringRef Path) const {
    return (!HeaderFilter || HeaderFilter->match(Path)) &&
           !(ExcludedHeaders && ExcludedHeaders->match(Path));
  }
};

class Configurations {
public:
  /// The arguments are those of --checks, --header-filter and --exclude-header-filter.
  Configurations(std::string Checks, std::optional<std::string> HeaderFilter,
                 std::optional<std::string> ExcludedHeaders);
  ~Configurations();

  /// Must be called before any query. A .clang-tidy below \p ProjectRoot is a nested one.
  void setRoot(std::string ProjectRoot) { Root = std::move(ProjectRoot); }

  /// Directories that are configured alike get the same object.
  llvm::Expected<const Configuration *> of(llvm::StringRef SourceFile);
  /// Returns the globs that clang-tidy lacks to enable, for \p SourceFile, the checks that the
  /// command line enables. Returns an empty string if it lacks none.
  llvm::Expected<std::string> getMissingGlobs(llvm::StringRef SourceFile);

  // These cover the files that of() was called for.
  /// Every place where a .clang-tidy would have had a say, whether or not one is there.
  std::vector<std::string> candidateFiles() const;
  /// Returns the absolute paths that any .clang-tidy above them names.
  std::vector<std::string> getModelFiles() const { return {ModelFiles.begin(), ModelFiles.end()}; }
  bool enablesAnyCheck() const;

private:
  llvm::Expected<Configuration> read(llvm::StringRef SourceFile);
  /// Reads each .clang-tidy above \p SourceFile, inherited or not, and adds its model files.
  /// Returns the globs that apply to poolguard's checks.
  llvm::Expected<std::string> readAncestors(llvm::StringRef SourceFile);

  std::string Root;
  std::set<std::string> ModelFiles;
  std::string ExtraChecks;
  std::optional<std::string> HeaderFilter, ExcludedHeaders;
  std::unique_ptr<clang::tidy::FileOptionsProvider> Provider;
  llvm::StringSet<> RejectedFilters;
  llvm::StringMap<const Configuration *> ByDirectory;
  std::map<uint64_t, Configuration> ByHash;
};

/// The `Checks` value in the text of a .clang-tidy; an error if clang-tidy would reject the text.
llvm::Expected<std::string> checksIn(llvm::StringRef Text, llvm::StringRef Name);
/// Whether some glob that starts with "poolguard" turns checks on.
bool namesPoolguard(llvm::StringRef Globs);
/// The globs that start with "poolguard" or "-poolguard".
std::vector<llvm::StringRef> poolguardGlobs(llvm::StringRef Globs);

} // namespace poolguard
