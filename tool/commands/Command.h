// What subcommands share. To add one, declare it here and list it in Main.cpp.

#pragma once

#include "gate/Gate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

namespace poolguard {

/// A subcommand declares its options as locals, with `cl::sub(Line.Sub)`, and then parses.
class CommandLine {
public:
  CommandLine(llvm::StringRef Name, llvm::StringRef Purpose, llvm::ArrayRef<const char *> Words)
      : Sub(Name, Purpose), Words(Words) {}

  llvm::Error parse();

  llvm::cl::SubCommand Sub;

private:
  llvm::ArrayRef<const char *> Words;
};

/// The options that choose the code and how its facts are gathered.
class ProjectFlags {
public:
  explicit ProjectFlags(CommandLine &Line);
  GateOptions options() const;

private:
  llvm::cl::list<std::string> Sources;
  llvm::cl::opt<std::string> Build, Checks, HeaderFilter, ExcludedHeaders, CacheDirectory;
  llvm::cl::list<std::string> Excluded, ArgumentsBefore, ArgumentsAfter;
  llvm::cl::opt<unsigned> Jobs, Timeout, CacheLimit;
  llvm::cl::opt<bool> NoCache, Exhaustive;
};

/// Those, and the options for a subcommand that works on findings.
class FindingFlags {
public:
  explicit FindingFlags(CommandLine &Line);
  GateOptions options() const;

private:
  ProjectFlags Code;
  llvm::cl::list<std::string> Shards;
  llvm::cl::opt<std::string> Baseline;
  llvm::cl::opt<bool> RequireReasons;
};

/// Those, and the options that leave only new findings.
class GateFlags {
public:
  explicit GateFlags(CommandLine &Line);
  llvm::Expected<GateOptions> options() const;

private:
  FindingFlags Findings;
  llvm::cl::opt<std::string> Since;
  llvm::cl::opt<bool> NoBaseline;
};

/// --format, for a subcommand that can write a \p Subject in several ways.
template <class Subject> class FormatFlag {
public:
  using Writer = void (*)(Subject &, llvm::raw_ostream &);

  /// The first is the default.
  FormatFlag(CommandLine &Line, std::vector<std::pair<llvm::StringRef, Writer>> Offered)
      : Formats(std::move(Offered)), Names(llvm::join(llvm::make_first_range(Formats), ", ")),
        Name("format", llvm::cl::sub(Line.Sub), llvm::cl::value_desc("name"),
             llvm::cl::init(Formats.front().first.str()), llvm::cl::desc(Names)) {}

  llvm::Expected<Writer> writer() const {
    for (auto [Offered, Write] : Formats)
      if (Offered == Name)
        return Write;
    return failure("unknown format '" + Name + "'; choose from " + Names);
  }

private:
  std::vector<std::pair<llvm::StringRef, Writer>> Formats;
  std::string Names;
  llvm::cl::opt<std::string> Name;
};

/// Writes the file that -o names, and makes its directory if need be.
llvm::Error writeOutput(llvm::StringRef Path, llvm::function_ref<void(llvm::raw_ostream &)> Write);

llvm::Expected<ExitCode> runBaseline(CommandLine &Line);
llvm::Expected<ExitCode> runCheck(CommandLine &Line);
llvm::Expected<ExitCode> runCollect(CommandLine &Line);
llvm::Expected<ExitCode> runExplain(CommandLine &Line);
llvm::Expected<ExitCode> runFix(CommandLine &Line);
llvm::Expected<ExitCode> runInit(CommandLine &Line);
llvm::Expected<ExitCode> runPools(CommandLine &Line);

} // namespace poolguard
