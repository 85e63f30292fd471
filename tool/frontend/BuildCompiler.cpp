#include "frontend/BuildCompiler.h"
#include "project/Files.h"
#include "clang/Basic/TargetOptions.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Triple.h"

using namespace clang;

namespace poolguard {
namespace {

/// Assumed for a GCC whose version cannot be determined.
constexpr unsigned LatestGccVersion = 16;

VersionTuple parseVersion(StringRef Text) {
  VersionTuple Version;
  return Version.tryParse(Text) ? VersionTuple() : Version;
}

VersionTuple findGccInstallationVersion(const HeaderSearchOptions &Headers) {
  static const llvm::Regex Installation(R"(/gcc(-cross)?/[^/]+/([0-9]+(\.[0-9]+)*))");
  SmallVector<StringRef, 4> Groups;
  for (const HeaderSearchOptions::Entry &Directory : Headers.UserEntries)
    if (Directory.Group >= frontend::System && Installation.match(Directory.Path, &Groups))
      return parseVersion(Groups[2]);
  return {};
}

} // namespace

BuildCompiler::BuildCompiler(StringRef Program, const CompilerInvocation &Invocation) {
  static const llvm::Regex DriverName(
      R"((^|[-/])(clang|clang\+\+|g\+\+|gcc|c\+\+|cc)(-([0-9][0-9.]*))?(-posix|-win32)?$)");
  for (const std::string &Name : {Program.str(), realPath(Program)}) {
    SmallVector<StringRef, 6> Groups;
    if (!DriverName.match(Name, &Groups))
      continue;
    Kind = Groups[2].starts_with("clang") ? Family::Clang : Family::Gcc;
    if (!Groups[4].empty())
      Version = parseVersion(Groups[4]);
  }
  if (Kind != Family::Gcc)
    return;
  if (VersionTuple Installed = findGccInstallationVersion(Invocation.getHeaderSearchOpts());
      Version.empty() || (!Version.getMinor() && Version.getMajor() == Installed.getMajor()))
    Version = Installed;
}

const char *BuildCompiler::getDefaultStandardFlag(const LangOptions &Language) const {
  if (Version.empty())
    return nullptr;
  unsigned Major = Version.getMajor();
  bool IsGcc = Kind == Family::Gcc;
  if (!Language.CPlusPlus)
    return IsGcc && Major >= 15 ? "-std=gnu23" : nullptr;
  if (IsGcc && Major >= 16)
    return "-std=gnu++20";
  return Major < (IsGcc ? 11 : 16) ? "-std=gnu++14" : nullptr;
}

std::vector<PredefinedMacro>
BuildCompiler::getGccMacros(const CompilerInvocation &Invocation) const {
  const LangOptions &Language = Invocation.getLangOpts();
  llvm::Triple Target(Invocation.getTargetOpts().Triple);
  // The first release of a major version has the minor version 1.
  VersionTuple Release(Version.empty() ? LatestGccVersion : Version.getMajor(),
                       Version.getMinor().value_or(1), Version.getSubminor().value_or(0));
  unsigned Major = Release.getMajor();
  std::vector<PredefinedMacro> Macros = {
      {"__GNUC__", llvm::utostr(Major)},
      {"__GNUC_MINOR__", llvm::utostr(*Release.getMinor())},
      {"__GNUC_PATCHLEVEL__", llvm::utostr(*Release.getSubminor())},
      {"__VERSION__", '"' + Release.getAsString() + '"'},
      {"__GXX_ABI_VERSION", llvm::utostr(1005 + Major)},
      {"__FLOAT_WORD_ORDER__", "__BYTE_ORDER__"},
      {"__GCC_IEC_559", Language.FastMath ? "0" : "2"},
      {"__GCC_IEC_559_COMPLEX", Language.FastMath ? "0" : "2"},
      {"__clang__"},
      {"__clang_major__"},
      {"__clang_minor__"},
      {"__clang_patchlevel__"},
      {"__clang_version__"},
      {"__clang_literal_encoding__"},
      {"__clang_wide_literal_encoding__"},
      {"__llvm__"}};
  auto AddIf = [&](bool Condition, StringRef Name, StringRef Value) {
    if (Condition)
      Macros.push_back({Name.str(), Value.str()});
  };
  AddIf(!Target.isPPC() && !Target.isOSDarwin(), "__LITTLE_ENDIAN__", "");
  AddIf(Major >= 9, "__HAVE_SPECULATION_SAFE_VALUE", "1");
  AddIf(Major >= 11, "__GNUC_EXECUTION_CHARSET_NAME", "\"UTF-8\"");
  AddIf(Language.OpenMP, "_REENTRANT", "1");
  AddIf(Language.OpenMP, "_OPENMP", Major >= 16 ? "202111" : "201511");
  AddIf(Language.CPlusPlus, "__GNUG__", llvm::utostr(Major));
  AddIf(Language.CPlusPlus, "__cpp_runtime_arrays", "198712L");
  AddIf(Language.CPlusPlus11, "__cpp_rvalue_reference", "200610L");
  AddIf(Language.CPlusPlus20 && Major >= 11, "__cpp_nontype_template_args", "201911L");
  AddIf(Language.CPlusPlus20, "__cpp_nontype_template_parameter_class", "201806L");
  AddIf(Language.CPlusPlus20 && Major >= 10, "__cpp_deduction_guides",
        Language.CPlusPlus23 && Major >= 14 ? "202207L" : "201907L");
  // GCC includes glibc's <stdc-predef.h> before every file.
  AddIf(Target.isOSGlibc() && !Language.FastMath, "__STDC_IEC_559__", "1");
  AddIf(Target.isOSGlibc(), "__STDC_ISO_10646__", "201706L");
  return Macros;
}

std::vector<PredefinedMacro>
BuildCompiler::getDifferingMacros(const CompilerInvocation &Invocation) const {
  std::vector<PredefinedMacro> Macros;
  if (Kind == Family::Gcc)
    Macros = getGccMacros(Invocation);
  else if (!Version.empty())
    Macros.push_back({"__clang_major__", llvm::utostr(Version.getMajor())});
  Macros.push_back({"__clang_analyzer__"});
  for (StringRef Definition : llvm::make_first_range(Invocation.getPreprocessorOpts().Macros))
    llvm::erase_if(Macros, [&](const PredefinedMacro &Macro) {
      return Macro.Name == Definition.split('=').first;
    });
  return Macros;
}

} // namespace poolguard
