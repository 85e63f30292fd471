#include "ir/Facts.h"
#include "support/Bytes.h"

namespace poolguard {

std::string serialize(const UnitFacts &Facts) { return seal("", encode(Facts)); }

llvm::Expected<UnitFacts> deserialize(llvm::StringRef Bytes) {
  std::optional<llvm::StringRef> Intact = unseal("", Bytes);
  std::optional<UnitFacts> Facts = Intact ? decode<UnitFacts>(*Intact) : std::nullopt;
  if (!Facts || Facts->Files.empty())
    return llvm::createStringError("the facts are damaged");
  return std::move(*Facts);
}

} // namespace poolguard
