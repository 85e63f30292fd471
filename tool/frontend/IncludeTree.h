#pragma once

#include "frontend/Trace.h"
#include "clang/Lex/Preprocessor.h"

namespace poolguard {

/// A position in the preprocessor's input.
struct InputPoint {
  /// Indexes the IncludeTree's nodes. It is IncludeNode::None in the predefines.
  uint32_t Node = IncludeNode::None;
  uint32_t Offset = 0;

  bool operator==(const InputPoint &) const = default;
};

/// Records a node for each time that the preprocessor enters a file.
class IncludeTree : public clang::PPCallbacks {
public:
  explicit IncludeTree(clang::Preprocessor &PP) : PP(PP) {}

  /// Returns the nodes in preorder, with IncludeNode::IsCanonical set.
  std::vector<IncludeNode> takeNodes();

  void InclusionDirective(clang::SourceLocation Hash, const clang::Token &, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(clang::FileID File, LexedFileChangeReason Reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID PreviousFile,
                        clang::SourceLocation) override;

protected:
  /// Moves CurrentPoint past the start of a directive in the current file.
  void advanceTo(clang::SourceLocation Directive);

  clang::Preprocessor &PP;
  std::vector<IncludeNode> Nodes;
  /// The point after the last directive that advanceTo() was given or that included a file.
  InputPoint CurrentPoint;

private:
  std::vector<clang::FileEntryRef> Entries;
  /// The point at which each open file resumes.
  llvm::DenseMap<clang::FileID, InputPoint> ResumePoints;
  clang::FileID CurrentFile;
  uint32_t Clock = 0;
};

} // namespace poolguard
