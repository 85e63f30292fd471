// Argument checks. Each throws std::invalid_argument with a message that names the field.
#pragma once

#include <poolguard/options.hpp>

#include <cstddef>
#include <string>

namespace poolguard::detail {

// A larger value is a converted negative number, or an attempt to make the pool unbounded.
inline constexpr std::size_t max_thread_count = 32768;
inline constexpr std::size_t max_capacity = 1'000'000'000;

/// `pool_name` may be empty.
void check_argument(bool condition, const std::string &pool_name, const std::string &message);

pool_options validate_options(pool_options options);
void validate_threads(const std::string &pool_name, count threads, count max_threads);
void validate_capacity(const std::string &pool_name, count capacity);

} // namespace poolguard::detail
