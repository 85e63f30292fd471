#include "gate/Suppressions.h"
#include "clang-tidy/GlobList.h"
#include "clang-tidy/NoLintDirectiveHandler.h"
#include "project/Text.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Tooling/Core/Diagnostic.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace poolguard {
namespace {

/// Puts clang-tidy's question to one file's text.
class Arbiter : clang::DiagnosticConsumer {
public:
  Arbiter(StringRef Path, StringRef Text) : File(Path, Text), Size(Text.size()) {
    File.get().getDiagnostics().setClient(this, /*ShouldOwnClient=*/false);
  }

  bool suppresses(const FindingRecord &Found) {
    clang::SourceManager &Sources = File.get();
    clang::DiagnosticsEngine &Engine = Sources.getDiagnostics();
    Check = Found.Check;
    Verdict = false;
    if (Found.At.Offset < Size)
      Engine.Report(Sources.getComposedLoc(Sources.getMainFileID(), Found.At.Offset),
                    Engine.getCustomDiagID(clang::DiagnosticsEngine::Warning, "finding"));
    return Verdict;
  }

  SmallVector<clang::tooling::Diagnostic, 0> Unmatched;

private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Said) override {
    Verdict = Handler.shouldSuppress(Level, Said, Check, Unmatched, true, true);
  }

  clang::SourceManagerForFile File;
  size_t Size;
  clang::tidy::NoLintDirectiveHandler Handler;
  StringRef Check;
  bool Verdict = false;
};

/// clang-tidy does not tell which comment it went by, so the audits look for themselves.
struct Comment {
  Place At;
  uint32_t FirstLine = 0, LastLine = 0;
  StringRef Globs;
  bool HasReason = false, IsUsed = false;

  bool covers(const FindingRecord &Found) const {
    return FirstLine <= Found.At.Line && Found.At.Line <= LastLine &&
           clang::tidy::GlobList(Globs, false).contains(Found.Check);
  }
};

std::vector<Comment> commentsIn(StringRef Path, StringRef Text) {
  constexpr StringLiteral Word = "NOLINT";
  std::vector<Comment> Comments;
  std::vector<size_t> OpenBlocks;
  uint32_t Number = 0;
  for (StringRef Line : split(Text, '\n')) {
    ++Number;
    for (size_t At = Line.find(Word); At != StringRef::npos; At = Line.find(Word, At + 1)) {
      StringRef Rest = Line.drop_front(At + Word.size()), Form = Rest.take_while(isAlpha);
      Rest = Rest.drop_front(Form.size());
      Comment New{.At = {Path.str(), Number, static_cast<uint32_t>(At + 1),
                         static_cast<uint32_t>(Line.data() + At - Text.data())},
                  .Globs = "*"};
      if (Rest.starts_with("(") && Rest.contains(')'))
        std::tie(New.Globs, Rest) = Rest.drop_front().split(')');
      New.HasReason = any_of(Rest.split("*/").first.split(Word).first,
                             [](char C) { return isAlnum(C) || !isASCII(C); });
      New.FirstLine = New.LastLine = Number + (Form == "NEXTLINE");
      if (Form == "BEGIN")
        OpenBlocks.push_back(Comments.size());
      if (Form == "END" && !OpenBlocks.empty()) {
        Comments[OpenBlocks.back()].LastLine = Number;
        OpenBlocks.pop_back();
      }
      if (Form.empty() || Form == "NEXTLINE" || Form == "BEGIN")
        Comments.push_back(std::move(New));
    }
  }
  return Comments;
}

/// A comment may be needed by a check that did not run, or not on this file.
bool wasPutToTheTest(const Comment &Suppression, const Survey &Found) {
  std::string Ours = join(poolguardGlobs(Suppression.Globs), ",");
  clang::tidy::GlobList Named(Ours, false);
  return namesPoolguard(Ours) && all_of(allChecks(), [&](const Check &Each) {
           return !Named.contains(Each.Name) || Found.covers(Suppression.At.Path, Each.Name);
         });
}

} // namespace

unsigned applySuppressions(Survey &Found, SourceTree &Tree, const SuppressionOptions &Asked) {
  std::map<std::string, std::vector<FindingRecord>> ByFile;
  for (FindingRecord &Record : std::exchange(Found.Findings, {}))
    ByFile[Record.At.Path].push_back(std::move(Record));
  if (Asked.ReportUnused)
    for (const CoveredFile &File : Found.Covered)
      ByFile.try_emplace(File.Path);

  unsigned Suppressed = 0;
  for (auto &[Path, Records] : ByFile) {
    // To clang-tidy's code, a file with only carriage returns is one line.
    std::string Lines = withLineFeeds(Tree.text(Path));
    StringRef Text = Lines;
    Arbiter Tidy(Path, Text);
    std::vector<Comment> Comments = commentsIn(Path, Text);
    Suppressed += std::erase_if(Records, [&](FindingRecord &Record) {
      if (!Tidy.suppresses(Record))
        return false;
      const Comment *Bare = nullptr;
      bool HasReason = false;
      for (Comment &Each : Comments)
        if (Each.covers(Record)) {
          Each.IsUsed = true;
          HasReason |= Each.HasReason;
          Bare = &Each;
        }
      if (!Asked.RequireReasons || HasReason || !Bare)
        return true;
      Record.Notes.push_back({Bare->At, "this suppression counts only with a reason after it"});
      return false;
    });
    for (const Comment &Each : Comments)
      if (Asked.ReportUnused && !Each.IsUsed && wasPutToTheTest(Each, Found))
        Records.push_back({.Check = UnusedSuppressionCheck.str(),
                           .At = Each.At,
                           .Message = "this comment suppresses no poolguard finding",
                           .Scope = Each.Globs.str()});
    for (const clang::tooling::Diagnostic &Error : Tidy.Unmatched)
      Found.Collected.Problems.push_back(
          {Path, "line " + utostr(Text.take_front(Error.Message.FileOffset).count('\n') + 1) +
                     ": " + Error.Message.Message});
    std::ranges::sort(Records, {},
                      [](const FindingRecord &R) { return std::tie(R.At, R.Check, R.Message); });
    std::ranges::move(Records, std::back_inserter(Found.Findings));
  }
  return Suppressed;
}

} // namespace poolguard
