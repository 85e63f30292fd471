#include "commands/Command.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace poolguard {

Error CommandLine::parse() {
  std::string Complaint;
  raw_string_ostream Out(Complaint);
  if (cl::ParseCommandLineOptions(static_cast<int>(Words.size()), Words.data(), "", &Out))
    return Error::success();
  errs() << Complaint;
  return failure("`poolguard " + Sub.getName() + " --help` lists the options");
}

ProjectFlags::ProjectFlags(CommandLine &Line)
    : Sources(cl::Positional, cl::sub(Line.Sub), cl::desc("[source files or directories]")),
      Build("p", cl::sub(Line.Sub), cl::value_desc("build"),
            cl::desc("The directory with compile_commands.json")),
      Checks("checks", cl::sub(Line.Sub), cl::value_desc("globs"),
             cl::desc("Appended to Checks in .clang-tidy, as in '-*,poolguard-untimed-wait'")),
      HeaderFilter("header-filter", cl::sub(Line.Sub), cl::value_desc("regex"),
                   cl::desc("Overrides HeaderFilterRegex")),
      ExcludedHeaders("exclude-header-filter", cl::sub(Line.Sub), cl::value_desc("regex"),
                      cl::desc("Overrides ExcludeHeaderFilterRegex")),
      CacheDirectory("cache-dir", cl::sub(Line.Sub), cl::value_desc("directory"),
                     cl::desc("Where to keep results (default: ~/.cache/poolguard/results)")),
      Excluded("exclude", cl::sub(Line.Sub), cl::value_desc("regex"),
               cl::desc("Neither parse nor report files whose path in the project matches")),
      ArgumentsBefore("extra-arg-before", cl::sub(Line.Sub), cl::value_desc("flag"),
                      cl::desc("A compiler flag to put before each file's own")),
      ArgumentsAfter("extra-arg", cl::sub(Line.Sub), cl::value_desc("flag"),
                     cl::desc("A compiler flag to put after each file's own")),
      Jobs("j", cl::sub(Line.Sub), cl::Prefix, cl::value_desc("jobs"),
           cl::desc("How many files to parse at once (default: the available cores)")),
      Timeout("timeout", cl::sub(Line.Sub), cl::value_desc("seconds"),
              cl::init(CollectOptions().TimeoutInSeconds),
              cl::desc("When to give up on one file (default: 600; 0 for never)")),
      CacheLimit("cache-size", cl::sub(Line.Sub), cl::value_desc("MiB"),
                 cl::init(CollectOptions().CacheLimitInMiB),
                 cl::desc("The cache's size limit (default: 2048)")),
      NoCache("no-cache", cl::sub(Line.Sub), cl::desc("Neither read nor write the cache")),
      Exhaustive("exhaustive", cl::sub(Line.Sub),
                 cl::desc("Parse each file in full, by itself, and without the cache")) {}

GateOptions ProjectFlags::options() const {
  auto IfGiven = [](const cl::opt<std::string> &Flag) {
    return Flag.getNumOccurrences() ? std::optional(Flag.getValue()) : std::nullopt;
  };
  bool UsesCache = !NoCache && CacheLimit != 0;
  return {.Code = {.Build = Build,
                   .Sources = {Sources.begin(), Sources.end()},
                   .Excluded = {Excluded.begin(), Excluded.end()},
                   .Checks = Checks,
                   .HeaderFilter = IfGiven(HeaderFilter),
                   .ExcludedHeaders = IfGiven(ExcludedHeaders),
                   .ArgumentsBefore = {ArgumentsBefore.begin(), ArgumentsBefore.end()},
                   .ArgumentsAfter = {ArgumentsAfter.begin(), ArgumentsAfter.end()}},
          .Collection = {.Jobs = Jobs,
                         .TimeoutInSeconds = Timeout,
                         .Exhaustive = Exhaustive,
                         .CacheDirectory =
                             UsesCache ? IfGiven(CacheDirectory).value_or(Cache::defaultDirectory())
                                       : "",
                         .CacheLimitInMiB = CacheLimit}};
}

FindingFlags::FindingFlags(CommandLine &Line)
    : Code(Line),
      Shards("facts", cl::sub(Line.Sub), cl::value_desc("path"),
             cl::desc("Link this file from `poolguard collect`, or this directory's *.facts, and "
                      "parse nothing")),
      Baseline("baseline", cl::sub(Line.Sub), cl::value_desc("file"),
               cl::desc("The baseline (default: .poolguard-baseline at the top of the project)")),
      RequireReasons("require-reasons", cl::sub(Line.Sub),
                     cl::desc("Honour a NOLINT only if a reason follows it")) {}

GateOptions FindingFlags::options() const {
  GateOptions Asked = Code.options();
  Asked.Collection.Shards.assign(Shards.begin(), Shards.end());
  Asked.BaselineFile = Baseline;
  Asked.Suppression.RequireReasons = RequireReasons;
  return Asked;
}

GateFlags::GateFlags(CommandLine &Line)
    : Findings(Line),
      Since("since", cl::sub(Line.Sub), cl::value_desc("ref"),
            cl::desc("Leave out the findings that the merge base with this git ref had")),
      NoBaseline("no-baseline", cl::sub(Line.Sub), cl::desc("Include findings in the baseline")) {}

Expected<GateOptions> GateFlags::options() const {
  if (Since.getNumOccurrences() && Since.empty())
    return failure("--since is empty; name a branch or a commit");
  GateOptions Asked = Findings.options();
  Asked.Since = Since;
  Asked.IgnoreBaseline = NoBaseline;
  return Asked;
}

Error writeOutput(StringRef Path, function_ref<void(raw_ostream &)> Write) {
  std::string Contents;
  raw_string_ostream Out(Contents);
  Write(Out);
  std::ignore = sys::fs::create_directories(sys::path::parent_path(realPath(Path)));
  return writeFile(Path, Contents);
}

} // namespace poolguard
