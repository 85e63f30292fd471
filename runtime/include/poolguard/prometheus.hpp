// Exports pool metrics through prometheus-cpp. Link poolguard::prometheus.
//
//   prometheus::Exposer exposer("127.0.0.1:9464");
//   auto collector = std::make_shared<poolguard::prometheus_collector>();
//   exposer.RegisterCollectable(collector); // keeps only a weak_ptr
#pragma once

#include <poolguard/metrics.hpp>

#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>

#include <functional>
#include <utility>
#include <vector>

namespace poolguard {

/// Takes a snapshot at each scrape, so tasks pay nothing for it. Series carry the label `name`,
/// and pools that share a name are added up.
class prometheus_collector : public prometheus::Collectable {
public:
  using source = std::function<std::vector<pool_metrics>()>;

  explicit prometheus_collector(source pools = all_pool_metrics) : pools_(std::move(pools)) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override;

private:
  source pools_;
};

} // namespace poolguard
