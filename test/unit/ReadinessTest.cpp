// Compares untimed-wait with running every path, on random programs.

#include "Sources.h"
#include <gtest/gtest.h>
#include <random>

namespace poolguard {
namespace {

constexpr llvm::StringLiteral FuturePrelude = R"(namespace std {
enum class future_status { ready, timeout };
template <class T> struct shared_future { T get(); future_status wait_for(int); };
}
using Future = std::shared_future<int>;
Future start();
bool coin();
)";

/// Writes a function, and tracks as it goes whether the future can be unready, or ready, there.
class Generator {
public:
  explicit Generator(unsigned Seed) : Random(Seed) {}

  void function(int Index) {
    line("void f" + std::to_string(Index) + "(Future F) {");
    block({.Unready = true}, 3);
    line("}");
  }

  std::string Code = FuturePrelude.str();
  std::vector<std::string> Expected;

private:
  struct States {
    bool Unready = false, Ready = false;
    States operator|(States Other) const {
      return {Unready || Other.Unready, Ready || Other.Ready};
    }
    States nowReady() const { return {false, Unready || Ready}; }
  };
  struct Condition {
    std::string Text;
    States IfTrue, IfFalse;
  };

  void line(const std::string &Text) { Code += Text + "\n"; }

  Condition condition(States In, int Depth) {
    switch (Random() % (Depth ? 6 : 3)) {
    case 0:
      return {"coin()", In, In};
    case 1:
      return {"F.wait_for(1) == std::future_status::ready", In.nowReady(), In};
    case 2:
      return {"F.wait_for(1) == std::future_status::timeout", In, In.nowReady()};
    case 3: {
      Condition Inner = condition(In, Depth - 1);
      return {"!(" + Inner.Text + ")", Inner.IfFalse, Inner.IfTrue};
    }
    case 4: {
      Condition Left = condition(In, Depth - 1), Right = condition(Left.IfTrue, Depth - 1);
      return {"(" + Left.Text + " && " + Right.Text + ")", Right.IfTrue,
              Left.IfFalse | Right.IfFalse};
    }
    default: {
      Condition Left = condition(In, Depth - 1), Right = condition(Left.IfFalse, Depth - 1);
      return {"(" + Left.Text + " || " + Right.Text + ")", Left.IfTrue | Right.IfTrue,
              Right.IfFalse};
    }
    }
  }

  States statement(States In, int Depth) {
    switch (Random() % (Depth ? 7 : 3)) {
    case 0:
      line("F.get();");
      if (In.Unready)
        Expected.push_back("/project/main.cpp:" + std::to_string(llvm::count(Code, '\n')));
      return In.nowReady();
    case 1:
      line("F = start();");
      return {In.Unready || In.Ready, false};
    case 2: {
      Condition Leave = condition(In, 2);
      line("if (" + Leave.Text + (Random() % 2 ? ") return;" : ") throw 1;"));
      return Leave.IfFalse;
    }
    case 3: {
      // A poll never makes a future less ready, so one pass through the condition covers them all.
      Condition Again = condition(In, 2);
      line("while (" + Again.Text + ") coin();");
      return Again.IfFalse;
    }
    default: {
      Condition Choice = condition(In, 2);
      line("if (" + Choice.Text + ") {");
      States Then = block(Choice.IfTrue, Depth - 1);
      line("} else {");
      States Else = block(Choice.IfFalse, Depth - 1);
      line("}");
      return Then | Else;
    }
    }
  }

  States block(States In, int Depth) {
    for (unsigned Left = 1 + (Random() % 3); Left; --Left)
      In = statement(In, Depth);
    return In;
  }

  std::mt19937 Random;
};

TEST(UntimedWait, ReportsExactlyTheWaitsThatSomePathReachesUnready) {
  Generator Programs(1);
  for (int Index = 0; Index < 400; ++Index)
    Programs.function(Index);
  ASSERT_GT(Programs.Expected.size(), 200U);

  Program Units(getBuiltInModels(), Program::Coverage::Partial);
  Units.add(parseFacts(Programs.Code));
  EXPECT_EQ(runCheck(Units, "untimed-wait"), Programs.Expected) << Programs.Code;
}

} // namespace
} // namespace poolguard
