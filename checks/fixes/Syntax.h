// Finds the tokens of nodes. What comes from a macro's body has none.

#pragma once

#include "fixes/Fixes.h"
#include "fixes/Source.h"
#include "ir/NodeQueries.h"

namespace poolguard {

/// With its semicolon.
struct Statement : Span {
  const Node *Code = nullptr;
  /// It stands between braces, and is not the bare body of a branch or a loop.
  bool Braced = false;
};

class Syntax {
public:
  Syntax(const Program &Linked, SourceReader Read);

  /// Null if the file cannot be read, or is no longer what the facts were made from.
  const Source *source(const SourceFile *File);
  llvm::ArrayRef<const Function *> functionsIn(const SourceFile *File) const;

  const Token *at(Position At);
  /// Where a diagnostic would point: a variable's name, or a called method's.
  const Token *at(const Node *N) { return token(N, N->Offset); }
  Span span(const Node *N) { return {token(N, N->BeginOffset), token(N, N->EndOffset)}; }

  /// The innermost statement that holds a node; none in an initialiser of a member or a global.
  Statement statementOf(const Node *N);
  /// The same, if the node is all of it.
  Statement wholeStatement(const Node *N);
  /// The `{` of a Block, or of a function's or a lambda's Body.
  const Token *openingBrace(const Node *N);

  /// The brackets around a call's arguments.
  Span parentheses(const Node *Call);
  /// With the casts, `&` and `std::move` that leave no node.
  Span firstArgument(const Node *Call);
  /// What stands before the `.` or `->` of a method's call.
  Span receiver(const Node *Call);

private:
  bool isInMacroArgument(const Node *N);
  const Token *token(const Node *N, uint32_t Offset);

  const Program &Linked;
  SourceReader Read;
  std::map<const SourceFile *, std::optional<Source>> Sources;
  std::map<const SourceFile *, std::vector<const Function *>> Functions;
};

/// Whether tokens only name something, as `self->workers[i]` does, and so can be repeated.
bool isPlainName(Span Expression);
/// A name with the qualifiers that come before it.
Span qualified(const Token *Name);
/// The type and specifiers that come before a declared name.
Span specifiersOf(const Token *Name);

} // namespace poolguard
