#include "support.hpp"

#include "../src/cpu_quota.hpp"

#include <poolguard/sizing.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>

#include <unistd.h>

namespace poolguard::test {
namespace {

TEST(sizing, follows_the_formulas) {
  EXPECT_EQ(threads_for(9, 4), 40);
  EXPECT_EQ(threads_for(0), available_cores());
  EXPECT_LE(available_cores(), detail::read_cpu_quota().value_or(SIZE_MAX));
  EXPECT_EQ(capacity_for(2000, 100ms), 200);
  EXPECT_THROW(threads_for(std::nan("")), std::invalid_argument);
  EXPECT_THROW(threads_for(1e9), std::invalid_argument);
  EXPECT_THROW(capacity_for(10, -1s), std::invalid_argument);
}

/// A temporary directory that stands in for the root of the file system.
class cpu_quota : public testing::Test {
protected:
  void TearDown() override { std::filesystem::remove_all(root_directory); }

  void write_file(const std::string &path, const std::string &text) const {
    const std::filesystem::path file = root_directory + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
  }
  void write_v1_quota(const std::string &directory, const std::string &quota) const {
    write_file(directory + "/cpu.cfs_quota_us", quota);
    write_file(directory + "/cpu.cfs_period_us", "100000");
  }
  [[nodiscard]] std::optional<std::size_t> read_quota() const {
    return detail::read_cpu_quota(root_directory);
  }

  const std::string root_directory =
      testing::TempDir() + "poolguard-cgroup-" + std::to_string(getpid());
};

TEST_F(cpu_quota, v2_takes_the_smallest_of_nested_groups_and_rounds_up) {
  write_file("/proc/self/mountinfo",
             "30 1 0:26 / /mnt/all\\040groups rw shared:4 - cgroup2 none rw");
  write_file("/proc/self/cgroup", "0::/pods/orders:1/main");
  write_file("/mnt/all groups/pods/orders:1/main/cpu.max", "max 100000");
  write_file("/mnt/all groups/pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(read_quota(), std::nullopt);
  write_file("/mnt/all groups/pods/orders:1/main/cpu.max", "800000 100000");
  EXPECT_EQ(read_quota(), 8);
  write_file("/mnt/all groups/pods/cpu.max", "125000 50000");
  EXPECT_EQ(read_quota(), 3);
  write_file("/mnt/all groups/cpu.max", "1000 100000");
  EXPECT_EQ(read_quota(), 1);
}

TEST_F(cpu_quota, v1_reads_the_cpu_controller_below_the_root_of_its_mount) {
  write_file("/proc/self/mountinfo",
             "30 1 0:26 /docker/a1 /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
             "31 1 0:27 /docker/a1 /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct");
  write_file("/proc/self/cgroup", "3:cpuset:/docker/a1/other\n2:cpu,cpuacct:/docker/a1/job\n0::/");
  write_v1_quota("/sys/fs/cgroup/cpu,cpuacct/other", "100000");
  write_v1_quota("/sys/fs/cgroup/cpu,cpuacct/job", "-1");
  EXPECT_EQ(read_quota(), std::nullopt);
  write_v1_quota("/sys/fs/cgroup/cpu,cpuacct", "400000");
  EXPECT_EQ(read_quota(), 4);
  write_v1_quota("/sys/fs/cgroup/cpu,cpuacct/job", "200000");
  EXPECT_EQ(read_quota(), 2);
}

TEST_F(cpu_quota, tolerates_missing_and_malformed_files) {
  EXPECT_EQ(read_quota(), std::nullopt);
  write_file("/sys/fs/cgroup/cpu.max", "200000 0");
  EXPECT_EQ(read_quota(), std::nullopt);
  write_file("/sys/fs/cgroup/cpu.max", "200000 100000");
  EXPECT_EQ(read_quota(), 2);
  write_file("/proc/self/mountinfo", "truncated \\0");
  write_file("/proc/self/cgroup", "0::/../outside");
  write_file("/sys/fs/outside/cpu.max", "100000 100000");
  EXPECT_EQ(read_quota(), 2);
}

} // namespace
} // namespace poolguard::test
