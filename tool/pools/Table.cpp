#include "pools/Views.h"
#include "report/Display.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace poolguard {
namespace {

constexpr size_t MostFunctions = 6;

using Cells = std::array<std::string, 6>;

void writeRow(const Cells &Row, ArrayRef<unsigned> Widths, raw_ostream &Out) {
  for (auto [Cell, Width] : zip(drop_end(Row), Widths))
    Out << left_justify(Cell.empty() ? "-" : StringRef(Cell), Width + 2);
  Out << Row.back() << '\n';
}

} // namespace

void writePoolTable(const Overview &Shown, raw_ostream &Out) {
  // Labels can be very long, so they come last.
  std::vector<Cells> Rows{{"KIND", "THREADS", "QUEUE", "WHEN FULL", "THREAD NAME", "WHAT"}};
  for (const ExecutorInfo &Each : Shown.Runners) {
    Wording Words(Each);
    Rows.push_back({Words.Kind, Words.Threads, Words.Queue, Words.WhenFull, Words.ThreadName,
                    asPrintable(Each.Label)});
  }
  SmallVector<unsigned> Widths(Rows[0].size());
  for (const Cells &Row : Rows)
    for (auto [Cell, Width] : zip(Row, Widths))
      Width = std::max<unsigned>(Width, Cell.size());

  writeRow(Rows[0], Widths, Out);
  for (auto [Each, Row] : zip(Shown.Runners, drop_begin(Rows))) {
    writeRow(Row, Widths, Out);
    auto Detail = [&](StringRef Heading, ArrayRef<FunctionSite> Sites) {
      if (!Sites.empty())
        Out << "    " << Heading << ' ' << join(functionsIn(Sites, MostFunctions), ", ") << '\n';
    };
    if (Each.At.File)
      Out << "    at " << asPrintable(displayPath(Each.At.File->Path)) << ':' << Each.At.Line
          << (Each.Type.empty() ? "" : ", of type " + asPrintable(Each.Type)) << '\n';
    Detail(Each.isThread() ? "started by" : "fed by", Each.Submitters);
    Detail("blocks on", Each.BlocksOn);
    auto Awaited = [&](const ExecutorInfo::Wait &Wait) {
      return FunctionSite{Shown.Runners[Wait.On].Label};
    };
    Detail("waits on", to_vector(map_range(Each.WaitsOn, Awaited)));
  }
}

} // namespace poolguard
