// What `poolguard check` leaves in the build directory so that the plugin and the editor, which see
// one file at a time, can report what takes the whole project to find.

#pragma once

#include "index/FindingRecord.h"
#include "index/Input.h"

namespace poolguard {

/// One run of the rules on the whole project, before any filter or suppression.
struct RuleRun {
  /// ConfiguredOptions::Text.
  std::string Options;
  std::vector<std::string> Checks;
  std::vector<FindingRecord> Findings;

  void fields(this auto &Self, auto &Visit) { Visit(Self.Options, Self.Checks, Self.Findings); }
};

/// The facts of a unit that holds some finding's evidence.
struct IndexedUnit {
  std::string Path;
  /// hashOfDirectives() of its source file.
  uint64_t Directives = 0;
  std::vector<std::string> Targets;
  /// Indexes ProjectIndex::Inputs.
  std::vector<uint32_t> Inputs;
  /// The files with the findings that it bears on.
  std::vector<std::string> EvidenceFor;
  /// Its functions that hold a finding or a note.
  std::vector<SymbolId> Witnesses;
  std::string Facts;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Path, Self.Directives, Self.Targets, Self.Inputs, Self.EvidenceFor, Self.Witnesses,
          Self.Facts);
  }
};

struct ProjectIndex {
  static constexpr llvm::StringLiteral FileName = ".poolguard-index";

  /// Models::hash() of the run.
  uint64_t ModelsHash = 0;
  /// The compilation database and the .clang-tidy files. Everything here depends on them.
  std::vector<Input> Settings;
  /// What any unit read or looked for.
  std::vector<Input> Inputs;
  std::vector<RuleRun> Runs;
  std::vector<IndexedUnit> Units;

  std::string serialize() const;
  /// Nothing if the bytes are damaged, or from another build of poolguard.
  static std::optional<ProjectIndex> deserialize(llvm::StringRef Bytes);

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.ModelsHash, Self.Settings, Self.Inputs, Self.Runs, Self.Units);
  }
};

/// While this stays the same, an edit to a source file leaves the meaning of its headers alone.
uint64_t hashOfDirectives(llvm::StringRef Source);

} // namespace poolguard
