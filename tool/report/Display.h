// Text and places, as every kind of output shows them.

#pragma once

#include "gate/Gate.h"

namespace poolguard {

/// "1 file", "2 files".
std::string counted(uint64_t Count, llvm::StringRef Noun);
/// Valid UTF-8, as JSON needs.
std::string asUnicode(llvm::StringRef Text);
/// Also without control characters other than tabs, so that it cannot steer a terminal or a CI log.
std::string asPrintable(llvm::StringRef Text);
/// Relative to the top of the project if it is inside it, otherwise absolute.
std::string repositoryPath(const Verdict &Result, llvm::StringRef Path);
/// The line that holds a place, without its ending, and how many of its bytes come before the
/// place.
std::pair<llvm::StringRef, size_t> lineAt(SourceTree &Tree, const Place &At);
/// Counts characters from 1, where Place::Column counts bytes.
unsigned characterColumn(SourceTree &Tree, const Place &At);

} // namespace poolguard
