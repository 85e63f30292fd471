// SARIF 2.1.0.

#include "project/Text.h"
#include "report/Formats.h"
#include "report/Pages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr StringLiteral Schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Brackets in a message would make a link, and braces a placeholder.
json::Object message(StringRef Text) {
  std::string Escaped;
  for (char C : Text) {
    if (C == '[' || C == ']')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return json::Object{{"text", asUnicode(Escaped)}};
}

json::Object artifact(const Verdict &Result, StringRef Path) {
  std::string Uri = percentEncoded(repositoryPath(Result, Path), [](char C) {
    return !isAlnum(C) && !StringRef("/-._~").contains(C);
  });
  if (Uri.starts_with('/'))
    return json::Object{{"uri", "file://" + Uri}};
  return json::Object{{"uri", Uri}, {"uriBaseId", "%SRCROOT%"}};
}

json::Object location(Verdict &Result, const Place &At) {
  json::Object Physical{{"artifactLocation", artifact(Result, At.Path)}};
  if (At.Line)
    Physical["region"] =
        json::Object{{"startLine", At.Line}, {"startColumn", characterColumn(Result.Tree, At)}};
  return json::Object{{"physicalLocation", std::move(Physical)}};
}

json::Object rule(StringRef Name) {
  json::Object Rule{{"id", Name},
                    {"shortDescription", message(summaryOf(Name))},
                    {"defaultConfiguration", json::Object{{"level", "error"}}}};
  if (StringRef Page = pageOf(Name); !Page.empty())
    Rule["help"] = json::Object{{"text", Page}, {"markdown", Page}};
  return Rule;
}

json::Object result(Verdict &Result, const FindingRecord &Found, const std::string &Fingerprint) {
  json::Array Flow;
  for (const NoteRecord &Step : Found.Notes) {
    json::Object Where = location(Result, Step.At.Path.empty() ? Found.At : Step.At);
    Where["message"] = message(Step.Message);
    Flow.push_back(json::Object{{"location", std::move(Where)}});
  }
  json::Object Where = location(Result, Found.At);
  if (!Found.Scope.empty())
    Where["logicalLocations"] =
        json::Array{json::Object{{"fullyQualifiedName", asUnicode(Found.Scope)}}};
  json::Object Entry{{"ruleId", Found.Check},
                     {"level", "error"},
                     {"message", message(Found.Message)},
                     {"locations", json::Array{std::move(Where)}},
                     {"partialFingerprints", json::Object{{"poolguard/v1", Fingerprint}}}};
  if (!Flow.empty())
    Entry["codeFlows"] = json::Array{
        json::Object{{"threadFlows", json::Array{json::Object{{"locations", std::move(Flow)}}}}}};
  return Entry;
}

} // namespace

void writeSarif(Verdict &Result, raw_ostream &Out) {
  json::Array Rules, Results, Notifications;
  for (const Check &Each : allChecks())
    Rules.push_back(rule(Each.Name));
  Rules.push_back(rule(UnusedSuppressionCheck));
  std::vector<std::string> Fingerprints = fingerprintsOf(Result);
  for (auto [Found, Fingerprint] : zip(Result.Found.Findings, Fingerprints))
    Results.push_back(result(Result, Found, Fingerprint));
  for (const Problem &Each : Result.Found.Collected.Problems)
    Notifications.push_back(
        json::Object{{"level", "error"},
                     {"message", message(Each.Message)},
                     {"locations", json::Array{location(Result, {Each.Path})}}});

  json::Object Driver{
      {"name", "poolguard"}, {"version", POOLGUARD_VERSION}, {"rules", std::move(Rules)}};
  json::Object Invocation{{"executionSuccessful", Result.isComplete()},
                          {"toolExecutionNotifications", std::move(Notifications)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Driver)}}},
                   {"invocations", json::Array{std::move(Invocation)}},
                   {"columnKind", "unicodeCodePoints"},
                   {"results", std::move(Results)}};
  json::OStream(Out, 2).value(json::Object{
      {"$schema", Schema}, {"version", "2.1.0"}, {"runs", json::Array{std::move(Run)}}});
  Out << '\n';
}

} // namespace poolguard
