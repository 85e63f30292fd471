#include "cpu_quota.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <vector>

namespace poolguard::detail {
namespace {

enum class cgroup_version { v1, v2 };

struct cgroup_mount {
  cgroup_version version;
  std::string root_group; ///< The group that `mount_point` shows.
  std::string mount_point;
};

bool lists_cpu_controller(const std::string &comma_separated_names) {
  return (',' + comma_separated_names + ',').contains(",cpu,");
}

/// mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits.
std::string unescape_path(std::string path) {
  for (std::size_t index = path.find('\\'); index != std::string::npos && index + 3 < path.size();
       index = path.find('\\', index + 1)) {
    int code = 0;
    for (const char digit : path.substr(index + 1, 3))
      code = code * 8 + (digit - '0');
    path.replace(index, 4, 1, static_cast<char>(code));
  }
  return path;
}

/// Includes the conventional mount points, because a sandbox may hide mountinfo.
std::vector<cgroup_mount> read_cgroup_mounts(const std::string &root_directory) {
  std::vector<cgroup_mount> mounts{{cgroup_version::v2, "/", "/sys/fs/cgroup"},
                                   {cgroup_version::v1, "/", "/sys/fs/cgroup/cpu"}};
  std::ifstream file(root_directory + "/proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string field, root_group, mount_point, type, options;
    fields >> field >> field >> field >> root_group >> mount_point;
    while (fields >> field && field != "-") {
    }
    fields >> type >> field >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists_cpu_controller(options)))
      continue;
    mount_point = unescape_path(mount_point);
    std::erase_if(mounts,
                  [&](const cgroup_mount &hidden) { return hidden.mount_point == mount_point; });
    mounts.push_back({type == "cgroup" ? cgroup_version::v1 : cgroup_version::v2,
                      unescape_path(root_group), mount_point});
  }
  return mounts;
}

/// Returns the path of this process's group in the hierarchy that has the CPU controller.
std::string read_own_group(const std::string &root_directory, cgroup_version version) {
  std::ifstream file(root_directory + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);)
    if (version == cgroup_version::v2 ? id == "0" : lists_cpu_controller(controllers))
      return group;
  return "/";
}

/// Returns `group` relative to `root_group`, empty or with a leading slash. The result is also
/// empty if `group` is outside `root_group`.
std::string get_relative_group(const std::string &group, std::string root_group) {
  if (root_group == "/")
    root_group.clear();
  if (group == "/" || !group.starts_with(root_group + '/') || (group + '/').contains("/../"))
    return {};
  return group.substr(root_group.size());
}

std::optional<std::size_t> read_group_quota(const std::string &directory, cgroup_version version) {
  std::int64_t quota = 0, period = 0; // "max" and -1 mean no quota
  if (version == cgroup_version::v2) {
    std::ifstream(directory + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0)
    return std::nullopt;
  return static_cast<std::size_t>((quota - 1) / period + 1);
}

} // namespace

std::optional<std::size_t> read_cpu_quota(const std::string &root_directory) {
  std::optional<std::size_t> min_quota;
  for (const cgroup_mount &mount : read_cgroup_mounts(root_directory)) {
    const std::string mount_point = root_directory + mount.mount_point;
    std::string group =
        get_relative_group(read_own_group(root_directory, mount.version), mount.root_group);
    for (;; group.erase(group.rfind('/'))) {
      if (const auto quota = read_group_quota(mount_point + group, mount.version))
        min_quota = std::min(min_quota.value_or(*quota), *quota);
      if (group.empty())
        break;
    }
  }
  return min_quota;
}

} // namespace poolguard::detail
