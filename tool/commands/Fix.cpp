#include "commands/Command.h"
#include "fix/Repair.h"
#include "report/Formats.h"

using namespace llvm;

namespace poolguard {
namespace {

void writeCases(ArrayRef<Repair::Case> Cases, raw_ostream &Out) {
  for (const Repair::Case &Each : Cases) {
    auto Say = [&, &At = Each.Reported.At](StringRef Level, const Twine &Text) {
      Out << asPrintable(displayPath(At.Path)) << ':' << At.Line << ':' << At.Column << ": "
          << Level << ": " << asPrintable(Text.str()) << " [" << Each.Reported.Check << "]\n";
    };
    if (!Each.Applied.empty())
      Say("fix", Each.Applied);
    if (Each.IsGone)
      continue;
    Say("warning", Each.Reported.Message);
    for (const auto &[Title, Problem] : Each.Rejected)
      Say("note", "the fix to " + Twine(Title) + " does not compile: " + Problem);
    if (!Each.Withheld.empty())
      Say("note", "--unsafe would " + Each.Withheld);
  }
}

void writeBuildAdvice(const std::map<std::string, Fix::Dependency> &Lacking, raw_ostream &Out) {
  if (Lacking.empty())
    return;
  Out << "poolguard: the fixed code uses poolguard's runtime. Unless the build has it, add to "
         "CMakeLists.txt:\n  find_package(poolguard REQUIRED)\n";
  for (const auto &[Target, Needs] : Lacking) {
    // Without CMake's object directories, a target is known only by its directory.
    StringRef Name = sys::path::filename(Target);
    bool IsNamed =
        Name.consume_back(".dir") || (!Target.empty() && !StringRef(Target).contains('/'));
    Out << "  target_link_libraries(" << (IsNamed ? asPrintable(Name) : "TARGET") << " PRIVATE "
        << targetFor(Needs) << ")\n";
  }
}

} // namespace

Expected<ExitCode> runFix(CommandLine &Line) {
  GateFlags Flags(Line);
  cl::opt<bool> Unsafe("unsafe", cl::sub(Line.Sub),
                       cl::desc("Also apply fixes that can change what a healthy program does"));
  cl::opt<bool> Diff("diff", cl::sub(Line.Sub), cl::desc("Print a patch, and change no file"));
  if (Error Failed = Line.parse())
    return Failed;
  Expected<GateOptions> Asked = Flags.options();
  if (!Asked)
    return Asked.takeError();
  if (!Asked->Collection.Shards.empty())
    return failure("fix parses what it edits, so it cannot work from --facts");
  Asked->NeedProgram = true;
  Expected<Verdict> Gate = runGate(*Asked);
  if (!Gate)
    return Gate.takeError();

  // An edited header must also suit the source files that were not named.
  std::unique_ptr<Project> Whole;
  ProjectOptions Everything = Asked->Code;
  Everything.Sources.clear();
  if (!Gate->Code->IsWhole)
    if (Error Failed = Project::load(Everything).moveInto(Whole))
      return Failed;
  Verifier Compiles(Whole ? *Whole : *Gate->Code, Asked->Collection);
  Repair Work(*Gate, Compiles, *Asked, Unsafe);
  if (Error Failed = Work.run())
    return Failed;

  writeCases(Work.Cases, Diff ? errs() : outs());
  outs().flush();
  if (Error Failed = Diff ? Work.Edited.writeDiff(Gate->Code->Root) : Work.Edited.save())
    return Failed;
  writeProblems(Gate->Found.Collected.Problems, errs());
  writeBuildAdvice(Compiles.lacking(), errs());

  size_t Fixed = count_if(Work.Cases, [](const Repair::Case &Each) { return Each.IsGone; });
  size_t Withheld = count_if(
      Work.Cases, [](const Repair::Case &Each) { return !Each.IsGone && !Each.Withheld.empty(); });
  errs() << "poolguard: " << (Gate->isComplete() ? "" : "INCOMPLETE: ")
         << (Diff ? "would fix " : "fixed ") << Fixed << " of "
         << counted(Work.Cases.size(), "finding") << ", in " << counted(Work.Edited.size(), "file");
  if (Withheld)
    errs() << "; --unsafe would fix " << Withheld << " more";
  errs() << '\n';
  if (!Gate->isComplete())
    return Incomplete;
  return Work.Cases.size() == (Diff ? 0 : Fixed) ? NothingFound : FindingsRemain;
}

} // namespace poolguard
