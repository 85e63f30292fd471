#include "analysis/Dump.h"
#include "analysis/AnalysisContext.h"
#include "models/ModelFile.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::StringRef;

namespace poolguard {
namespace {

class Dumper : AnalysisClient {
public:
  Dumper(AnalysisContext &Analyses, llvm::raw_ostream &Output)
      : AnalysisClient(Analyses), Output(Output) {}

  void dump(const CallGraphNode &Function, DumpKind Kind) {
    Position Location = Linked.getPosition(Function.Body);
    Output << llvm::formatv("{0} ({1}:{2})\n", getName(Function), Location.File->Path,
                            Location.Line);
    if (Kind == DumpKind::ControlFlowGraphs)
      dumpGraph(Function.Body);
    else if (Kind == DumpKind::CallGraph)
      dumpCallees(Function);
    else
      dumpSummary(Function);
  }

private:
  std::string getName(const CallGraphNode &Function) const {
    if (!Function.Body)
      return Linked.getSymbol(Function.VirtualMethod).Name;
    std::string Name = Linked.getEnclosingSymbol(Function.Body).Name;
    return isLambdaBody(Function.Body)
               ? llvm::formatv("lambda at line {0} of {1}", Function.Body->Line, Name).str()
               : Name;
  }

  std::string describe(const Vertex &Step) const {
    constexpr StringRef KindNames[] = {
        "entry",      "exit",    "unwind exit", "merge",     "evaluate",  "assume",   "select case",
        "set result", "cleanup", "loop entry",  "iteration", "back edge", "loop exit"};
    std::string Text = KindNames[std::to_underlying(Step.Kind)].str();
    if (Step.Kind == VertexKind::Assume)
      Text += Step.Holds ? " true" : " false";
    if (!Step.Subject)
      return Text;
    if (isNamedStorage(Step.Subject) ||
        Step.Subject->isOneOf(NodeKind::Call, NodeKind::VarDecl, NodeKind::Parameter))
      Text += " " + Linked.getSymbol(Step.Subject).Name;
    return llvm::formatv("{0} at {1}:{2}", Text, Step.Subject->Line, Step.Subject->Column);
  }

  void dumpGraph(const Node *Body) {
    for (const Vertex &Step : Flow.getGraph(Body).vertices()) {
      if (Step.Predecessors.empty() && Step.Kind != VertexKind::Entry)
        continue;
      Output << "  v" << Step.Index << ": " << describe(Step);
      for (const Vertex *Next : Step.Successors)
        Output << (Next == Step.Unwind ? ", throws to v" : " -> v") << Next->Index;
      Output << '\n';
    }
  }

  void dumpCallees(const CallGraphNode &Function) {
    auto DumpEdge = [&](StringRef Label, const CallGraphNode *Target) {
      for (const CallGraphNode *Callee :
           Target->Body ? llvm::ArrayRef(Target)
                        : llvm::ArrayRef<const CallGraphNode *>(Target->Callees))
        Output << "  " << Label << ' ' << getName(*Callee) << '\n';
    };
    for (const CallGraphNode *Callee : Function.Callees)
      DumpEdge("call", Callee);
    for (auto [Kind, Callee] : Function.DeferredCallees)
      DumpEdge(Kind == CallEdgeKind::Spawn ? "spawn" : "callback", Callee);
  }

  void dumpSummary(const CallGraphNode &Function) {
    constexpr StringRef CodeEffectNames[] = {
        "throw",           "thread-local-access", "indirect-call", "external-call",
        "unmodelled-call", "container-move",      "suspension",    "uncounted-loop"};
    static_assert(RoleCount + std::size(CodeEffectNames) == EffectSet::Size);
    for (size_t Index = 0; Index < EffectSet::Size; ++Index) {
      EffectSet Effect = EffectSet::fromIndex(Index);
      if (Analyses.Summaries.getMayEffects(Function).intersects(Effect))
        Output << (Analyses.Summaries.mustHaveEffect(Function.Body, Effect) ? "  must " : "  may ")
               << (Index < RoleCount ? getRoleName(static_cast<Role>(Index))
                                     : CodeEffectNames[Index - RoleCount])
               << '\n';
    }
  }

  llvm::raw_ostream &Output;
};

} // namespace

void dumpAnalysis(const Program &Linked, DumpKind Kind,
                  llvm::function_ref<bool(StringRef)> IsSelected, llvm::raw_ostream &Output) {
  AnalysisContext Analyses(Linked);
  for (const CallGraphNode &Function : Analyses.Calls.nodes())
    if (const SourceFile *File = Function.Body ? Linked.getFunction(Function.Body).File : nullptr;
        File && !File->System && IsSelected(File->Path))
      Dumper(Analyses, Output).dump(Function, Kind);
}

} // namespace poolguard
