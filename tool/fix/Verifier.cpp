#include "fix/Verifier.h"
#include "frontend/Scanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {
namespace {

bool holdsRuntime(StringRef Directory) {
  return sys::fs::exists(joinPath(Directory, "poolguard/thread_pool.hpp"));
}

/// Installed beside the program, or else in the checkout that it was built from.
std::string findRuntimeHeaders() {
  std::string Program = sys::fs::getMainExecutable(nullptr, nullptr);
  std::string Installed = realPath(joinPath(sys::path::parent_path(Program), "../include"));
  return holdsRuntime(Installed) ? Installed : POOLGUARD_RUNTIME_HEADERS;
}

bool findsRuntime(const Unit &Source) {
  return any_of(Source.Arguments, [&](StringRef Word) {
    for (StringRef Flag : {"-I", "-isystem"})
      Word.consume_front(Flag);
    return holdsRuntime(joinPath(Source.Directory, Word));
  });
}

/// A file's TracedFile::Id.
uint64_t idOf(StringRef Path) {
  sys::fs::UniqueID Id{};
  std::ignore = sys::fs::getUniqueID(Path, Id);
  return idOfFile(Id);
}

} // namespace

Verifier::Verifier(const Project &Whole, const CollectOptions &Asked)
    : Whole(Whole), Thorough(Asked), RuntimeHeaders(findRuntimeHeaders()) {
  Thorough.Verifies = true;
}

std::set<const Unit *> Verifier::readersOf(const Fix &Edits) {
  std::set<StringRef> Paths;
  for (const Edit &Next : Edits.Edits)
    Paths.insert(Next.Path);
  std::set<const Unit *> Readers;
  for (StringRef Path : Paths) {
    size_t Own = 0;
    for (const Unit &Each : Whole.Units)
      if (Each.Path == Path) {
        Readers.insert(&Each);
        ++Own;
      }
    if (Own)
      continue;
    if (SourceTree Disk; Traces.empty())
      Traces = scanUnits(to_vector(make_pointer_range(Whole.Units)), Whole, Disk);
    uint64_t Id = idOf(Path);
    for (auto [Each, Read] : zip(Whole.Units, Traces))
      // A unit that uses modules has no trace, and may read anything.
      if (is_contained(Each.Arguments, "-fmodules") ||
          any_of(Read.Files, [&](const TracedFile &File) { return File.Id == Id; }))
        Readers.insert(&Each);
  }
  return Readers;
}

void Verifier::addRuntime(Unit &Source) const {
  Source.Arguments.push_back("-idirafter" + RuntimeHeaders);
}

Expected<std::string> Verifier::errorIn(SourceTree &Edited, ArrayRef<const Fix *> Fixes) {
  std::map<const Unit *, bool> NeedsRuntime;
  for (const Fix *Next : Fixes) {
    std::set<const Unit *> Readers = readersOf(*Next);
    if (Readers.empty())
      return "no source file that can be parsed reads the edited file";
    for (const Unit *Reader : Readers)
      NeedsRuntime[Reader] |=
          Next->Needs != Fix::Dependency::None || UsingRuntime.contains(Reader->Path);
  }
  std::vector<Unit> Units;
  for (auto [Reader, Needs] : NeedsRuntime) {
    Units.push_back(*Reader);
    if (Needs)
      addRuntime(Units.back());
  }
  Expected<CollectOutcome> Outcome =
      Collector(Whole, Edited, Thorough)
          .run(Units, [](const Unit &, const Summary &, const UnitFacts &) {});
  if (!Outcome)
    return Outcome.takeError();
  if (Outcome->Problems.empty())
    return "";
  auto Lines = split(Outcome->Problems.front().Message, '\n');
  auto First = find_if(Lines, [](StringRef Line) { return Line.contains("error:"); });
  return (First == Lines.end() ? *Lines.begin() : *First).str();
}

void Verifier::accept(const Fix &Applied) {
  if (Applied.Needs == Fix::Dependency::None)
    return;
  for (const Unit *Reader : readersOf(Applied)) {
    UsingRuntime.insert(Reader->Path);
    // Flags show that the headers are there, but not that the library is linked.
    if (Applied.Needs == Fix::Dependency::Headers && findsRuntime(*Reader))
      continue;
    for (const std::string &Target : Reader->Targets)
      Lacking[Target] = std::max(Lacking[Target], Applied.Needs);
  }
}

std::vector<Unit> Verifier::withRuntime(ArrayRef<Unit> Units) const {
  std::vector<Unit> Copies = Units;
  for (Unit &Each : Copies)
    if (UsingRuntime.contains(Each.Path))
      addRuntime(Each);
  return Copies;
}

} // namespace poolguard
