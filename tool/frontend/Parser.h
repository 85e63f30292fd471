// Source in, Summary out. Call these in a worker: they leak, and Clang can crash.

#pragma once

#include "frontend/Summary.h"
#include "frontend/Trace.h"
#include "process/Workers.h"
#include "project/Project.h"
#include "project/SourceTree.h"

namespace poolguard {

enum class Thoroughness : uint8_t {
  /// Enough for the facts.
  Quick,
  /// Also finds each error that the tree's replaced files cause.
  Verifying,
  /// Takes no shortcut.
  Exhaustive,
};

struct ParseSetting {
  const Project &Code;
  SourceTree &Tree;
  Thoroughness Depth;
};

/// Replies with a Summary.
[[noreturn]] void parseAlone(const Unit &Source, const ParseSetting &Setting, Worker &Self);
/// Parses \p Source with Clang's predefined macros, for a unit that does not parse with the
/// build's. Replies with a Summary, which has errors if that leaves out code that a model
/// describes.
[[noreturn]] void parseWithClangMacros(const Unit &Source, const ParseSetting &Setting,
                                       Worker &Self);

/// What a paused parser is to read next: more headers, or else a source file.
struct ParseRequest {
  /// For each header, the directives that read it.
  std::vector<std::string> Headers;
  /// Some of them are not included by every unit that will go on from here.
  bool Lends = false;

  /// In the first request, the most text that any unit will come to.
  uint64_t Bytes = 0;
  /// The directives that come before the source file, and its name.
  std::string Macros, Source;
  /// From the Trace of the source file read alone.
  std::vector<Mention> Watched, Lookups;
  uint64_t Meaning = 0;
  std::vector<FileSpan> Files;
  std::vector<IncludeNode> IncludeNodes;
  std::vector<uint64_t> NonToolchainFiles;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Headers, Self.Lends, Self.Bytes, Self.Macros, Self.Source, Self.Watched,
          Self.Lookups, Self.Meaning, Self.Files, Self.IncludeNodes, Self.NonToolchainFiles);
  }
};

struct HeadersReply {
  /// How many came before the first error.
  uint64_t Parsed = 0;
  /// There was none, and the job awaits further requests.
  bool IsPaused = false;

  void fields(this auto &Self, auto &Visit) { Visit(Self.Parsed, Self.IsPaused); }
};

/// Reads \p First under the flags of \p Like, and then serves further requests. The reply to a
/// source file is a Summary, or is empty if the file may not mean what it would when read alone.
[[noreturn]] void parseInSteps(const Unit &Like, const ParseRequest &First,
                               const ParseSetting &Setting, Worker &Self);

} // namespace poolguard
