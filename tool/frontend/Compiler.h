#pragma once

#include "extract/ProjectFiles.h"
#include "frontend/BuildCompiler.h"
#include "frontend/RecordingFileSystem.h"
#include "project/Project.h"
#include "clang/Frontend/CompilerInstance.h"

namespace poolguard {

/// The compiler whose predefined macros the project's files get.
enum class MacroSet : uint8_t { Build, Clang };

/// Clang, set up to read a unit whatever compiler its flags were meant for. It writes no file and
/// gives no warning.
class Compiler {
public:
  Compiler(const Unit &Source, const Project &Code, Snapshot &Disk,
           MacroSet Macros = MacroSet::Build);

  /// Must be called once, before \p PP enters the main file. Returns the classification of its
  /// files.
  ProjectFiles &configurePreprocessor(clang::Preprocessor &PP);

  /// Null if the command line makes no sense.
  clang::CompilerInstance *instance() { return Instance.get(); }
  RecordingFileSystem &files() { return *Files; }
  /// One `file:line:column: error: text` a line, and last a line on how to proceed.
  std::string errors() const;
  bool hasErrors() const { return !Log.Text.empty(); }

private:
  struct ErrorLog : clang::DiagnosticConsumer {
    void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                          const clang::Diagnostic &Said) override;
    std::string Text, Directory;
    bool LacksHeader = false;
  };

  const Project &Code;
  ErrorLog Log;
  std::vector<PredefinedMacro> BuildMacros;
  std::optional<ProjectFiles> Classifier;
  llvm::IntrusiveRefCntPtr<RecordingFileSystem> Files;
  std::unique_ptr<clang::CompilerInstance> Instance;
};

/// Warnings are off anyway. After the first such pragma, Clang would look up the settings at each
/// place where it thinks of warning.
void ignoreWarningPragmas(clang::Preprocessor &PP);

} // namespace poolguard
