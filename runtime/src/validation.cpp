#include "validation.hpp"

#include <algorithm>
#include <stdexcept>

namespace poolguard::detail {

void check_argument(bool condition, const std::string &pool_name, const std::string &message) {
  if (!condition)
    throw std::invalid_argument(
        "poolguard: " + (pool_name.empty() ? "" : "pool '" + pool_name + "': ") + message);
}

void validate_threads(const std::string &pool_name, count threads, count max_threads) {
  check_argument(threads.given(), pool_name, "'threads' is required");
  check_argument(threads >= 1 && threads <= max_thread_count, pool_name,
                 "'threads' must be from 1 to " + std::to_string(max_thread_count));
  check_argument(
      !max_threads.given() || (max_threads >= threads && max_threads <= max_thread_count),
      pool_name, "'max_threads' must be from 'threads' to " + std::to_string(max_thread_count));
}

void validate_capacity(const std::string &pool_name, count capacity) {
  check_argument(capacity.given(), pool_name, "'capacity' is required");
  check_argument(capacity <= max_capacity, pool_name,
                 "'capacity' must be from 0 to " + std::to_string(max_capacity));
}

pool_options validate_options(pool_options options) {
  const std::string &pool_name = options.name;
  check_argument(!pool_name.empty(), pool_name, "'name' is required");
  check_argument(!pool_name.contains('\0'), {}, "'name' must not contain a null character");
  validate_threads(pool_name, options.threads, options.max_threads);
  validate_capacity(pool_name, options.capacity);

  const when_full &policy = options.on_full;
  check_argument(policy.kind() != when_full::action::wait ||
                     (policy.timeout().count() > 0 && policy.timeout() <= std::chrono::hours(24)),
                 pool_name, "'on_full' must wait for more than 0 and at most 24 hours");
  check_argument(policy.kind() != when_full::action::call || policy.handler(), pool_name,
                 "'on_full' has an empty handler");
  check_argument(options.keep_alive.count() >= 0, pool_name, "'keep_alive' must not be negative");
  check_argument(std::all_of(options.context.begin(), options.context.end(),
                             [](const context_carrier &carrier) { return carrier != nullptr; }),
                 pool_name, "'context' has an empty entry");
  check_argument(options.on_error != nullptr, pool_name, "'on_error' must not be empty");
  check_argument(options.alert_interval.count() >= 0, pool_name,
                 "'alert_interval' must not be negative");
  check_argument(options.max_timers <= max_capacity, pool_name,
                 "'max_timers' must be from 0 to " + std::to_string(max_capacity));
  return options;
}

} // namespace poolguard::detail
