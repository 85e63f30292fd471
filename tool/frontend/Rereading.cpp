#include "frontend/Rereading.h"
#include "frontend/ToolchainHeaders.h"
#include "frontend/Trace.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace poolguard {

ArrayRef<Texts::Directive> Rereading::directivesOf(FileEntryRef File, const Texts::Text &Whole) {
  if (Whole.Sections.empty() || !isCxxLibraryHeader(File.getName()) ||
      !SrcMgr::isSystem(PP.getHeaderSearchInfo().getFileDirFlavor(File)))
    return Whole.Lines;
  auto [Last, IsFirst] = ChangesAtEntry.try_emplace(&Whole, Changes.size());
  if (IsFirst)
    return Whole.Lines;

  llvm::BitVector IsStale(Whole.Sections.size());
  auto Invalidate = [&](uint64_t Macro) {
    for (uint32_t Index : Whole.SectionsNaming.lookup(Macro))
      IsStale.set(Index);
  };
  llvm::for_each(llvm::drop_begin(Changes, std::exchange(Last->second, Changes.size())),
                 Invalidate);
  // By itself, a section could pass for the file's include guard.
  IsStale.set(0, 2);
  std::vector<Texts::Directive> &Excerpt = Excerpts.emplace_back();
  for (auto [Index, Each] : llvm::enumerate(Whole.Sections))
    if (IsStale[Index] || !Each.OnlySetsMacros) {
      llvm::append_range(Excerpt, ArrayRef(Whole.Lines).slice(Each.First, Each.Count));
      llvm::for_each(Each.Sets, Invalidate);
    }
  return Excerpt;
}

void Rereading::MacroDefined(const Token &Name, const MacroDirective *New) {
  const MacroDirective *Old = New->getPrevious();
  if (!Old || !Old->isDefined() ||
      !New->getMacroInfo()->isIdenticalTo(*Old->getMacroInfo(), PP, /*Syntactically=*/true))
    Changes.push_back(idOfName(Name.getIdentifierInfo()->getName()));
}

void Rereading::MacroUndefined(const Token &Name, const MacroDefinition &Old,
                               const MacroDirective *) {
  if (Old)
    Changes.push_back(idOfName(Name.getIdentifierInfo()->getName()));
}

} // namespace poolguard
