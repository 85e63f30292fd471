#include "report/Pages.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace poolguard {

StringRef pageOf(StringRef Check) {
  static const std::initializer_list<std::pair<StringRef, StringRef>> Pages = {
#include "CheckPages.inc"
  };
  Check.consume_front("poolguard-");
  for (auto [Name, Text] : Pages)
    if (Name.consume_back(".md") && Name == Check)
      return Text;
  return "";
}

std::string summaryOf(StringRef Check) {
  for (StringRef Paragraph : split(pageOf(Check), "\n\n"))
    if (!Paragraph.empty() && !Paragraph.starts_with("#")) {
      std::string Line = join(split(Paragraph.trim(), '\n'), " ");
      size_t Stop = Line.find(". ");
      return Stop == std::string::npos ? Line : Line.substr(0, Stop + 1);
    }
  return Check.str();
}

} // namespace poolguard
