#include "Sources.h"
#include "llvm/Support/FormatVariadic.h"
#include <algorithm>
#include <gtest/gtest.h>

namespace poolguard {
namespace {

using Places = std::vector<std::string>;

/// Line 1 of every unit.
const std::string Prelude =
    "namespace std { struct thread { template <class F> thread(F) {} }; } "
    "namespace tbb { template <class F> void parallel_invoke(F) {} } extern \"C\" int fsync(int); "
    "extern \"C\" int prctl(int, ...); void work();\n";

struct Unit {
  std::string Path, Code, Target;
};

Places check(llvm::StringRef Check, llvm::ArrayRef<Unit> All,
             Program::Coverage Covers = Program::Coverage::Whole) {
  Program Units(getBuiltInModels(), Covers);
  for (const Unit &Each : All)
    Units.add(parseFacts(Prelude + Each.Code, Each.Path), Each.Target);
  return runCheck(Units, Check);
}

const std::string Submits = "void run() { tbb::parallel_invoke([] { work(); }); }";

TEST(Link, FollowsACallIntoAnotherUnitInAnyOrder) {
  std::vector<Unit> All = {{"/a.cpp", Submits},
                           {"/b.cpp", "void deeper(); void work() { deeper(); }"},
                           {"/c.cpp", "void deeper() { fsync(3); }"}};
  auto ByPath = [](const Unit &A, const Unit &B) { return A.Path < B.Path; };
  do
    EXPECT_EQ(check("io-on-shared-pool", All), Places{"/a.cpp:2"});
  while (std::next_permutation(All.begin(), All.end(), ByPath));
}

TEST(Link, KeepsTwoExecutablesApart) {
  EXPECT_EQ(check("io-on-shared-pool", {{"/disk/main.cpp", Submits + " // disk", "disk"},
                                        {"/disk/work.cpp", "void work() { fsync(3); }", "disk"},
                                        {"/maths/main.cpp", Submits + " // maths", "maths"},
                                        {"/maths/work.cpp", "void work() {}", "maths"}}),
            Places{"/disk/main.cpp:2"});
}

TEST(Link, KeepsClassesAndStaticFunctionsOfOneNameApart) {
  auto Code = [](const std::string &Body) {
    return "static void step() { " + Body +
           " } struct Job { void operator()() const { step(); } }; "
           "void go" +
           std::to_string(Body.size()) + "() { tbb::parallel_invoke(Job()); }";
  };
  EXPECT_EQ(
      check("io-on-shared-pool", {{"/a/job.cpp", Code("fsync(3);")}, {"/b/job.cpp", Code("")}}),
      Places{"/a/job.cpp:2"});
}

TEST(Link, JudgesAThreadOnlyOnceItsFunctionIsInView) {
  Unit Starts{"/a.cpp", "void run() { std::thread([] { work(); }); }"};
  EXPECT_EQ(check("unnamed-thread", {Starts}, Program::Coverage::Partial), Places{});
  EXPECT_EQ(check("unnamed-thread", {Starts, {"/b.cpp", "void work() { prctl(15, \"work\"); }"}}),
            Places{});
  EXPECT_EQ(check("unnamed-thread", {Starts, {"/b.cpp", "void work() {}"}}), Places{"/a.cpp:2"});
}

TEST(Link, SurvivesDeepRecursionAndWideDispatch) {
  std::string Code = "struct Base { virtual void run() = 0; };\n";
  for (int Index = 0; Index < 200; ++Index)
    Code += llvm::formatv("void f{1}(Base &); void f{0}(Base &B) {{ B.run(); f{1}(B); } struct "
                          "D{0} : Base {{ void run() override {{ {2}; } };",
                          Index, (Index + 1) % 200, Index == 199 ? "fsync(3)" : "f0(*this)");
  EXPECT_EQ(
      check("io-on-shared-pool",
            {{"/a.cpp", Code + "\nvoid go(Base &B) { tbb::parallel_invoke([&] { f0(B); }); }"}}),
      Places{"/a.cpp:4"});
}

} // namespace
} // namespace poolguard
