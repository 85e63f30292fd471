// Makes a unit of a command as a build wrote it.

#pragma once

#include "project/Database.h"
#include <optional>

namespace poolguard {

/// An entry of the compilation database.
struct CompileCommand {
  std::string Directory, File;
  std::optional<std::string> Command, Output;
  std::optional<std::vector<std::string>> Arguments;
};

Unit unitOf(const CompileCommand &Read, llvm::StringRef BuildDirectory);

} // namespace poolguard
