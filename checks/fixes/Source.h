// A file's text as tokens, so that whitespace, comments and line endings cannot mislead an edit.

#pragma once

#include "ir/Facts.h"
#include "llvm/ADT/SmallVector.h"

namespace poolguard {

class Source;

/// Tokens lie in an array with empty ones at both ends, so a few steps either way are always valid.
/// A look-up that fails gives an empty token too, and a FixBuilder that is given one is withdrawn.
struct Token {
  llvm::StringRef Text;
  const Source *In = nullptr;
  uint32_t Offset = 0;
  /// The distance to the matching bracket.
  int32_t Partner = 0;
  /// An identifier or a keyword.
  bool IsWord = false;

  static const Token *none();
  bool exists() const { return In; }
  uint32_t end() const { return Offset + Text.size(); }
  template <typename... Texts> bool is(Texts... Any) const { return ((Text == Any) || ...); }
  const Token *partner() const { return Partner ? this + Partner : none(); }
  /// The next token that is not inside the brackets that this one opens.
  const Token *over() const { return this + std::max(Partner, 0) + 1; }
};

/// From First to Last, both included.
struct Span {
  const Token *First = Token::none(), *Last = Token::none();

  explicit operator bool() const {
    return First->exists() && First->In == Last->In && First <= Last;
  }
  llvm::ArrayRef<Token> tokens() const {
    return *this ? llvm::ArrayRef(First, Last + 1) : llvm::ArrayRef<Token>();
  }
  bool has(llvm::StringRef Text) const {
    return llvm::any_of(tokens(), [&](const Token &T) { return T.Text == Text; });
  }
  llvm::StringRef text() const;
};

class Source {
public:
  /// \p Text must end in a null byte, and outlive this object.
  Source(const SourceFile &File, llvm::StringRef Text);
  Source(const Source &) = delete;

  const SourceFile &File;
  const llvm::StringRef Text;

  /// The code, without comments and preprocessor directives, but with every branch of an `#if`.
  llvm::ArrayRef<Token> tokens() const;
  const Token *tokenAt(uint32_t Offset) const;
  bool spells(llvm::StringRef Word) const {
    return Span{&tokens().front(), &tokens().back()}.has(Word);
  }
  bool macroSpells(llvm::StringRef Word) const { return llvm::is_contained(MacroWords, Word); }
  bool hasDirectiveIn(uint32_t Begin, uint32_t End) const;

  /// Whether a preprocessor condition tests for an operating system other than Linux.
  bool testsOtherPlatform() const;
  /// Whether one tests the language standard, or whether exceptions are enabled.
  bool testsLanguageMode() const;

  bool isHeader() const;
  /// Whether a comment at the top says that a program wrote it.
  bool isGenerated() const;

  /// Whether an `#include` of \p Header is in force at \p Use.
  bool includes(llvm::StringRef Header, uint32_t Use) const;
  /// Where a new `#include` for \p Use goes: after those that open the file, and the macros that
  /// configure them, and under no condition that the use is not under.
  uint32_t includePoint(uint32_t Use) const;

  uint32_t lineStart(uint32_t Offset) const;
  /// Past the line's ending.
  uint32_t lineEnd(uint32_t Offset) const;
  llvm::StringRef indentAt(uint32_t Offset) const;
  llvm::StringRef newline() const;

private:
  struct Directive {
    llvm::StringRef Name, Operand;
    uint32_t Begin = 0, End = 0;
    /// The conditional branches that are open after it, outermost first.
    llvm::SmallVector<uint32_t, 2> Branches;
  };
  void lex();
  void matchBrackets();
  void nestDirectives();
  bool testsAnyMacro(std::initializer_list<llvm::StringRef> NameParts) const;
  bool isInForce(const Directive &Earlier, uint32_t Use) const;

  std::vector<Token> Padded;
  std::vector<Directive> Directives;
  std::vector<llvm::StringRef> MacroWords;
};

} // namespace poolguard
