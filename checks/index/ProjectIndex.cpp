#include "index/ProjectIndex.h"
#include "index/Version.h"
#include "support/Bytes.h"
#include "clang/Lex/DependencyDirectivesScanner.h"

namespace poolguard {

std::string ProjectIndex::serialize() const { return seal(findingsVersion(), encode(*this)); }

std::optional<ProjectIndex> ProjectIndex::deserialize(llvm::StringRef Bytes) {
  std::optional<llvm::StringRef> Intact = unseal(findingsVersion(), Bytes);
  std::optional<ProjectIndex> Index = Intact ? decode<ProjectIndex>(*Intact) : std::nullopt;
  if (!Index)
    return std::nullopt;
  for (const IndexedUnit &Unit : Index->Units)
    if (llvm::any_of(Unit.Inputs, [&](uint32_t At) { return At >= Index->Inputs.size(); }))
      return std::nullopt;
  return Index;
}

uint64_t hashOfDirectives(llvm::StringRef Source) {
  namespace scan = clang::dependency_directives_scan;
  llvm::SmallVector<scan::Token> Tokens;
  llvm::SmallVector<scan::Directive> Directives;
  if (clang::scanSourceForDependencyDirectives(Source, Tokens, Directives))
    return hashOfContents(Source);
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  clang::printDependencyDirectivesAsSource(Source, Directives, Out);
  return hashOfContents(Text);
}

} // namespace poolguard
