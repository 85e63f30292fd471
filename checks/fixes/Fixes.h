// The edits that findings carry. Every interface gets them from here.

#pragma once

#include "rules/Checks.h"

namespace poolguard {

/// Gives a file's text, followed by a null byte; or nothing, and then the file is not edited.
using SourceReader = llvm::function_ref<llvm::StringRef(const SourceFile &)>;

/// Fills in Finding::Fixes for findings that runChecks() made from \p Linked.
void attachFixes(const Program &Linked, const Options &Settings, SourceReader Read,
                 llvm::ArrayRef<Finding *> Findings);

/// Sorted by place, with edits that start at one place made into one, and shared ones kept once.
std::vector<Edit> coalesce(llvm::ArrayRef<Edit> Edits);

/// The edits of fixes that can be applied together.
class EditSet {
public:
  /// Whether a fix touches nothing that the set does, shared edits aside.
  bool admits(const Fix &Next) const;
  void add(const Fix &Next) { llvm::append_range(Edits, Next.Edits); }
  std::vector<Edit> edits() const { return coalesce(Edits); }

private:
  std::vector<Edit> Edits;
};

/// Readies findings for a tool that applies all their first fixes at once and blindly, as
/// clang-tidy does. A fix that overlaps another loses its edits, and each include is added once.
void prepareForBatch(llvm::ArrayRef<Finding *> Findings, SourceReader Read);

/// The CMake target that provides a dependency.
llvm::StringRef targetFor(Fix::Dependency Needs);
/// What to add to the build for a fix; empty if there is nothing.
std::string buildAdvice(const Fix &Offered);

} // namespace poolguard
