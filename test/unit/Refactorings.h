// Random source rewrites that preserve behaviour, and keep each statement on its line.

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace clang {
class ASTUnit;
} // namespace clang

namespace poolguard {

enum class Refactoring : uint8_t {
  /// Moves a function's body into a helper that is 1 to 30 calls deep.
  ExtractHelper = 1 << 0,
  /// Uses a variable for another value before it gets its own.
  ReuseVariable = 1 << 1,
  RewriteLoop = 1 << 2,
  RewriteCondition = 1 << 3,
  /// Adds statements, locks and a correctly used pool that share no data with the code.
  AddUnrelatedCode = 1 << 4,
};
constexpr unsigned RefactoringCount = 5;

struct RefactoredSource {
  std::string Code;
  unsigned EditCount = 0;
  /// The first and the last line of each function that was split into helpers.
  std::map<unsigned, unsigned> SplitFunctions;
};

/// Rewrites the main file of \p Unit. \p RefactoringMask is a union of Refactoring values.
RefactoredSource applyRefactorings(clang::ASTUnit &Unit, unsigned RefactoringMask, unsigned Seed);

} // namespace poolguard
