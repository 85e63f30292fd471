#include "gate/Baseline.h"
#include "project/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr StringLiteral Heading = "poolguard baseline ", Version = "2";
/// The fifth field of an entry that is carried over from version 1 without having been matched.
constexpr StringLiteral AllInstances = "all-instances";
constexpr unsigned HashDigits = 16;

/// No field holds white space, so an editor's view on tabs and spaces cannot harm the file.
std::string escaped(StringRef Field) {
  if (Field.empty())
    return "-";
  auto IsSpecial = [](unsigned char C) { return C <= ' ' || C == '%'; };
  auto IsSpecialFirst = [&](unsigned char C) { return IsSpecial(C) || C == '#' || C == '-'; };
  return percentEncoded(Field.take_front(), IsSpecialFirst) +
         percentEncoded(Field.drop_front(), IsSpecial);
}

bool unescape(StringRef Text, std::string &Field) {
  for (Text = Text == "-" ? "" : Text; !Text.empty();) {
    uint8_t C = Text.front();
    if (C == '%' && (Text.size() < 3 || !tryGetHexFromNibbles(Text[1], Text[2], C)))
      return false;
    Text = Text.drop_front(Text.front() == '%' ? 3 : 1);
    Field += static_cast<char>(C);
  }
  return true;
}

} // namespace

Expected<std::vector<KnownFinding>> readBaseline(StringRef Path) {
  Expected<Buffer> File = readFile(Path, BaselineLimitInMiB);
  if (!File)
    return File.takeError();
  Expected<StringRef> Saved = asUtf8((*File)->getBuffer(), Path);
  if (!Saved)
    return Saved.takeError();
  std::string Text = withLineFeeds(*Saved);
  auto [First, Rest] = StringRef(Text).split('\n');
  if (!First.consume_front(Heading) || !all_of(First.trim(), isDigit))
    return failure(displayPath(Path) + ":1: not a poolguard baseline");
  bool IsVersion1 = First.trim() == "1";
  if (!IsVersion1 && First.trim() != Version)
    return failure(displayPath(Path) + ":1: a baseline from a later poolguard; upgrade this one");

  std::vector<KnownFinding> Entries;
  unsigned Number = 1;
  for (StringRef Line : split(Rest, '\n')) {
    ++Number;
    SmallVector<StringRef, 4> Fields;
    SplitString(Line, Fields);
    if (Fields.empty() || Fields[0].starts_with("#"))
      continue;
    KnownFinding &Entry = Entries.emplace_back();
    bool IsMarked = Fields.size() == 5 && Fields.back() == AllInstances;
    if (Fields.size() != 4U + IsMarked || !unescape(Fields[0], Entry.Path) ||
        !unescape(Fields[1], Entry.Check) || !unescape(Fields[2], Entry.Scope) ||
        Fields[3].size() != HashDigits || Fields[3].getAsInteger(16, Entry.Content))
      return failure(displayPath(Path) + ":" + Twine(Number) +
                     ": expected a file, a check, a symbol and a hash");
    Entry.AcceptsInstances =
        IsMarked ||
        (IsVersion1 && Entry.Check == "poolguard-unbounded-queue" && Entry.Content == 0);
    SmallString<256> Absolute(joinPath(sys::path::parent_path(Path), Entry.Path));
    sys::path::remove_dots(Absolute, /*remove_dot_dot=*/true);
    Entry.Path = Absolute.str();
  }
  return Entries;
}

Error writeBaseline(StringRef Path, ArrayRef<KnownFinding> Entries) {
  std::vector<std::string> Lines;
  for (const KnownFinding &Entry : Entries)
    Lines.push_back(join_items(' ', escaped(relativePath(Entry.Path, sys::path::parent_path(Path))),
                               escaped(Entry.Check), escaped(Entry.Scope),
                               utohexstr(Entry.Content, /*LowerCase=*/true, HashDigits)) +
                    (Entry.AcceptsInstances ? " " + AllInstances.str() : "") + "\n");
  sort(Lines);
  return writeFile(Path, (Heading + Version + "\n" + join(Lines, "")).str());
}

} // namespace poolguard
