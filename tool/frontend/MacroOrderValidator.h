#pragma once

#include "frontend/IncludeTree.h"
#include "frontend/Tracer.h"

namespace poolguard {

/// Records what each identifier stood for outside library code, names formed by token pasting
/// included. It then replays the macro directives in the order of a standalone parse, and tests
/// that each identifier stands for the same there. The caller compares the conditional branches.
class MacroOrderValidator : public IncludeTree {
public:
  MacroOrderValidator(clang::Preprocessor &PP, const Tracer &Actual)
      : IncludeTree(PP), Actual(Actual) {}

  /// Must be called for each token that reaches the parser, after Tracer::noteToken().
  void recordToken(const clang::Token &Token);
  /// \p StandaloneNodes is the include tree of the unit parsed by itself.
  bool matchesStandaloneOrder(llvm::ArrayRef<IncludeNode> StandaloneNodes,
                              const LoweredRanges &Lowered) const;

  void MacroDefined(const clang::Token &Name, const clang::MacroDirective *Directive) override {
    recordDirective(Name, Directive->getMacroInfo());
  }
  void MacroUndefined(const clang::Token &Name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    recordDirective(Name, nullptr);
  }
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &Definition,
                    clang::SourceRange, const clang::MacroArgs *) override;

private:
  class Replay;

  /// The definition that a directive gives a name, or that a use of the name finds.
  struct Binding {
    InputPoint Point;
    /// Null if the name is no macro.
    const clang::MacroInfo *Definition = nullptr;
  };
  using BindingMap = llvm::DenseMap<const clang::IdentifierInfo *, llvm::SmallVector<Binding, 1>>;

  void recordDirective(const clang::Token &Name, const clang::MacroInfo *Definition);
  void recordUse(const clang::Token &Name);

  const Tracer &Actual;
  BindingMap Directives, Uses;
  /// The macros whose command-line definition was changed between two headers.
  llvm::DenseSet<const clang::IdentifierInfo *> ChangedFlags;
  /// The expansions of __COUNTER__.
  std::vector<InputPoint> CounterUses;
  /// A header expanded a macro that depends on the main file before that file was entered.
  bool DependsOnMainFile = false;
};

} // namespace poolguard
