// Refactors each check's test input at random, and expects the same findings.
//
// POOLGUARD_TEST_SEEDS=N runs N seeds, and each refactoring by itself too. A failure leaves the
// refactored source in the temporary directory.

#include "Refactorings.h"
#include "Sources.h"
#include "rules/Checks.h"
#include "clang/Frontend/ASTUnit.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>
#include <format>
#include <fstream>
#include <gtest/gtest.h>
#include <set>

namespace poolguard {
namespace {

/// A line and the name of a check.
using Verdict = std::pair<unsigned, std::string>;

std::unique_ptr<clang::ASTUnit> parseWithPrelude(llvm::StringRef Code, llvm::StringRef Path) {
  return parseSnippet(Code, Path,
                      {"-std=c++23", "-resource-dir", POOLGUARD_RESOURCE_DIRECTORY,
                       std::format("-I{}/../runtime/include", POOLGUARD_TEST_DIRECTORY),
                       "-isystem/usr/include/postgresql", "-isystem/usr/include/mariadb",
                       "-include-pch", POOLGUARD_PRELUDE_PCH});
}

/// Runs the checks that the input's first RUN line names.
std::vector<Verdict> getVerdicts(clang::ASTUnit &Unit, llvm::StringRef Input) {
  llvm::StringRef Checks = Input.split("%expect ").second.split(' ').first;
  Program Linked(getBuiltInModels(), Program::Coverage::Partial);
  Linked.add(extractUnitFacts(Unit));
  Linked.link();
  std::vector<Verdict> Verdicts;
  for (const Finding &Found : runChecks(Linked, {}, [&](llvm::StringRef Name) {
         return Checks == "all" || Checks.contains(Name.split('-').second);
       }))
    Verdicts.emplace_back(Found.At.Line, Found.Check);
  return Verdicts;
}

/// A finding in a split function may move to one of its helpers, so it counts for the first line.
std::multiset<Verdict> normalizeLines(std::vector<Verdict> Verdicts,
                                      const RefactoredSource &Refactored) {
  for (auto &[Line, Check] : Verdicts)
    for (auto [FirstLine, LastLine] : Refactored.SplitFunctions)
      if (FirstLine <= Line && Line <= LastLine)
        Line = FirstLine;
  return {std::from_range, Verdicts};
}

class Metamorphic : public testing::TestWithParam<std::string> {};

TEST_P(Metamorphic, RefactoringChangesNoFinding) {
  std::string Path = std::format("{}/checks/{}.cpp", POOLGUARD_TEST_DIRECTORY, GetParam());
  auto File = llvm::MemoryBuffer::getFile(Path);
  ASSERT_TRUE(File) << Path;
  llvm::StringRef Input = (*File)->getBuffer();
  auto Original = parseWithPrelude(Input, Path);
  std::vector<Verdict> OriginalVerdicts = getVerdicts(*Original, Input);
  ASSERT_FALSE(OriginalVerdicts.empty());

  const char *SeedOption = std::getenv("POOLGUARD_TEST_SEEDS");
  std::vector<unsigned> Masks{(1U << RefactoringCount) - 1};
  for (unsigned Index = 0; SeedOption && Index < RefactoringCount; ++Index)
    Masks.push_back(1U << Index);
  for (int Seed = SeedOption ? std::stoi(SeedOption) : 1; Seed > 0; --Seed)
    for (unsigned Mask : Masks) {
      RefactoredSource Refactored = applyRefactorings(*Original, Mask, Seed);
      ASSERT_TRUE(Mask != Masks.front() || Refactored.EditCount > 0);
      auto Expected = normalizeLines(OriginalVerdicts, Refactored);
      auto Actual =
          normalizeLines(getVerdicts(*parseWithPrelude(Refactored.Code, Path), Input), Refactored);
      if (Actual == Expected)
        continue;
      std::string OutputPath =
          std::format("{}{}-{}-{}.cpp", testing::TempDir(), GetParam(), Mask, Seed);
      std::ofstream(OutputPath) << Refactored.Code;
      std::vector<Verdict> Lost, Added;
      std::ranges::set_difference(Expected, Actual, std::back_inserter(Lost));
      std::ranges::set_difference(Actual, Expected, std::back_inserter(Added));
      ADD_FAILURE() << OutputPath << " loses " << testing::PrintToString(Lost) << " and adds "
                    << testing::PrintToString(Added);
    }
}

std::set<std::string> listCheckInputs() {
  std::set<std::string> Names;
  for (const auto &Entry : std::filesystem::directory_iterator(POOLGUARD_TEST_DIRECTORY "/checks"))
    if (Entry.path().extension() == ".cpp")
      Names.insert(Entry.path().stem());
  return Names;
}

INSTANTIATE_TEST_SUITE_P(Checks, Metamorphic, testing::ValuesIn(listCheckInputs()));

} // namespace
} // namespace poolguard
