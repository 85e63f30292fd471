// Runs the benchmarks, then prints each scenario's medians and poolguard's ratio to the best peer.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <ranges>
#include <string>
#include <vector>

namespace {

constexpr std::array pool_names{"poolguard", "asio", "folly", "tbb", "taskflow"};

class comparing_reporter : public benchmark::ConsoleReporter {
public:
  comparing_reporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run> &runs) override {
    for (const Run &run : runs) {
      if (run.run_type == Run::RT_Aggregate ? run.aggregate_name != "median" : run.repetitions > 1)
        continue;
      const std::string &name = run.run_name.function_name;
      const std::size_t slash_index = name.find('/');
      for (const auto &[unit, value] : run.counters)
        rows_[{name.substr(0, slash_index), unit}][name.substr(slash_index + 1)] = value;
      ConsoleReporter::ReportRuns({run});
    }
  }

  void Finalize() override {
    std::printf("\n%-20s %-22s", "scenario", "unit");
    for (const char *pool_name : pool_names)
      std::printf(" %9s", pool_name);
    std::printf("  poolguard / best peer\n");
    for (const auto &[key, values] : rows_)
      print_row(key.first, key.second, values);
  }

private:
  using values_by_pool = std::map<std::string, double>;

  static void print_row(const std::string &scenario, const std::string &unit,
                        values_by_pool values) {
    std::printf("%-20s %-22s", scenario.c_str(), unit.c_str());
    for (const char *pool_name : pool_names)
      if (values.contains(pool_name))
        std::printf(" %9.4g", values[pool_name]);
      else
        std::printf(" %9s", "-");
    const bool is_throughput = unit.ends_with("/s") || unit == "% goodput";
    const auto own = values.extract("poolguard");
    if (own && !values.empty() && (is_throughput || unit == "us")) {
      const auto [min, max] = std::ranges::minmax(values | std::views::values);
      std::printf("  %.2fx", own.mapped() / (is_throughput ? max : min));
    }
    std::printf("\n");
  }

  std::map<std::pair<std::string, std::string>, values_by_pool> rows_;
};

} // namespace

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  comparing_reporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) == 0 ? 2 : 0;
}
