#pragma once

#include <span>
#include <vector>

namespace motes {

struct Summary {
  double mean = 0;
  double median = 0;
  double p05 = 0;
  double p95 = 0;
};

// Interpolates between ranks. `sorted` must not be empty.
double quantile(std::span<const double> sorted, double fraction);

// Both give zeros for no samples.
double median(std::vector<double> samples);
Summary summarise(std::vector<double> samples);

}  // namespace motes
