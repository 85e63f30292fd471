// A variable whose type a fix wants to change, with every place that names it.

#pragma once

#include "fixes/FixContext.h"

namespace poolguard {

struct Variable {
  const Symbol *Type = nullptr;
  const Token *Name = Token::none();
  /// Null for a member or a global.
  const Node *Local = nullptr;
  /// Variable, Field, Member and Global nodes.
  std::vector<const Node *> Uses;
  /// False if another source file could declare it `extern` and use it.
  bool AllUsesSeen = true;

  /// From the first specifier to the semicolon; none if it declares other names too.
  Span declaration() const;
};

/// The variable that a finding is on, or that an object is created into. Nothing if some code that
/// names it has left no facts: a macro, a template that is never used, an inactive `#if`, a
/// `decltype`, or a file that is out of sight.
std::optional<Variable> variableOf(FixContext &Context, const Finding &Found);
std::optional<Variable> variableOf(FixContext &Context, const Node *Construction);

} // namespace poolguard
