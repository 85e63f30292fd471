#include "project/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace poolguard {

Expected<StringRef> asUtf8(StringRef Contents, StringRef Path) {
  if (hasUTF16ByteOrderMark({Contents.data(), Contents.size()}))
    return failure(displayPath(Path) + ": it is saved as UTF-16; save it as UTF-8");
  return withoutByteOrderMark(Contents);
}

std::string withLineFeeds(StringRef Text) {
  std::string Result = Text.str();
  for (size_t At = Text.find('\r'); At != StringRef::npos; At = Text.find('\r', At + 1))
    if (!Text.drop_front(At).starts_with("\r\n"))
      Result[At] = '\n';
  return Result;
}

bool nestsTooDeeply(StringRef Text) {
  constexpr unsigned DeepestNesting = 64;
  unsigned Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= DeepestNesting; ++At) {
    char C = Text[At];
    if (C == '"')
      InString = !InString;
    else if (InString)
      At += C == '\\';
    else if (C == '[' || C == '{')
      ++Depth;
    else if ((C == ']' || C == '}') && Depth)
      --Depth;
  }
  return Depth > DeepestNesting;
}

std::string percentEncoded(StringRef Text, function_ref<bool(unsigned char)> IsSpecial) {
  std::string Encoded;
  for (unsigned char C : Text)
    Encoded += IsSpecial(C) ? "%" + toHex(C) : std::string(1, static_cast<char>(C));
  return Encoded;
}

} // namespace poolguard
