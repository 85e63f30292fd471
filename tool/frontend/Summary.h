#pragma once

#include "index/Input.h"
#include <vector>

namespace poolguard {

/// The outcome of parsing a unit. Its paths are Project::portable(), those in the facts included,
/// and are spelled as they were opened: whoever uses them resolves links in their own checkout.
struct Summary {
  /// The compiler's errors. If there are any, nothing else is set.
  std::string Errors;
  std::vector<Input> Inputs;
  /// The inputs that are not system headers, as indexes.
  std::vector<uint32_t> OwnFiles;
  /// The system headers that lie in the checkout.
  std::vector<std::string> CheckedOutSystemHeaders;
  std::string Facts;

  void fields(this auto &Self, auto &Visit) {
    Visit(Self.Errors, Self.Inputs, Self.OwnFiles, Self.CheckedOutSystemHeaders, Self.Facts);
  }
};

} // namespace poolguard
