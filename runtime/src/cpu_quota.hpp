#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace poolguard::detail {

/// Returns the smallest CPU quota of this process's cgroup and its ancestors, under cgroup v1 and
/// v2, in cores rounded up. Returns std::nullopt if there is no quota. `root_directory` is
/// prepended to every absolute path.
std::optional<std::size_t> read_cpu_quota(const std::string &root_directory = {});

} // namespace poolguard::detail
