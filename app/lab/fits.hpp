#pragma once

#include <optional>
#include <span>

#include "app/metrics/curve.hpp"
#include "sim/base/statistics.hpp"

// What can be read off a curve. Each gives nothing where the points do not show it.
namespace motes {

struct Floor {
  double ms;
  double up_to_count;
};

// The smallest counts, if three or more take nearly the same time.
std::optional<Floor> find_floor(const Curve& curve, Measure measure);

struct Growth {
  double exponent;
  double error;  // one standard error
  double from_count;
};

// The kernel's, over the last decade of counts, if at least three points there are clear of the floor.
std::optional<Growth> fit_growth(const Curve& curve);

struct Cliff {
  double before_count;
  double after_count;
  double slowdown;  // of the time for each unit of work, from the best count to the largest
};

// Where the kernel's time over the count rises from its best by a third or more, and stays there.
std::optional<Cliff> find_cliff(const Curve& curve);

// The count at which a step last rises through `ms`.
std::optional<double> count_at_time(const Curve& curve, double ms);

// The s of Amdahl's law, T(p) = T(1) (s + (1 - s) / p), kept between 0 and 1.
std::optional<double> fit_serial_share(std::span<const double> threads, std::span<const double> ms);

}  // namespace motes
