#include "report/Display.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace poolguard {

std::string counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string asUnicode(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string asPrintable(StringRef Text) {
  std::string Result = asUnicode(Text);
  std::ranges::replace_if(
      Result, [](char C) { return isASCII(C) && !isPrint(C) && C != '\t'; }, '?');
  return Result;
}

std::string repositoryPath(const Verdict &Result, StringRef Path) {
  return isWithin(Path, Result.Code->Root) ? relativePath(Path, Result.Code->Root) : Path.str();
}

std::pair<StringRef, size_t> lineAt(SourceTree &Tree, const Place &At) {
  StringRef Text = Tree.text(At.Path);
  StringRef Before = Text.take_front(At.Offset);
  Before = withoutByteOrderMark(Before.substr(Before.find_last_of("\r\n") + 1));
  StringRef Line = Text.drop_front(Before.begin() - Text.begin());
  return {Line.take_front(Line.find_first_of("\r\n")), Before.size()};
}

unsigned characterColumn(SourceTree &Tree, const Place &At) {
  auto [Line, Before] = lineAt(Tree, At);
  auto StartsCharacter = [](char C) { return (C & 0xC0) != 0x80; };
  return Line.empty() ? At.Column : 1 + count_if(Line.take_front(Before), StartsCharacter);
}

} // namespace poolguard
