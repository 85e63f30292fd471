#include "models/ModelFile.h"
#include <gtest/gtest.h>
#include <random>

namespace poolguard {
namespace {

constexpr llvm::StringLiteral SampleModel = R"(version: 1
namespaces: [acme]
aliases: [{from: old, to: acme}]
types:
  - names: [acme::Pool]
    kind: pool
    capacity: limit
    methods:
      - {names: [post], role: submit, value: 0, when: [{argument: this, values: [1, 2]}]}
functions:
  - {names: [acme::fetch], role: io, success: 0}
)";

std::string problemWith(llvm::StringRef Text) {
  return toString(parseModelFile("m.yaml", Text).takeError());
}

TEST(ModelFile, ReadsArgumentsByPositionByNameAndThis) {
  ModelFile File = llvm::cantFail(parseModelFile("m.yaml", SampleModel));
  EXPECT_EQ(File.Types.at(0).Capacity.Name, "limit");
  EXPECT_EQ(File.Types.at(0).Methods.at(0).Value.Index, 0);
  EXPECT_EQ(File.Types.at(0).Methods.at(0).When.at(0).Which.Index, Argument::Receiver);
}

TEST(ModelFile, NamesTheLineOfAMistake) {
  EXPECT_EQ(problemWith("version: 1\ntypes:\n  - names: [a]\n    colour: red\n"),
            "m.yaml:4:5: unknown key 'colour'");
  EXPECT_EQ(problemWith("version: 1\nfunctions:\n  - {names: [a]}\n"),
            "m.yaml:3:6: missing required key 'role'");
  EXPECT_EQ(problemWith(""), "m.yaml:1:1: a model file starts with 'version: 1'");
  EXPECT_EQ(problemWith("version: 1\n---\nversion: 1\n"),
            "m.yaml:1:1: a model file holds one YAML document");
}

TEST(ModelFile, DamageGivesAModelOrAnErrorWithItsPlace) {
  std::mt19937 Random(1);
  constexpr llvm::StringLiteral Noise = "[]{}:,-&*!|>'\"#\n\t \r\xff%?0a";
  int Refused = 0;
  for (int Round = 0; Round < 5000; ++Round) {
    std::string Text = SampleModel.str();
    for (unsigned Edits = 1 + (Random() % 3); Edits; --Edits)
      Text.replace(Random() % Text.size(), Random() % 3, Random() % 3,
                   Noise[Random() % Noise.size()]);
    std::string Problem = problemWith(Text);
    Refused += !Problem.empty();
    EXPECT_TRUE(Problem.empty() || llvm::StringRef(Problem).starts_with("m.yaml:")) << Problem;
  }
  EXPECT_GT(Refused, 2500);
}

TEST(ModelFile, RefusesNestingThatWouldExhaustTheStack) {
  EXPECT_NE(problemWith("version: 1\ntypes: " + std::string(1 << 20, '[')), "");
}

} // namespace
} // namespace poolguard
