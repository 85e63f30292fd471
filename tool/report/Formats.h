// The ways to write a verdict.

#pragma once

#include "report/Display.h"

namespace poolguard {

/// Clang's format, with source lines, in colour if the stream has it enabled.
void writeText(Verdict &Result, llvm::raw_ostream &Out);
void writeJson(Verdict &Result, llvm::raw_ostream &Out);
void writeSarif(Verdict &Result, llvm::raw_ostream &Out);
void writeGitHub(Verdict &Result, llvm::raw_ostream &Out);
void writeGitLab(Verdict &Result, llvm::raw_ostream &Out);

/// For stderr, whatever the format.
void writeProblems(llvm::ArrayRef<Problem> Problems, llvm::raw_ostream &Out);
/// The problems, what else needs the user's attention, and one line of counts.
void writeSummary(const Verdict &Result, llvm::raw_ostream &Out);
void writeStatistics(const StatisticsReport &Statistics, llvm::raw_ostream &Out);

/// One for each finding, all different, and the same after lines have moved.
std::vector<std::string> fingerprintsOf(const Verdict &Result);

} // namespace poolguard
