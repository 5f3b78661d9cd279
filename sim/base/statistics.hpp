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

// Half the 95% confidence interval of the median, over the median, from the quartiles as in a notched box plot.
double median_uncertainty(std::vector<double> samples);

struct LineFit {
  double intercept = 0;
  double slope = 0;
  double slope_error = 0;  // one standard error; 0 for two points
};

// Least squares. It needs two different xs.
LineFit fit_line(std::span<const double> xs, std::span<const double> ys);

// Both give zeros for no samples.
double median(std::vector<double> samples);
Summary summarise(std::vector<double> samples);

}  // namespace motes
