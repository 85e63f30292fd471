#pragma once

#include "rules/Checks.h"
#include "support/Bytes.h"

namespace poolguard {

/// Options, with a way to tell whether two sets of them are the same.
struct ConfiguredOptions {
  Options Values;
  /// The keys and values that they were read from.
  std::string Text;

  /// \p CheckOptions is that of clang-tidy's options.
  static llvm::Expected<ConfiguredOptions> read(const auto &CheckOptions) {
    ConfiguredOptions Read;
    auto Lookup = [&](llvm::StringRef Key) -> std::optional<std::string> {
      auto Found = CheckOptions.find(Key);
      if (Found == CheckOptions.end())
        return std::nullopt;
      Read.Text += encode(Key, Found->second.Value);
      return Found->second.Value;
    };
    if (llvm::Error Failed = Options::read(Lookup).moveInto(Read.Values))
      return Failed;
    return Read;
  }
};

} // namespace poolguard
