// One HTML file that needs no other. Whatever comes from the project is in its JSON block alone,
// and page.js shows that only as text.

#include "pools/Views.h"
#include "report/Display.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace poolguard {
namespace {

/// A generated file can be one very long line.
constexpr size_t LongestSourceLine = 240;

StringRef asset(StringRef Name) {
  static const std::map<StringRef, StringRef> Assets = {
#include "PageAssets.inc"
  };
  return Assets.at(Name);
}

json::Object asStep(Verdict &Result, const Place &At, StringRef Message) {
  StringRef Source = lineAt(Result.Tree, At).first.trim().take_front(LongestSourceLine);
  return json::Object{{"file", asUnicode(repositoryPath(Result, At.Path))},
                      {"line", At.Line},
                      {"message", asUnicode(Message)},
                      {"source", asUnicode(Source)}};
}

/// Each has the ids of the pools that it, or one of its notes, points at.
json::Array findingsAsJson(const Overview &Shown) {
  std::map<std::pair<StringRef, uint32_t>, std::set<size_t>> RunnersAt;
  for (auto [Id, Each] : enumerate(Shown.Runners)) {
    std::vector<Position> Places = Each.Parts;
    for (const FunctionSite &Submitter : Each.Submitters)
      Places.push_back(Submitter.At);
    for (const Position &At : Places)
      if (At.File)
        RunnersAt[{At.File->Path, At.Offset}].insert(Id);
  }
  json::Array All;
  for (const FindingRecord &Found : Shown.Result.Found.Findings) {
    std::set<size_t> About = RunnersAt[{Found.At.Path, Found.At.Offset}];
    json::Array Notes;
    for (const NoteRecord &Step : Found.Notes) {
      Notes.push_back(asStep(Shown.Result, Step.At, Step.Message));
      About.merge(std::set(RunnersAt[{Step.At.Path, Step.At.Offset}]));
    }
    json::Object Entry = asStep(Shown.Result, Found.At, Found.Message);
    Entry["check"] = Found.Check;
    Entry["notes"] = std::move(Notes);
    Entry["pools"] = json::Array(About);
    All.push_back(std::move(Entry));
  }
  return All;
}

std::string pageData(const Overview &Shown) {
  const Verdict &Result = Shown.Result;
  json::Array Pools = poolsAsJson(Shown), Problems;
  for (auto [Entry, Each] : zip(Pools, Shown.Runners))
    (*Entry.getAsObject())["summary"] = Wording(Each).summary();
  for (const Problem &Each : Result.Found.Collected.Problems)
    Problems.push_back(asUnicode(repositoryPath(Result, Each.Path) + ": " + Each.Message));
  json::Value Data = json::Object{{"project", asUnicode(sys::path::filename(Result.Code->Root))},
                                  {"pools", std::move(Pools)},
                                  {"findings", findingsAsJson(Shown)},
                                  {"accepted", Result.Baselined + Result.Preexisting},
                                  {"problems", std::move(Problems)}};
  // Only a `<` can end a script element or change how it is read.
  return join(split(formatv("{0}", Data).str(), '<'), "\\u003c");
}

std::string allowedByHash(StringRef Text) {
  return "'sha256-" + encodeBase64(SHA256::hash(arrayRefFromStringRef(Text))) + "'";
}

} // namespace

void writePoolPage(const Overview &Shown, raw_ostream &Out) {
  StringRef Style = asset("page.css"), Script = asset("page.js");
  Out << "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      << "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      << allowedByHash(Style) << "; script-src " << allowedByHash(Script) << "\">\n"
      << "<style>" << Style << "</style>\n"
      << asset("page.html") << R"(<script id="data" type="application/json">)" << pageData(Shown)
      << "</script>\n<script>" << Script << "</script>\n</html>\n";
}

} // namespace poolguard
