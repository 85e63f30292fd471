// A finding as plain data, which outlives its Program and can be stored.

#pragma once

#include "rules/Finding.h"

namespace poolguard {

struct Place {
  /// Absolute, with symbolic links resolved. Empty on a note that has no position.
  std::string Path;
  uint32_t Line = 0, Column = 0, Offset = 0;

  auto operator<=>(const Place &) const = default;
  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Path, Self.Line, Self.Column, Self.Offset);
  }
};

struct NoteRecord {
  Place At;
  std::string Message;

  void fields(this auto &Self, auto &Visit) { Visit(Self.At, Self.Message); }
};

struct FindingRecord {
  std::string Check;
  Place At;
  std::string Message;
  std::vector<NoteRecord> Notes;
  /// See Finding::Scope.
  std::string Scope;
  /// See Finding::ClassMember. Empty for any other finding.
  std::string ClassMemberPath, ClassMemberScope;
  /// Offsets of the first and last token of the code at fault; both 0 for a member or a global.
  uint32_t First = 0, Last = 0;
  /// A hash of those tokens, where it has been worked out.
  uint64_t Content = 0;
  /// Null in a record that was read back from a file.
  const Finding *Origin = nullptr;

  static FindingRecord of(const Finding &Found);
  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Check, Self.At, Self.Message, Self.Notes, Self.Scope, Self.ClassMemberPath,
          Self.ClassMemberScope, Self.First, Self.Last);
  }
};

} // namespace poolguard
