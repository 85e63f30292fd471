#include "frontend/IncludeTree.h"
#include "clang/Lex/HeaderSearch.h"

using namespace clang;

namespace poolguard {

std::vector<IncludeNode> IncludeTree::takeNodes() {
  llvm::DenseMap<uint64_t, uint32_t> FirstNodes;
  for (auto [Index, Node] : llvm::enumerate(Nodes)) {
    auto [First, IsFirst] = FirstNodes.try_emplace(Node.FileId, Index);
    Nodes[First->second].IsCanonical =
        IsFirst || PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(Entries[Index]);
  }
  return std::move(Nodes);
}

void IncludeTree::advanceTo(SourceLocation Directive) {
  if (CurrentPoint.Node != IncludeNode::None)
    CurrentPoint.Offset = PP.getSourceManager().getFileOffset(Directive) + 1;
}

void IncludeTree::InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                                     CharSourceRange, OptionalFileEntryRef, StringRef, StringRef,
                                     const Module *, bool, SrcMgr::CharacteristicKind) {
  advanceTo(Hash);
}

void IncludeTree::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                   SrcMgr::CharacteristicKind, FileID, SourceLocation) {
  FileID PreviousFile = std::exchange(CurrentFile, File);
  if (Reason == LexedFileChangeReason::ExitFile) {
    if (CurrentPoint.Node != IncludeNode::None)
      Nodes[CurrentPoint.Node].ExitTime = ++Clock;
    CurrentPoint = ResumePoints.lookup(File);
    return;
  }
  InputPoint Parent = ResumePoints[PreviousFile] = std::exchange(CurrentPoint, {});
  if (OptionalFileEntryRef Entry = PP.getSourceManager().getFileEntryRefForID(File)) {
    CurrentPoint.Node = Nodes.size();
    Entries.push_back(*Entry);
    Nodes.push_back({.FileId = idOfFile(Entry->getUniqueID()),
                     .Parent = Parent.Node,
                     .OffsetInParent = Parent.Offset,
                     .EntryTime = ++Clock});
  }
}

} // namespace poolguard
