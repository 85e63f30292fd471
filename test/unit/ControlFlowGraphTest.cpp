// Compares the CFG with clang::CFG on random functions: after each call of `mark`, the same calls
// must be able to come next.

#include "analysis/cfg/ControlFlowGraph.h"
#include "Sources.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Analysis/CFG.h"
#include "clang/Frontend/ASTUnit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <format>
#include <gtest/gtest.h>
#include <random>
#include <set>

namespace poolguard {
namespace {

class FunctionGenerator {
public:
  explicit FunctionGenerator(unsigned Seed) : Random(Seed) {}

  std::string generateFunction(int Index) {
    std::string First = generateBlock({}), Second = generateBlock({});
    return std::format("void f{}() {{ {} middle: {} last: {}; }}\n", Index, First, Second,
                       generateMark());
  }

private:
  struct Nesting {
    int RemainingDepth = 3;
    bool CanBreak = false, CanContinue = false;
  };

  std::string generateMark() { return std::format("mark({})", ++MarkCount); }

  /// Clang merges the outcomes of `&&` and `||` under `!`, in a branch of `?:` and in the condition
  /// of `do`, which loses precision. So those get a single call.
  std::string generateCondition(int Depth = 2) {
    if (Depth == 0 || Random() % 2)
      return generateMark();
    std::string First = generateCondition(Depth - 1), Second = generateCondition(Depth - 1);
    switch (Random() % 4) {
    case 0:
      return std::format("({} && {})", First, Second);
    case 1:
      return std::format("({} || {})", First, Second);
    case 2:
      return std::format("({} ? {} : {})", First, generateMark(), generateMark());
    default:
      return std::format("!{}", generateMark());
    }
  }

  std::string generateJump(Nesting Scope) {
    constexpr const char *Jumps[] = {"return;", "throw 1;", "goto middle;", "goto last;"};
    if (Scope.CanBreak && Random() % 2)
      return Scope.CanContinue && Random() % 2 ? "continue;" : "break;";
    return Jumps[Random() % std::size(Jumps)];
  }

  std::string generateStatement(Nesting Scope) {
    std::string Condition = generateCondition();
    unsigned Choice = Random() % (Scope.RemainingDepth ? 9 : 3);
    if (Choice == 0)
      return Condition + ";";
    if (Choice == 1)
      return std::format("if ({}) {}", Condition, generateJump(Scope));
    if (Choice == 2)
      return std::format("if ({}) {{}} else {}", Condition, generateJump(Scope));
    --Scope.RemainingDepth;
    Scope.CanBreak |= Choice >= 5;
    Scope.CanContinue |= Choice >= 6;
    std::string Body = generateBlock(Scope);
    switch (Choice) {
    case 3:
      return std::format("if ({}) {} else {}", Condition, Body, generateBlock(Scope));
    case 4:
      return std::format("try {{ {} if ({}) throw 1; }} catch (...) {}", Body, Condition,
                         generateBlock(Scope));
    case 5:
      return std::format("switch (number()) {{ case 1: {} {}: {} }}", Body,
                         Random() % 2 ? "default" : "case 2", generateBlock(Scope));
    case 6:
      return std::format("while ({}) {}", Condition, Body);
    case 7:
      return std::format("do {} while ({});", Body, generateMark());
    default:
      return std::format("for ({}; {}; {}) {}", generateMark(), Condition, generateMark(), Body);
    }
  }

  std::string generateBlock(Nesting Scope) {
    std::string Block = "{ ";
    for (unsigned Remaining = 1 + (Random() % 2); Remaining; --Remaining)
      Block += generateStatement(Scope) + " ";
    return Block + "}";
  }

