// Compiles as C++11 and needs no linking.
#pragma once

#include <stdexcept>

namespace poolguard {

/// A result did not arrive by its deadline, or its task was shed because it could not.
class timeout_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace poolguard
