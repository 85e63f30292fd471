#include "gate/KnownFindings.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include <map>

using namespace llvm;

namespace poolguard {

/// Leaves out what is in braces: an edit inside a thread's lambda does not make the thread new.
static uint64_t hashOfTokens(StringRef Text, uint32_t First, uint32_t Last) {
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = Language.LineComment = true;
  clang::Lexer Raw({}, Language, Text.begin(), Text.begin() + First, Text.end());
  std::string Tokens;
  unsigned Depth = 0;
  for (clang::Token Next; Raw.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);) {
    const char *Start = Raw.getBufferLocation() - Next.getLength();
    if (Start > Text.begin() + Last)
      break;
    Depth += Next.is(clang::tok::l_brace);
    if (!Depth)
      Tokens.append(Start, Next.getLength());
    Depth -= Depth && Next.is(clang::tok::r_brace);
  }
  // A token can hold a line ending, in a raw string or after a backslash.
  erase_if(Tokens, [](char C) { return C == '\r' || C == '\n' || C == '\\'; });
  return xxh3_64bits(Tokens);
}

void fingerprint(MutableArrayRef<FindingRecord> Findings, SourceTree &Tree) {
  for (FindingRecord &Found : Findings)
    if (StringRef Text = Tree.text(Found.At.Path);
        Found.Last && Found.First <= Found.Last && Found.Last < Text.size())
      Found.Content = hashOfTokens(Text, Found.First, Found.Last);
}

Recognition recognize(ArrayRef<FindingRecord> Findings, ArrayRef<FindingRecord> Superseded,
                      ArrayRef<KnownFinding> Known,
                      function_ref<bool(const KnownFinding &)> MayHaveMoved) {
  Recognition Result{BitVector(Findings.size()), BitVector(Known.size()),
                     BitVector(Superseded.size())};
  for (bool SameFile : {true, false}) {
    auto KeyOf = [&](KnownFinding Each) {
      if (!SameFile)
        Each.Path.clear();
      Each.AcceptsInstances = false;
      return Each;
    };
    std::multimap<KnownFinding, size_t> Unclaimed;
    for (auto [Index, Each] : enumerate(Known))
      if (!Result.IsStillThere[Index] && (SameFile || MayHaveMoved(Each)))
        Unclaimed.emplace(KeyOf(Each), Index);
    auto Claim = [&](ArrayRef<FindingRecord> Records, BitVector &IsOld) {
      for (auto [Index, Found] : enumerate(Records))
        if (auto Match = Unclaimed.find(KeyOf(KnownFinding::of(Found)));
            Match != Unclaimed.end() && !IsOld[Index]) {
          IsOld.set(Index);
          Result.IsStillThere.set(Match->second);
          Unclaimed.erase(Match);
        }
    };
    Claim(Superseded, Result.IsSupersededOld);
    Claim(Findings, Result.IsOld);
  }
  std::map<KnownFinding, size_t> ClassEntries;
  for (auto [Index, Entry] : enumerate(Known))
    if (Entry.AcceptsInstances)
      ClassEntries.emplace(Entry, Index);
  for (auto [Index, Instance] : enumerate(Findings)) {
    auto Match = ClassEntries.find(
        {Instance.ClassMemberPath, Instance.Check, Instance.ClassMemberScope, 0, true});
    if (Match == ClassEntries.end() || Result.IsOld[Index])
      continue;
    Result.IsOld.set(Index);
    Result.IsStillThere.set(Match->second);
    Result.HasAcceptedInstances = true;
  }
  return Result;
}

} // namespace poolguard
