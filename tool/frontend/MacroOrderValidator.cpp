#include "frontend/MacroOrderValidator.h"
#include "llvm/ADT/BitVector.h"

using namespace clang;

namespace poolguard {

/// Maps the points of the actual parse to times in the standalone parse.
class MacroOrderValidator::Replay {
public:
  using Time = std::pair<uint32_t, uint32_t>;

  Replay(const MacroOrderValidator &Recorded, ArrayRef<IncludeNode> StandaloneNodes,
         const LoweredRanges &Lowered)
      : PP(Recorded.PP), ActualNodes(Recorded.Nodes), StandaloneNodes(StandaloneNodes),
        Children(StandaloneNodes.size()) {
    for (auto [Index, Node] : llvm::enumerate(StandaloneNodes)) {
      FirstNodes.try_emplace(Node.FileId, Index);
      // A forced include has no parent, and is read at the start of the main file, which is node 0.
      if (Index)
        Children[Node.Parent == IncludeNode::None ? 0 : Node.Parent].push_back(Index);
    }
    const Tracer &Actual = Recorded.Actual;
    llvm::DenseSet<uint64_t> NonToolchainFiles = Actual.Result.getNonToolchainFiles();
    for (const IncludeNode &Node : ActualNodes) {
      Matches.push_back(findMatch(Node));
      IsToolchain.push_back(!NonToolchainFiles.contains(Node.FileId));
      AffectsFacts.push_back(Lowered.containsFile(Node.FileId) ||
                             (Actual.FilesWithCode.contains(Node.FileId) &&
                              !Actual.FilesWithLibraryCode.contains(Node.FileId)));
    }
  }

  /// Returns nothing for a point in a file that the standalone parse does not read.
  std::optional<Time> getTime(InputPoint Point) const {
    return Point.Node == IncludeNode::None ? Time() : getTime(Matches[Point.Node], Point.Offset);
  }

  /// Returns true if each of \p NameUses finds the same definition when \p NameDirectives are
  /// executed in standalone order.
  bool preservesUses(ArrayRef<Binding> NameDirectives, ArrayRef<Binding> NameUses,
                     bool IsChangedFlag) const {
    // Several toolchain headers define one macro, in whichever is read first. If only they define
    // the name, the order cannot be replayed, and only a missing definition can be detected.
    bool IsReplayable = IsChangedFlag;
    SmallVector<std::pair<Time, const MacroInfo *>, 4> History;
    for (const auto &[Point, Definition] : NameDirectives) {
      bool IsInFile = Point.Node != IncludeNode::None;
      IsReplayable |= IsInFile && !IsToolchain[Point.Node];
      // A directive that ran once in a file that is read repeatedly runs in the first reading.
      if (std::optional<Time> DirectiveTime =
              IsInFile && NameDirectives.size() == 1
                  ? getTime(findFirstNode(ActualNodes[Point.Node]), Point.Offset)
                  : getTime(Point))
        History.emplace_back(*DirectiveTime, Definition);
    }
    llvm::stable_sort(History, llvm::less_first());
    return llvm::all_of(NameUses, [&](const Binding &Use) {
      if (!AffectsFacts[Use.Point.Node] || (!IsReplayable && Use.Definition))
        return true;
      std::optional<Time> UseTime = getTime(Use.Point);
      auto Next =
          llvm::partition_point(History, [&](const auto &Entry) { return Entry.first <= UseTime; });
      const MacroInfo *Expected = Next == History.begin() ? nullptr : Next[-1].second;
      return Use.Definition == Expected ||
             (Use.Definition && Expected &&
              Use.Definition->isIdenticalTo(*Expected, PP, /*Syntactically=*/true));
    });
  }

private:
  uint32_t findFirstNode(const IncludeNode &Node) const {
    return FirstNodes.lookup_or(Node.FileId, IncludeNode::None);
  }

