// A fix that is being written. If any step cannot be done, there is no fix.

#pragma once

#include "fixes/Syntax.h"
#include "llvm/ADT/Twine.h"

namespace poolguard {

/// Lines of code, without indentation or endings.
using Lines = llvm::ArrayRef<std::string>;

class FixBuilder {
public:
  void require(bool Condition) { Whole &= Condition; }
  /// Makes the fix unsafe, unless \p Description is empty. Its title names the first risk.
  void addRisk(const llvm::Twine &Description);
  void addRiskUnless(bool IsProved, const llvm::Twine &Description) {
    if (!IsProved)
      addRisk(Description);
  }

  void before(const Token *Next, const llvm::Twine &Text) { edit(Next, Next->Offset, 0, Text); }
  void after(const Token *Previous, const llvm::Twine &Text) {
    edit(Previous, Previous->end(), 0, Text);
  }
  void replace(Span Old, const llvm::Twine &Text);
  /// Replaces the bytes at an offset in the file of \p Near.
  void edit(const Token *Near, uint32_t Offset, uint32_t Length, const llvm::Twine &Text);

  /// These add braces around a statement that needs them to have a neighbour.
  void before(const Statement &Next, Lines New);
  void after(const Statement &Previous, Lines New);
  void replace(const Statement &Old, Lines New);
  /// In the block that starts at \p Brace.
  void atStart(const Token *Brace, Lines New);
  void atEnd(const Token *Brace, Lines New);

  /// Makes `<Header>` available at a token. \p Condition is a directive to enclose it in.
  void include(const Token *Use, llvm::StringRef Header, llvm::StringRef Condition = "");
  /// The same for a header of the runtime, which the build must then provide.
  void includeRuntime(const Token *Use, llvm::StringRef Header, Fix::Dependency Needs);

  /// The text of \p Original as the edits would leave it.
  std::string appliedTo(Span Original);
  /// Adds the fix to a finding, if it is whole.
  void offer(Finding &Found, const llvm::Twine &Title);

private:
  void linesBefore(const Token *Next, Lines New, llvm::StringRef Indent);
  void linesAfter(const Token *Previous, Lines New, llvm::StringRef Indent);
  void enclose(const Statement &Bare, Lines Before, Lines After);

  Fix Result;
  std::string Risk;
  bool Whole = true;
};

} // namespace poolguard
