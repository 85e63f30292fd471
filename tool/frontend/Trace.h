// What the preprocessor did in a unit. Comparing two traces shows whether reading the unit's
// headers in another order changed the meaning of any of them.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem/UniqueID.h"
#include <string>
#include <vector>

namespace poolguard {

uint64_t idOfFile(llvm::sys::fs::UniqueID OnDisk);
uint64_t idOfName(llvm::StringRef Name);

struct TracedFile {
  uint64_t Id = 0;
  /// Tells it from the same file under other command-line macros. The scanner leaves it 0.
  uint64_t Variant = 0;
  uint64_t Bytes = 0;
  /// A hash of the conditional blocks that were skipped and, unless it is a system header, of how
  /// often it was read.
  uint64_t Branches = 0;
  /// When it was first entered and left, on a clock that ticks for each event.
  uint32_t Entered = 0, Left = 0;
  bool System = false;
  /// See isToolchainHeader().
  bool IsToolchain = false;
  /// Set only for a system header.
  bool DefinesMacro = false;
  /// It is not the file on disk, but an edited one.
  bool Replaced = false;
  /// It is first included after some code, perhaps inside a namespace or a class.
  bool InPlaceOnly = false;
  /// It is one of the C++ standard library's public headers.
  bool Standard = false;
  /// The operand of an #include that reads it ahead of time; empty if it is not for that.
  std::string Operand;
  /// Indexes Trace::Files. It counts the includes that a guard skipped.
  std::vector<uint32_t> Includes;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Bytes, Self.Branches, Self.Entered, Self.Left, Self.System,
          Self.IsToolchain, Self.DefinesMacro, Self.Replaced, Self.InPlaceOnly, Self.Standard,
          Self.Operand, Self.Includes);
  }
};

/// A #define, or an #undef of something defined.
struct MacroEvent {
  uint64_t Name = 0;
  /// A hash of the definition, or 0 for an #undef. All that system headers define hash alike: they
  /// define the same macros in many places, in whichever is read first.
  uint64_t Meaning = 0;
  uint32_t File = 0, Time = 0;
};

struct Mention {
  uint64_t FileId = 0, Name = 0;
};

/// A TracedFile's place in its unit's own order.
struct FileSpan {
  uint64_t FileId = 0;
  uint32_t Entered = 0, Left = 0;
};

/// One reading of a file.
struct IncludeNode {
  static constexpr uint32_t None = UINT32_MAX;

  uint64_t FileId = 0;
  /// The index of the including node, and the offset of the directive in it.
  uint32_t Parent = None, OffsetInParent = 0;
  uint32_t EntryTime = 0, ExitTime = UINT32_MAX;
  /// It is the file's only reading, or the first of a file with an include guard.
  bool IsCanonical = false;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.FileId, Self.Parent, Self.OffsetInParent, Self.EntryTime, Self.ExitTime,
          Self.IsCanonical);
  }
};

struct Trace {
  /// Empty if the unit could not be preprocessed.
  std::vector<TracedFile> Files;
  std::vector<IncludeNode> IncludeNodes;
  /// In order.
  std::vector<MacroEvent> Macros;
  /// A file names a macro, directly or through others, that another file defines, and one of the
  /// two is the project's.
  std::vector<Mention> Mentions;
  /// One of the project's files asks whether a macro is defined, at a time when it is not.
  std::vector<Mention> Absences;
  /// A file names a macro that the compiler or the command line defines.
  std::vector<Mention> Switches;
  /// The include path finds a file by a name.
  std::vector<Mention> Lookups;
  /// The directives that the compiler and the command line amount to.
  std::string Predefines;

  uint64_t bytes() const;
  /// Adds each value to the Variant of the file with that id, and of all that include it.
  void markVariants(const llvm::DenseMap<uint64_t, uint64_t> &ByFile);

  /// Returns the ids of the files that are not the toolchain's.
  llvm::DenseSet<uint64_t> getNonToolchainFiles() const;
  /// Whether one of the Lookups disagrees with these file ids.
  bool findsOtherFiles(const llvm::DenseMap<uint64_t, uint64_t> &ByName) const;
  /// Covers which files other than the toolchain's were read, the branches taken in each, and what
  /// the macro of each of \p Watched stood for at the end of the file that mentions it.
  uint64_t meaning(llvm::ArrayRef<Mention> Watched) const;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Files, Self.IncludeNodes, Self.Macros, Self.Mentions, Self.Absences, Self.Switches,
          Self.Lookups, Self.Predefines);
  }
};

} // namespace poolguard
