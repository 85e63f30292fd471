#include "project/ChecksEditor.h"
#include "project/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace poolguard {
namespace {

struct Insertion {
  const char *At;
  std::string Text;
};

class ChecksEditor {
public:
  ChecksEditor(StringRef Text, std::string Globs)
      : Text(Text), Globs(std::move(Globs)), Quoted("'" + this->Globs + "'"),
        Newline(Text.contains("\r\n") ? "\r\n" : "\n") {}

  std::string edited() {
    SourceMgr Sources;
    yaml::Stream Documents(Text, Sources);
    Insertion Change = inDocument(Documents.begin()->getRoot());
    return Text.str().insert(Change.At - Text.data(), Change.Text);
  }

private:
  static const char *startOf(const yaml::Node *N) { return N->getSourceRange().Start.getPointer(); }
  StringRef lineUpTo(const char *At) const {
    StringRef Before = Text.take_front(At - Text.data());
    return withoutByteOrderMark(Before.substr(Before.rfind('\n') + 1));
  }

  Insertion inDocument(yaml::Node *Root) {
    const char *FirstKey = nullptr;
    if (auto *Mapping = dyn_cast_or_null<yaml::MappingNode>(Root))
      for (yaml::KeyValueNode &Entry : *Mapping)
        if (auto *Key = dyn_cast_or_null<yaml::ScalarNode>(Entry.getKey())) {
          FirstKey = FirstKey ? FirstKey : startOf(Key);
          if (Key->getRawValue().trim("'\"") == "Checks")
            return inValue(*Key, Entry.getValue());
        }
    if (!FirstKey)
      return {Text.end(),
              (lineUpTo(Text.end()).empty() ? "" : Newline) + "Checks: " + Quoted + Newline};
    bool IsFlow = Text.take_front(FirstKey - Text.data()).rtrim().ends_with("{");
    return {FirstKey, "Checks: " + Quoted + (IsFlow ? ", " : Newline + lineUpTo(FirstKey).str())};
  }

  Insertion inValue(const yaml::ScalarNode &Key, yaml::Node *Value) {
    if (auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(Value)) {
      StringRef Raw = Scalar->getRawValue().rtrim();
      if (Raw.starts_with("'") || Raw.starts_with("\""))
        Raw = Raw.drop_front().drop_back().rtrim();
      return {Raw.end(), (Raw.empty() || Raw.ends_with(",") ? "" : ",") + Globs};
    }
    if (auto *Block = dyn_cast_or_null<yaml::BlockScalarNode>(Value);
        Block && !Block->getValue().trim().empty()) {
      StringRef Raw(startOf(Block), Block->getSourceRange().End.getPointer() - startOf(Block));
      Raw = Raw.rtrim();
      return {Raw.end(), (Raw.ends_with(",") ? "" : ",") + Newline +
                             lineUpTo(Raw.end()).take_while(isSpace).str() + Globs};
    }
    if (auto *List = dyn_cast_or_null<yaml::SequenceNode>(Value))
      return inList(*List);
    return {Text.data() + Text.find(':', startOf(&Key) - Text.data()) + 1, " " + Quoted};
  }

  Insertion inList(yaml::SequenceNode &List) {
    const char *Start = startOf(&List);
    StringRef Last;
    for (yaml::Node &Item : List)
      if (auto *Scalar = dyn_cast<yaml::ScalarNode>(&Item))
        Last = Scalar->getRawValue().rtrim();
    if (Last.empty())
      return {Text.data() + Text.rfind('[', Start - Text.data() + 1) + 1, Quoted};
    StringRef Before = lineUpTo(Last.begin());
    if (Before.trim() != "-")
      return {Last.end(), ", " + Quoted};
    size_t LineEnd = std::min(Text.find_first_of("\r\n", Last.end() - Text.data()), Text.size());
    return {Text.data() + LineEnd, Newline + Before.str() + Globs};
  }

  StringRef Text;
  std::string Globs, Quoted, Newline;
};

} // namespace

std::string withChecksAdded(StringRef Text, StringRef Globs) {
  return ChecksEditor(Text, Globs.str()).edited();
}

} // namespace poolguard