  /// The readings of a file that has no include guard are identified by their include directives.
  uint32_t findMatch(const IncludeNode &Node) const {
    uint32_t First = findFirstNode(Node);
    if (First == IncludeNode::None || StandaloneNodes[First].IsCanonical ||
        Node.Parent == IncludeNode::None || Matches[Node.Parent] == IncludeNode::None)
      return First;
    for (uint32_t Child : Children[Matches[Node.Parent]])
      if (StandaloneNodes[Child].OffsetInParent == Node.OffsetInParent)
        return Child;
    return First;
  }

  std::optional<Time> getTime(uint32_t StandaloneNode, uint32_t Offset) const {
    if (StandaloneNode == IncludeNode::None)
      return std::nullopt;
    ArrayRef<uint32_t> Included = Children[StandaloneNode];
    const uint32_t *Next = llvm::partition_point(
        Included, [&](uint32_t Child) { return StandaloneNodes[Child].OffsetInParent <= Offset; });
    return Time(Next == Included.begin() ? StandaloneNodes[StandaloneNode].EntryTime
                                         : StandaloneNodes[Next[-1]].ExitTime,
                Offset);
  }

  Preprocessor &PP;
  ArrayRef<IncludeNode> ActualNodes, StandaloneNodes;
  /// The first standalone node of each file.
  llvm::DenseMap<uint64_t, uint32_t> FirstNodes;
  /// For each standalone node, in order.
  std::vector<SmallVector<uint32_t, 2>> Children;
  /// For each actual node, the standalone one or IncludeNode::None.
  std::vector<uint32_t> Matches;
  /// For each actual node.
  llvm::BitVector IsToolchain, AffectsFacts;
};

void MacroOrderValidator::recordToken(const Token &Token) {
  if (!Token.isAnnotation() && Token.getIdentifierInfo())
    recordUse(Token);
}

void MacroOrderValidator::recordUse(const Token &Name) {
  if (CurrentPoint.Node == IncludeNode::None || Actual.isReadingLibraryCode() ||
      PP.isParsingIfOrElifDirective())
    return;
  auto &NameUses = Uses[Name.getIdentifierInfo()];
  if (NameUses.empty() || NameUses.back().Point != CurrentPoint)
    NameUses.push_back({CurrentPoint, PP.getMacroInfo(Name.getIdentifierInfo())});
}

void MacroOrderValidator::recordDirective(const Token &Name, const MacroInfo *Definition) {
  advanceTo(Name.getLocation());
  Directives[Name.getIdentifierInfo()].push_back({CurrentPoint, Definition});
  if (CurrentPoint.Node == IncludeNode::None && !Nodes.empty())
    ChangedFlags.insert(Name.getIdentifierInfo());
}

void MacroOrderValidator::MacroExpands(const Token &Name, const MacroDefinition &Definition,
                                       SourceRange, const MacroArgs *) {
  if (!Definition.getMacroInfo()->isBuiltinMacro())
    return recordUse(Name);
  const IdentifierInfo *Identifier = Name.getIdentifierInfo();
  if (Identifier->isStr("__COUNTER__"))
    CounterUses.push_back(CurrentPoint);
  const SourceManager &Sources = PP.getSourceManager();
  if (Identifier->isStr("__BASE_FILE__") || Identifier->isStr("__INCLUDE_LEVEL__"))
    DependsOnMainFile |= !Sources.getFileEntryRefForID(Sources.getMainFileID());
}

bool MacroOrderValidator::matchesStandaloneOrder(ArrayRef<IncludeNode> StandaloneNodes,
                                                 const LoweredRanges &Lowered) const {
  Replay Standalone(*this, StandaloneNodes, Lowered);
  std::optional<Replay::Time> PreviousTime = Replay::Time();
  for (InputPoint Point : CounterUses)
    if (std::optional Time = Standalone.getTime(Point); Time < std::exchange(PreviousTime, Time))
      return false;
  return !DependsOnMainFile && llvm::all_of(Directives, [&](const auto &Entry) {
    auto NameUses = Uses.find(Entry.first);
    return NameUses == Uses.end() || Standalone.preservesUses(Entry.second, NameUses->second,
                                                              ChangedFlags.contains(Entry.first));
  });
}

} // namespace poolguard
