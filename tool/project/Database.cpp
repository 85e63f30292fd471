#include "project/Database.h"
#include "project/CompileCommand.h"
#include "project/Text.h"
#include "clang/Driver/Types.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace poolguard {
namespace {

constexpr StringLiteral DatabaseName = "compile_commands.json";

/// Assembly, Fortran and resources share the database with C and C++.
bool isAnalysable(const Unit &Candidate) {
  if (isSourceFile(Candidate.Spelling))
    return true;
  StringRef Previous;
  for (StringRef Word : Candidate.Arguments) {
    if (Word == "-xc" || Word.starts_with("-xc++") ||
        (Previous == "-x" && (Word == "c" || Word.starts_with("c++"))))
      return true;
    Previous = Word;
  }
  return is_contained<StringRef>({".h", ".hh", ".hpp", ".hxx"},
                                 sys::path::extension(Candidate.Spelling));
}

} // namespace

static bool fromJSON(const json::Value &Value, CompileCommand &Read, json::Path Where) {
  json::ObjectMapper Object(Value, Where);
  if (!Object || !Object.map("directory", Read.Directory) || !Object.map("file", Read.File) ||
      !Object.map("command", Read.Command) || !Object.map("arguments", Read.Arguments) ||
      !Object.map("output", Read.Output))
    return false;
  if (!Read.Command && !Read.Arguments)
    Where.report("expected \"command\" or \"arguments\"");
  return Read.Command || Read.Arguments;
}

bool isSourceFile(StringRef Path) {
  using namespace clang::driver::types;
  return is_contained({TY_C, TY_CXX, TY_CXXModule, TY_ObjC, TY_ObjCXX, TY_PP_C, TY_PP_CXX},
                      lookupTypeForExtension(sys::path::extension(Path).substr(1)));
}

Expected<std::string> findDatabase(StringRef Hint) {
  if (!Hint.empty()) {
    std::string Path = sys::fs::is_directory(Hint) ? joinPath(Hint, DatabaseName) : Hint.str();
    if (sys::fs::exists(Path))
      return realPath(Path);
    return failure("no compilation database at " + Path +
                   "; configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  std::string Here = realPath(".");
  for (StringRef Up = Here; !Up.empty(); Up = sys::path::parent_path(Up))
    for (const std::string &Directory : {Up.str(), joinPath(Up, "build")})
      if (std::string Path = joinPath(Directory, DatabaseName); sys::fs::exists(Path))
        return realPath(Path);
  return failure("found no " + DatabaseName + "; name the build directory with -p");
}

Expected<std::vector<Unit>> parseDatabase(StringRef Contents, StringRef Path, size_t &Skipped) {
  StringRef Text;
  if (Error Failed = asUtf8(Contents, Path).moveInto(Text))
    return Failed;
  Expected<std::vector<CompileCommand>> Entries =
      nestsTooDeeply(Text) ? failure("it nests too deeply")
                           : json::parse<std::vector<CompileCommand>>(Text);
  if (!Entries)
    return failure(displayPath(Path) +
                   ": malformed compilation database: " + toString(Entries.takeError()));

  std::map<std::tuple<std::string, std::string, std::vector<std::string>>, Unit> Distinct;
  for (const CompileCommand &Read : *Entries) {
    Unit New = unitOf(Read, sys::path::parent_path(Path));
    if (!isAnalysable(New)) {
      ++Skipped;
      continue;
    }
    std::vector<std::string> &Targets =
        Distinct.try_emplace({New.Path, New.Directory, New.Arguments}, New).first->second.Targets;
    if (!is_contained(Targets, New.Targets[0]))
      Targets.push_back(New.Targets[0]);
  }
  if (Distinct.empty())
    return failure(displayPath(Path) + ": the compilation database lists no C or C++ file");
  std::vector<Unit> Units;
  for (Unit &Each : make_second_range(Distinct))
    Units.push_back(std::move(Each));
  return Units;
}

} // namespace poolguard
