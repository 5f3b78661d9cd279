#pragma once

#include <optional>
#include <span>

#include "app/metrics/curve.hpp"
#include "app/metrics/estimate.hpp"

// Quantities fitted to a curve, each with what is needed to judge its significance.
namespace motes {

// Multiplies each time by its uncertainty, to the power `direction`: 1 for the slowest plausible curve and -1
// for the fastest.
Curve shifted(Curve curve, double direction);

// Two curves, compared at the counts that both have.
struct CurveComparison {
  enum class Outcome : std::uint8_t {
    undecided,      // they have no count in common, or no significant difference at the largest
    crossover,      // the challenger is faster from `count`, which lies between `low` and `high`
    always_faster,  // and significantly so from `high`
    ends_slower,
  };

  Outcome outcome = Outcome::undecided;
  double first_count = 0;
  double last_count = 0;
  double count = 0;
  double low = 0;
  double high = 0;
};

CurveComparison compare_curves(Curve baseline, Curve challenger, Measure measure);

struct Floor {
  double ms;
  double up_to_count;
};

// The time at the smallest counts, if three or more take nearly the same.
std::optional<Floor> find_floor(const Curve& curve, Measure measure);

struct Growth {
  double exponent;
  double error;   // one standard error
  double margin;  // half of the 95% confidence interval
  double from_count;
};

// The power law of the kernel time over the last decade of counts, if three points there are well above the
// floor.
std::optional<Growth> fit_growth(const Curve& curve);

// A rise of the kernel time per particle by a third or more, which lasts to the largest count.
struct Cliff {
  enum class Outcome : std::uint8_t { undecided, absent, present };

  Outcome outcome = Outcome::undecided;
  double before_count = 0;
  double after_count = 0;
  double slowdown = 1;  // from the best count to the largest
};

Cliff find_cliff(const Curve& curve);

// The largest count at which the step time rises through `ms`.
std::optional<double> count_at_time(const Curve& curve, double ms);

// The s of Amdahl's law, T(p) = T(1) (s + (1 - s) / p), kept between 0 and 1.
struct SerialFraction {
  double value;
  double low;
  double high;
  bool fits;  // no time is far from the law
};

std::optional<SerialFraction> fit_serial_fraction(std::span<const double> threads,
                                                  std::span<const Estimate> ms);

// The factor by which a point's step time departs from what its neighbours predict; 1 if they predict nothing.
double departure_from_neighbours(const Curve& curve, std::size_t index);

}  // namespace motes
