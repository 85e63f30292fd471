// The YAML form of a model file.

#pragma once

#include "models/Models.h"

namespace poolguard {

struct NamespaceAlias {
  std::string From, To;
};

struct ModelFile {
  unsigned Version = 0;
  std::vector<std::string> Namespaces, LoggingNamespaces, HeaderDirectories, SignatureHeaders;
  std::vector<NamespaceAlias> Aliases;
  std::vector<NameHint> Hints;
  std::vector<TypeModel> Types;
  std::vector<FunctionModel> Functions;
};

/// As a model file spells it.
llvm::StringRef getRoleName(Role Named);

/// An error reads "Name:line:column: what is wrong".
llvm::Expected<ModelFile> parseModelFile(llvm::StringRef Name, llvm::StringRef Text);

} // namespace poolguard
