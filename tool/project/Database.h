// Reads compile_commands.json.

#pragma once

#include "project/Files.h"
#include <vector>

namespace poolguard {

struct Configuration;

/// A source file that a unity build's generated file includes.
struct UnityMember {
  /// With symbolic links resolved.
  std::string Path;
  const Configuration *Configured = nullptr;
};

/// One source file under one set of flags.
struct Unit {
  /// With symbolic links resolved.
  std::string Path;
  /// Absolute, but otherwise as the command spells it: includes are looked up beside this.
  std::string Spelling;
  std::string Directory;
  /// The compiler and its flags, without the source file, outputs, launchers or response files.
  std::vector<std::string> Arguments;
  const Configuration *Configured = nullptr;
  std::vector<UnityMember> UnityMembers;
  /// The executables and libraries that it is built for.
  std::vector<std::string> Targets;
  /// Why it cannot be analysed, if that is known without trying.
  std::string Defect;
};

constexpr uint64_t DatabaseLimitInMiB = 1024;

/// \p Hint is the database or its directory. If empty, looks in the current directory, its `build`,
/// and their parents.
llvm::Expected<std::string> findDatabase(llvm::StringRef Hint);
/// Returns the C and C++ units, sorted, each once, in the \p Contents of the database at \p Path.
/// Each entry in another language adds one to \p Skipped.
llvm::Expected<std::vector<Unit>> parseDatabase(llvm::StringRef Contents, llvm::StringRef Path,
                                                size_t &Skipped);
/// By its extension: a C or C++ file other than a header.
bool isSourceFile(llvm::StringRef Path);

} // namespace poolguard
