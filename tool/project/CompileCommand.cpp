#include "project/CompileCommand.h"
#include "project/SourceTree.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace poolguard {
namespace {

bool isLauncher(StringRef Word) {
  static constexpr StringLiteral Names[] = {"buildcache", "ccache", "distcc",  "env",
                                            "gomacc",     "icecc",  "sccache", "time"};
  bool SetsVariable = Word.contains('=') && Word.find('=') < Word.find('/');
  return SetsVariable || is_contained(Names, sys::path::filename(Word));
}

/// CMake keeps a target's objects in NAME.dir, and Meson in NAME.p.
StringRef targetOf(StringRef Object) {
  StringRef Directory = sys::path::parent_path(Object);
  for (StringRef Up = Directory; !Up.empty(); Up = sys::path::parent_path(Up))
    if (Up.ends_with(".dir") || Up.ends_with(".p"))
      return Up;
  return Directory;
}

/// Removes the source files that a command compiles, and returns them. Given several, Clang would
/// parse only the first.
///
/// It also removes the flags that only GCC has. Given one, Clang would not read its configuration
/// file; and one such as -fmodule-mapper makes every file's command differ.
std::vector<std::string> takeSourcesAndForeignFlags(std::vector<std::string> &Arguments) {
  using namespace clang;
  std::vector<std::string> Sources;
  if (Arguments.empty())
    return Sources;
  const std::vector<std::string> All = std::exchange(Arguments, {});
  auto Words = map_to_vector(drop_begin(All), [](const std::string &Word) { return Word.c_str(); });
  unsigned MissingAt = 0, Missing = 0;
  opt::InputArgList Parsed = getDriverOptTable().ParseArgs(Words, MissingAt, Missing,
                                                           opt::Visibility(options::ClangOption));
  bool IsLikeMsvc =
      sys::path::stem(All.front()).ends_with("cl") || Parsed.hasArg(options::OPT_driver_mode);
  BitVector IsTaken(All.size());
  for (const opt::Arg *Each : Parsed) {
    const opt::Option &Sort = Each->getOption();
    unsigned Index = Each->getIndex() + 1;
    if (Sort.matches(options::OPT_INPUT) && isSourceFile(All[Index]))
      Sources.push_back(All[Index]);
    else if (IsLikeMsvc || !(Sort.matches(options::OPT_UNKNOWN) ||
                             (Sort.hasFlag(options::Unsupported) &&
                              Sort.getKind() != opt::Option::SeparateClass)))
      continue;
    IsTaken.set(Index);
  }
  for (auto [Index, Word] : enumerate(All))
    if (!IsTaken[Index])
      Arguments.push_back(Word);
  return Sources;
}

} // namespace

Unit unitOf(const CompileCommand &Read, StringRef BuildDirectory) {
  Unit Result;
  Result.Directory = joinPath(BuildDirectory, Read.Directory);
  Result.Spelling = joinPath(Result.Directory, Read.File);
  Result.Path = realPath(Result.Spelling);

  BumpPtrAllocator Arena;
  StringSaver Saver(Arena);
  SmallVector<const char *, 64> Words;
  if (Read.Arguments)
    for (const std::string &Word : *Read.Arguments)
      Words.push_back(Word.c_str());
  else
    cl::TokenizeGNUCommandLine(*Read.Command, Saver, Words);
  cl::ExpansionContext Responses(Arena, cl::TokenizeGNUCommandLine);
  if (Error Failed = Responses.setCurrentDir(Result.Directory).expandResponseFiles(Words))
    Result.Defect = toString(std::move(Failed));

  ArrayRef<const char *> Rest = Words;
  while (Rest.size() > 1 && isLauncher(Rest[0]) && Rest[1][0] != '-')
    Rest = Rest.drop_front();
  if (Rest.empty())
    Result.Defect = "its compile command is empty";

  bool NamesFile = false;
  std::string Object = Read.Output.value_or("");
  for (; !Rest.empty(); Rest = Rest.drop_front()) {
    StringRef Word = Rest[0];
    if (Rest.size() > 1 && is_contained<StringRef>({"-o", "-MF", "-MT", "-MQ", "-MJ"}, Word)) {
      Rest = Rest.drop_front();
      if (Word == "-o")
        Object = Rest[0];
    } else if (Word.starts_with("@")) {
      // CMake names a module map for every C++20 file, but writes it only during the build.
      if (!Word.ends_with(".modmap"))
        Result.Defect = ("cannot read the response file " + Word.drop_front()).str();
    } else if (!Word.starts_with("-") && !Result.Arguments.empty() &&
               realPath(joinPath(Result.Directory, Word)) == Result.Path) {
      NamesFile = true;
    } else if (Word.starts_with("-Wp,-MD,") || Word.starts_with("-Wp,-MMD,")) {
      // More options may follow the dependency file's name.
      auto Parts = to_vector(split(Word, ','));
      if (Parts.size() > 3)
        Result.Arguments.push_back("-Wp," + join(drop_begin(Parts, 3), ","));
    } else if (Word != "--" && !Word.starts_with("-Wp,-M")) {
      Result.Arguments.push_back(Word.str());
    }
  }
  if (std::vector<std::string> Others = takeSourcesAndForeignFlags(Result.Arguments);
      !NamesFile && !Others.empty()) {
    std::string Compiled = joinPath(Result.Directory, Others.front());
    if (!isSourceFile(Result.Spelling)) {
      // For editors, some databases list each header with the command of a file that includes it.
      Result.Spelling = Compiled;
      Result.Path = realPath(Compiled);
    } else if (!sys::fs::exists(Compiled)) {
      Result.Defect = "its command compiles '" + Others.front() + "', which is no file";
    }
  }
  if (uint64_t Size = 0;
      !sys::fs::file_size(Result.Path, Size) && Size > SourceTree::FileLimitInMiB << 20)
    Result.Defect =
        "larger than the limit of " + std::to_string(SourceTree::FileLimitInMiB) + " MiB";

  Result.Targets = {
      Object.empty()
          ? ""
          : relativePath(realPath(joinPath(Result.Directory, targetOf(Object))), BuildDirectory)};
  return Result;
}

} // namespace poolguard
