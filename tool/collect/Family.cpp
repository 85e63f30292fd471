#include "collect/Family.h"
#include "support/Bytes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

/// These keep planning linear in the size of the project.
constexpr size_t LargestFamily = 1000, FamiliesTried = 32;

bool startsWithAny(StringRef Word, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef Prefix) { return Word.starts_with(Prefix); });
}

struct Flags {
  /// Each with its absolute directory.
  std::vector<std::pair<std::string, std::string>> Directories;
  /// Without the directories. The fixed ones also lack what only defines macros, or does not bear
  /// on parsing.
  std::vector<std::string> Others, Fixed;

  explicit Flags(const Unit &Source) {
    // A forced include is read first, with the macros of the unit that the parser started as.
    if (any_of(Source.Arguments, [](StringRef Word) {
          return Word == "-I-" ||
                 startsWithAny(Word, {"-include", "--include", "-imacros", "--imacros", "-X",
                                      "-Wp,", "-isystem-", "-I=", "--driver-mode", "/F"});
        })) {
      Others = Fixed = Source.Arguments;
      return;
    }
    for (size_t At = 0; At < Source.Arguments.size(); ++At) {
      StringRef Word = Source.Arguments[At], Value;
      auto Is = [&](StringRef Flag) {
        if (Word.starts_with(Flag))
          Value = Word == Flag && At + 1 < Source.Arguments.size() ? Source.Arguments[++At]
                                                                   : Word.substr(Flag.size());
        return Word.starts_with(Flag);
      };
      static constexpr StringRef DirectoryFlags[] = {"-I", "-isystem", "-iquote"};
      if (const StringRef *Flag = find_if(DirectoryFlags, Is); Flag != std::end(DirectoryFlags)) {
        if (std::pair Directory(Flag->str(), joinPath(Source.Directory, Value));
            !is_contained(Directories, Directory))
          Directories.push_back(std::move(Directory));
      } else if (Is("-D") || Is("-U")) {
        Others.push_back((Word.take_front(2) + Value).str());
      } else {
        Others.push_back(Word.str());
        if (!startsWithAny(Word, {"-W", "-O", "-fPI", "-fpi", "-fvisibility", "-pthread"}) &&
            Word != "-g")
          Fixed.push_back(Word.str());
      }
    }
  }
};

/// For each macro, the line that defines it.
StringMap<StringRef> definitionsIn(StringRef Predefines) {
  StringMap<StringRef> Lines;
  for (StringRef Line : split(Predefines, '\n')) {
    auto [Directive, Rest] = Line.split(' ');
    StringRef Name = Rest.substr(0, Rest.find_first_of(" ("));
    if (Directive == "#define")
      Lines[Name] = Line;
    else if (Directive == "#undef")
      Lines.erase(Name);
  }
  return Lines;
}

} // namespace

std::string fixedFlagsOf(const Unit &Source) {
  std::vector<std::string> Fixed = Flags(Source).Fixed;
  bool MayNamePath = any_of(drop_begin(Fixed), [](StringRef Word) {
    return !startsWithAny(Word, {"-f", "-m", "-std", "-p", "-g"}) || Word.contains('/');
  });
  return encode(Fixed, MayNamePath ? Source.Directory : "", sys::path::extension(Source.Spelling));
}

std::vector<Family> Family::gather(std::vector<TracedUnit> Units) {
  std::map<std::string, std::vector<Family>> ByFlags;
  for (auto &[Source, Read] : Units) {
    std::vector<Family> &Alike = ByFlags[fixedFlagsOf(*Source)];
    MutableArrayRef<Family> Recent = MutableArrayRef(Alike).take_back(FamiliesTried);
    Family *Home = find_if(Recent, [&](Family &Each) { return Each.admit(*Source, Read); });
    if (Home == Recent.end()) {
      Home = &Alike.emplace_back();
      Home->admit(*Source, Read);
    }
    Home->Units.push_back(Source);
    Home->Traces.push_back(std::move(Read));
  }
  std::vector<Family> All;
  for (std::vector<Family> &Alike : make_second_range(ByFlags))
    for (Family &Each : Alike)
      All.emplace_back(std::move(Each)).markVariants();
  return All;
}

/// Each unit's directories keep their order, so that the cache learns of every place where the unit
/// would have looked for a header.
bool Family::admit(const Unit &Source, const Trace &Read) {
  if (Units.size() >= LargestFamily)
    return false;
  IncludePath Own = Flags(Source).Directories, Merged = Directories;
  size_t Next = 0;
  for (const auto &Directory : Own) {
    auto Known = find_if(Merged, [&](const auto &Each) { return Each.second == Directory.second; });
    if (Known == Merged.end() || Units.empty())
      Known = Merged.insert(Merged.begin() + static_cast<ptrdiff_t>(Next), Directory);
    else if (*Known != Directory || Known < Merged.begin() + static_cast<ptrdiff_t>(Next))
      return Own == Directories;
    Next = Known - Merged.begin() + 1;
  }
  if (Own != Directories && Read.findsOtherFiles(Found))
    return false;
  Directories = std::move(Merged);
  for (const Mention &Each : Read.Lookups)
    Found.try_emplace(Each.Name, Each.FileId);
  return true;
}

void Family::markVariants() {
  StringMap<DenseMap<uint64_t, uint64_t>> Meanings;
  DenseMap<std::pair<uint64_t, uint64_t>, size_t> Agreeing;
  for (const Trace &Each : Traces)
    if (auto [Entry, IsNew] = Meanings.try_emplace(Each.Predefines); IsNew)
      for (const auto &[Name, Line] : definitionsIn(Each.Predefines))
        ++Agreeing[*Entry->second.try_emplace(idOfName(Name), hashOf(Line)).first];

  for (Trace &Each : Traces) {
    const DenseMap<uint64_t, uint64_t> &Own = Meanings[Each.Predefines];
    DenseMap<uint64_t, uint64_t> ByFile;
    for (const Mention &Switch : Each.Switches)
      if (auto Macro = Own.find(Switch.Name);
          Macro != Own.end() && Agreeing[*Macro] < Meanings.size())
        ByFile[Switch.FileId] += Macro->second;
    if (!ByFile.empty())
      Each.markVariants(ByFile);
  }
}

Unit Family::widened(unsigned Index) const {
  Unit Wide = *Units[Index];
  Wide.Arguments = Flags(Wide).Others;
  for (const auto &[Flag, Directory] : reverse(Directories))
    Wide.Arguments.insert(Wide.Arguments.begin() + 1, {Flag, Directory});
  return Wide;
}

std::string Family::macrosBetween(unsigned From, unsigned To) const {
  std::string Text;
  if (Traces[From].Predefines == Traces[To].Predefines)
    return Text;
  StringMap<StringRef> Old = definitionsIn(Traces[From].Predefines),
                       New = definitionsIn(Traces[To].Predefines);
  for (const auto &[Name, Line] : Old)
    if (New.lookup(Name) != Line)
      Text.append("#undef ").append(Name).append("\n");
  for (const auto &[Name, Line] : New)
    if (Old.lookup(Name) != Line)
      Text.append(Line).append("\n");
  return Text;
}

} // namespace poolguard
