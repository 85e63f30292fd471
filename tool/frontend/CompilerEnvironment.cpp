#include "frontend/CompilerEnvironment.h"
#include "frontend/ResourceDirectory.h"
#include "support/Bytes.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include <map>

namespace poolguard {

std::string locateCompiler(const Unit &Source) {
  const std::string &Compiler = Source.Arguments.front();
  llvm::ErrorOr<std::string> Path = llvm::sys::findProgramByName(Compiler);
  return Path ? joinPath(llvm::sys::path::parent_path(realPath(joinPath(Source.Directory, *Path))),
                         llvm::sys::path::filename(Compiler))
              : Compiler;
}

static uint64_t hashHostProcessor() {
  uint64_t Hash = hashOf(llvm::sys::getHostCPUName());
  for (const auto &[Feature, IsEnabled] : llvm::sys::getHostCPUFeatures())
    Hash += hashOf(Feature, IsEnabled);
  return Hash;
}

uint64_t hashCompilerEnvironment(const Unit &Source) {
  if (Source.Arguments.empty())
    return 0;
  static std::map<std::pair<std::string, std::string>, uint64_t> HashByCompiler;
  auto [Entry, IsNew] = HashByCompiler.try_emplace({Source.Arguments.front(), Source.Directory});
  if (IsNew) {
    std::string Compiler = locateCompiler(Source);
    ByteWriter Key;
    Key(Compiler, llvm::sys::path::filename(realPath(Compiler)), resourceDirectory());
    for (llvm::StringRef Variable : {"CLANG_NO_DEFAULT_CONFIG", "COMPILER_PATH", "SDKROOT"})
      Key(llvm::sys::Process::GetEnv(Variable).value_or(""));
    Entry->second = llvm::xxh3_64bits(Key.Bytes);
  }
  if (llvm::none_of(Source.Arguments,
                    [](llvm::StringRef Flag) { return Flag.contains("=native"); }))
    return Entry->second;
  static const uint64_t ProcessorHash = hashHostProcessor();
  return hashOf(Entry->second, ProcessorHash);
}

} // namespace poolguard
