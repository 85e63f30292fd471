#pragma once

#include "frontend/Trace.h"
#include "ir/Facts.h"
#include "clang/Basic/FileManager.h"

namespace poolguard {

/// The source ranges of the functions that a unit's facts hold.
class LoweredRanges {
public:
  LoweredRanges(const UnitFacts &Facts, clang::FileManager &Files) {
    for (const FunctionFacts &Function : Facts.Functions) {
      clang::OptionalFileEntryRef File = Files.getOptionalFileRef(Facts.Files[Function.File].Path);
      if (!File)
        continue;
      auto &[First, Last] = RangesByFile[idOfFile(File->getUniqueID())].emplace_back(UINT32_MAX, 0);
      for (const Node &Element : Function.Nodes)
        if (Element.EndOffset) {
          First = std::min(First, Element.BeginOffset);
          Last = std::max(Last, Element.EndOffset);
        }
    }
  }

  bool containsFile(uint64_t FileId) const { return RangesByFile.contains(FileId); }

  bool contains(uint64_t FileId, uint32_t Offset) const {
    auto Ranges = RangesByFile.find(FileId);
    return Ranges != RangesByFile.end() && llvm::any_of(Ranges->second, [&](auto Range) {
             return Range.first <= Offset && Offset <= Range.second;
           });
  }

private:
  llvm::DenseMap<uint64_t, std::vector<std::pair<uint32_t, uint32_t>>> RangesByFile;
};

} // namespace poolguard
