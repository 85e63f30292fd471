// RUN: %expect thread-local-context %s
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <utility>
#include <vector>

struct Pricing {
  static inline thread_local bool tax_exempt = false;
};

class ExemptScope {
 public:
  ExemptScope() : outer_(Pricing::tax_exempt) { Pricing::tax_exempt = true; }
  ~ExemptScope() { Pricing::tax_exempt = outer_; }

 private:
  bool outer_;
};

using Rows = tbb::blocked_range<std::size_t>;

namespace faulty {
// Small baskets stay on the calling thread and come out right.
void price_lines(std::vector<long>& cents) {
  tbb::parallel_for(Rows(0, cents.size(), 500), [&](const Rows& rows) {
    for (auto i = rows.begin(); i != rows.end(); ++i) {
      if (!Pricing::tax_exempt) cents[i] += cents[i] / 5; // expect
    }
  });
}

void quote_for_charity(std::vector<long>& cents) {
  ExemptScope exempt;
  price_lines(cents);
}
} // namespace faulty

namespace repaired {
void price_lines(std::vector<long>& cents) {
  tbb::parallel_for(Rows(0, cents.size(), 500), [&cents, exempt = Pricing::tax_exempt](const Rows& rows) {
    for (auto i = rows.begin(); i != rows.end(); ++i) {
      if (!exempt) cents[i] += cents[i] / 5;
    }
  });
}

void quote_for_charity(std::vector<long>& cents) {
  ExemptScope exempt;
  price_lines(cents);
}
} // namespace repaired
