#include "pools/Views.h"
#include "report/Display.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr size_t MaxFunctionsPerNode = 8;

/// For use between double quotes. Graphviz expands both `\` escapes and HTML entities there.
std::string dotEscaped(StringRef Text) {
  std::string Result;
  for (char C : asPrintable(Text))
    Result += C == '&' ? "&amp;" : C == '"' || C == '\\' ? std::string{'\\', C} : std::string{C};
  return Result;
}

} // namespace

void writePoolGraph(const Overview &Shown, raw_ostream &Out) {
  Out << "digraph pools {\n"
         "  rankdir=LR;\n"
         "  node [fontname=\"sans-serif\", fontsize=10, shape=plaintext];\n"
         "  edge [fontname=\"sans-serif\", fontsize=9, color=gray50];\n";
  for (auto [Id, Each] : enumerate(Shown.Runners)) {
    bool IsUnbounded = Each.Backlog == ExecutorInfo::Bound::Unbounded;
    Out << "  p" << Id << " [shape=box, style=\"" << (Each.isThread() ? "rounded," : "")
        << "filled\", fillcolor=" << (IsUnbounded ? "mistyrose" : "aliceblue") << ", label=\""
        << dotEscaped(Each.Label) << "\\n"
        << dotEscaped(Wording(Each).summary()) << "\"];\n";
    // Each pool has its own copy of a function: shared nodes tangle a large project's picture.
    for (auto [Index, Name] : enumerate(functionsIn(Each.Submitters, MaxFunctionsPerNode)))
      Out << formatv("  s{0}_{1} [label=\"{2}\"]; s{0}_{1} -> p{0};\n", Id, Index,
                     dotEscaped(Name));
    for (auto [Index, Name] : enumerate(functionsIn(Each.BlocksOn, MaxFunctionsPerNode)))
      Out << formatv("  b{0}_{1} [label=\"{2}\"]; p{0} -> b{0}_{1} [style=dashed];\n", Id, Index,
                     dotEscaped(Name));
    std::set<size_t> Awaited;
    for (const ExecutorInfo::Wait &Wait : Each.WaitsOn)
      if (Awaited.insert(Wait.On).second)
        Out << formatv("  p{0} -> p{1} [color=firebrick, penwidth=2, label=\"waits on\"];\n", Id,
                       Wait.On);
  }
  Out << "}\n";
}

} // namespace poolguard
