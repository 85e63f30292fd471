#include "pools/Views.h"
#include "report/Display.h"

using namespace llvm;

namespace poolguard {
namespace {

json::Value asJson(SizeEstimate Number) {
  constexpr StringLiteral Names[] = {"unknown", "", "cores", "variable", "default"};
  return Number.Source == SizeEstimate::SizeSource::Constant
             ? json::Value(Number.Count)
             : json::Value(Names[to_underlying(Number.Source)]);
}

json::Value textOrNull(StringRef Text) {
  return Text.empty() ? json::Value(nullptr) : json::Value(asUnicode(Text));
}

json::Object located(const Verdict &Result, const Position &At) {
  if (!At.File)
    return json::Object{{"file", nullptr}, {"line", nullptr}, {"column", nullptr}};
  return json::Object{{"file", asUnicode(repositoryPath(Result, At.File->Path))},
                      {"line", At.Line},
                      {"column", At.Column}};
}

json::Object asJson(const Verdict &Result, const FunctionSite &Named) {
  json::Object Entry = located(Result, Named.At);
  Entry["function"] = asUnicode(Named.Function);
  return Entry;
}

} // namespace

json::Array poolsAsJson(const Overview &Shown) {
  constexpr StringLiteral Kinds[] = {"pool",  "shared-pool", "event-loop", "work-queue",
                                     "timer", "executor",    "thread",     "async"};
  constexpr StringLiteral Bounds[] = {"unbounded", "unknown", "bounded", "held-by-callers"};
  constexpr StringLiteral Namings[] = {"unknown", "unnamed", "named"};
  auto Listed = [&](ArrayRef<FunctionSite> Sites) {
    return json::Array(map_range(Sites, [&](const FunctionSite &Each) -> json::Value {
      return asJson(Shown.Result, Each);
    }));
  };
  json::Array All;
  for (const ExecutorInfo &Each : Shown.Runners) {
    json::Array Waits;
    for (const ExecutorInfo::Wait &Wait : Each.WaitsOn) {
      json::Object Edge = asJson(Shown.Result, Wait.Where);
      Edge["id"] = Wait.On;
      Waits.push_back(std::move(Edge));
    }
    json::Object Entry = located(Shown.Result, Each.At);
    Entry["id"] = All.size();
    Entry["kind"] = Kinds[to_underlying(Each.Kind)];
    Entry["label"] = asUnicode(Each.Label);
    Entry["type"] = textOrNull(Each.Type);
    Entry["threads"] = asJson(Each.Threads);
    Entry["queue"] = textOrNull(Each.isThread() ? "" : Bounds[to_underlying(Each.Backlog)]);
    Entry["capacity"] =
        Each.Backlog == ExecutorInfo::Bound::Bounded ? asJson(Each.Capacity) : nullptr;
    Entry["when_full"] = json::Array(Each.WhenFull);
    Entry["naming"] = Namings[to_underlying(Each.Named)];
    Entry["thread_name"] = textOrNull(Each.ThreadName);
    Entry["submitters"] = Listed(Each.Submitters);
    Entry["blocks_on"] = Listed(Each.BlocksOn);
    Entry["waits_on"] = std::move(Waits);
    All.push_back(std::move(Entry));
  }
  return All;
}

void writePoolJson(const Overview &Shown, raw_ostream &Out) {
  json::OStream(Out, 2).value(json::Object{
      {"version", 1}, {"complete", Shown.Result.isComplete()}, {"pools", poolsAsJson(Shown)}});
  Out << '\n';
}

} // namespace poolguard