  std::mt19937 Random;
  int MarkCount = 0;
};

constexpr int64_t EntryMark = 0, ExitMark = -1;
using MarkEdges = std::set<std::pair<int64_t, int64_t>>;

/// Adds the pairs of marks that are adjacent on some path from \p Entry.
template <typename Step>
void collectMarkEdges(Step Entry, auto GetMark, auto GetSuccessors, MarkEdges &Edges) {
  std::set<std::pair<int64_t, Step>> Visited;
  std::vector<std::pair<int64_t, Step>> Worklist{{EntryMark, Entry}};
  while (!Worklist.empty()) {
    auto [PreviousMark, Current] = Worklist.back();
    Worklist.pop_back();
    if (!Visited.emplace(PreviousMark, Current).second)
      continue;
    std::optional<int64_t> Mark = GetMark(Current);
    if (Mark)
      Edges.emplace(PreviousMark, *Mark);
    for (Step Next : GetSuccessors(Current))
      Worklist.emplace_back(Mark.value_or(PreviousMark), Next);
  }
}

void collectClangEdges(const clang::FunctionDecl &Function, MarkEdges &Edges) {
  clang::ASTContext &Context = Function.getASTContext();
  auto Graph = clang::CFG::buildCFG(&Function, Function.getBody(), &Context, {});
  // A block and an element index. The block's size stands for its terminator.
  using Step = std::pair<const clang::CFGBlock *, size_t>;
  auto GetMark = [&](Step Current) -> std::optional<int64_t> {
    auto [Block, Index] = Current;
    if (Block == &Graph->getExit())
      return ExitMark;
    auto Element = Index < Block->size() ? (*Block)[Index].getAs<clang::CFGStmt>() : std::nullopt;
    const auto *Call = Element ? llvm::dyn_cast<clang::CallExpr>(Element->getStmt()) : nullptr;
    if (!Call || Call->getNumArgs() == 0)
      return std::nullopt;
    return Call->getArg(0)->EvaluateKnownConstInt(Context).getExtValue();
  };
  auto GetSuccessors = [](Step Current) {
    auto [Block, Index] = Current;
    if (Index < Block->size())
      return std::vector<Step>{{Block, Index + 1}};
    std::vector<Step> Successors;
    for (const clang::CFGBlock *Next : Block->succs())
      if (Next)
        Successors.emplace_back(Next, 0);
    return Successors;
  };
  collectMarkEdges(Step(&Graph->getEntry(), 0), GetMark, GetSuccessors, Edges);
}

void collectOwnEdges(const Node *Body, MarkEdges &Edges) {
  ControlFlowGraph Graph(Body);
  auto GetMark = [](const Vertex *Step) -> std::optional<int64_t> {
    if (Step->Kind == VertexKind::Exit || Step->Kind == VertexKind::UnwindExit)
      return ExitMark;
    if (Step->Kind != VertexKind::Evaluate || !Step->Subject->is(NodeKind::Call) ||
        !Step->Subject->getArgument(0))
      return std::nullopt;
    return Step->Subject->getArgument(0)->getInteger();
  };
  // Clang's graph has exceptional edges only for `throw`.
  auto GetSuccessors = [](const Vertex *Step) {
    bool IsCall = Step->Subject && Step->Subject->is(NodeKind::Call);
    return llvm::filter_to_vector(
        Step->Successors, [&](const Vertex *Next) { return !IsCall || Next != Step->Unwind; });
  };
  collectMarkEdges(&Graph.getEntry(), GetMark, GetSuccessors, Edges);
}

TEST(ControlFlowGraph, OrdersCallsAsClangDoes) {
  FunctionGenerator Generator(1);
  std::string Code = "bool mark(int) noexcept; int number() noexcept;\n";
  for (int Index = 0; Index < 300; ++Index)
    Code += Generator.generateFunction(Index);
  auto Unit = parseSnippet(Code);

  MarkEdges Expected, Actual;
  for (const clang::Decl *Declaration : Unit->getASTContext().getTranslationUnitDecl()->decls())
    if (const auto *Function = llvm::dyn_cast<clang::FunctionDecl>(Declaration);
        Function && Function->hasBody())
      collectClangEdges(*Function, Expected);
  Program Linked(getBuiltInModels(), Program::Coverage::Partial);
  Linked.add(extractUnitFacts(*Unit));
  Linked.link();
  for (const auto &Function : Linked.functions())
    collectOwnEdges(Function->getBody(), Actual);

  ASSERT_GT(Expected.size(), 10'000U);
  MarkEdges Missing, Spurious;
  std::ranges::set_difference(Expected, Actual, std::inserter(Missing, Missing.end()));
  std::ranges::set_difference(Actual, Expected, std::inserter(Spurious, Spurious.end()));
  EXPECT_EQ(Missing, MarkEdges());
  EXPECT_EQ(Spurious, MarkEdges());
}

} // namespace
} // namespace poolguard
