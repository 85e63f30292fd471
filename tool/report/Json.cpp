#include "llvm/Support/JSON.h"
#include "report/Formats.h"

using namespace llvm;

namespace poolguard {

void writeJson(Verdict &Result, raw_ostream &Out) {
  auto Described = [&](const Place &At, StringRef Message) {
    return json::Object{{"file", asUnicode(repositoryPath(Result, At.Path))},
                        {"line", At.Line},
                        {"column", At.Column},
                        {"message", asUnicode(Message)}};
  };
  json::Array Findings, Problems;
  std::vector<std::string> Fingerprints = fingerprintsOf(Result);
  for (auto [Found, Fingerprint] : zip(Result.Found.Findings, Fingerprints)) {
    json::Array Notes;
    for (const NoteRecord &Step : Found.Notes)
      Notes.push_back(Described(Step.At, Step.Message));
    json::Object Entry = Described(Found.At, Found.Message);
    Entry["check"] = Found.Check;
    Entry["symbol"] = asUnicode(Found.Scope);
    Entry["fingerprint"] = Fingerprint;
    Entry["notes"] = std::move(Notes);
    Findings.push_back(std::move(Entry));
  }
  for (const Problem &Each : Result.Found.Collected.Problems)
    Problems.push_back(json::Object{{"file", asUnicode(repositoryPath(Result, Each.Path))},
                                    {"message", asUnicode(Each.Message)}});
  json::OStream(Out, 2).value(json::Object{{"version", 1},
                                           {"complete", Result.isComplete()},
                                           {"findings", std::move(Findings)},
                                           {"problems", std::move(Problems)}});
  Out << '\n';
}

} // namespace poolguard
