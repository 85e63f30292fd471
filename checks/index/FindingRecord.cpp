#include "index/FindingRecord.h"

namespace poolguard {

static Place placeOf(const Position &At) {
  return At.File && At.Line ? Place{At.File->Path, At.Line, At.Column, At.Offset} : Place{};
}

FindingRecord FindingRecord::of(const Finding &Found) {
  FindingRecord Record{.Check = Found.Check.str(),
                       .At = placeOf(Found.At),
                       .Message = Found.Message,
                       .Scope = Found.Scope,
                       .Origin = &Found};
  for (const Note &Step : Found.Notes)
    Record.Notes.push_back({placeOf(Step.At), Step.Message});
  if (Found.ClassMember) {
    Record.ClassMemberPath = Found.ClassMember->At.File->Path;
    Record.ClassMemberScope = Found.ClassMember->Scope;
  }
  if (Found.Site) {
    Record.First = Found.Site->BeginOffset;
    Record.Last = Found.Site->EndOffset;
  }
  return Record;
}

} // namespace poolguard
