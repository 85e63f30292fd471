#pragma once

#include <cstdint>
#include <exception>
#include <string_view>

namespace poolguard::detail {

/// Writes one line to stderr.
void log_dropped_tasks(std::string_view pool_name, std::uint64_t drop_count,
                       const std::exception_ptr &last_error);

} // namespace poolguard::detail
