#include "frontend/Trace.h"
#include "support/Bytes.h"
#include "llvm/ADT/SetVector.h"

namespace poolguard {

// The top bit stays clear, away from the keys that DenseMap reserves.
uint64_t idOfFile(llvm::sys::fs::UniqueID OnDisk) {
  return hashOf(OnDisk.getDevice(), OnDisk.getFile()) >> 1;
}

uint64_t idOfName(llvm::StringRef Name) { return llvm::xxh3_64bits(Name) >> 1; }

uint64_t Trace::bytes() const {
  uint64_t Sum = 0;
  for (const TracedFile &File : Files)
    Sum += File.Bytes;
  return Sum;
}

void Trace::markVariants(const llvm::DenseMap<uint64_t, uint64_t> &ByFile) {
  std::vector<llvm::SmallVector<uint32_t, 4>> Includers(Files.size());
  for (auto [Index, File] : llvm::enumerate(Files))
    for (uint32_t Included : File.Includes)
      Includers[Included].push_back(Index);
  for (auto [Index, File] : llvm::enumerate(Files)) {
    llvm::SmallSetVector<uint32_t, 8> Affected;
    if (ByFile.contains(File.Id))
      Affected.insert(Index);
    for (size_t Next = 0; Next < Affected.size(); ++Next) {
      Files[Affected[Next]].Variant += ByFile.lookup(File.Id);
      Affected.insert(Includers[Affected[Next]].begin(), Includers[Affected[Next]].end());
    }
  }
}

llvm::DenseSet<uint64_t> Trace::getNonToolchainFiles() const {
  llvm::DenseSet<uint64_t> Ids;
  for (const TracedFile &File : Files)
    if (!File.IsToolchain)
      Ids.insert(File.Id);
  return Ids;
}

bool Trace::findsOtherFiles(const llvm::DenseMap<uint64_t, uint64_t> &ByName) const {
  return llvm::any_of(Lookups, [&](const Mention &Each) {
    auto Other = ByName.find(Each.Name);
    return Other != ByName.end() && Other->second != Each.FileId;
  });
}

uint64_t Trace::meaning(llvm::ArrayRef<Mention> Watched) const {
  // A sum, because the order of the files is what may differ.
  uint64_t Sum = 0;
  llvm::DenseMap<uint64_t, uint32_t> LeftAt;
  for (const TracedFile &File : Files) {
    LeftAt[File.Id] = File.Left;
    // A header such as <QString>, which only forwards, may be read on behalf of other units.
    if (!File.IsToolchain && (File.Branches || File.DefinesMacro))
      Sum += hashOf(File.Id, File.Branches);
  }
  llvm::DenseMap<uint64_t, llvm::SmallVector<const MacroEvent *, 2>> History;
  for (const Mention &Each : Watched)
    History.try_emplace(Each.Name);
  for (const MacroEvent &Event : Macros)
    if (auto Found = History.find(Event.Name); Found != History.end())
      Found->second.push_back(&Event);

  for (const Mention &Each : Watched) {
    const MacroEvent *Last = nullptr;
    for (const MacroEvent *Event : History[Each.Name])
      if (Event->Time < LeftAt.lookup(Each.FileId))
        Last = Event;
    if (Last && Last->Meaning)
      Sum += hashOf(Each, Last->Meaning);
  }
  return Sum;
}

} // namespace poolguard
