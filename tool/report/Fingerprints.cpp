#include "report/Formats.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace poolguard {

std::vector<std::string> fingerprintsOf(const Verdict &Result) {
  std::vector<std::string> Fingerprints;
  StringMap<unsigned> Copies;
  for (const FindingRecord &Found : Result.Found.Findings) {
    std::string Identity = join_items('\n', repositoryPath(Result, Found.At.Path), Found.Check,
                                      Found.Scope, utohexstr(Found.Content));
    unsigned Copy = Copies[Identity]++;
    Fingerprints.push_back(utohexstr(xxh3_64bits(Identity + "\n" + utostr(Copy)), true, 16));
  }
  return Fingerprints;
}

} // namespace poolguard
