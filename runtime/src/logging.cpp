// The default handlers for alerts and errors.
#include "logging.hpp"

#include <poolguard/metrics.hpp>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>

namespace poolguard {
namespace {

/// Prevents a name or a message from forging log lines or terminal escape sequences.
std::string replace_control_characters(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return line;
}

std::string describe_error(const std::exception_ptr &error) {
  try {
    if (error)
      std::rethrow_exception(error);
  } catch (const std::exception &thrown) {
    return replace_control_characters(thrown.what());
  } catch (...) { // NOLINT(bugprone-empty-catch): described below
  }
  return "not a std::exception";
}

} // namespace

void log_alert(alert_kind kind, const pool_metrics &pool) {
  std::fprintf(stderr,
               "poolguard: pool '%s': %s (active %zu/%zu, queued %zu/%zu, rejected %" PRIu64
               ", shed %" PRIu64 ", zombies %" PRIu64 ")\n",
               replace_control_characters(pool.name).c_str(), std::string(to_string(kind)).c_str(),
               pool.active, pool.size, pool.queued, pool.capacity, pool.rejected, pool.shed,
               pool.zombies);
}

void log_error(std::string_view pool, const std::exception_ptr &error) {
  std::fprintf(stderr, "poolguard: pool '%s': unhandled exception: %s\n",
               replace_control_characters(pool).c_str(), describe_error(error).c_str());
}

void detail::log_dropped_tasks(std::string_view pool_name, std::uint64_t drop_count,
                               const std::exception_ptr &last_error) {
  std::fprintf(stderr, "poolguard: pool '%s': dropped %" PRIu64 " unstarted task(s); last: %s\n",
               replace_control_characters(pool_name).c_str(), drop_count,
               describe_error(last_error).c_str());
}

} // namespace poolguard
