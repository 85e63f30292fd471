#include "frontend/Tracer.h"
#include "frontend/Snapshot.h"
#include "frontend/ToolchainHeaders.h"
#include "support/Bytes.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace poolguard {

/// Returns the operators that an expression with a token of this \p Kind may call.
static SmallVector<OverloadedOperatorKind, 2> getOperatorsCalledBy(tok::TokenKind Kind) {
  SmallVector<OverloadedOperatorKind, 2> Operators;
  switch (Kind) {
#define OVERLOADED_OPERATOR(Name, Spelling, Token, Unary, Binary, MemberOnly)                      \
  case tok::Token:                                                                                 \
    Operators.push_back(OO_##Name);                                                                \
    break;
#define OVERLOADED_OPERATOR_MULTI(Name, Spelling, Unary, Binary, MemberOnly)
#include "clang/Basic/OperatorKinds.def"
  default:
    break;
  }
  if (Kind == tok::exclaimequal)
    Operators.push_back(OO_EqualEqual);
  else if (llvm::is_contained({tok::less, tok::greater, tok::lessequal, tok::greaterequal}, Kind))
    Operators.push_back(OO_Spaceship);
  return Operators;
}

void Tracer::noteToken(const Token &Next, const DeclContext *Scope) {
  tok::TokenKind Before = std::exchange(PreviousToken, Next.getKind());
  if (!Reading || Result.Files[*Reading].IsToolchain)
    return;
  uint64_t FileId = Result.Files[*Reading].Id;
  if (std::exchange(LastScope, Scope) != Scope) {
    IsInLibraryScope = LibraryMatcher.isModelledLibraryDecl(Scope, Next.getLocation());
    FilesWithCode.insert(FileId);
  }
  if (IsInLibraryScope) {
    if (Next.is(tok::l_brace))
      FilesWithLibraryCode.insert(FileId);
    return;
  }
  const DeclContext *Namespace = Scope->getEnclosingNamespaceContext();
  DeclarationNameTable &Names = Scope->getParentASTContext().DeclarationNames;
  for (OverloadedOperatorKind Operator : getOperatorsCalledBy(Next.getKind()))
    recordUse(Names.getCXXOperatorName(Operator), Next.getLocation(), Namespace);
  // A member is not looked up outside its class, and what follows a type is being declared.
  if (Next.is(tok::identifier) &&
      !llvm::is_contained({tok::period, tok::arrow, tok::kw_class, tok::kw_struct, tok::identifier,
                           tok::kw_void, tok::kw_bool, tok::kw_int},
                          Before))
    recordUse(Next.getIdentifierInfo(), Next.getLocation(),
              Before == tok::coloncolon ? nullptr : Namespace);
  if (Next.isNot(tok::coloncolon))
    FollowsStd = Next.is(tok::identifier) && Next.getIdentifierInfo()->isStr("std");
}

void Tracer::recordUse(DeclarationName Name, SourceLocation Location, const DeclContext *Scope) {
  NameUse Use{.File = *Reading, .Scope = Scope, .IsInStd = !Scope && FollowsStd};
  if (Result.Files[*Reading].System)
    Use.SystemLocation = Location;
  llvm::SmallVector<NameUse, 2> &Uses = Spelled[Name];
  if (Uses.empty() || Uses.back() != Use)
    Uses.push_back(Use);
}

bool Tracer::isValidatedCode(const DeclContext *Scope, SourceLocation Location) {
  if (!LibraryMatcher.isSystem(Location))
    return true;
  std::optional<uint32_t> File = fileAt(Sources.getExpansionLoc(Location));
  return File && !Result.Files[*File].IsToolchain &&
         !LibraryMatcher.isModelledLibraryDecl(Scope, Location);
}

bool Tracer::isValidatedCode(const Decl *Declaration) {
  const auto *Namespace = dyn_cast<NamespaceDecl>(Declaration);
  return isValidatedCode(Namespace ? Namespace : Declaration->getDeclContext(),
                         Declaration->getLocation());
}

bool Tracer::skips(uint32_t File, uint32_t First, uint32_t Last) const {
  auto Ranges = Skipped.find(File);
  return Ranges != Skipped.end() && !Reentered.contains(File) &&
         llvm::any_of(Ranges->second,
                      [&](auto Range) { return Range.first < First && Last < Range.second; });
}

void Tracer::FileChanged(SourceLocation At, FileChangeReason Reason, SrcMgr::CharacteristicKind,
                         FileID Previous) {
  Reading = fileAt(At);
  LastScope = nullptr;
  IsInLibraryScope = false;
  if (Reason == EnterFile && Reading) {
    TracedFile &File = Result.Files[*Reading];
    File.System = LibraryMatcher.isSystem(At);
    if (++Open[*Reading] > 1)
      return;
    File.Branches += !File.System;
    if (File.Entered) {
      Reentered.insert(*Reading);
      return;
    }
    File.Entered = ++Clock;
    File.IsToolchain =
        File.System && isToolchainHeader(Entries[*Reading].getName(),
                                         PP.getHeaderSearchInfo().getHeaderSearchOpts());
  } else if (Reason == ExitFile && Previous.isValid()) {
    if (std::optional<uint32_t> File = fileAt(Sources.getLocForStartOfFile(Previous));
        File && --Open[*File] == 0)
      Result.Files[*File].Left = std::min(Result.Files[*File].Left, ++Clock);
  }
}

void Tracer::InclusionDirective(SourceLocation At, const Token &Directive, llvm::StringRef Name,
                                bool IsAngled, CharSourceRange, OptionalFileEntryRef File,
                                llvm::StringRef SearchPath, llvm::StringRef, const Module *, bool,
                                SrcMgr::CharacteristicKind) {
  std::optional<uint32_t> Includer = fileAt(At);
  if (!File || !Includer)
    return;
  bool IsFirst = !Indexes.contains(&File->getFileEntry());
  uint32_t Included = indexOf(*File);
  Result.Files[*Includer].Includes.push_back(Included);
  bool Searched = IsAngled || SearchPath != Entries[*Includer].getDir().getName();
  if (Searched && Directive.getIdentifierInfo()->getPPKeywordID() != tok::pp_include_next)
    if (uint64_t Key = idOfName(Name) ^ uint64_t{IsAngled}; LookedUp.insert(Key).second)
      Result.Lookups.push_back({idOf(*File), Key});
  if (!Result.Files[*Includer].System || !Name.contains('.'))
    Inclusions.push_back(
        {*Includer, Sources.getFileOffset(At), Included, IsFirst, Searched ? Name.str() : ""});
}

/// Returns true for a conditional block such as a redundant include guard, whose effect shows in
/// the set of files that were read.
static bool holdsOnlyIncludes(StringRef Block) {
  return llvm::all_of(llvm::split(Block, '\n'), [](StringRef Line) {
    Line = Line.trim();
    return Line.empty() || (Line.consume_front("#") && !Line.ltrim().starts_with("define") &&
                            !Line.ltrim().starts_with("undef"));
  });
}

void Tracer::SourceRangeSkipped(SourceRange Range, SourceLocation EndDirective) {
  if (!Reading || Result.Files[*Reading].IsToolchain)
    return;
  TracedFile &File = Result.Files[*Reading];
  uint32_t Offset = Sources.getFileOffset(Range.getBegin());
  if (!File.System) {
    if (Open.lookup(*Reading) > 1)
      return;
    File.Branches += hashOf(Offset);
    Skipped[*Reading].emplace_back(Offset, Sources.getFileOffset(Range.getEnd()));
    return;
  }
  // How often a system header is entered depends on the order, so each block counts once.
  const char *Begin = Sources.getCharacterData(Range.getBegin());
  if (!Range.fullyContains(LastGuardTest) &&
      !holdsOnlyIncludes(StringRef(Begin, Sources.getCharacterData(EndDirective) - Begin)) &&
      SkippedSystemBlocks.insert({*Reading, Offset}).second)
    File.Branches += hashOf(Offset);
}

void Tracer::MacroDefined(const Token &Name, const MacroDirective *New) {
  note(Name, New->getMacroInfo());
  if (Reading && Result.Files[*Reading].System)
    Result.Files[*Reading].DefinesMacro = true;
}

void Tracer::MacroUndefined(const Token &Name, const MacroDefinition &Old, const MacroDirective *) {
  if (Old)
    note(Name, nullptr);
}

uint32_t Tracer::indexOf(FileEntryRef File) {
  auto [Entry, IsNew] = Indexes.try_emplace(&File.getFileEntry(), Entries.size());
  if (IsNew) {
    Entries.push_back(File);
    Result.Files.push_back({.Id = idOf(File),
                            .Bytes = static_cast<uint64_t>(File.getSize()),
                            .Left = UINT32_MAX,
                            .Replaced = Snapshot::isReplaced(File.getUniqueID())});
  }
  return Entry->second;
}

std::optional<uint32_t> Tracer::fileAt(SourceLocation At) {
  OptionalFileEntryRef File = Sources.getFileEntryRefForID(Sources.getFileID(At));
  return File ? std::optional(indexOf(*File)) : std::nullopt;
}

uint64_t Tracer::meaningOf(const MacroInfo *Macro, uint32_t File) const {
  if (!Macro || Result.Files[File].System)
    return Macro != nullptr;
  const char *Start = Sources.getCharacterData(Macro->getDefinitionLoc());
  size_t Length = Macro->tokens_empty() ? 0 : Macro->getDefinitionLength(Sources);
  const char *Last = Macro->tokens_empty()
                         ? Sources.getCharacterData(Macro->getDefinitionEndLoc())
                         : Sources.getCharacterData(Macro->tokens().front().getLocation());
  return llvm::xxh3_64bits(llvm::StringRef(Start, Last + Length - Start));
}

void Tracer::note(const Token &Name, const MacroInfo *Macro) {
  if (std::optional<uint32_t> File = fileAt(Name.getLocation()))
    Result.Macros.push_back(
        {idOfName(Name.getIdentifierInfo()->getName()), meaningOf(Macro, *File), *File, ++Clock});
  else
    Predefined.insert(idOfName(Name.getIdentifierInfo()->getName()));
}

void Tracer::noteTest(const Token &Name, const MacroDefinition &Macro) {
  if (Macro && Reading && Result.Files[*Reading].System && !Result.Files[*Reading].IsToolchain)
    if (SourceLocation Definition = Macro.getMacroInfo()->getDefinitionLoc();
        Definition.isValid() && fileAt(Definition) == Reading &&
        !Sources.isWrittenInSameFile(Definition, Name.getLocation()))
      LastGuardTest = Name.getLocation();
  if (!Macro && Reading && !Result.Files[*Reading].System)
    Result.Absences.push_back(
        {Result.Files[*Reading].Id, idOfName(Name.getIdentifierInfo()->getName())});
}

} // namespace poolguard
