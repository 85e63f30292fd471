#include "Sources.h"
#include <gtest/gtest.h>
#include <random>

namespace poolguard {
namespace {

constexpr llvm::StringLiteral Sample = R"(
  struct Base { virtual int size() const; };
  template <class T> struct Box : Base { T Item{}; int size() const override { return sizeof Item; } };
  static int Total = 3;
  int sum(int Count) {
    Box<long> Held;
    for (int I = 0; I < Count; ++I)
      Total += [&](auto Extra) { return Held.size() + Extra; }(I);
    return Total;
  })";

TEST(Facts, SurviveARoundTrip) {
  UnitFacts Facts = parseFacts(Sample);
  ASSERT_GE(Facts.Functions.size(), 3U);
  std::string Bytes = serialize(Facts);
  EXPECT_EQ(serialize(llvm::cantFail(deserialize(Bytes))), Bytes);
}

TEST(Facts, DependOnTheDirectoryOnlyThroughTheirPaths) {
  UnitFacts Here = parseFacts(Sample, "/here/main.cpp"),
            There = parseFacts(Sample, "/else/where/main.cpp");
  There.Files[0].Path = Here.Files[0].Path;
  EXPECT_EQ(serialize(Here), serialize(There));
}

TEST(Facts, AnyDamageIsAnError) {
  const std::string Bytes = serialize(parseFacts(Sample));
  std::mt19937 Random(1);
  for (int Round = 0; Round < 2000; ++Round) {
    std::string Damaged = Bytes;
    size_t At = Random() % Bytes.size();
    if (Round % 2)
      Damaged.resize(At);
    else
      Damaged[At] = static_cast<char>(Damaged[At] ^ (1 + (Random() % 255)));
    EXPECT_TRUE(llvm::errorToBool(deserialize(Damaged).takeError())) << "round " << Round;
  }
}

} // namespace
} // namespace poolguard
