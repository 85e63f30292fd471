// What one translation unit contributes to the analysis, as plain data.

#pragma once

#include "ir/Node.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace poolguard {

enum class SymbolFlag : uint32_t {
  /// A variable that holds a value or points elsewhere, as against being a class object itself.
  HasReferenceSemantics = 1 << 0,
  Reference = 1 << 1,
  Boolean = 1 << 2,
  Number = 1 << 3,
  Callable = 1 << 4,
  HoldsTasks = 1 << 5, ///< a container whose elements can be run
  ThreadLocal = 1 << 6,
  FunctionLocal = 1 << 7, ///< a Global declared inside a function
  Constructor = 1 << 8,
  Destructor = 1 << 9,
  Initializer = 1 << 10, ///< a synthetic function that holds a member's or a global's initialiser
  Internal = 1 << 11,    ///< a function that only its own file, or its own class, can call
  /// A number of one byte, or a container with one entry at most for each enumerator.
  HasSmallDomain = 1 << 12,
  Library = 1 << 13,  ///< declared in a system header or by a modelled library
  Modelled = 1 << 14, ///< the models describe it under this name
  Const = 1 << 15,
  IsInstanceMethod = 1 << 16,
  Trivial = 1 << 17,           ///< a special member that runs no code
  Pointer = 1 << 18,           ///< plain or smart
  AllMethodsDefined = 1 << 19, ///< a class whose methods are all defined in the unit
  Enumeration = 1 << 20,
  Weak = 1 << 21,          ///< a pointer that does not keep its object alive
  Owning = 1 << 22,        ///< a smart pointer
  HasDestructor = 1 << 23, ///< a member whose destruction runs code
  /// The member by which the object that a coroutine returns refers to that coroutine.
  CoroutineHandle = 1 << 24,
};

/// A function, class, variable, member or string.
struct Symbol {
  SymbolId Id = 0;
  /// Qualified, without template arguments or inline namespaces.
  std::string Name;
  uint32_t Flags = 0;
  /// The class of a member.
  SymbolId ParentClass = 0;
  /// The class that a variable is or points to, that a function returns, or a container holds.
  SymbolId Class = 0;
  /// A class's bases, or the methods and the modelled entry point that a method overrides.
  std::vector<SymbolId> Bases;
  /// Of a modelled function, so that models can name its arguments; of a modelled queue, the
  /// classes that its template is given as options.
  std::vector<std::string> Parameters;
  /// Of a member or a global. File indexes UnitFacts::Files; Line is 0 where there is no position.
  uint32_t File = 0, Line = 0, Column = 0, Offset = 0;

  bool has(SymbolFlag Flag) const { return Flags & std::to_underlying(Flag); }
  void set(SymbolFlag Flag) { Flags |= std::to_underlying(Flag); }
  bool isScalar() const {
    return has(SymbolFlag::Number) || has(SymbolFlag::Boolean) || has(SymbolFlag::Enumeration);
  }
  llvm::StringRef getShortName() const {
    size_t Separator = llvm::StringRef(Name).rfind("::");
    return llvm::StringRef(Name).substr(Separator == llvm::StringRef::npos ? 0 : Separator + 2);
  }

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Name, Self.Flags, Self.ParentClass, Self.Class, Self.Bases, Self.Parameters,
          Self.File, Self.Line, Self.Column, Self.Offset);
  }
};

struct FunctionFacts {
  uint32_t File = 0;
  /// The first is the Body.
  std::vector<Node> Nodes;

  void fields(this auto &Self, auto &Visit) { Visit(Self.File, Self.Nodes); }
};

struct SourceFile {
  /// Absolute, with symbolic links resolved. The only path in the facts.
  std::string Path;
  /// Of the contents that the facts were read from.
  uint64_t Hash = 0;
  /// A system header: evidence, but never the location of a finding.
  bool System = false;

  void fields(this auto &Self, auto &Visit) { Visit(Self.Path, Self.Hash, Self.System); }
};

struct UnitFacts {
  /// The main file comes first.
  std::vector<SourceFile> Files;
  std::vector<Symbol> Symbols;
  std::vector<FunctionFacts> Functions;
  /// The language standard's year: 1998, 2011, 2017 and so on, or 0 for C.
  uint32_t Standard = 0;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Files, Self.Symbols, Self.Functions, Self.Standard);
  }
};

/// The bytes suit only the same build of poolguard: facts are a cache, not a stored format.
std::string serialize(const UnitFacts &Facts);
/// Fails on bytes that serialize() did not write.
llvm::Expected<UnitFacts> deserialize(llvm::StringRef Bytes);

} // namespace poolguard
