#pragma once

#include "ir/Program.h"
#include <string>
#include <vector>

namespace poolguard {

struct Note {
  Position At;
  std::string Message;
};

/// Replaces some bytes of a file.
struct Edit {
  /// As in SourceFile.
  std::string Path;
  uint32_t Offset = 0, Length = 0;
  std::string Text;
  /// An `#include` that other fixes may want too, and that one of them adds for all.
  bool Shared = false;

  bool operator==(const Edit &) const = default;
};

/// Edits that go in together or not at all.
struct Fix {
  enum class Dependency : uint8_t { None, Headers, Runtime };

  std::string Title;
  /// A healthy program behaves as before, and overload loses no task and corrupts nothing.
  bool Safe = false;
  /// What the new code needs of poolguard's runtime.
  Dependency Needs = Dependency::None;
  std::vector<Edit> Edits;
};

/// Points into the Program that it came from.
struct FindingLocation {
  Position At;
  /// The qualified name of the function that holds the finding, or of the member or global that it
  /// is on. It survives moved lines.
  std::string Scope;
  /// The expression or declaration at fault; null when that is a member, which Variable then names.
  const Node *Site = nullptr;
  SymbolId Variable = 0;
};

struct Finding : FindingLocation {
  /// With its prefix: "poolguard-untimed-wait".
  llvm::StringRef Check;
  std::string Message;
  /// The evidence in the order that it happens, then the suggestion.
  std::vector<Note> Notes;
  /// Alternatives, best first; only the first can be safe. Empty until attachFixes().
  std::vector<Fix> Fixes;
  /// For a finding on one instance of a class, the member that is at fault in every instance.
  std::optional<FindingLocation> ClassMember;
  /// The check and the position of each finding that reports the same cause instead of it.
  std::vector<std::pair<llvm::StringRef, Position>> SupersededBy;
};

} // namespace poolguard
