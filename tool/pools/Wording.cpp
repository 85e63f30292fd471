#include "pools/Views.h"
#include "report/Display.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr StringLiteral NotKnown = "unknown";

std::string inWords(SizeEstimate Number) {
  constexpr StringLiteral Words[] = {NotKnown, "", "by cores", "variable", "default"};
  return Number.Source == SizeEstimate::SizeSource::Constant
             ? itostr(Number.Count)
             : Words[to_underlying(Number.Source)].str();
}

} // namespace

Wording::Wording(const ExecutorInfo &Described) : Threads(inWords(Described.Threads)) {
  constexpr StringLiteral Kinds[] = {"pool",  "shared pool", "event loop", "work queue",
                                     "timer", "executor",    "thread",     "async"};
  constexpr StringLiteral Bounds[] = {"unbounded", NotKnown, "bounded", "held by callers"};
  constexpr StringLiteral Namings[] = {NotKnown, "unnamed", "named"};
  Kind = Kinds[to_underlying(Described.Kind)];
  if (!Described.isThread() && Described.Kind != ExecutorInfo::Category::Timer)
    Queue = Bounds[to_underlying(Described.Backlog)];
  if (Described.Capacity.Source == SizeEstimate::SizeSource::Constant)
    Queue = "up to " + inWords(Described.Capacity);
  WhenFull = join(Described.WhenFull, " or ");
  ThreadName = Described.ThreadName.empty() ? Namings[to_underlying(Described.Named)].str()
                                            : '"' + asPrintable(Described.ThreadName) + '"';
}

std::string Wording::summary() const {
  std::string Line = Kind;
  auto Add = [&](StringRef Heading, StringRef Value) {
    if (!Value.empty() && Value != NotKnown)
      Line += (", " + Heading + Value).str();
  };
  Add("threads: ", Threads);
  Add("queue: ", Queue);
  Add("when full: ", WhenFull);
  Add("", ThreadName);
  return Line;
}

std::vector<std::string> functionsIn(ArrayRef<FunctionSite> Sites, size_t Most) {
  std::vector<std::string> Names;
  for (const FunctionSite &Each : Sites)
    Names.push_back(asPrintable(Each.Function));
  Names.erase(std::unique(Names.begin(), Names.end()), Names.end());
  if (size_t All = Names.size(); All > Most) {
    Names.resize(Most - 1);
    Names.push_back("and " + utostr(All - Names.size()) + " more");
  }
  return Names;
}

} // namespace poolguard
