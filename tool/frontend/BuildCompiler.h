// Where the compiler of a compile command differs from the Clang that parses in its place. The
// compiler is never run.

#pragma once

#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/VersionTuple.h"

namespace poolguard {

struct PredefinedMacro {
  std::string Name;
  /// Empty if the macro is not defined.
  std::string Value;
};

class BuildCompiler {
public:
  /// Identifies \p Program by its name, by the name of the file that it links to, and by the GCC
  /// installation whose headers \p Invocation uses.
  BuildCompiler(llvm::StringRef Program, const clang::CompilerInvocation &Invocation);

  /// Returns the `-std` flag that the compiler implies, or null if it is Clang's default.
  const char *getDefaultStandardFlag(const clang::LangOptions &Language) const;
  /// Returns the macros that the compiler predefines differently from Clang, except those that the
  /// command line of \p Invocation sets.
  std::vector<PredefinedMacro>
  getDifferingMacros(const clang::CompilerInvocation &Invocation) const;

private:
  std::vector<PredefinedMacro> getGccMacros(const clang::CompilerInvocation &Invocation) const;

  enum class Family : uint8_t { Unknown, Gcc, Clang } Kind = Family::Unknown;
  /// Empty if it is unknown.
  llvm::VersionTuple Version;
};

} // namespace poolguard
