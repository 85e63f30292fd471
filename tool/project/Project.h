// The code to analyse: its units, their configuration and the models that they name.

#pragma once

#include "project/Configuration.h"
#include "project/Database.h"

namespace poolguard {

struct ProjectOptions {
  /// The compilation database or its directory; empty to search.
  std::string Build;
  /// Files or directories; empty for all.
  std::vector<std::string> Sources;
  /// Regular expressions for paths to leave out altogether.
  std::vector<std::string> Excluded;
  std::string Checks;
  std::optional<std::string> HeaderFilter, ExcludedHeaders;
  std::vector<std::string> ArgumentsBefore, ArgumentsAfter;
};

class Project {
public:
  static llvm::Expected<std::unique_ptr<Project>> load(const ProjectOptions &Asked);

  /// Each has its Configuration, and its final Arguments.
  std::vector<Unit> Units;
  /// How many more are in other languages, or were left out by --exclude.
  size_t Skipped = 0;
  /// False if only some of the source files were asked for.
  bool IsWhole = true;
  /// The command line adds compiler flags, which the plugin and the editor would not know of.
  bool HasExtraFlags = false;
  std::string DatabaseFile, BuildDirectory;
  /// The top of the repository, or failing that, of the sources.
  std::string Root;
  std::vector<std::string> ExclusionPatterns;
  std::optional<Models> Known;
  Configurations Configs;

  /// Gives \p Source, as read from a database, its configuration and its final arguments.
  llvm::Error configureUnit(Unit &Source);
  bool excludes(llvm::StringRef Path) const;
  /// Inside Root, and not something that the build made.
  bool isCheckedOut(llvm::StringRef Path) const {
    return isWithin(Path, Root) && !(BuildsOutOfSource && isWithin(Path, BuildDirectory));
  }
  /// Replaces Root and BuildDirectory in a path or a flag, so that it is the same in every
  /// checkout.
  std::string portable(llvm::StringRef Text) const;
  /// The reverse of portable(), for a path.
  std::string local(llvm::StringRef Portable) const;

private:
  explicit Project(const ProjectOptions &Asked)
      : ExclusionPatterns(Asked.Excluded),
        Configs(Asked.Checks, Asked.HeaderFilter, Asked.ExcludedHeaders),
        ArgumentsBefore(Asked.ArgumentsBefore), ArgumentsAfter(Asked.ArgumentsAfter) {}
  llvm::Error select(const ProjectOptions &Asked);
  llvm::Error configure(const ProjectOptions &Asked);
  llvm::Error findUnityMembers(Unit &Source);
  std::string placeOfConfiguration(const Unit &Source) const;

  std::vector<std::string> ArgumentsBefore, ArgumentsAfter;
  std::vector<llvm::Regex> Exclusions;
  bool BuildsOutOfSource = false;
};

} // namespace poolguard
