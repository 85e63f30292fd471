// GitHub's workflow commands and GitLab's Code Quality report.

#include "project/Text.h"
#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace poolguard {
namespace {

/// Neither forge has a place for notes, so they follow the message.
std::string withNotes(const Verdict &Result, const FindingRecord &Found) {
  std::string Text = Found.Message;
  for (const NoteRecord &Step : Found.Notes) {
    Text += '\n';
    if (!Step.At.Path.empty() && Step.At != Found.At)
      Text += repositoryPath(Result, Step.At.Path) + ":" + utostr(Step.At.Line) + ": ";
    Text += Step.Message;
  }
  return Text;
}

std::string forCommand(StringRef Text, bool IsProperty) {
  StringRef Special = IsProperty ? "%\r\n:," : "%\r\n";
  return asPrintable(percentEncoded(Text, [&](char C) { return Special.contains(C); }));
}

} // namespace

void writeGitHub(Verdict &Result, raw_ostream &Out) {
  for (const FindingRecord &Found : Result.Found.Findings)
    Out << "::error file=" << forCommand(repositoryPath(Result, Found.At.Path), true)
        << ",line=" << Found.At.Line << ",col=" << characterColumn(Result.Tree, Found.At)
        << ",title=" << Found.Check << "::" << forCommand(withNotes(Result, Found), false) << '\n';
  for (const Problem &Each : Result.Found.Collected.Problems)
    Out << "::error file=" << forCommand(repositoryPath(Result, Each.Path), true)
        << ",title=poolguard cannot check this file::" << forCommand(Each.Message, false) << '\n';
}

void writeGitLab(Verdict &Result, raw_ostream &Out) {
  json::Array Issues;
  auto Add = [&](StringRef Check, const Place &At, StringRef Text, StringRef Severity,
                 const std::string &Fingerprint) {
    Issues.push_back(
        json::Object{{"type", "issue"},
                     {"check_name", Check},
                     {"description", asUnicode(Text)},
                     {"categories", json::Array{"Bug Risk"}},
                     {"severity", Severity},
                     {"fingerprint", Fingerprint},
                     {"location", json::Object{{"path", asUnicode(repositoryPath(Result, At.Path))},
                                               {"lines", json::Object{{"begin", At.Line}}}}}});
  };
  std::vector<std::string> Fingerprints = fingerprintsOf(Result);
  for (auto [Found, Fingerprint] : zip(Result.Found.Findings, Fingerprints))
    Add(Found.Check, Found.At, withNotes(Result, Found), "major", Fingerprint);
  for (const Problem &Each : Result.Found.Collected.Problems)
    Add("poolguard-incomplete", {Each.Path, 1}, "poolguard cannot check this file: " + Each.Message,
        "blocker", utohexstr(xxh3_64bits(repositoryPath(Result, Each.Path) + Each.Message), true));
  json::OStream(Out, 2).value(std::move(Issues));
  Out << '\n';
}

} // namespace poolguard
