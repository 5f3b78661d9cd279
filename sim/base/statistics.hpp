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

// The half-width of the median's 95% confidence interval, relative to the median. It is estimated from the
// quartiles, as in a notched box plot.
double median_uncertainty(std::vector<double> samples);

struct LineFit {
  double intercept = 0;
  double slope = 0;
  double slope_error = 0;  // one standard error; 0 for two points
};

// Least squares. It needs at least two distinct values of x.
LineFit fit_line(std::span<const double> xs, std::span<const double> ys);

// Both return zeros if there are no samples.
double median(std::vector<double> samples);
Summary summarise(std::vector<double> samples);

}  // namespace motes
